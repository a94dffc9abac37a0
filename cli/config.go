package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/bpel/dialect"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
)

func addConfigFlag(cmd *cobra.Command) {
	cmd.Flags().String("config", "", "a configuration `FILE`, such as tutti.yaml; flags win over it")
}

// addReadingFlags adds the flags of every command that reads processes.
func addReadingFlags(cmd *cobra.Command) {
	addConfigFlag(cmd)
	cmd.Flags().String("dialect", "", "the engine that the files were written for, if not the one that they suggest: standard, ode, openesb or oracle")
}

// configured returns the options of [Main] with the file of --config on top. From
// then on, so does [embedded]. Config is not nil.
func configured(cmd *cobra.Command) (app.Options, error) {
	o := embedded(cmd)
	c := cmp.Or(o.Config, &config.Config{})
	if flag := cmd.Flags().Lookup("config"); flag.Changed {
		var err error
		if c, err = config.Load(flag.Value.String()); err != nil {
			return o, err
		}
	}
	if cmd.Flags().Changed("dialect") {
		c.Flags.Dialect = cmd.Flag("dialect").Value.String()
		if !slices.Contains([]dialect.Name{dialect.Standard, dialect.ODE, dialect.OpenESB, dialect.Oracle}, dialect.Name(c.Flags.Dialect)) {
			return o, fmt.Errorf("unknown --dialect %q: choose standard, ode, openesb or oracle", c.Flags.Dialect)
		}
	}
	o.Configure(c)
	cmd.SetContext(context.WithValue(cmd.Context(), embeddedKey{}, o))
	return o, nil
}

// fillStoreFlags gives --data and --store their values from the options of [Main], or
// else from the configuration. It reports whether the store is instead that of
// o.OpenStore, which no flag can describe.
func fillStoreFlags(cmd *cobra.Command, o app.Options) (own bool, err error) {
	values := map[string]string{"data": cmp.Or(o.Data, string(o.Config.Data))}
	if o.OpenStore == nil {
		values["store"] = o.Config.Store.Reveal()
	}
	return o.OpenStore != nil && o.Data == "" && !cmd.Flags().Changed("store"), fillFlags(cmd, values)
}

// fillFlags gives the flags that are not on the command line their values from
// the configuration, where it has one.
func fillFlags(cmd *cobra.Command, values map[string]string) error {
	for name, value := range values {
		if value == "" || cmd.Flags().Changed(name) {
			continue
		}
		if err := cmd.Flags().Set(name, value); err != nil {
			return err
		}
	}
	return nil
}

// checkNames reports the names in the configuration that match nothing, unless
// they may be those of processes that did not compile, or are yet to come.
func checkNames(o app.Options, definitions []*deploy.Definition, findings diag.List) diag.List {
	if findings.HasErrors() {
		return nil
	}
	c := *o.Config
	if len(definitions) == 0 {
		c.Processes = nil
	}
	return app.CheckNames(&c, definitions)
}

// checkNamesAround is checkNames for a command that runs only some of the
// processes at a path: the configuration may be that of the whole folder.
func checkNamesAround(cmd *cobra.Command, path string, running []*deploy.Definition) error {
	o := embedded(cmd)
	if checkNames(o, running, nil) == nil {
		return nil
	}
	all, _ := read(cmd, append(deploy.Beside(deploy.Disk{}, filepath.ToSlash(path)), path))
	return complain(cmd, checkNames(o, append(all, running...), nil))
}
