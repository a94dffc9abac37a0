package soap

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/idempotency"
	"github.com/tutti/tutti/internal/wire/partner"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// ClientOptions configure a [Client]. The zero value is ready to use.
type ClientOptions struct {
	Limits
	// Validate checks each reply and declared fault against its schema.
	Validate bool
	// HTTP carries the requests. If it is nil, the client has a [partner.Pool] of
	// its own, over Transport if that is given.
	HTTP      *partner.Client
	Transport http.RoundTripper
}

// Client calls partners. It follows no redirect, and has no timeout but that of
// each call's context.
type Client struct {
	options ClientOptions
	// own is nil if the connections were given.
	own         *partner.Pool
	buffers     *buffers
	lastAddress atomic.Pointer[parsedAddress]
	out         atomic.Int32 // calls that await their reply
}

// NewClient returns a client that keeps connections open between calls.
func NewClient(o ClientOptions) *Client {
	o.Limits = o.orDefaults()
	c := &Client{options: o, buffers: new(buffers)}
	if o.HTTP == nil {
		c.own = partner.NewPool(o.Transport)
		c.options.HTTP = c.own.Client(config.Partner{})
	}
	return c
}

// Over returns a client like c whose requests go through another, as in a session.
func (c *Client) Over(through *partner.Client) *Client {
	over := &Client{options: c.options, buffers: c.buffers}
	over.options.HTTP = through
	return over
}

// Close closes the idle connections that are the client's own.
func (c *Client) Close() {
	if c.own != nil {
		c.own.Close()
	}
}

// Call sends m to an operation of the port at address, and returns the reply,
// which is nil for a one-way operation. The id, unless empty, goes out as
// wsa:MessageID and Idempotency-Key, and so should be a URI.
//
// A SOAP fault is a [*value.Fault]. One that the operation declares holds its
// message. Any other is named after, and holds, the first element of its detail;
// with no detail, it is named after its most specific code. Every other error is
// a failure, which may be [ErrNotSent] or [ErrStaleConnection].
func (c *Client) Call(
	ctx context.Context, p *Port, o *wsdl.Operation, address string, m *value.Message, id string,
) (*value.Message, error) {
	target, err := c.target(address)
	if err != nil {
		return nil, fmt.Errorf("calling %s: %w: %w", o.Name, ErrNotSent, err)
	}
	reply, err := c.call(ctx, p, o, target, m, id)
	if err == nil {
		return reply, nil
	}
	if f, ok := errors.AsType[*value.Fault](err); ok {
		return nil, f
	}
	return nil, fmt.Errorf("calling %s at %s: %w", o.Name, config.Redact(address), err)
}

// A parsedAddress is kept since nearly every call of a link goes to one address.
type parsedAddress struct {
	text string
	url  *url.URL
}

func (c *Client) target(address string) (*url.URL, error) {
	if last := c.lastAddress.Load(); last != nil && last.text == address {
		return last.url, nil
	}
	u, err := partner.ParseAddress(address)
	if err == nil {
		c.lastAddress.Store(&parsedAddress{address, u})
	}
	return u, err
}

func (c *Client) call(
	ctx context.Context, p *Port, o *wsdl.Operation, target *url.URL, m *value.Message, id string,
) (*value.Message, error) {
	op, err := p.operation(o)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	b := c.buffers.get()
	b.data, err = p.appendEnvelope(b.data, p.version, op.input, m, p.requestAddressing(op, target, id))
	// A transport may still be reading the body after RoundTrip has returned.
	body := c.buffers.detach(b)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotSent, err)
	}
	c.out.Add(1)
	response, err := c.options.HTTP.Send(ctx, http.MethodPost, target, op.requestHeader(id), body)
	if c.out.Add(-1) >= manyCalls {
		defer nextStage()
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return c.readReply(op, response)
}

func (op *operation) requestHeader(id string) http.Header {
	values := []string{op.contentType, "tutti", op.actionHeader, id}
	h := http.Header{"Content-Type": values[0:1:1], "User-Agent": values[1:2:2]}
	if op.actionHeader != "" {
		h["SOAPAction"] = values[2:3:3] // Some old servers know only this spelling.
	}
	if id != "" {
		h[idempotency.Header] = values[3:4:4]
	}
	return h
}

func (c *Client) readReply(op *operation, response *http.Response) (*value.Message, error) {
	status := response.StatusCode
	success := status == http.StatusOK ||
		op.output == nil && (status == http.StatusAccepted || status == http.StatusNoContent)
	// SOAP gives a fault one of two statuses. Under any other, such as 503, it
	// only explains a failure.
	mayFault := success || status == http.StatusInternalServerError || status == http.StatusBadRequest
	if !success && status < http.StatusBadRequest {
		return nil, statusError(status)
	}
	var e envelope
	err := c.readEnvelope(&e, op, response)
	switch {
	case err == nil && e.isFault() && mayFault:
		return nil, op.decodeFault(&e, c.options.Validate)
	case err == nil && e.isFault():
		f, _ := e.readFault()
		return nil, fmt.Errorf("%w: %q", statusError(status), f.reason)
	case !success && err != nil && mayFault:
		return nil, fmt.Errorf("%w, with no SOAP fault: %w", statusError(status), err)
	case !success:
		return nil, statusError(status)
	case op.output == nil:
		return nil, nil // The status alone acknowledges a one-way message.
	case err != nil:
		return nil, err
	}
	m, err := op.output.decode(&e)
	if err == nil && c.options.Validate {
		if err = op.output.validate(m); err != nil {
			return nil, fmt.Errorf("the reply is invalid: %w", err)
		}
	}
	return m, err
}

var errEmptyReply = errors.New("the reply is empty")

func (c *Client) readEnvelope(e *envelope, op *operation, response *http.Response) error {
	if response.Body == http.NoBody {
		return errEmptyReply
	}
	t := parseContentType(header(response.Header, "Content-Type"))
	if err := checkPackaging(t, response.Header); err != nil {
		return err
	}
	b := c.buffers.get()
	defer c.buffers.put(b)
	if err := b.read(response.Body, response.ContentLength, c.options.MaxSize); err != nil {
		return fmt.Errorf("reading the reply: %w", err)
	}
	return e.parse("reply", b.data, c.options.lazily(t.charset, op.output.partDepth()))
}

func statusError(status int) error {
	return fmt.Errorf("the partner answered with HTTP status %d (%s)", status, http.StatusText(status))
}
