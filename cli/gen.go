package cli

import (
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/gen"
)

func newGen() *cobra.Command {
	var name, out string
	cmd := &cobra.Command{
		Use:   "gen --package P --out DIR FILE",
		Short: "Write a Go package for a process, a WSDL file or a schema",
		Long: "Gen writes a struct for each complex type, and for each port type an interface, a binding, a client\n" +
			"and typed faults. For a process it adds the process itself, so that go build gives one executable.",
		Example: "  tutti gen --package loan --out loan examples/loan/loan.bpel",
		Args:    needs("one process, WSDL file or schema", 1),
		PreRun:  endOnSignal,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case name == "" || out == "":
				return errors.New("gen needs --package and --out (see 'tutti gen --help')")
			case !token.IsIdentifier(name) || name == "_":
				return fmt.Errorf("--package %q is not the name of a Go package", name)
			}
			return generate(cmd, name, out, args[0])
		},
	}
	cmd.Flags().StringVar(&name, "package", "", "the name of the Go package")
	cmd.Flags().StringVarP(&out, "out", "o", "", "the folder to write it to, as `DIR`")
	addReadingFlags(cmd)
	return cmd
}

func generate(cmd *cobra.Command, name, out, file string) error {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; gen takes one file", file)
	}
	options, err := configured(cmd)
	if err != nil {
		return err
	}
	in, bundle, findings := genInput(cmd, options.Languages, file)
	if err := complain(cmd, findings); err != nil {
		return err
	}
	in.Package, in.Source = name, filepath.Base(file)
	code, err := gen.Generate(in)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	if bundle != nil {
		if err := replaceFile(filepath.Join(out, gen.BundleFile), bundle); err != nil {
			return err
		}
	}
	return replaceFile(filepath.Join(out, gen.CodeFile), code)
}

func genInput(cmd *cobra.Command, languages deploy.Options, file string) (in gen.Input, bundle []byte, findings diag.List) {
	if in.Definitions, findings = languages.ReadInterfaces(deploy.Disk{}, file); in.Definitions != nil || findings.HasErrors() {
		return in, nil, findings
	}
	definitions, findings := read(cmd, []string{file})
	if findings.HasErrors() {
		return in, nil, findings
	}
	bundle, findings = languages.Build(deploy.Disk{}, file)
	return gen.Input{Definitions: definitions[0].Interfaces, Program: definitions[0].Program}, bundle, findings
}
