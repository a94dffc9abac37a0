package descriptor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/magiconair/properties"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/xml/tree"
)

// IsEndpointFile reports whether a file holds the properties of endpoints.
func IsEndpointFile(name string) bool {
	return strings.EqualFold(path.Ext(name), ".endpoint") || path.Base(name) == "endpoint-configuration.properties"
}

// Endpoints are the properties in some .endpoint files. The zero value has none.
type Endpoints struct {
	values map[key]property
}

// A key is that of a property for one port, for a service if port is "", or for
// all if service is zero too.
type key struct {
	service    tree.Name
	port, name string
}

type property struct {
	text string
	at   tree.Position
	// unset names a variable that the text refers to and that has no value, or is "".
	unset string
}

// Add reads a file, whose values replace those read before. Its error is a [*tree.Error].
func (e *Endpoints) Add(file string, data []byte) error {
	start := tree.Position{File: file, Line: 1, Column: 1}
	if len(data) > config.EndpointFileSize {
		return &tree.Error{Position: start, Message: fmt.Sprintf("the file is larger than the limit of %v", config.Size(config.EndpointFileSize))}
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	if !utf8.Valid(data) {
		loader.Encoding = properties.ISO_8859_1
	}
	// The library does not continue a line across CRLF.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	written, errSyntax := loader.LoadBytes([]byte(text + "\n\n"))
	if strings.ContainsRune(text, 0) {
		errSyntax = errors.New("it is not text, or is UTF-16 with no byte order mark; save it as UTF-8")
	}
	if err := cmp.Or(err, errSyntax); err != nil {
		return placed(start, err)
	}
	if e.values == nil {
		e.values = map[key]property{}
	}
	values, lines := written.Map(), lineNumbers(text)
	filler := filler{values, config.EndpointFileSize}
	for _, name := range written.Keys() {
		p := property{at: tree.Position{File: file, Line: max(1, lines[name]), Column: 1}}
		if p.text = filler.expand(&p, strings.TrimSpace(values[name]), 0); filler.budget < 0 {
			return &tree.Error{Position: p.at, Message: fmt.Sprintf("the file's placeholders stand for more than the limit of %v", config.Size(config.EndpointFileSize))}
		}
		k, ok := parseKey(name, values)
		if !ok {
			return &tree.Error{Position: p.at, Message: fmt.Sprintf("the key %.200q is neither ALIAS.SERVICE.ode.PROPERTY nor ALIAS.SERVICE.PORT.ode.PROPERTY", name)}
		}
		e.values[k] = p
	}
	return nil
}

// placed moves an error to the line that the library names in its text, if any.
func placed(at tree.Position, err error) error {
	message := err.Error()
	if n, _ := fmt.Sscanf(message, "properties: Line %d:", &at.Line); n == 1 {
		message = strings.SplitN(message, ": ", 3)[2]
	}
	if strings.Contains(message, "unicode literal") {
		message += `: \u begins an escape, so write a backslash as \\`
	}
	return &tree.Error{Position: at, Message: message}
}

// lineNumbers returns the last line that each key begins.
func lineNumbers(text string) map[string]int {
	lines := map[string]int{}
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		lines[line[:strings.IndexAny(line+"=", "=: \t")]] = i + 1
	}
	return lines
}

func parseKey(name string, values map[string]string) (key, bool) {
	target, rest, specific := strings.Cut(name, ".ode.")
	if !specific || strings.HasPrefix(name, "alias.") {
		return key{name: name}, true
	}
	fields := append(strings.Split(target, "."), "")
	if len(fields) != 3 && len(fields) != 4 {
		return key{}, false
	}
	space := cmp.Or(strings.TrimSpace(values["alias."+fields[0]]), fields[0])
	return key{tree.Name{Space: space, Local: fields[1]}, fields[2], rest}, true
}

var placeholder = regexp.MustCompile(`\$\{[^{}]*\}`)

// maxNesting limits placeholders that refer to each other.
const maxNesting = 8

// A filler fills in the placeholders of one file.
type filler struct {
	values map[string]string
	// budget is how many more bytes it may look up.
	budget int
}

// expand fills in ${key}, ${env.NAME} and ${system.NAME} for p. There are no Java
// system properties here, so the environment stands for those too.
func (f *filler) expand(p *property, text string, depth int) string {
	return placeholder.ReplaceAllStringFunc(text, func(written string) string {
		if p.unset != "" || f.budget < 0 {
			return written
		}
		name := written[2 : len(written)-1]
		v, inFile := f.values[name]
		known := inFile && depth < maxNesting
		if kind, variable, _ := strings.Cut(name, "."); !inFile && (kind == "env" || kind == "system") {
			v, known = os.LookupEnv(variable)
		}
		switch f.budget -= len(v); {
		case !known:
			p.unset = written
			return written
		case inFile:
			return f.expand(p, strings.TrimSpace(v), depth+1)
		}
		return v
	})
}

