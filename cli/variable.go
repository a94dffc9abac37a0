package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/story"
)

// glimpse is as much of a variable as fits on a line.
func glimpse(v operator.Variable) string {
	switch {
	case v.Large:
		return "(large: see 'tutti instances get')"
	case v.Value == nil:
		return "(unset)"
	case v.Masked:
		return *v.Value
	}
	return story.Brief(event.Variable{Type: v.Type, Value: *v.Value})
}

// variableCommand gives a command the flag that picks a scope, and returns the
// request for the variable that its arguments name.
func variableCommand(cmd *cobra.Command, method string) func(args []string) request {
	run := cmd.Flags().String("run", "", "the run of the variable's scope, as show lists it, if several have the name")
	return func(args []string) request {
		return at(method, url.Values{"runId": {*run}}, "instances", args[0], "variables", args[1])
	}
}

func newVariableGet(c *client) *cobra.Command {
	cmd := &cobra.Command{
		Use: "get ID VARIABLE", Short: "Print a variable of an instance, whole",
		Example: "  tutti instances get 17-5f0c2a9be1d34c77 order > order.xml",
		Args:    exactly(2, "the id of an instance and the name of a variable"),
	}
	target := variableCommand(cmd, http.MethodGet)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if c.json {
			return show[operator.Variable](cmd.Context(), c, target(args), nil)
		}
		v, err := ask[operator.Variable](cmd.Context(), c, target(args))
		if err != nil {
			return err
		} else if v.Value == nil {
			return fmt.Errorf("%s is not set", v.Name)
		}
		_, err = fmt.Fprintln(c.out, *v.Value)
		return err
	}
	return cmd
}

func newVariableSet(c *client) *cobra.Command {
	var a operator.Assignment
	cmd := &cobra.Command{
		Use: "set ID VARIABLE VALUE", Short: "Change a variable of an instance",
		Long:    "Set gives a variable a value, which is text or XML as get prints it, and must be valid for its type.",
		Example: "  tutti instances set 17-5f0c2a9be1d34c77 attempts 0\n  tutti instances set 17-5f0c2a9be1d34c77 order \"$(cat order.xml)\"",
		Args:    exactly(3, "the id of an instance, the name of a variable and a value"),
	}
	cmd.Flags().StringVar(&a.Part, "part", "", "change only this part of a message, or this dotted path in a flow's record")
	target := variableCommand(cmd, http.MethodPut)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		r := target(args)
		a.Value = args[2]
		if r.body, err = json.Marshal(a); err == nil {
			_, err = ask[struct{}](cmd.Context(), c, r)
		}
		return err
	}
	return cmd
}
