package cli

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"
)

// logFlags say how the engine logs, on standard error.
type logFlags struct{ logLevel, logFormat string }

func (f *logFlags) addLogFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.logLevel, "log-level", "info", "the least that is logged: debug, which has every step and call; info; warn; or error")
	cmd.Flags().StringVar(&f.logFormat, "log-format", "text", "text, as key=value, or json")
}

// useLogFlags replaces the logger that [embedded] returns, if either flag was given.
func (f *logFlags) useLogFlags(cmd *cobra.Command) error {
	if !cmd.Flags().Changed("log-level") && !cmd.Flags().Changed("log-format") {
		return nil
	}
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return fmt.Errorf("unknown --log-level %q: choose debug, info, warn or error", f.logLevel)
	}
	o, options := embedded(cmd), &slog.HandlerOptions{Level: level}
	switch f.logFormat {
	case "text":
		o.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options))
	case "json":
		o.Logger = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options))
	default:
		return fmt.Errorf("unknown --log-format %q: choose text or json", f.logFormat)
	}
	cmd.SetContext(context.WithValue(cmd.Context(), embeddedKey{}, o))
	return nil
}
