// Package receiver is the far end of the listeners that post over HTTP. Its
// errors name no more of an address than its host, as the rest may be a secret.
package receiver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
)

// Settings are the keys that all such listeners have, besides an address.
type Settings struct {
	Headers config.Headers      `yaml:"headers"`
	Auth    *config.Credentials `yaml:"auth"`
	TLS     *config.ClientTLS   `yaml:"tls"`
	Timeout time.Duration       `yaml:"timeout"`
}

// Receiver is an HTTP server that takes events. It is not safe for concurrent use.
type Receiver struct {
	url      *url.URL
	settings Settings
	client   http.Client
	// accepted counts, for each page that failed part of the way, the events that
	// did get through. The key is the id of its first.
	accepted map[string]int
}

// Parse returns an address as a URL that can be posted to.
func Parse(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return nil, errors.New("its address is not an http or https URL, such as http://127.0.0.1:9000/events")
	}
	return u, nil
}

// New returns a receiver, without contacting it.
func New(address *url.URL, s Settings) (*Receiver, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	if s.TLS != nil {
		var err error
		if transport.TLSClientConfig, err = s.TLS.Load(); err != nil {
			return nil, err
		}
	}
	return &Receiver{url: address, settings: s, accepted: map[string]int{}, client: http.Client{
		Transport: transport, Timeout: cmp.Or(s.Timeout, config.ListenerTimeout),
		// A redirect turns a POST into a GET, whose 200 would pass for a receipt.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Close closes the connection.
func (r *Receiver) Close() error {
	r.client.CloseIdleConnections()
	return nil
}

// StatusError is an answer other than 2xx.
type StatusError struct {
	Host string
	Code int
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s answered %d %s", e.Host, e.Code, http.StatusText(e.Code))
}

// maxAnswer is how much of an answer is read so as to keep its connection.
const maxAnswer = 64 << 10

// Post returns nil if the receiver answers 2xx.
func (r *Receiver) Post(ctx context.Context, header http.Header, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url.String(), bytes.NewReader(body))
	if err != nil {
		return r.failure(err)
	}
	request.Header.Set("User-Agent", "tutti")
	for name, value := range r.settings.Headers {
		request.Header.Set(name, value.Reveal())
	}
	maps.Copy(request.Header, header)
	if auth := r.settings.Auth; auth != nil && auth.Token.IsSet() {
		request.Header.Set("Authorization", "Bearer "+auth.Token.Reveal())
	} else if auth != nil && auth.User != "" {
		request.SetBasicAuth(auth.User, auth.Password.Reveal())
	}
	response, err := r.client.Do(request)
	if err != nil {
		return r.failure(err)
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // The status is the receipt.
	if response.StatusCode/100 != 2 {
		return &StatusError{r.url.Host, response.StatusCode}
	}
	return nil
}

func (r *Receiver) failure(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	return fmt.Errorf("posting to %s: %w", r.url.Host, err)
}

// Each sends a page of events one by one. When the page comes again after a
// failure it goes on from there, or a receiver that limits its rate would never
// see the end of one.
func (r *Receiver) Each(events []event.Event, send func(*event.Event) error) error {
	if len(events) == 0 {
		return nil
	}
	page := events[0].ID
	for i := r.accepted[page]; i < len(events); i++ {
		if err := send(&events[i]); err != nil {
			r.accepted[page] = i
			return err
		}
	}
	delete(r.accepted, page)
	return nil
}
