package soap_test

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/soap"
)

// caller returns a function that makes a one-way call with an id.
func caller(t *testing.T, o soap.ClientOptions) func(ctx context.Context, address string) error {
	t.Helper()
	port, client := newShop(t).soap11, newClient(t, o)
	return func(ctx context.Context, address string) error {
		_, err := client.Call(ctx, port, port.PortType().Operation("cancel"), address, message(value.Text("T")), "urn:1")
		return err
	}
}

func TestNotSent(t *testing.T) {
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	call, callThroughGiven := caller(t, soap.ClientOptions{}), caller(t, soap.ClientOptions{Transport: &http.Transport{}})
	port := newShop(t).soap11
	_, unset := newClient(t, soap.ClientOptions{}).Call(t.Context(), port, port.PortType().Operation("cancel"), closed.URL, nil, "")
	for name, err := range map[string]error{
		"refused":                    call(t.Context(), strings.Replace(closed.URL, "//", "//user:secret@", 1)),
		"refused, a given transport": callThroughGiven(t.Context(), closed.URL),
		"untrusted":                  call(t.Context(), untrusted.URL),
		"canceled":                   call(canceled, closed.URL),
		"not a URL":                  call(t.Context(), "http://user:secret@127.0.0.1:port/"),
		"not HTTP":                   call(t.Context(), "ENDPOINT_URL"),
		"unset part":                 unset,
	} {
		if !errors.Is(err, soap.ErrNotSent) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// A connection that dies between the pool and the first write costs nothing.
func TestClosedIdleConnectionIsReplaced(t *testing.T) {
	var served atomic.Int32
	address := listen(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
	call := caller(t, soap.ClientOptions{})
	closed := 0
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		if info.Reused {
			closed++
			info.Conn.Close()
		}
	}})
	for range 3 {
		if err := call(ctx, address); err != nil {
			t.Fatal(err)
		}
	}
	if served.Load() != 3 || closed != 2 {
		t.Errorf("served %d calls, closed %d connections", served.Load(), closed)
	}
}

func TestWrittenRequestIsNeverReplayed(t *testing.T) {
	var served atomic.Int32
	address := listen(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if served.Add(1) > 1 {
			panic(http.ErrAbortHandler)
		}
	}))
	call := caller(t, soap.ClientOptions{})
	if err := call(t.Context(), address); err != nil {
		t.Fatal(err)
	}
	if err := call(t.Context(), address); !errors.Is(err, soap.ErrStaleConnection) || errors.Is(err, soap.ErrNotSent) {
		t.Errorf("on a kept-alive connection: got %v", err)
	}
	if err := call(t.Context(), address); err == nil || errors.Is(err, soap.ErrStaleConnection) || errors.Is(err, soap.ErrNotSent) {
		t.Errorf("on a new connection: got %v", err)
	}
	if served.Load() != 3 {
		t.Errorf("three calls came %d times", served.Load())
	}
}

func TestGivingUpOnAPartner(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	address := listen(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	}))
	if err := caller(t, soap.ClientOptions{})(ctx, address); !errors.Is(err, context.Canceled) || errors.Is(err, soap.ErrNotSent) {
		t.Errorf("got %v", err)
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	address := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/moved" {
			http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
		}
	}))
	wantError(t, caller(t, soap.ClientOptions{})(t.Context(), address), "HTTP status 307")
}

func TestCredentialsInTheAddress(t *testing.T) {
	address := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "user" || password != "secret" {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	if err := caller(t, soap.ClientOptions{})(t.Context(), strings.Replace(address, "//", "//user:secret@", 1)); err != nil {
		t.Error(err)
	}
}
