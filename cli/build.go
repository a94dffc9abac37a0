package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/deploy/bundle"
)

func newBuild() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "build --out FILE.zip PATH",
		Short: "Pack processes and all that they need into a bundle",
		Long: "Build checks a file or folder and writes it, with its imports, descriptors and data files, to one\n" +
			"zip with a manifest. It prints the bundle's hash. The same files always give the same bundle, and\n" +
			"the other commands take it as they take a folder.",
		Example: "  tutti build --out loan.zip examples/loan\n  tutti serve loan.zip",
		Args:    needs("one file or folder", 1),
		PreRun:  endOnSignal,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !bundle.IsName(out) {
				return errors.New("build needs --out with a name that ends in .zip")
			}
			if _, err := configured(cmd); err != nil {
				return err
			}
			return build(cmd, args[0], out)
		},
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "the bundle to write, as `FILE.zip`")
	addReadingFlags(cmd)
	return cmd
}

func build(cmd *cobra.Command, path, out string) error {
	definitions, findings := read(cmd, []string{path})
	var data []byte
	if !findings.HasErrors() {
		data, findings = embedded(cmd).Languages.Build(deploy.Disk{}, path)
	}
	if err := complain(cmd, findings); err != nil {
		return err
	}
	b, err := bundle.Open(data)
	if err != nil {
		return err
	}
	if err := replaceFile(out, data); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s: %s, %s, sha256:%s\n", out,
		count(len(definitions), "process", "processes"), count(len(b.Manifest.Files), "file", "files"), b.Manifest.Hash)
	return err
}
