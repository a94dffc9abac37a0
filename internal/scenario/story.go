package scenario

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/vm"
)

// A story is the latest that happened in a test, for a person whose test has failed.
type story struct {
	start time.Time
	lines []string
	cut   int
	fault event.Event // the latest of an activity
}

const storyLength = 30

func (s *story) add(at time.Time, format string, args ...any) {
	if len(s.lines) == storyLength {
		s.lines, s.cut = s.lines[1:], s.cut+1
	}
	s.lines = append(s.lines, fmt.Sprintf("%8s  %s", formatDuration(at.Sub(s.start)), strings.TrimSpace(fmt.Sprintf(format, args...))))
}

func (s *story) note(p *vm.Program, e *event.Event) {
	switch name := p.Name.Local; e.Type {
	case event.Started:
		s.add(e.Time, "%s starts", name)
	case event.Completed:
		s.add(e.Time, "%s completes", name)
	case event.Terminated:
		s.add(e.Time, "%s is terminated %s", name, e.Reason)
	case event.Faulted:
		s.add(e.Time, "%s ends with fault %s %s", name, e.Fault, e.Reason)
	case event.StateEntered:
		s.add(e.Time, "%s enters state %s", name, e.Name)
	case event.ActivityFaulted:
		// Those around an activity only pass its fault on.
		if s.fault.Instance != e.Instance || s.fault.Fault != e.Fault || !strings.HasPrefix(s.fault.ActivityPath, e.ActivityPath+"/") {
			site := p.Activity(e.ActivityID)
			s.add(e.Time, "%s: %s raises %s at %s %s", name, describe(site), e.Fault, positionOf(site), e.Reason)
		}
		s.fault = *e
	}
}

func describe(s *vm.Site) string {
	if s.Name == "" {
		return s.Kind
	}
	return fmt.Sprintf("%s %q", s.Kind, s.Name)
}

func (s *story) String() string {
	text := strings.Join(s.lines, "\n")
	if s.cut > 0 {
		return fmt.Sprintf("%8s  (%d earlier lines)\n%s", "", s.cut, text)
	}
	return text
}

// formatDuration writes one as a scenario does, such as 14d or 1h30m.
func formatDuration(d time.Duration) string {
	const day = 24 * time.Hour
	text := (d % day).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.Replace(strings.TrimSuffix(text, "0s"), "h0m", "h", 1)
	}
	switch {
	case d < day:
		return text
	case d%day == 0:
		text = ""
	}
	return fmt.Sprintf("%dd%s", d/day, text)
}

// storyHandler puts the engine's log into the story.
type storyHandler struct{ rig *Rig }

func (storyHandler) Enabled(_ context.Context, l slog.Level) bool { return l >= slog.LevelInfo }
func (h storyHandler) WithAttrs([]slog.Attr) slog.Handler         { return h }
func (h storyHandler) WithGroup(string) slog.Handler              { return h }

func (h storyHandler) Handle(_ context.Context, r slog.Record) error {
	line := "log: " + r.Message
	r.Attrs(func(a slog.Attr) bool {
		if a.Key != "instance" { // which differs from run to run
			line += " " + a.String()
		}
		return true
	})
	h.rig.tell("%s", line)
	return nil
}
