package tuttitest_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
)

// exampleTB is as much of a test as an example needs. Its errors spoil the output.
type exampleTB struct {
	testing.TB
	cleanups []func()
}

func standIn() (t testing.TB, end func()) {
	tb := &exampleTB{}
	return tb, func() {
		for _, f := range slices.Backward(tb.cleanups) {
			f()
		}
	}
}

func (*exampleTB) Helper()                           {}
func (*exampleTB) Failed() bool                      { return false }
func (*exampleTB) Context() context.Context          { return context.Background() }
func (*exampleTB) Error(args ...any)                 { fmt.Println(args...) }
func (*exampleTB) Fatal(args ...any)                 { panic(fmt.Sprint(args...)) }
func (*exampleTB) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (t *exampleTB) Cleanup(f func())                { t.cleanups = append(t.cleanups, f) }
