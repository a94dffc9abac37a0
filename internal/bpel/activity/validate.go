package activity

import (
	"github.com/tutti/tutti/internal/bpel/data"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/xml/wsdl"
)

// Validate checks variables against their schemas (§8.1).
type Validate struct {
	vm.Site
	Validation
}

// Enter implements [vm.Node].
func (v *Validate) Enter(x *vm.Execution) vm.Next { return finish(x, blame(v.Source, v.run(x))) }

// Validation is a list of variables to check.
type Validation struct {
	Variables   []*data.Variable
	Definitions *wsdl.Definitions
}

func (v *Validation) run(x *vm.Execution) error {
	for _, variable := range v.Variables {
		if err := variable.Validate(x, v.Definitions); err != nil {
			return err
		}
	}
	return nil
}
