package cli

import "github.com/spf13/cobra"

// addCompletion adds the commands that cobra makes, with an example each, and has
// the shell offer the choices of the flags that have some.
func addCompletion(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	refuseUnknownTopics(root)
	examples := map[string]string{
		"tutti help":                  "tutti help serve",
		"tutti completion":            "source <(tutti completion bash)",
		"tutti completion bash":       "source <(tutti completion bash)",
		"tutti completion zsh":        "source <(tutti completion zsh)",
		"tutti completion fish":       "tutti completion fish | source",
		"tutti completion powershell": "tutti completion powershell | Out-String | Invoke-Expression",
	}
	choices := map[string][]string{
		"dialect":    {"standard", "ode", "openesb", "oracle"},
		"validate":   {"off", "partners", "requests", "all"},
		"format":     {"text", "json"},
		"log-format": {"text", "json"},
		"log-level":  {"debug", "info", "warn", "error"},
		"status":     {"running", "suspended", "completed", "faulted", "terminated"},
		"store":      {"sqlite", "memory", "postgres://"},
	}
	eachCommand(root, func(cmd *cobra.Command) {
		if example := examples[cmd.CommandPath()]; example != "" {
			cmd.Example = "  " + example
		}
		for flag, words := range choices {
			// It fails only for a flag that the command does not have.
			_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
		}
	})
}

// refuseUnknownTopics has cobra's own commands fail for a word that they do not know.
// They would print their help and succeed, and a shell would take that for a script.
func refuseUnknownTopics(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "completion":
			cmd.RunE = func(cmd *cobra.Command, _ []string) error {
				return needs("a shell: bash, zsh, fish or powershell", 0)(cmd, nil)
			}
		case "help":
			cmd.Args = func(_ *cobra.Command, words []string) error {
				_, _, err := root.Find(words)
				return err
			}
		}
	}
}

func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, under := range cmd.Commands() {
		eachCommand(under, visit)
	}
}
