package soap_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/soap"
	"github.com/tutti/tutti/internal/xml/tree"
)

// canned is a transport that always gives one response.
type canned struct {
	status int
	body   string
}

func (c canned) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: c.status, Header: http.Header{}, ContentLength: -1, Body: io.NopCloser(strings.NewReader(c.body)),
	}, nil
}

// callCanned makes a call that gets the response c.
func callCanned(tb testing.TB, p *soap.Port, operation string, m *value.Message, c canned) (*value.Message, error) {
	tb.Helper()
	client := soap.NewClient(soap.ClientOptions{Transport: c, Validate: true, Limits: soap.Limits{MaxSize: 5000}})
	return client.Call(tb.Context(), p, p.PortType().Operation(operation), "http://127.0.0.1/", m, "")
}

func fault11(code, reason, detail string) string {
	return in11("<e:Fault><faultcode>" + code + "</faultcode><faultstring>" + reason + "</faultstring><detail>" + detail + "</detail></e:Fault>")
}

func showFault(err error) string {
	f, ok := errors.AsType[*value.Fault](err)
	if !ok {
		return fmt.Sprint("no fault: ", err)
	}
	data := message(f.Data)
	if m := f.Data.Message(); m != nil {
		data = m
	}
	return fmt.Sprintf("%s type=%s data=%s reason=%s", f.Name, f.Type, show(data), f.Reason)
}

func TestCall(t *testing.T) {
	shop := newShop(t)
	requests := make(chan soap.Request, 1)
	address := listen(t, shop.server(func(ctx context.Context, r soap.Request) (*value.Message, error) {
		requests <- r
		return answer(ctx, r)
	}, soap.ServerOptions{Validate: true}))
	client := newClient(t, soap.ClientOptions{Validate: true})
	annotated := message(element(t, "<s:session>S</s:session>"), value.Text("<&]]>\r"), element(t, ticket))
	annotated.Headers = []*tree.Node{element(t, "<s:trace/>").Element()}
	const type11 = "text/xml; charset=utf-8"
	for _, c := range []struct {
		port                       *soap.Port
		operation                  string
		message                    *value.Message
		reply, contentType, action string
	}{
		{shop.soap11, "quote", message(element(t, order)), "total(3.5)", type11, `"urn:quote"`},
		{shop.soap12, "quote", message(element(t, order)), "total(3.5)", `application/soap+xml; charset=utf-8; action="urn:quote"`, ""},
		{shop.soap11, "confirm", message(element(t, ticket)), "nil", type11, `"urn:confirm"`},
		{shop.soap11, "ping", nil, "", type11, `""`},
		{shop.soap11, "count", message(value.Number(4)), "4", type11, `""`},
		{shop.soap11, "annotate", annotated, "session(S) note(<&]]>\r) ticket(T)", type11, `""`},
		{shop.rpc, "scale", message(element(t, `<p xmlns="urn:p"><x xmlns="">1</x><y xmlns="">2</y></p>`), value.Number(3)), "point(36)", type11, `""`},
		{shop.rpc, "lookUp", message(element(t, ticket)), "ticket(T)", type11, `""`},
	} {
		t.Run(c.port.Declared().Name+" "+c.operation, func(t *testing.T) {
			reply, err := client.Call(t.Context(), c.port, c.port.PortType().Operation(c.operation), address, c.message, "urn:id&1")
			if err != nil || show(reply) != c.reply {
				t.Fatalf("got %q, %v; want %q", show(reply), err, c.reply)
			}
			got := <-requests
			if got.Port != c.port || got.Operation.Name != c.operation || got.ID != "urn:id&1" {
				t.Errorf("the server got %+v", got)
			}
			if h := got.Header; h.Get("Content-Type") != c.contentType || h.Get("SOAPAction") != c.action || h.Get("Idempotency-Key") != got.ID {
				t.Errorf("the server got the headers %v", h)
			}
			if h := got.Message.Headers; len(h) != 2 || h[1].Name().Local != "MessageID" || len(h[1].Attrs()) > 0 {
				t.Errorf("want only an action and an optional id, got %v", h)
			}
		})
	}
}