// Endpoint is what the properties say of one port.
type Endpoint struct {
	Address string
	// Wait is how long a caller waits for a reply, and LocalWait how long a process
	// waits for another of the same engine.
	Wait, LocalWait time.Duration
	Partner         config.Partner
	// NoAddressing leaves addressing and session headers out of requests.
	NoAddressing bool
}

// For returns the properties of a port, and findings about those that apply to it.
func (e *Endpoints) For(service tree.Name, port string) (Endpoint, diag.List) {
	applying := map[string]property{}
	for _, level := range []key{{}, {service: service}, {service: service, port: port}} {
		for k, p := range e.values {
			if k.service == level.service && k.port == level.port {
				applying[k.name] = p
			}
		}
	}
	r := endpointReader{Reporter: diag.NewReporter(nil)}
	for _, name := range slices.Sorted(maps.Keys(applying)) {
		r.set(name, applying[name])
	}
	// One limit covers a whole call here, so the shorter holds.
	if r.Partner.Timeout = cmp.Or(r.Wait, r.socket); r.socket > 0 {
		r.Partner.Timeout = min(r.Partner.Timeout, r.socket)
	}
	if host := applying["http.proxy.host"].text; host != "" {
		proxy := url.URL{Scheme: "http", Host: net.JoinHostPort(host, cmp.Or(applying["http.proxy.port"].text, "80"))}
		if user := applying["http.proxy.user"].text; user != "" {
			proxy.User = url.UserPassword(user, applying["http.proxy.password"].text)
		}
		r.Partner.Proxy = config.NewURL(proxy.String())
	}
	return r.Endpoint, r.List()
}

type endpointReader struct {
	*diag.Reporter
	Endpoint
	socket time.Duration
}

func (r *endpointReader) set(name string, p property) {
	report := func(severity diag.Severity, code, format string, args ...any) {
		r.Report(severity, p.at, code, name+fmt.Sprintf(format, args...))
	}
	duration := func() time.Duration {
		ms, err := strconv.ParseUint(p.text, 10, 40)
		if err != nil && p.unset == "" {
			report(diag.Error, Code, " is a number of milliseconds, not %.80q", p.text)
		}
		return time.Duration(ms) * time.Millisecond
	}
	header, isHeader := strings.CutPrefix(name, "http.default-headers.")
	switch {
	case name == "address":
		r.Address = p.text
	case name == "mex.timeout":
		r.Wait = duration()
	case name == "p2p.mex.timeout":
		r.LocalWait = duration()
	case name == "http.socket.timeout":
		r.socket = duration()
	case name == "ws-addressing.headers":
		r.NoAddressing = strings.EqualFold(p.text, "false")
	case isHeader && (!httpguts.ValidHeaderFieldName(header) || !httpguts.ValidHeaderFieldValue(p.text)):
		report(diag.Error, Code, " is no valid HTTP header")
	case isHeader:
		r.Partner.Headers = config.Overlay(r.Partner.Headers, config.Headers{header: config.NewSecret(p.text)})
	case name == "http.proxy.domain":
		report(diag.Warning, dialect.CodeChanged, " is ignored: a proxy is given basic credentials, not NTLM")
	case strings.HasPrefix(name, "http.proxy."):
	case name == "security.policy.file":
		report(diag.Warning, dialect.CodeChanged, " is not supported: messages are neither signed nor encrypted, and no token is asked for; see users and tls in tutti.yaml")
		return
	case strings.HasPrefix(name, "jms."):
		report(diag.Warning, dialect.CodeChanged, " is not supported: there is no JMS transport; give the partner link an HTTP address, or bind it in Go")
		return
	case differs(name, p.text):
		report(diag.Warning, dialect.CodeChanged, " is ignored: requests are HTTP/1.1 and UTF-8, are not compressed, and follow no redirect")
		return
	default:
		return
	}
	if p.unset != "" {
		report(diag.Warning, dialect.CodeChanged, ": %.80s has no value; set it in the file, or as an environment variable", p.unset)
	}
}

// differs reports whether a property asks for HTTP that a partner could tell from ours.
func differs(name, text string) bool {
	ours, known := map[string]string{
		"http.request.gzip": "false", "http.protocol.version": "HTTP/1.1", "http.protocol.encoding": "UTF-8", "http.protocol.max-redirects": "0",
	}[name]
	return known && !strings.EqualFold(text, ours)
}
