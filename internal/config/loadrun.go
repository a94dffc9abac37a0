package config

import "time"

// Load runs.
const (
	// GracefulStop is how long the instances that are running at the end of a load
	// run may take to finish.
	GracefulStop = 30 * time.Second
	// MaxActive limits the instances of an open model that run at one time.
	MaxActive = 50_000
	// MaxUsers limits the users of a closed model, and MaxRate the arrivals a second
	// of an open one.
	MaxUsers = 10_000_000
	MaxRate  = 10_000_000
	// MaxRowsSize limits a file of data rows, in bytes.
	MaxRowsSize = 256 << 20
	// MaxLabels limits each list whose entries a process or a partner names: errors,
	// metrics and verdicts. Those that come later are counted together.
	MaxLabels = 200
)

// LoadRun is the settings of "tutti load".
type LoadRun struct {
	Stages       []Stage       `yaml:"stages" doc:"The shape of a load run: each stage moves evenly from the level before it, at first 0, to its own."`
	Think        string        `yaml:"think" doc:"A user's pause between two instances, as 1s, or at random in a range, as 500ms-2s."`
	GracefulStop time.Duration `yaml:"graceful_stop" doc:"How long the instances that are running at the end may take to finish."`
	MaxActive    int           `yaml:"max_active" min:"1" doc:"The instances of an open model that may run at one time; further arrivals are counted as dropped."`
	Thresholds   []string      `yaml:"thresholds" doc:"Conditions such as p99<500ms, errors<1% or buy:p95<1s. A run that breaches one exits 99."`
	DataRows     Path          `yaml:"data_rows" doc:"A CSV file whose first row names its columns."`
	ReuseRows    bool          `yaml:"reuse_rows" doc:"Start again at the first row after the last, in place of ending the run."`
}

// Stage is one stretch of a load run.
type Stage struct {
	Duration time.Duration `yaml:"duration" doc:"How long the stage lasts. With none, the level is taken at once."`
	Users    *int          `yaml:"users" min:"0" max:"10000000" doc:"The users at its end, for a closed model."`
	Rate     *float64      `yaml:"rate" min:"0" max:"10000000" doc:"The arrivals a second at its end, for an open model."`
}
