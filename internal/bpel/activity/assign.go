package activity

import (
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/vm"
)

// Assign does all of its copies or none (§8.4).
type Assign struct {
	vm.Site
	Copies []data.Copy
	// Validation has the variables that it writes, with validate="yes".
	Validation Validation
}

// Enter implements [vm.Node].
func (a *Assign) Enter(x *vm.Execution) vm.Next {
	err := stage(x, a.Copies)
	if err == nil {
		err = blame(a.Source, a.Validation.run(x))
	}
	if err != nil {
		x.Rollback()
		return x.Throw(err)
	}
	x.Commit()
	return x.Complete()
}

func stage(x *vm.Execution, copies []data.Copy) error {
	for i := range copies {
		if err := copies[i].Stage(x); err != nil {
			return err
		}
	}
	return nil
}
