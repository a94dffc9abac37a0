package soap_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
)

// recording is a handler that answers, and keeps the request.
func recording(got *soap.Request) soap.Handler {
	return func(ctx context.Context, r soap.Request) (*value.Message, error) {
		*got = r
		return answer(ctx, r)
	}
}

func TestServerAnswers(t *testing.T) {
	var got soap.Request
	server := newShop(t).server(recording(&got), soap.ServerOptions{Validate: true})
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(in11(order))
	const (
		annotation = `<s:note>N</s:note>` + ticket
		scaled     = `<r:scaleResponse><point><x>3</x><y>6</y></point></r:scaleResponse>`
		lookedUp   = `<a:lookUpResponse xmlns:a="urn:abstract"><body>` + ticket + `</body></a:lookUpResponse>`
		oneWay     = "202"
	)
	for _, c := range []struct {
		name, request string
		header        []string
		got, reply    string
	}{
		{"document", in11(order), nil, "shop11 quote order(A1.52)", total},
		{"SOAP 1.2", envelope(ns12, "", order), nil, "shop12 quote order(A1.52)", total},
		{"wrong action", in11(order), []string{"SOAPAction", `"urn:cancel"`}, "shop11 quote order(A1.52)", total},
		{"any media type", in11(order), []string{"Content-Type", "application/x-www-form-urlencoded"}, "shop11 quote order(A1.52)", total},
		{"UTF-16", utf16, []string{"Content-Type", "text/xml"}, "shop11 quote order(A1.52)", total},
		{"charset", in11("<s:ticket>\xe9</s:ticket>"), []string{"Content-Type", `Text/XML; Charset="ISO-8859-1"`, "SOAPAction", "cancel"}, "shop11 cancel ticket(é)", oneWay},
		{"substitution", in11(strings.ReplaceAll(order, "order", "rushOrder")), nil, "shop11 quote rushOrder(A1.52)", total},
		{"tie by SOAPAction", in11(ticket), []string{"SOAPAction", `"urn:confirm"`}, "shop11 confirm ticket(T)", oneWay},
		{"tie by parameter", envelope(ns12, "", ticket), []string{"Content-Type", `application/soap+xml; action="urn:confirm"`}, "shop12 confirm ticket(T)", oneWay},
		{"tie by wsa:Action", envelope(ns11, `<wsa:Action e:mustUnderstand="1">urn:confirm</wsa:Action>`, ticket), nil, "shop11 confirm ticket(T)", oneWay},
		{"empty message", in11(" <!-- nothing --> "), nil, "shop11 ping ", ""},
		{"type under document", in11(`<s:count>4</s:count>`), nil, "shop11 count 4", `<count>4</count>`},
		{"header part", envelope(ns11, `<s:session e:mustUnderstand="1">S</s:session>`, annotation), nil, "shop11 annotate session(S) note(N) ticket(T)", annotation},
		{"header left out", in11(annotation), nil, "shop11 annotate unset note(N) ticket(T)", annotation},
		{"rpc", in11(`<r:scale> <by>3</by>` + point + `</r:scale>`), nil, "geometry scale point(12) 3", scaled},
		{"rpc in SOAP 1.2", envelope(ns12, "", `<r:scale>`+point+`<r:by>3</r:by></r:scale>`), nil, "geometry scale point(12) 3", scaled},
		{"element in an accessor", in11(`<r:lookUp><body>` + ticket + `</body></r:lookUp>`), nil, "geometry lookUp ticket(T)", lookedUp},
		{"element as the accessor", in11(`<lookUp>` + ticket + `</lookUp>`), nil, "geometry lookUp ticket(T)", lookedUp},
	} {
		t.Run(c.name, func(t *testing.T) {
			got = soap.Request{}
			w := post(server, c.request, c.header...)
			if got.Operation == nil {
				t.Fatalf("refused: %s", w.Body)
			}
			if s := got.Port.Declared().Name + " " + got.Operation.Name + " " + show(got.Message); s != c.got {
				t.Errorf("handler got %q, want %q", s, c.got)
			}
			if c.reply == oneWay {
				if w.Code != http.StatusAccepted || w.Body.Len() > 0 {
					t.Errorf("got %d %s, want an empty 202", w.Code, w.Body)
				}
				return
			}
			namespace, media := ns11, "text/xml"
			if strings.Contains(c.request, ns12) {
				namespace, media = ns12, "application/soap+xml"
			}
			if !tree.Equal(find(parse(t, w.Body.String()), "Body"), find(parse(t, envelope(namespace, "", c.reply)), "Body")) {
				t.Errorf("got %s, want the body %s", w.Body, c.reply)
			}
			h := w.Header()
			if w.Code != http.StatusOK || h.Get("Content-Type") != media+"; charset=utf-8" || h.Get("Content-Length") != strconv.Itoa(w.Body.Len()) {
				t.Errorf("got %d %v", w.Code, h)
			}
		})
	}
}

