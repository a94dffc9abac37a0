package console_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/admin"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/testenv"
)

const token, readOnlyToken = "the-token", "the-read-only-token"

const settings = `
events: {level: variables}
processes: {Order: {links: {warehouse: {address: "http://warehouse.test/", on_failure: park}}}}
`

// A rig is an engine with the examples, on a loopback port. It also plays the
// warehouse of the order example, with no socket.
type rig struct {
	testing.TB
	operator.Operator
	url     string
	handler http.Handler
	down    atomic.Bool
}

func examples(tb testing.TB) (options []tutti.Option) {
	for _, name := range []string{"order", "joins", "expense"} {
		options = append(options, tutti.WithProcesses(os.DirFS(filepath.Join(testenv.Root(tb), "examples", name))))
	}
	return append(options, tutti.WithProcesses(os.DirFS("testdata")))
}

func newRig(tb testing.TB, yaml string, options ...tutti.Option) *rig {
	r, file := &rig{TB: tb}, filepath.Join(tb.TempDir(), "tutti.yaml")
	check(tb, os.WriteFile(file, []byte(yaml), 0o600))
	e, err := tutti.Open(tb.Context(), append(options,
		tutti.WithConfig(file), tutti.WithData(tb.TempDir()), admin.WithToken(token), tutti.WithLogger(slog.New(slog.DiscardHandler)),
		tutti.WithHTTPClient(&http.Client{Transport: r}),
		atStart(func(a *app.App) { r.Operator = operator.New(a.Engine()) }),
		tutti.Option(app.NewOption(func(o *app.Options) error {
			o.Tokens.ReadOnly = config.NewSecret(readOnlyToken)
			return nil
		})))...)
	check(tb, err)
	server := httptest.NewServer(e.Handler())
	tb.Cleanup(func() {
		check(tb, e.Close(context.Background()))
		server.Close()
	})
	r.url, r.handler = server.URL, e.Handler()
	return r
}

func atStart(f func(*app.App)) tutti.Option {
	return tutti.Option(app.NewOption(func(o *app.Options) error {
		o.OnStart = append(o.OnStart, func(_ context.Context, a *app.App) error {
			f(a)
			return nil
		})
		return nil
	}))
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func envelope(body string) string {
	return `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>` + body + `</s:Body></s:Envelope>`
}

func (r *rig) RoundTrip(*http.Request) (*http.Response, error) {
	if r.down.Load() {
		return nil, errors.New("connection refused")
	}
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/xml"}}, ContentLength: -1,
		Body: io.NopCloser(strings.NewReader(envelope(`<receipt xmlns="urn:example:order"><text>done</text></receipt>`))),
	}, nil
}

// serve answers a request, given as "METHOD path". The header alternates names and values.
func (r *rig) serve(ctx context.Context, request, body string, header ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(request, " ")
	in, out := httptest.NewRequestWithContext(ctx, method, path, strings.NewReader(body)), httptest.NewRecorder()
	for i := 0; i < len(header); i += 2 {
		in.Header.Set(header[i], header[i+1])
	}
	r.handler.ServeHTTP(out, in)
	return out
}

// send sends a message, and does not stay for the reply.
func (r *rig) send(path, body string) {
	gone, leave := context.WithCancel(r.Context())
	leave()
	r.serve(gone, "POST "+path, envelope(body), "Content-Type", "text/xml")
}

// newest waits for the newest instance of a process to pass a test, and returns its id.
func (r *rig) newest(process, what string, passes func(operator.Description) bool) (id string) {
	r.Helper()
	testenv.Await(r, process+" "+what, func() bool {
		found, err := r.List(r.Context(), operator.Filter{Process: process}, operator.Paging{Limit: 1})
		if check(r, err); len(found.Items) == 0 {
			return false
		}
		d, err := r.Describe(r.Context(), found.Items[0].ID)
		check(r, err)
		id = d.ID
		return passes(d)
	})
	return id
}

func waitsAt(activity string) func(operator.Description) bool {
	return func(d operator.Description) bool {
		for _, x := range d.Executions {
			if x.Name == activity && len(x.Waiting) > 0 {
				return true
			}
		}
		return false
	}
}

// order places an order, which awaits its payment or, if the warehouse is down, an operator.
func (r *rig) order(number, item string) string {
	r.Helper()
	r.send("/orders", fmt.Sprintf(`<order xmlns="urn:example:order"><id>%s</id><item>%s</item><quantity>12</quantity></order>`, number, item))
	if r.down.Load() {
		return r.newest("Order", "to fail", func(d operator.Description) bool { return d.Parked > 0 })
	}
	return r.newest("Order", "to await its payment", waitsAt("awaitPayment"))
}

func (r *rig) pay(number string) {
	r.send("/orders", `<pay xmlns="urn:example:order"><id>`+number+`</id></pay>`)
}

// tally starts an instance that counts to n, and then asks a question.
func (r *rig) tally(n int) string {
	r.Helper()
	r.send("/Tally/client", fmt.Sprintf(`<count xmlns="urn:tally">%d</count>`, n))
	return r.newest("Tally", "to ask", waitsAt("ask"))
}
