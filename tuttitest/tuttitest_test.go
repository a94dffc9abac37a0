package tuttitest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/examples/embedded/shop"
	"github.com/tutti/tutti/tuttitest"
	"github.com/tutti/tutti/value"
)

const day = 24 * time.Hour

func message(t *testing.T, xml string) value.Message {
	t.Helper()
	e, err := value.Parse([]byte(xml))
	if err != nil {
		t.Fatal(err)
	}
	return value.NewMessage(e)
}

func TestUnpaidOrderIsUndone(t *testing.T) {
	e := tuttitest.New(t, tutti.WithProcesses(os.DirFS("../examples/order")))
	start := e.Now()
	reply, err := e.Call(t.Context(), "Order", "place",
		message(t, `<order xmlns="urn:example:order"><id>1</id><item>tea</item><quantity>2</quantity></order>`))
	if err != nil {
		t.Fatal(err)
	}
	tuttitest.Expect(t, reply.Parts[0], "state = 'awaiting payment'")

	e.Advance(14*day - time.Second)
	before := e.Latest("Order")
	e.Advance(16*day + time.Second)
	after, calls := e.Latest("Order"), e.Calls("warehouse.perform")
	if before.Status != "running" || before.Runs("release") != 0 || after.Status != "completed" || after.Runs("release") != 1 ||
		len(calls) != 4 || len(e.Snapshots("Warehouse")) != 4 || e.Now().Sub(start) != 30*day {
		t.Fatalf("got %s and then %s, with %d calls, at %v", before.Status, after.Status, len(calls), e.Now())
	}
	tuttitest.Expect(t, calls[3].Parts[0], "action = 'release'")
	after.Expect("$order.body/item = 'tea' and contains($status/history, 'unbook')")

	var c tuttitest.Coverage
	if c.Add(e); c.Percent() < 50 || !strings.Contains(c.String(), "reply never ran") || strings.Contains(c.String(), `"release"`) {
		t.Errorf("got %s", &c)
	}
}

func TestCallBesideTheTest(t *testing.T) {
	e := tuttitest.New(t, tutti.WithProcesses(os.DirFS("../examples/auction")))
	sell := func(duration string) (result value.Message, err error) {
		return e.Call(t.Context(), "Auction", "sell",
			message(t, `<lot xmlns="urn:example:auction"><id>1</id><reserve>1</reserve><duration>`+duration+`</duration></lot>`))
	}
	var result value.Message
	var errSell error
	wait := e.Go(func() { result, errSell = sell("PT1M") })
	_, err := e.Call(t.Context(), "Auction", "bid", message(t, `<bid xmlns="urn:example:auction"><id>1</id><bidder>Ada</bidder><amount>2</amount></bid>`))
	if wait(); err != nil || errSell != nil {
		t.Fatal(err, errSell)
	}
	tuttitest.Expect(t, result.Parts[0], "leader = 'Ada'")

	start := e.Now()
	if _, err := sell("P1D"); !errors.Is(err, tutti.ErrTimeout) || e.Now().Sub(start) != 2*time.Minute {
		t.Errorf("got %v after %v", err, e.Now().Sub(start))
	}
}

type stockFunc func(context.Context) error

func (f stockFunc) Reserve(ctx context.Context, o *shop.Order) (*shop.Result, error) {
	return &shop.Result{ID: o.ID, Total: "1"}, f(ctx)
}

func TestTypedMockTakesVirtualTime(t *testing.T) {
	var e *tuttitest.Engine
	delay := 30 * time.Second
	e = tuttitest.New(t, tutti.WithProcesses(shop.Program()), tutti.WithBinding(shop.BindStock(stockFunc(func(context.Context) error {
		e.Sleep(delay)
		return nil
	}))))
	client, start := shop.NewOrchestrateClient(e.Engine), e.Now()
	if result, err := client.Place(t.Context(), &shop.Order{}); err != nil || result.Total != "2" || e.Now().Sub(start) != time.Minute {
		t.Errorf("got %v, %v after %v", result, err, e.Now().Sub(start))
	}
	delay = time.Hour
	if _, err := client.Place(t.Context(), &shop.Order{}); err == nil || !strings.Contains(err.Error(), "within the limit of 2m") {
		t.Errorf("got %v", err)
	}
}

// recorder is a test whose failures are the point.
type recorder struct {
	testing.TB
	errors []string
}

func (r *recorder) Error(args ...any) { r.errors = append(r.errors, fmt.Sprint(args...)) }

func TestFailuresReachTheTest(t *testing.T) {
	r := &recorder{}
	t.Run("recorded", func(t *testing.T) {
		r.TB = t
		e := tuttitest.New(r, tutti.WithProcesses(shop.Program()))
		if _, err := shop.NewOrchestrateClient(e.Engine).Place(t.Context(), &shop.Order{ID: "7"}); err == nil {
			t.Error("a partner that nothing stands for answered")
		}
		e.Latest("Orchestrate").Expect("$order.body/id = 8")
		tuttitest.Expect(r, e.Calls("stock.reserve")[0].Parts[0], "customer = 'Ada'")
	})
	for i, want := range []string{"the left side is '7'", "expected customer = 'Ada'", "calls stock.reserve, which no mock"} {
		if len(r.errors) != 3 || !strings.Contains(r.errors[i], want) {
			t.Fatalf("got %q; want %q", r.errors, want)
		}
	}
}