func TestServerRefuses(t *testing.T) {
	server := newShop(t).server(func(context.Context, soap.Request) (*value.Message, error) {
		t.Error("the handler ran")
		return nil, errors.New("unexpected")
	}, soap.ServerOptions{Validate: true, Limits: soap.Limits{MaxSize: 5000, MaxDepth: 8}})
	const mandatory = `<s:other e:mustUnderstand="1"/>`
	for _, c := range []struct {
		name, request string
		header        []string
		status        int
		code, reason  string
	}{
		{"empty", "", nil, 500, "Client", "request:1:1"},
		{"ill-formed part", in11(`<s:order><a></b></s:order>`), nil, 500, "Client", "request:3:"},
		{"ill-formed in SOAP 1.2", "<", []string{"Content-Type", "application/soap+xml"}, 400, "Sender", "request:1:"},
		{"doctype", `<!DOCTYPE x [<!ENTITY a "b">]>` + in11(order), nil, 500, "Client", "DOCTYPE"},
		{"charset", in11(order), []string{"Content-Type", "text/xml; charset=klingon"}, 500, "Client", "klingon"},
		{"no envelope", `<order/>`, nil, 500, "Client", "expected a SOAP envelope, found order"},
		{"other version", envelope("urn:other", "", order), nil, 500, "VersionMismatch", `"urn:other"`},
		{"no body", `<Envelope xmlns="` + ns11 + `"><Header/></Envelope>`, nil, 500, "Client", "has no Body"},
		{"stray text", in11("oops" + order), nil, 500, "Client", `request:3:9: stray text "oops" in Body`},
		{"stray element", in11(order + "<x/>"), nil, 500, "Client", "stray element x in the body"},
		{"unknown operation", envelope(ns12, "", "<s:ordr/>"), nil, 400, "Sender", "request:3:9: no operation takes {urn:shop}ordr; the operations are quote ({urn:shop}order), cancel"},
		{"ambiguous", in11(ticket), nil, 500, "Client", `cancel (action "urn:cancel"), confirm (action "urn:confirm")`},
		{"missing part", in11("<s:note/>"), nil, 500, "Client", `lacks element {urn:shop}ticket, for part "ticket"`},
		{"missing accessor", in11("<r:scale>" + point + "</r:scale>"), nil, 500, "Client", `scale lacks part "by"`},
		{"repeated accessor", in11("<r:scale><by>1</by><by>2</by></r:scale>"), nil, 500, "Client", `part "by" is given twice`},
		{"unknown accessor", in11("<r:scale><bye/></r:scale>"), nil, 500, "Client", "stray element bye; the parts are [point, by]"},
		{"rpc namespace", in11("<s:scale/>"), nil, 500, "Client", "no operation takes {urn:shop}scale"},
		{"element in a simple part", in11("<count><x/></count>"), nil, 500, "Client", "has a simple type, but holds element x"},
		{"invalid element", in11(strings.Replace(order, "1.5", "-1", 1)), nil, 500, "Client", `part "body": `},
		{"invalid simple part", in11("<count>many</count>"), nil, 500, "Client", `"many"`},
		{"mandatory header", envelope(ns11, mandatory, order), nil, 500, "MustUnderstand", "{urn:shop}other"},
		{"mandatory header in SOAP 1.2", envelope(ns12, mandatory, order), nil, 500, "MustUnderstand", "{urn:shop}other"},
		{"large", in11(strings.Repeat(" ", 5000)), nil, 413, "Client", "limit of 5000 bytes"},
		{"deep", in11(strings.Repeat("<a>", 7) + strings.Repeat("</a>", 7)), nil, 500, "Client", "limit"},
		{"long id", in11(order), []string{"Idempotency-Key", strings.Repeat("x", 2000)}, 500, "Client", "limit of 1024 bytes"},
		{"long wsa:MessageID", envelope(ns11, "<wsa:MessageID>"+strings.Repeat("x", 1025)+"</wsa:MessageID>", order), nil, 500, "Client", "limit of 1024 bytes"},
		{"multipart", "--", []string{"Content-Type", "multipart/related; boundary=x"}, 415, "Client", "MTOM"},
		{"compressed", "", []string{"Content-Encoding", "gzip"}, 415, "Client", `"gzip" is not supported`},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := post(server, c.request, c.header...)
			if code, reason := faultOf(t, w); w.Code != c.status || code != c.code || !strings.Contains(reason, c.reason) {
				t.Errorf("got %d %s %q, want %d %s %q", w.Code, code, reason, c.status, c.code, c.reason)
			}
		})
	}
}