func TestFaultsCrossTheWire(t *testing.T) {
	shop := newShop(t)
	shortage := element(t, "<s:shortage>7</s:shortage>")
	for _, c := range []struct {
		fault          value.Fault
		want, wantIn12 string
	}{
		{
			fault: value.Fault{Name: abstractName("outOfStock"), Data: value.Of(message(shortage)), Type: abstractName("shortage"), Reason: "why"},
			want:  "{urn:abstract}outOfStock type={urn:abstract}shortage data=shortage(7) reason=why",
		}, {
			fault: value.Fault{Name: abstractName("overLimit"), Data: shortage},
			want:  "{urn:abstract}overLimit type={urn:abstract}shortage data=shortage(7) reason=",
		}, {
			fault: value.Fault{Name: abstractName("closed")},
			want:  "{urn:abstract}closed type={urn:abstract}empty data= reason=",
		}, {
			fault: value.Fault{Name: shopName("oops"), Data: element(t, ticket)},
			want:  "{urn:shop}ticket type={urn:shop}ticket data=ticket(T) reason={urn:shop}oops",
		}, {
			fault: value.Fault{Name: shopName("oops"), Data: value.Of(message(value.Number(2))), Type: abstractName("count")},
			want:  "count type=count data=count(2) reason={urn:shop}oops",
		}, {
			fault: value.Fault{Name: shopName("oops"), Data: value.Text("x")},
			want:  "{urn:tutti:bpel:1}value type={urn:tutti:bpel:1}value data=value(x) reason={urn:shop}oops",
		}, {
			fault:    value.Fault{Name: shopName("oops")},
			want:     "{" + ns11 + "}Server type= data=unset reason={urn:shop}oops",
			wantIn12: "{urn:shop}oops type= data=unset reason={urn:shop}oops",
		},
	} {
		address := listen(t, shop.server(func(context.Context, soap.Request) (*value.Message, error) { return nil, &c.fault }, soap.ServerOptions{}))
		for _, p := range []*soap.Port{shop.soap11, shop.soap12} {
			want := c.want
			if p == shop.soap12 && c.wantIn12 != "" {
				want = c.wantIn12
			}
			_, err := newClient(t, soap.ClientOptions{Validate: true}).Call(t.Context(), p, p.PortType().Operation("quote"), address, message(element(t, order)), "")
			if got := showFault(err); got != want {
				t.Errorf("%s:\n got %s\nwant %s", p.Declared().Name, got, want)
			}
		}
	}
}

func TestPartnersFaults(t *testing.T) {
	shop := newShop(t)
	for _, c := range []struct {
		operation string
		response  canned
		want      string
	}{
		{"quote", canned{500, fault11("e:Server", "no", "<host/><s:shortage>7</s:shortage>")}, "{urn:abstract}outOfStock type={urn:abstract}shortage data=shortage(7) reason=no"},
		{"quote", canned{500, fault11("unbound:Server", "no", "<s:Error/>")}, "{urn:shop}Error type={urn:shop}Error data=Error() reason=no"},
		{"quote", canned{200, fault11(" s:Busy ", "no", "only text")}, "{urn:shop}Busy type= data=unset reason=no"},
		{"cancel", canned{500, fault11("s:Busy", "no", "")}, "{urn:shop}Busy type= data=unset reason=no"},
	} {
		_, err := callCanned(t, shop.soap11, c.operation, message(element(t, order)), c.response)
		if got := showFault(err); got != c.want {
			t.Errorf(" got %s\nwant %s", got, c.want)
		}
	}
}

