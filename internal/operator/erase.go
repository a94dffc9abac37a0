package operator

import (
	"context"

	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/vm"
)

// Erase deletes all that is stored of an instance that has ended. It is for
// [Operator.DoAll]; [Operator.Erase] is for one.
func Erase() Action {
	return Action{from: store.StatusesOf(vm.Completed, vm.Faulted, vm.Terminated), unsticks: true, erases: true}
}

// Erase deletes all that is stored of an instance that has ended, and returns
// what it was.
func (o Operator) Erase(ctx context.Context, id string) (Outcome, error) {
	was, err := o.Instance(ctx, id)
	if err == nil {
		err = classify(o.engine.Erase(ctx, id))
	}
	return Outcome{was, err == nil}, err
}
