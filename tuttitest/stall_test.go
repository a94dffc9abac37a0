package tuttitest_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/examples/embedded/shop"
	"github.com/tutti/tutti/internal/testenv"
	"github.com/tutti/tutti/tuttitest"
)

func withShop(t testing.TB, options ...tutti.Option) *tuttitest.Engine {
	t.Helper()
	return tuttitest.New(t, append(options, tutti.WithProcesses(shop.Program()))...)
}

func withStock(f stockFunc) tutti.Option { return tutti.WithBinding(shop.BindStock(f)) }

func place(t *testing.T, e *tuttitest.Engine) error {
	_, err := shop.NewOrchestrateClient(e.Engine).Place(t.Context(), &shop.Order{ID: "1"})
	return err
}

func TestHandlerThatBlocksFailsTheTest(t *testing.T) {
	for _, sleepFirst := range []bool{false, true} {
		r := &recorder{}
		testenv.Bubble(t, func(t *testing.T) {
			r.TB = t
			var e *tuttitest.Engine
			e = withShop(r, withStock(func(ctx context.Context) error {
				if sleepFirst {
					e.Sleep(time.Second)
				}
				<-ctx.Done()
				return ctx.Err()
			}))
			began := time.Now()
			if err := place(t, e); err == nil || time.Since(began) != 10*time.Second {
				t.Errorf("got %v after %v", err, time.Since(began))
			}
		})
		if len(r.errors) != 1 || !strings.Contains(r.errors[0], "Orchestrate to stock.reserve") || !strings.Contains(r.errors[0], "e.Sleep") {
			t.Errorf("got %q", r.errors)
		}
	}
}

func TestSlowTestIsNoStall(t *testing.T) {
	testenv.Bubble(t, func(t *testing.T) {
		e := withShop(t, withStock(func(context.Context) error {
			<-time.After(9 * time.Second)
			return nil
		}))
		for range 2 {
			if err := place(t, e); err != nil {
				t.Error(err)
			}
			<-time.After(time.Minute)
		}
	})
}
