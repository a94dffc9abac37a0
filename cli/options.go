package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/config"
)

// engineFlags are the flags of every command that runs processes.
type engineFlags struct {
	validate       string
	partnerTimeout time.Duration
	logFlags
}

func (f *engineFlags) add(cmd *cobra.Command) {
	addReadingFlags(cmd)
	f.addLogFlags(cmd)
	cmd.Flags().StringVar(&f.validate, "validate", "off", "check messages against their schemas: off, partners, requests or all")
	cmd.Flags().DurationVar(&f.partnerTimeout, "partner-timeout", config.PartnerTimeout, "how long a partner may take to answer")
}

func (f *engineFlags) options(cmd *cobra.Command) (app.Options, error) {
	if err := f.useLogFlags(cmd); err != nil {
		return app.Options{}, err
	}
	o, err := configured(cmd)
	if err != nil {
		return o, err
	}
	flags := &o.Config.Flags
	if cmd.Flags().Changed("validate") {
		flags.Validate = f.validate
	}
	if cmd.Flags().Changed("partner-timeout") {
		flags.Partners.Timeout = f.partnerTimeout
	}
	switch {
	case f.validate != "off" && !flags.ValidatesPartners() && !flags.ValidatesRequests():
		return o, fmt.Errorf("unknown --validate %q: choose off, partners, requests or all", f.validate)
	case f.partnerTimeout <= 0:
		return o, errors.New("--partner-timeout must be above zero")
	}
	return o, nil
}