// endless is a body with no stated length and no end.
type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	e.read += len(p)
	return len(p), nil
}

func TestServerStopsReadingAtTheLimit(t *testing.T) {
	const limit = 100_000
	w, body := httptest.NewRecorder(), new(endless)
	newShop(t).server(answer, soap.ServerOptions{Limits: soap.Limits{MaxSize: limit}}).
		ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/", body))
	if w.Code != http.StatusRequestEntityTooLarge || body.read > 2*limit {
		t.Errorf("got status %d after %d bytes", w.Code, body.read)
	}
}

func TestServerHeaders(t *testing.T) {
	var got soap.Request
	server := newShop(t).server(recording(&got), soap.ServerOptions{})
	w := post(server, envelope(ns11, `
		<wsa:MessageID> urn:a&amp;b </wsa:MessageID>
		<s:trace e:mustUnderstand="1"/>
		<s:other e:mustUnderstand="1" e:actor="urn:someone-else"/>
		<s:session e:mustUnderstand="1">S</s:session>`, `<s:note/>`+ticket), "Idempotency-Key", "second")
	if got.ID != "urn:a&b" || len(got.Message.Headers) != 3 || got.Header.Get("Idempotency-Key") != "second" {
		t.Fatalf("got %+v, and the answer %s", got, w.Body)
	}
	want := envelope(ns11, `<wsa:Action>urn:abstract:Shop:annotateResponse</wsa:Action>`+
		`<wsa:RelatesTo>urn:a&amp;b</wsa:RelatesTo><s:session>S</s:session>`, "")
	if !tree.Equal(find(parse(t, w.Body.String()), "Header"), find(parse(t, want), "Header")) {
		t.Errorf("got %s, want the headers of %s", w.Body, want)
	}

	w = post(server, envelope(ns11, `<wsa:MessageID>urn:b</wsa:MessageID>`, "<unknown/>"))
	if n := find(parse(t, w.Body.String()), "RelatesTo"); n == nil || n.Text() != "urn:b" {
		t.Errorf("the fault does not relate to the request: %s", w.Body)
	}

	w = post(server, in11(order), "Idempotency-Key", `"key"`)
	if got.ID != "key" || find(parse(t, w.Body.String()), "Header") != nil {
		t.Errorf("got id %q, and the answer %s", got.ID, w.Body)
	}
}

func TestServerFailures(t *testing.T) {
	cause := errors.New("a <b> & \x00\xff")
	const text, hidden = "a <b> & \uFFFD\uFFFD", "the server failed; its log says why"
	shop := newShop(t)
	for _, c := range []struct {
		name                     string
		err                      error
		status                   int
		code, reason, retryAfter string
	}{
		{"fault", fmt.Errorf("wrapped: %w", value.Faultf(shopName("oops"), "why")), 500, "Server", "{urn:shop}oops: why", ""},
		{"sender", &soap.SenderError{Err: cause}, 500, "Client", text, ""},
		{"overload", &soap.UnavailableError{Err: cause}, 503, "Server", text, "1"},
		{"overload with a delay", &soap.UnavailableError{Err: cause, RetryAfter: 2100 * time.Millisecond}, 503, "Server", text, "3"},
		{"timeout", &soap.TimeoutError{Err: cause}, 500, "Server", "timed out: " + text, ""},
		{"server", &soap.ServerError{Err: cause}, 500, "Server", text, ""},
		{"unset part", nil, 500, "Server", `part "body" of message {urn:abstract}total has no value`, ""},
		{"secret", errors.New("secret"), 500, "Server", hidden, ""},
		{"panic", nil, 500, "Server", hidden, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var log bytes.Buffer
			w := post(shop.server(func(context.Context, soap.Request) (*value.Message, error) {
				if c.name == "panic" {
					panic("secret")
				}
				return nil, c.err
			}, soap.ServerOptions{Logger: slog.New(slog.NewTextHandler(&log, nil))}), in11(order))
			if code, reason := faultOf(t, w); w.Code != c.status || code != c.code || reason != c.reason || w.Header().Get("Retry-After") != c.retryAfter {
				t.Errorf("got %d %s %q %v", w.Code, code, reason, w.Header())
			}
			if strings.Contains(log.String(), "secret") != (c.reason == hidden) {
				t.Errorf("the log is %q", &log)
			}
		})
	}
}