func TestBrokenReplies(t *testing.T) {
	shop := newShop(t)
	good := in11(total)
	for _, c := range []struct {
		name, operation string
		response        canned
		want            string
	}{
		{"created", "quote", canned{201, good}, "HTTP status 201"},
		{"accepted", "quote", canned{202, ""}, "HTTP status 202"},
		{"created, one-way", "cancel", canned{201, ""}, "HTTP status 201"},
		{"not found", "cancel", canned{404, "<html>"}, "HTTP status 404"},
		{"error with a reply", "quote", canned{500, good}, "HTTP status 500"},
		{"error page", "quote", canned{500, "<html/>"}, "with no SOAP fault: reply:1:1: expected a SOAP envelope"},
		{"overload", "quote", canned{503, fault11("e:Server", "busy", "")}, `HTTP status 503 (Service Unavailable): "busy"`},
		{"empty", "quote", canned{200, ""}, "reply:1:1"},
		{"cut off", "quote", canned{200, strings.TrimSuffix(good, "</e:Envelope>")}, "reply:"},
		{"other version", "quote", canned{200, envelope("urn:other", "", total)}, "neither SOAP 1.1 nor SOAP 1.2"},
		{"text in the envelope", "quote", canned{200, strings.Replace(good, "<e:Body>", "'<e:Body>", 1)}, `stray text "'" in Envelope`},
		{"element before the body", "quote", canned{200, strings.Replace(good, "<e:Body>", "<x/><e:Body>", 1)}, "reply:3:1: expected the SOAP Body, found x"},
		{"element after the body", "quote", canned{200, strings.Replace(good, "</e:Body>", "</e:Body><s:x/>", 1)}, "stray element {urn:shop}x after the Body"},
		{"element in the body", "quote", canned{200, in11(total + "<x/>")}, "stray element x in the body"},
		{"missing element", "quote", canned{200, in11("")}, "the body lacks element {urn:shop}total"},
		{"wrong namespace", "quote", canned{200, in11("<total>1</total>")}, "expected element {urn:shop}total"},
		{"mandatory header", "quote", canned{200, envelope(ns11, `<s:x e:mustUnderstand="1"/>`, total)}, "must be understood"},
		{"invalid part", "quote", canned{200, in11("<s:total>0,0</s:total>")}, `the reply is invalid: part "body"`},
		{"invalid fault", "quote", canned{500, fault11("e:Server", "", "<s:shortage>x</s:shortage>")}, `fault "outOfStock": part "body"`},
		{"fault with no code", "quote", canned{500, in11("<e:Fault/>")}, "has no code"},
		{"fault with a bad code", "quote", canned{500, fault11("x:y", "no", "")}, `the code of the fault "no"`},
		{"large", "quote", canned{200, in11(total + strings.Repeat(" ", 5000))}, "limit of 5000 bytes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			reply, err := callCanned(t, shop.soap11, c.operation, message(element(t, order)), c.response)
			wantError(t, err, c.want)
			if _, isFault := errors.AsType[*value.Fault](err); isFault || reply != nil || errors.Is(err, soap.ErrNotSent) {
				t.Errorf("got %v, %#v; want a failure after sending", reply, err)
			}
		})
	}
}

func TestOneWayAcknowledgements(t *testing.T) {
	shop := newShop(t)
	for _, c := range []canned{{200, ""}, {200, in11("")}, {202, "Accepted"}, {204, ""}} {
		if reply, err := callCanned(t, shop.soap11, "cancel", message(element(t, ticket)), c); reply != nil || err != nil {
			t.Errorf("%v: got %v, %v", c, reply, err)
		}
	}
}

func TestBetsyBrokenReplies(t *testing.T) {
	dir := testenv.Shared(t, "conformance", "betsy")
	defs := load(t, os.DirFS(dir), "TestPartner.wsdl", "TestInterface.wsdl")
	port, err := soap.NewPort(defs, defs.PortTypes[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "errorsbase", "*", "*.xml"))
	if len(files) == 0 {
		t.Fatal("no replies found")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		_, err = callCanned(t, port, "startProcessSync", message(value.Number(1)), canned{200, string(data)})
		if harmless := strings.Contains(file, "wrap_with_CDATA"); (err == nil) != harmless {
			t.Errorf("%s: got error %v", filepath.Base(file), err)
		}
	}
}

func FuzzClient(f *testing.F) {
	f.Add(in11(total), false)
	f.Add(in11("<r:scaleResponse>"+point+"</r:scaleResponse>"), true)
	f.Add(fault11("e:Server", "{urn:abstract}overLimit", "<s:shortage>7</s:shortage>"), false)
	f.Add(envelope(ns12, "", "<e:Fault><e:Code><e:Value>e:Sender</e:Value><e:Subcode><e:Value>s:x</e:Value></e:Subcode></e:Code></e:Fault>"), false)
	shop := newShop(f)
	f.Fuzz(func(t *testing.T, response string, rpc bool) {
		port, operation := shop.soap11, "quote"
		if rpc {
			port, operation = shop.rpc, "scale"
		}
		reply, err := callCanned(t, port, operation, message(value.Number(1), value.Number(2)), canned{200, response})
		if err == nil {
			if err := reply.Validate(shop.defs, port.PortType().Operation(operation).Output); err != nil {
				t.Errorf("accepted an invalid reply: %v", err)
			}
		}
	})
}
