package activity

import (
	"github.com/tutti/tutti/internal/vm"
)

// Exit ends the instance at once, with no handler run (§10.10).
type Exit struct{ vm.Site }

// Enter implements [vm.Node].
func (*Exit) Enter(x *vm.Execution) vm.Next { return x.Exit("the process ran <exit>") }
