package vm

import "log/slog"

// LogLine is something that a process writes to the engine's log.
type LogLine struct {
	Level slog.Level
	Text  string
}

// Log adds a line to the effects of the step.
func (x *Execution) Log(level slog.Level, text string) {
	x.state.effects.Log = append(x.state.effects.Log, LogLine{level, text})
}
