package scenario

import (
	"fmt"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/workbench"
)

// takeReport takes a call that only tells the workbench something, and fails the test
// on a verdict that does. What asks the workbench something needs a mock. It needs r.mu.
func (r *Rig) takeReport(c Call, now time.Time) bool {
	if c.Port.Type.Name != workbench.PortType() || c.Operation.Output != nil {
		return false
	}
	switch parts := c.Message.Parts; c.Operation.Name {
	case "log":
		r.story.add(now, "log: %s", parts[0].Text())
	case "verdict":
		if pass := strings.TrimSpace(parts[0].Text()); pass != "true" && pass != "1" {
			r.fail(fmt.Errorf("%s: %s gives a failing verdict: %s", positionOf(c.Caller.Activity(c.Activity)), c.Caller.Name.Local, parts[1].Text()))
		}
	}
	return true
}
