package tutti_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/examples/embedded/shop"
	"github.com/tutti/tutti/value"
)

// stock implements the interface that "tutti gen" made of port type Stock.
type stock struct{}

func (stock) Reserve(_ context.Context, order *shop.Order) (*shop.Result, error) {
	return &shop.Result{ID: order.ID, Total: order.Item[0].Price}, nil
}

// Package shop is generated from a process that calls Stock twice, and adds up the totals.
func Example() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(stock{})))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	result, err := shop.NewOrchestrateClient(engine).Place(ctx, &shop.Order{ID: "A-1", Item: []shop.OrderItem{{Price: "10.25"}}})
	fmt.Println(result.ID, result.Total, err)
	// Output: A-1 20.5 <nil>
}

func ExampleEngine_Call() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx)
	if err == nil {
		err = engine.Deploy(ctx, os.DirFS("examples/loan"))
	}
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	loan := func(local string) value.Name { return value.Name{Space: "urn:example:loan", Local: local} }
	for _, amount := range []string{"2000", "0"} {
		application := value.Build(loan("application"), func(b *value.Builder) {
			b.Leaf(loan("name"), "Ada")
			b.Leaf(loan("amount"), amount)
			b.Leaf(loan("income"), "48000")
		})
		reply, err := engine.Call(ctx, "LoanApproval", "apply", value.NewMessage(application))
		if fault, ok := errors.AsType[*value.Fault](err); ok {
			fmt.Println(fault.Name.Local+":", fault.Data.Parts[0].Text())
		} else if err == nil {
			fmt.Println(reply.Parts[0].Child(loan("reason")).Text())
		}
	}
	// Output:
	// a small loan at low risk
	// invalid: the amount must be above zero
}

func ExampleEngine_Handler() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithProcesses(os.DirFS("examples/loan")), tutti.WithURL("https://example.com/bpel"))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)
	mux := http.NewServeMux()
	mux.Handle("/bpel/", http.StripPrefix("/bpel", engine.Handler()))

	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/bpel/loan/apply",
		strings.NewReader(`{"name": "Ada", "amount": 2000, "income": 48000}`))
	r.Header.Set("Content-Type", "application/json")
	mux.ServeHTTP(w, r)
	fmt.Print(w.Body)
	// Output: {"approved":true,"reason":"a small loan at low risk"}
}

func ExampleEngine_SendFlow() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithProcesses(os.DirFS("examples/expense")))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	claim, err := engine.StartFlow(ctx, "expense", map[string]string{"employee": "Ada", "receipts.0.amount": "420"})
	fmt.Println(claim.State, err)
	claim, err = engine.SendFlow(ctx, "expense", claim.Instance, "manager.approve", nil)
	fmt.Println(claim.Outcome, claim.Data.Get("payment"), err)
	// Output:
	// review <nil>
	// paid Ada/420 <nil>
}

func ExampleEngine_Subscribe() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithProcesses(os.DirFS("examples/expense")), tutti.WithEvents(event.LevelActivity))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	events := engine.Subscribe(ctx, event.Filter{Types: []event.Type{event.StateEntered}})
	_, err = engine.StartFlow(ctx, "expense", map[string]string{"employee": "Ada", "receipts.0.amount": "12"})
	fmt.Println(err)
	for e, err := range events {
		if fmt.Println(e.Name); err != nil || e.Name == "paid" {
			break
		}
	}
	// Output:
	// <nil>
	// submitted
	// paying
	// paid
}

func ExampleWithListener() {
	ctx, trail := context.Background(), make(chan event.Type, 2)
	audit := event.ListenerFunc(func(_ context.Context, events []event.Event) error {
		for _, e := range events {
			trail <- e.Type
		}
		return nil
	})
	engine, err := tutti.Open(ctx, tutti.WithProcesses(os.DirFS("examples/expense")),
		tutti.WithEvents(event.LevelInstance), tutti.WithListener("audit", audit, event.Filter{Processes: []string{"expense"}}))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	if _, err := engine.StartFlow(ctx, "expense", nil); err == nil {
		fmt.Println(<-trail, <-trail)
	}
	// Output: BP-START BP-COMPLETE
}

// An instance outlives the engine that started it.
func ExampleWithData() {
	ctx := context.Background()
	folder, _ := os.MkdirTemp("", "tutti")
	defer os.RemoveAll(folder)
	withEngine := func(use func(*tutti.Engine)) {
		engine, err := tutti.Open(ctx, tutti.WithData(folder), tutti.WithProcesses(os.DirFS("examples/expense")),
			tutti.WithLogger(slog.New(slog.DiscardHandler)))
		if err != nil {
			log.Fatal(err)
		}
		defer engine.Close(ctx)
		use(engine)
	}

	var id string
	withEngine(func(engine *tutti.Engine) {
		claim, _ := engine.StartFlow(ctx, "expense", map[string]string{"receipts.0.amount": "420"})
		id = claim.Instance
	})
	withEngine(func(engine *tutti.Engine) {
		claim, err := engine.ReadFlow(ctx, "expense", id)
		fmt.Println(claim.State, err)
	})
	// Output: review <nil>
}

// The file holds "processes: {LoanApproval: {validate: requests}}".
func ExampleWithConfig() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithConfig("testdata/validate.yaml"), tutti.WithProcesses(os.DirFS("examples/loan")))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	application, err := value.Parse([]byte(
		`<application xmlns="urn:example:loan"><name>Ada</name><amount>plenty</amount><income>48000</income></application>`))
	if err == nil {
		_, err = engine.Call(ctx, "LoanApproval", "apply", value.NewMessage(application))
	}
	fmt.Println(err)
	// Output: the request for apply is invalid: part "body": /application/amount: invalid value "plenty": expected an xsd:decimal
}

