package engine

import "time"

// now is the time as processes see it.
func (e *Engine) now() time.Time {
	if s := e.options.Simulation; s != nil {
		return s.Now()
	}
	return time.Now()
}

// runAside takes an instance's turns in another goroutine.
func (e *Engine) runAside(in *instance) {
	if s := e.options.Simulation; s != nil {
		s.Go(func() { e.run(in) })
		return
	}
	e.crew.start(task{instance: in})
}