// isBuilt reports whether an element with a thousand children or more has its nodes
// already. If not, a look inside has to allocate them.
func isBuilt(n *tree.Node) bool {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	n.Child(0)
	runtime.ReadMemStats(&after)
	return after.TotalAlloc-before.TotalAlloc < 16<<10
}

func TestSmallRequestsArePrebuiltWhileTheHandlerReads(t *testing.T) {
	var part *tree.Node
	var reads bool
	server := newShop(t).server(func(_ context.Context, r soap.Request) (*value.Message, error) {
		if part = r.Message.Parts[0].Element(); reads {
			part.Child(0)
		}
		return r.Message, nil
	}, soap.ServerOptions{})
	// The blank in the tag is lost if a part is written from its nodes.
	small, large := strings.Repeat("<x >1</x>", 1500), strings.Repeat("<x >1</x>", 5000)
	send := func(content string, read bool) {
		t.Helper()
		reads = read
		if w := post(server, in11("<s:order>"+content+"</s:order>")); !strings.Contains(w.Body.String(), content) {
			t.Errorf("the part did not come back as it was sent: %.300s", w.Body)
		}
	}
	send(small, true)
	if send(small, false); !isBuilt(part) {
		t.Error("a small request is not built, though the last was read")
	}
	if send(small, false); isBuilt(part) {
		t.Error("a small request is built, though the last was only passed on")
	}
	send(small, true)
	if send(large, false); isBuilt(part) {
		t.Error("a large request is built")
	}
}

func TestForwardedPartsAreNeverBuilt(t *testing.T) {
	shop := newShop(t)
	bulk := strings.Repeat("<x>1</x>", 5000)
	var got soap.Request
	echo := func(_ context.Context, r soap.Request) (*value.Message, error) {
		got = r
		return r.Message, nil
	}
	mixed := shop.server(echo, soap.ServerOptions{})
	rpcOnly := soap.NewServer([]soap.Endpoint{{Port: shop.rpc, Handler: echo}}, soap.ServerOptions{})
	call := "<r:scale><point>" + bulk + "</point><by>1</by></r:scale>"
	for _, c := range []struct {
		server *soap.Server
		body   string
	}{{mixed, "<s:order>" + bulk + "</s:order>"}, {mixed, call}, {rpcOnly, call}} {
		w := post(c.server, in11(c.body))
		if built := isBuilt(got.Message.Parts[0].Element()); built || !strings.Contains(w.Body.String(), bulk) {
			t.Errorf("%s: built is %v, and the answer has %d bytes", got.Operation.Name, built, w.Body.Len())
		}
	}
}

func FuzzServer(f *testing.F) {
	for _, body := range []string{order, ticket, "", "<count>1</count>", "<r:scale>" + point + "<by>2</by></r:scale>", "<lookUp><body>" + ticket + "</body></lookUp>"} {
		f.Add(in11(body), "text/xml")
		f.Add(envelope(ns12, `<wsa:MessageID>1</wsa:MessageID><s:session e:mustUnderstand="true"/>`, body), `application/soap+xml; action="cancel"`)
	}
	server := newShop(f).server(answer, soap.ServerOptions{Validate: true})
	f.Fuzz(func(t *testing.T, request, contentType string) {
		switch w := post(server, request, "Content-Type", contentType); w.Code {
		case http.StatusAccepted:
		case http.StatusOK:
			parse(t, w.Body.String())
		default:
			if _, reason := faultOf(t, w); strings.HasPrefix(reason, "the server failed") {
				t.Error(reason)
			}
		}
	})
}
