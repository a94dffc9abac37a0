package httpbinding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/jsonmap"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Client calls the operations of a port. It follows no redirect.
type Client struct {
	Port   *Port
	HTTP   *partner.Client
	Limits soap.Limits
	// Validate checks each reply against its schema.
	Validate bool
}

// Call is as [soap.Client.Call]. Only a fault that the operation declares is a
// [*value.Fault].
func (c Client) Call(ctx context.Context, o *wsdl.Operation, address string, m *value.Message, id string) (*value.Message, error) {
	reply, err := c.call(ctx, o, address, m, id)
	if _, isFault := errors.AsType[*value.Fault](err); err != nil && !isFault {
		return nil, fmt.Errorf("calling %s at %s: %w", o.Name, config.Redact(address), err)
	}
	return reply, err
}

func (c Client) call(ctx context.Context, o *wsdl.Operation, address string, m *value.Message, id string) (*value.Message, error) {
	op := c.Port.operations[o.Name]
	if op == nil {
		return nil, fmt.Errorf("%w: the HTTP binding leaves the operation out", partner.ErrNotSent)
	}
	r, err := c.Port.newRequest(op, address, cmp.Or(m, &value.Message{}), id)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", partner.ErrNotSent, err)
	}
	response, err := c.HTTP.Send(ctx, op.verb, r.target, r.header, r.body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if op.verb == http.MethodHead {
		response.ContentLength = 0
	}
	body, err := c.Limits.ReadBody(response.Body, response.ContentLength)
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	return answer{c, op, response.StatusCode, response.Header, body}.read()
}

type request struct {
	target *url.URL
	header http.Header
	body   []byte
}

func (p *Port) newRequest(op *operation, address string, m *value.Message, id string) (r request, err error) {
	parameters := parametersOf(m, op.Input)
	if r.target, err = op.target(address, parameters); err != nil {
		return r, err
	}
	r.header = http.Header{"User-Agent": {"tutti"}}
	if id != "" {
		// Under its canonical name, net/http would by itself repeat a request with no body.
		r.header["idempotency-key"] = []string{id}
	}
	if op.output.contentType != "" {
		r.header.Set("Accept", op.output.contentType)
	}
	if op.input.contentType != "" {
		if r.body, err = p.body(op, m); err != nil {
			return r, err
		}
		r.header.Set("Content-Type", withCharset(op.input.contentType))
	}
	// What has no other place is URL-encoded. ODE drops it, which would lose data unseen.
	if op.encoded || op.input.contentType == "" || op.input.body != nil {
		form, err := op.form(parameters)
		if err != nil {
			return r, err
		}
		takesBody := slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, op.verb)
		if takesBody && op.input.contentType == "" && (op.encoded || form != "") {
			r.body, r.header["Content-Type"] = []byte(form), []string{formType}
		} else {
			r.target.RawQuery = joinQuery(r.target.RawQuery, form)
		}
	}
	return r, op.setHeaders(r.header, m)
}

// withCharset says UTF-8 where a reader would otherwise assume another.
func withCharset(contentType string) string {
	if strings.HasPrefix(contentType, "text/") && !strings.Contains(contentType, ";") {
		return contentType + "; charset=utf-8"
	}
	return contentType
}

func (p *Port) body(op *operation, m *value.Message) ([]byte, error) {
	part, isJSON := op.input.body, jsonmap.IsMediaType(op.input.contentType)
	switch {
	case part == nil && isJSON:
		return p.codec.AppendMessage(nil, op.withoutPlaced(m), op.Input), nil
	case part == nil:
		return nil, nil
	}
	switch v := partOfMessage(m, part); {
	case !v.IsSet():
		return nil, fmt.Errorf("part %q has no value", part.Name)
	case op.input.isRaw(isXML(op.input.contentType)):
		return []byte(v.Text()), nil
	case isJSON && op.input.named:
		return p.codec.Append(nil, v, part.Type), nil
	case isJSON:
		return p.codec.AppendMessage(nil, &value.Message{Parts: []value.Value{v}}, alone(part)), nil
	case isXML(op.input.contentType):
		return tree.Append(nil, v.Carrier(part), nil), nil
	default:
		return []byte(v.Text()), nil
	}
}

func isXML(contentType string) bool { return strings.HasSuffix(mediaType(contentType), "xml") }

func mediaType(contentType string) string {
	media, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	return strings.TrimSpace(media)
}

// withoutPlaced unsets the parts that the location or a header takes.
func (op *operation) withoutPlaced(m *value.Message) *value.Message {
	rest := &value.Message{Parts: slices.Clone(m.Parts)}
	for i := range rest.Parts {
		if !slices.Contains(op.input.rest, op.Input.Parts[i]) {
			rest.Parts[i] = value.Value{}
		}
	}
	return rest
}

func partOfMessage(m *value.Message, p *wsdl.Part) value.Value {
	if p.Index >= len(m.Parts) {
		return value.Value{}
	}
	return m.Parts[p.Index]
}

func (op *operation) setHeaders(to http.Header, m *value.Message) error {
	for _, h := range op.input.headers {
		text := h.value
		if h.part != nil {
			v := partOfMessage(m, h.part)
			if !v.IsSet() {
				continue
			}
			if text = tree.TrimSpace(v.Text()); v.Element() != nil && v.Element().Depth() > 1 {
				text = v.Element().String()
			}
		}
		if !httpguts.ValidHeaderFieldValue(text) {
			return fmt.Errorf("the value of header %s has a line break or a control character", h.name)
		}
		to.Set(h.name, text)
	}
	return nil
}