func ExampleIdempotent() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithProcesses(os.DirFS("examples/expense")))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	once := tutti.Idempotent(ctx, "claim-17")
	first, _ := engine.StartFlow(once, "expense", nil)
	again, err := engine.StartFlow(once, "expense", nil)
	fmt.Println(first.Instance == again.Instance, err)
	// Output: true <nil>
}

// A binding needs no generated code.
func ExampleWithBinding() {
	ctx := context.Background()
	loan := func(local string) value.Name { return value.Name{Space: "urn:example:loan", Local: local} }
	assessor := binding.HandlerFunc(func(ctx context.Context, call binding.Call) (value.Message, error) {
		fmt.Println(call.Operation, call.Request.Parts[0].Child(loan("name")).Text(), strings.HasPrefix(binding.CallID(ctx), "urn:"))
		return value.NewMessage(value.Build(loan("risk"), func(b *value.Builder) { b.Leaf(loan("level"), "high") })), nil
	})
	engine, err := tutti.Open(ctx, tutti.WithProcesses(os.DirFS("examples/loan")),
		tutti.WithBinding(binding.Binding{Link: "assessor", Handler: assessor}))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	application, _ := value.Parse([]byte(`<application xmlns="urn:example:loan"><name>Ada</name><amount>9</amount><income>50</income></application>`))
	if reply, err := engine.Call(ctx, "LoanApproval", "apply", value.NewMessage(application)); err == nil {
		fmt.Println(reply.Parts[0].Child(loan("reason")).Text())
	}
	// Output:
	// assess Ada true
	// we lend up to 25 on this income
}

// tally is a partner with a state: how often it was called.
type tally struct{ calls float64 }

func (t *tally) Reserve(context.Context, *shop.Order) (*shop.Result, error) {
	t.calls++
	return &shop.Result{Total: value.DecimalOf(t.calls)}, nil
}

// Each instance has a session of its own, to which it makes both of its calls.
func ExampleWithBinding_sessions() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStockSessions(
		func(context.Context) (partner shop.Stock, end func(), err error) { return new(tally), nil, nil })))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	for range 2 {
		result, err := shop.NewOrchestrateClient(engine).Place(ctx, &shop.Order{})
		fmt.Println(result.Total, err)
	}
	// Output:
	// 3 <nil>
	// 3 <nil>
}

// canned is a transport that gives one answer.
type canned string

func (c canned) RoundTrip(r *http.Request) (*http.Response, error) {
	fmt.Println(r.Method, path.Base(r.URL.Path))
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/xml"}},
		Body: io.NopCloser(strings.NewReader(string(c))), ContentLength: int64(len(c)),
	}, nil
}

func ExampleWithHTTPClient() {
	ctx := context.Background()
	client := &http.Client{Transport: canned(`<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body>
		<result xmlns="urn:tutti:workloads"><id/><total>21</total></result></Body></Envelope>`)}
	engine, err := tutti.Open(ctx, tutti.WithProcesses(shop.Program()), tutti.WithHTTPClient(client))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	result, err := shop.NewOrchestrateClient(engine).Place(ctx, &shop.Order{})
	fmt.Println(result.Total, err)
	// Output:
	// POST stock
	// POST stock
	// 42 <nil>
}

func ExampleWithFunction() {
	ctx := context.Background()
	shout := tutti.WithFunction(value.Name{Space: "urn:lab", Local: "shout"}, 1, func(args []tutti.Argument) (string, error) {
		return strings.ToUpper(args[0].String()) + "!", nil
	})
	// The process binds the prefix l to that namespace.
	process := lab(`<assign><copy><from>l:shout($in.body)</from><to variable="out" part="body"/></copy></assign>`, "")
	engine, err := tutti.Open(ctx, shout, tutti.WithProcesses(process))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	reply, err := engine.Call(ctx, "Lab", "run", note("hello"))
	fmt.Println(reply.Parts[0].Text(), err)
	// Output: HELLO! <nil>
}

// flaky is a partner whose first call fails.
type flaky struct{ called atomic.Bool }

func (f *flaky) Reserve(context.Context, *shop.Order) (*shop.Result, error) {
	if !f.called.Swap(true) {
		return nil, errors.New("the warehouse is closed")
	}
	return &shop.Result{Total: "21"}, nil
}

// The file has "partners: {on_failure: park}", so a call that fails waits for an operator.
func ExampleEngine_Retry() {
	ctx := context.Background()
	engine, err := tutti.Open(ctx, tutti.WithConfig("testdata/park.yaml"), tutti.WithLogger(slog.New(slog.DiscardHandler)),
		tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(new(flaky))))
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)

	var caller sync.WaitGroup
	caller.Go(func() {
		result, err := shop.NewOrchestrateClient(engine).Place(ctx, &shop.Order{})
		fmt.Println(result.Total, err)
	})
	for retried := false; !retried; time.Sleep(time.Millisecond) {
		for in, err := range engine.Instances(ctx, tutti.Query{Failed: true}) {
			if err == nil {
				err = engine.Retry(ctx, in.ID)
			}
			if retried = true; err != nil {
				fmt.Println(err)
				return
			}
		}
	}
	caller.Wait()
	// Output: 42 <nil>
}
