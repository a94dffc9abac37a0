package load

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/config"
)

// Model is how instances come to be started.
type Model string

const (
	// Once runs one instance, which makes its own users.
	Once Model = "once"
	// Closed has users who each run one instance after another.
	Closed Model = "closed"
	// Open starts instances on a schedule, however long they take.
	Open Model = "open"
)

// Plan is the shape of a run.
type Plan struct {
	Model  Model
	Stages []Stage
	// Iterations, unless zero, limits the instances of each user.
	Iterations   int
	Think        Think
	GracefulStop time.Duration
	// MaxActive limits the running instances of an open model.
	MaxActive int
}

// Stage moves evenly from the level before it, at first 0, to its own: a number
// of users, or arrivals a second.
type Stage struct {
	Duration time.Duration
	Level    float64
}

// Endless is the duration of a last stage that lasts until the users are done.
const Endless = 100 * 365 * 24 * time.Hour

// Steady returns the stages that reach a level in ramp, and hold it until duration.
func Steady(level float64, ramp, duration time.Duration) []Stage {
	return []Stage{{ramp, level}, {duration - ramp, level}}
}

// Staged returns the model and stages of a configuration.
func Staged(c *config.Config) (Model, []Stage, error) {
	var model Model
	var stages []Stage
	for i, s := range c.Load.Stages {
		stage, own := Stage{Duration: s.Duration}, Closed
		switch {
		case (s.Users == nil) == (s.Rate == nil):
			return "", nil, c.ErrorAt(fmt.Sprintf("stage %d needs either users or rate", i+1), "load", "stages")
		case s.Users != nil:
			stage.Level = float64(*s.Users)
		default:
			stage.Level, own = *s.Rate, Open
		}
		if i > 0 && own != model {
			return "", nil, c.ErrorAt("the stages must all have users, or all have a rate", "load", "stages")
		}
		model, stages = own, append(stages, stage)
	}
	return model, stages, nil
}

// Check reports a plan that would start nothing.
func (p Plan) Check() error {
	if p.Duration() <= 0 || p.size() == 0 {
		return errors.New("the run would start no instance: it needs a duration, and users or a rate")
	}
	return nil
}

// Duration returns for how long instances are started.
func (p Plan) Duration() (d time.Duration) {
	for _, s := range p.Stages {
		d += s.Duration
	}
	return d
}

// Peak returns the highest level.
func (p Plan) Peak() (peak float64) {
	for _, s := range p.Stages {
		peak = max(peak, s.Level)
	}
	return peak
}

// size returns what is shared among hosts: the most users, or all the arrivals.
func (p Plan) size() int64 {
	if p.Model != Open {
		return int64(p.Peak())
	}
	var level, total float64
	for _, s := range p.Stages {
		total += (level + s.Level) / 2 * s.Duration.Seconds()
		level = s.Level
	}
	return int64(math.Round(total))
}

// level returns the level at a time since the start.
func (p Plan) level(at time.Duration) float64 {
	var level float64
	for _, s := range p.Stages {
		if at < s.Duration {
			return level + (s.Level-level)*float64(at)/float64(s.Duration)
		}
		level, at = s.Level, at-s.Duration
	}
	return 0
}

// timeOf returns when the arrivals so far come to n.
func (p Plan) timeOf(n float64) time.Duration {
	var level float64
	var begins time.Duration
	for _, s := range p.Stages {
		length := s.Duration.Seconds()
		if area := (level + s.Level) / 2 * length; n >= area {
			n, level, begins = n-area, s.Level, begins+s.Duration
			continue
		}
		if n == 0 {
			break
		}
		// The root of level·t + slope·t²/2 = n, in the form that holds for no slope too.
		slope := (s.Level - level) / length
		t := 2 * n / (level + math.Sqrt(max(0, level*level+2*slope*n)))
		return begins + time.Duration(t*float64(time.Second))
	}
	return begins
}

// String describes the plan for people.
func (p Plan) String() string {
	peak := strconv.FormatFloat(p.Peak(), 'f', -1, 64)
	level := peak + " users"
	switch {
	case p.Model == Once:
		return "one instance"
	case p.Model == Open:
		level = peak + " arrivals a second"
	case p.Peak() == 1:
		level = "1 user"
	}
	if steady := len(p.Stages) == 2 && p.Stages[0].Level == p.Stages[1].Level; !steady {
		level = "up to " + level
	}
	if p.Iterations > 0 {
		level += fmt.Sprintf(" × %d", p.Iterations)
	}
	if d := p.Duration(); d < Endless {
		level += " for " + d.String()
	}
	return level
}

// Think is a user's pause between two instances, at random from Min to Max.
type Think struct{ Min, Max time.Duration }

// ParseThink reads a duration, or two with a hyphen between them.
func ParseThink(text string) (Think, error) {
	if text == "" {
		return Think{}, nil
	}
	from, to, ranged := strings.Cut(text, "-")
	if !ranged {
		to = from
	}
	least, err1 := config.ParseDuration(strings.TrimSpace(from))
	most, err2 := config.ParseDuration(strings.TrimSpace(to))
	if err1 != nil || err2 != nil || most < least || most > Endless {
		return Think{}, fmt.Errorf("%q is not a think time such as 1s or 500ms-2s", text)
	}
	return Think{least, most}, nil
}

func (t Think) draw() time.Duration { return t.Min + rand.N(t.Max-t.Min+1) }
