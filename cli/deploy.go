package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/api"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/deploy/bundle"
)

func newDeploy() *cobra.Command {
	cmd := &cobra.Command{
		Use: "deploy PATH", Short: "Deploy a file, folder or bundle on a running engine",
		Long: "Deploy sends processes and all that they need to a running engine, which keeps them in its store.\n" +
			"New instances take the new versions, and those that are running finish on theirs. If one process\n" +
			"has an error, none is deployed. Files that are deployed already make no new version.",
		Example: "  tutti deploy examples/loan\n  tutti deploy --url https://bpel.example.com loan.zip",
		Args:    needs("one file, folder or bundle", 1),
	}
	addReadingFlags(cmd)
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		zip, err := bundleOf(cmd, args[0])
		if err != nil {
			return err
		}
		absolute, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		r := at(http.MethodPost, queryOf(cmd, "dialect"), "deployments")
		r.query.Set("name", filepath.Base(absolute))
		r.body, r.contentType = zip, "application/zip"
		return show(cmd.Context(), c, r, func(t *table, d api.Deployment) {
			for _, warning := range d.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), warning)
			}
			printChanges(t, d.List)
		})
	}
	return cmd
}

// bundleOf leaves a bundle for the engine to check, which may know Go functions
// and actions that this program does not.
func bundleOf(cmd *cobra.Command, path string) ([]byte, error) {
	o, err := configured(cmd)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && bundle.IsName(path) {
		return os.ReadFile(path)
	}
	zip, findings := o.Languages.Build(deploy.Disk{}, path)
	if findings.HasErrors() { // Warnings come back from the engine.
		return nil, complain(cmd, findings)
	}
	return zip, nil
}

func newVersions() *cobra.Command {
	cmd := &cobra.Command{
		Use: "versions [PROCESS]", Short: "List the versions that are deployed on a running engine",
		Example: "  tutti versions Order",
		Args:    cobra.MaximumNArgs(1),
	}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return show(cmd.Context(), c, at(http.MethodGet, map[string][]string{"process": args}, "versions"), func(t *table, list api.List[api.Version]) {
			t.row("PROCESS", "NUMBER", "VERSION", "STATUS", "DEPLOYED", "LIVE", "INSTANCES")
			for _, v := range list.Items {
				t.row(append(versionCells(v), moment(v.Deployed), strconv.Itoa(v.Live), strconv.Itoa(v.Instances))...)
			}
		})
	}
	return cmd
}

func newRetire() *cobra.Command {
	return newChange("retire", "Have a process start no more instances, and finish those that it has", "  tutti retire Order")
}

func newActivate() *cobra.Command {
	cmd := newChange("activate", "Have a retired version start instances again", "  tutti activate Order\n  tutti activate Order --version 3")
	cmd.Flags().String("version", "", "its number or hash, if not the one that was current last")
	return cmd
}

func newUndeploy() *cobra.Command {
	cmd := newChange("undeploy", "Remove a process that has no live instances", "  tutti undeploy Order\n  tutti undeploy Order --version 3 --force")
	cmd.Flags().String("version", "", "the number or hash of one version, if not all")
	cmd.Flags().Bool("force", false, "terminate live instances, rather than refuse")
	return cmd
}

func newChange(name, short, example string) *cobra.Command {
	cmd := &cobra.Command{Use: name + " PROCESS", Short: short, Example: example, Args: needs("the name of one process", 1)}
	c := newClient(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return show(cmd.Context(), c, at(http.MethodPost, queryOf(cmd, "version", "force"), "processes", args[0], name), printChanges)
	}
	return cmd
}

func printChanges(t *table, list api.List[api.Version]) {
	t.row("PROCESS", "NUMBER", "VERSION", "STATUS")
	for _, v := range list.Items {
		if !v.Changed {
			v.Status += " (unchanged)"
		}
		t.row(versionCells(v)...)
	}
}

func versionCells(v api.Version) []string {
	return []string{v.Process, strconv.FormatInt(v.Number, 10), fmt.Sprintf("%.12s", v.Version), v.Status}
}
