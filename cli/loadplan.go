package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/load"
)

// planFlags say what load a run makes, and what it must meet.
type planFlags struct {
	users, iterations, maxActive int
	rate                         float64
	duration, ramp, gracefulStop time.Duration
	think                        string
	thresholds                   []string
}

func (f *planFlags) addPlanFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.users, "users", 0, "a closed model: this many users each run one instance after another")
	flags.Float64Var(&f.rate, "rate", 0, "an open model: this many instances start each second, however long they take")
	flags.DurationVar(&f.duration, "duration", 0, "for how long instances are started, the ramp included")
	flags.DurationVar(&f.ramp, "ramp", 0, "the time in which to rise evenly to the users or the rate")
	flags.IntVar(&f.iterations, "iterations", 0, "the instances that each user runs (default 1 without --duration)")
	flags.StringVar(&f.think, "think", "", "a user's pause between instances: a `TIME` such as 1s, or a range such as 500ms-2s")
	flags.DurationVar(&f.gracefulStop, "graceful-stop", config.GracefulStop, "how long the instances that are running at the end may take to finish")
	flags.IntVar(&f.maxActive, "max-active", config.MaxActive, "the instances of an open model that may run at one time")
	flags.StringArrayVar(&f.thresholds, "threshold", nil, "a `CONDITION` such as 'p99<500ms', 'errors<1%' or 'buy:p95<1s'; may be repeated")
}

// plan puts the flags on top of the configuration.
func (f *planFlags) plan(cmd *cobra.Command, c *config.Config) (p load.Plan, err error) {
	given := cmd.Flags().Changed
	if err := f.check(given); err != nil {
		return p, err
	}
	if p.Model, p.Stages, err = load.Staged(c); err != nil {
		return p, err
	}
	p.Iterations, p.GracefulStop, p.MaxActive = f.iterations, f.gracefulStop, f.maxActive
	if !given("graceful-stop") {
		p.GracefulStop = cmp.Or(c.Load.GracefulStop, p.GracefulStop)
	}
	if !given("max-active") {
		p.MaxActive = cmp.Or(c.Load.MaxActive, p.MaxActive)
	}
	if p.Think, err = load.ParseThink(cmp.Or(f.think, c.Load.Think)); err != nil && f.think == "" {
		return p, c.ErrorAt("think: "+err.Error(), "load", "think")
	} else if err != nil {
		return p, fmt.Errorf("--think: %w", err)
	}
	switch {
	case given("rate"):
		p.Model, p.Stages = load.Open, load.Steady(f.rate, f.ramp, f.duration)
	case p.Stages != nil && !given("users") && (given("duration") || given("ramp")):
		return p, errors.New("--duration and --ramp replace the stages of the configuration, so they need --users or --rate")
	case given("users"), p.Stages == nil && (given("duration") || given("iterations")):
		p.Model, p.Stages = load.Closed, load.Steady(float64(max(f.users, 1)), f.ramp, cmp.Or(f.duration, load.Endless))
	case p.Stages == nil:
		p.Model, p.Stages = load.Once, load.Steady(1, 0, load.Endless)
	}
	if p.Duration() >= load.Endless {
		p.Iterations = max(p.Iterations, 1)
	}
	if p.Model == load.Open && (given("think") || given("iterations")) {
		return p, errors.New("--think and --iterations are for users; at a rate, each instance starts on schedule")
	}
	return p, p.Check()
}

func (f *planFlags) check(given func(string) bool) error {
	for _, c := range []struct {
		wrong bool
		why   string
	}{
		{given("users") && given("rate"), "choose --users or --rate, not both"},
		{given("users") && (f.users < 1 || f.users > config.MaxUsers), fmt.Sprintf("--users must be from 1 to the limit of %d", config.MaxUsers)},
		{given("rate") && !(f.rate > 0 && f.rate <= config.MaxRate), fmt.Sprintf("--rate must be above 0, and at most the limit of %d", config.MaxRate)},
		{given("rate") && !given("duration"), "--rate needs --duration"},
		{given("duration") && (f.duration <= 0 || f.duration >= load.Endless), "--duration must be above zero, and under 100 years"},
		{given("ramp") && !given("users") && !given("rate"), "--ramp needs --users or --rate"},
		{f.ramp < 0 || f.ramp > cmp.Or(f.duration, load.Endless), "--ramp is part of --duration, and must fit in it"},
		{given("iterations") && f.iterations < 1, "--iterations must be above zero"},
		{f.gracefulStop < 0, "--graceful-stop cannot be negative"},
		{f.maxActive < 1, "--max-active must be above zero"},
	} {
		if c.wrong {
			return errors.New(c.why)
		}
	}
	return nil
}

// allThresholds returns those of the configuration, and then those of the flags.
func (f *planFlags) allThresholds(c *config.Config) (all []load.Threshold, _ error) {
	for i, text := range append(c.Load.Thresholds, f.thresholds...) {
		t, err := load.ParseThreshold(text)
		if err != nil && i < len(c.Load.Thresholds) {
			return nil, c.ErrorAt(err.Error(), "load", "thresholds")
		} else if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	return all, nil
}
