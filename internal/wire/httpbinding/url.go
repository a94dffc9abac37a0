package httpbinding

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
	"github.com/tutti/tutti/internal/xml/xsd"
)

// A parameter is a text that a URL or a form can take.
type parameter struct {
	name, text string
	part       *wsdl.Part
	// nested says that it has elements in it, which no URL can hold.
	nested bool
	used   bool
}

// parametersOf returns each simple part under its own name, and the attributes
// and children of any other part under theirs.
func parametersOf(m *value.Message, t *wsdl.Message) []parameter {
	var all []parameter
	for i, v := range m.Parts {
		p, n := t.Parts[i], v.Element()
		switch {
		case !v.IsSet():
		case n == nil || p.Type != nil && p.Type.Content == xsd.SimpleContent || p.Type == nil && n.Depth() == 1:
			all = append(all, parameter{name: p.Name, text: v.Text(), part: p})
		default:
			for _, item := range slices.AppendSeq(slices.Clone(n.Attrs()), n.Elements()) {
				if item.Name().Space != xsd.InstanceNamespace && !jsonmap.IsNull(item) {
					all = append(all, parameter{name: fieldName(item, p.Type), text: item.Text(), part: p, nested: item.Depth() > 1})
				}
			}
		}
	}
	return all
}

// fieldName returns the local name of a child or attribute. As in JSON, an
// attribute is @name if an element has the name, even one that the message leaves out.
func fieldName(item *tree.Node, t *xsd.Type) string {
	name := item.Name().Local
	if item.Kind() != tree.ElementNode && t != nil && declares(t.Particle, name) {
		return "@" + name
	}
	return name
}

// declares reports whether a content model has an element with a local name.
func declares(p *xsd.Particle, local string) bool {
	switch {
	case p == nil:
	case p.Group != nil:
		return slices.ContainsFunc(p.Group.Particles, func(inner *xsd.Particle) bool { return declares(inner, local) })
	case p.Element != nil:
		for e := range p.Element.Alternatives() {
			if e.Name.Local == local {
				return true
			}
		}
	}
	return false
}

// target returns the URL of a request, and marks the parameters that are in it.
// The scheme, user and host are always those of the address.
func (op *operation) target(address string, parameters []parameter) (*url.URL, error) {
	origin, path, query := splitURL(address)
	u, err := partner.ParseAddress(origin)
	if err != nil {
		return nil, err
	}
	absolute, ownPath, ownQuery := splitURL(op.location)
	switch {
	case absolute != "":
		path = ownPath
	case ownPath != "":
		path = strings.TrimSuffix(path, "/") + "/" + strings.TrimPrefix(ownPath, "/")
	}
	segments := strings.Split(path, "/")
	for i, template := range segments {
		if segments[i], err = op.fill(template, parameters); err != nil {
			return nil, err
		}
		// No escape keeps a server from reading these as another resource.
		if filled := segments[i]; filled != template && (filled == "" || filled == "." || filled == "..") {
			return nil, fmt.Errorf("%s in the path cannot be %q", template, filled)
		}
	}
	u.RawPath = strings.Join(segments, "/")
	if u.Path, err = url.PathUnescape(u.RawPath); err != nil {
		return nil, fmt.Errorf("the path of the address: %w", err)
	}
	u.RawQuery, err = op.fill(joinQuery(query, ownQuery), parameters)
	return u, err
}

// splitURL parts a template, which need not be a valid URL. A relative one has no origin.
func splitURL(s string) (origin, path, query string) {
	s, _, _ = strings.Cut(s, "#")
	path, query, _ = strings.Cut(s, "?")
	if scheme, rest, ok := strings.Cut(path, "://"); ok && !strings.Contains(scheme, "/") {
		host, _, _ := strings.Cut(rest, "/")
		return scheme + "://" + host, rest[len(host):], query
	}
	return "", path, query
}

func joinQuery(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "&" + b
}

// placeholder matches one, or a character that a URL must have escaped.
var placeholder = regexp.MustCompile(`\{[^{}]+\}|\([^()'{} ]+\)|[^-A-Za-z0-9._~!$&'()*+,;=:@%/?]`)

// fill replaces {name} and, under urlReplacement, (name). It does so in one
// pass, so that no text is taken for a placeholder.
func (op *operation) fill(template string, parameters []parameter) (filled string, err error) {
	filled = placeholder.ReplaceAllStringFunc(template, func(found string) string {
		braced := len(found) > 2 && found[0] == '{'
		if !braced && found[0] != '(' {
			return escape(found)
		}
		name := found[1 : len(found)-1]
		i := slices.IndexFunc(parameters, func(p parameter) bool { return p.name == name && !p.nested })
		switch {
		case i >= 0 && (braced || op.replaced):
			parameters[i].used = true
			return escape(parameters[i].text)
		case braced || op.replaced && op.Input.Part(name) != nil:
			err = fmt.Errorf("the message has no text for %s in the URL", found)
		}
		// Brackets around anything else are part of the URL, as in OData's Items(a=1,b=2).
		return "(" + placeholder.ReplaceAllStringFunc(name, escape) + ")"
	})
	return filled, err
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// form encodes the parameters that have no other place in the request, in order.
func (op *operation) form(parameters []parameter) (string, error) {
	var pairs []string
	for _, p := range parameters {
		inHeader := slices.ContainsFunc(op.input.headers, func(h header) bool { return h.part == p.part })
		switch {
		case p.used || inHeader || p.part == op.input.body:
		case p.nested:
			return "", fmt.Errorf("%q has elements in it, and so cannot be URL-encoded", p.name)
		default:
			pairs = append(pairs, escape(p.name)+"="+escape(p.text))
		}
	}
	return strings.Join(pairs, "&"), nil
}
