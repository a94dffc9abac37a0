package direct

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// isSmall reports whether writeSmall can write a request.
func isSmall(r *http.Request) bool {
	unknownLength := r.ContentLength <= 0 && r.Body != nil && r.Body != http.NoBody
	host := cmp.Or(r.Host, r.URL.Host)
	return !unknownLength && r.ContentLength <= smallBody && !r.Close && r.Method != "" &&
		httpguts.ValidHostHeader(host) && !strings.Contains(host, "%")
}

// writeSmall is [http.Request.Write] in one call of w, without sorting the header.
func writeSmall(w io.Writer, r *http.Request) error {
	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	b.Reset()
	line := func(texts ...string) {
		for _, text := range texts {
			b.WriteString(text)
		}
		b.WriteString("\r\n")
	}
	line(r.Method, " ", r.URL.RequestURI(), " HTTP/1.1")
	line("Host: ", cmp.Or(r.Host, r.URL.Host))
	if agent, set := r.Header["User-Agent"]; !set {
		line("User-Agent: Go-http-client/1.1")
	} else if len(agent) > 0 && agent[0] != "" {
		line("User-Agent: ", agent[0])
	}
	if r.ContentLength > 0 || r.Method == http.MethodPost || r.Method == http.MethodPut || r.Method == http.MethodPatch {
		line("Content-Length: ", strconv.FormatInt(r.ContentLength, 10))
	}
	for name, values := range r.Header {
		switch name {
		case "Host", "User-Agent", "Content-Length", "Transfer-Encoding", "Trailer":
		default:
			for _, v := range values {
				line(name, ": ", v)
			}
		}
	}
	line()
	if r.Body != nil {
		defer r.Body.Close()
		if _, err := b.ReadFrom(r.Body); err != nil {
			return err
		}
	}
	_, err := w.Write(b.Bytes())
	return err
}
