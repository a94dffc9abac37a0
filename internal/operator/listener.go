package operator

// Listener says how a listener is doing on this engine, since that started.
type Listener struct {
	Name      string  `json:"name"`
	Lag       float64 `json:"lagSeconds" doc:"The age of the oldest event that it has been offered and has not taken."`
	Delivered uint64  `json:"delivered" doc:"The events that it took."`
	Rejected  uint64  `json:"rejected" doc:"The events that its receiver refused for good."`
	Failures  uint64  `json:"failures" doc:"The attempts to feed it that failed."`
	Dropped   uint64  `json:"droppedSteps" doc:"The steps whose events it will never get."`
	Error     string  `json:"error,omitempty" doc:"Why the last attempt failed, if it did."`
}

// Listeners returns them in the order of the configuration.
func (o Operator) Listeners() []Listener {
	listeners := []Listener{}
	for _, l := range o.engine.Listeners() {
		listeners = append(listeners, Listener{l.Name, l.Lag.Seconds(), l.Delivered, l.Rejected, l.Failures, l.Dropped, l.Error})
	}
	return listeners
}
