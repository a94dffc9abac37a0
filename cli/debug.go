package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tutti/tutti/admin"
	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/app"
	"github.com/tutti/tutti/internal/console"
	"github.com/tutti/tutti/internal/deploy"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/vm"
)

// announceConsole prints the link that signs in, but only to a person: a log is
// kept, and must not hold the token.
func announceConsole(w io.Writer, o app.Options) {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		fmt.Fprintf(w, "\nThe console is at %s\n\n", console.SignInURL(o.ListenURL, "/", o.Tokens.Full.Reveal()))
	}
}

// prepareDebugger has the run serve a console, with a token that ends with it.
func (f *runFlags) prepareDebugger(o *app.Options) error {
	f.listen, o.Events = cmp.Or(f.listen, "127.0.0.1:0"), event.LevelVariables
	return app.Option(admin.WithToken(rand.Text())).Apply(o)
}

// underDebugger calls run, whose instance is paused before its first activity. The
// console outlasts the instance, so that it can show how that ended.
func (f *runFlags) underDebugger(cmd *cobra.Command, a *app.App, run func() error) error {
	ctx, o, started := cmd.Context(), a.Options(), false
	cmd.SetContext(engine.Watching(ctx, &engine.Watch{Debug: &vm.Debug{Step: true}, Started: func(id string) {
		started = true
		fmt.Fprintf(cmd.ErrOrStderr(), "\nThe instance is paused. Debug it at %s\n\n", console.SignInURL(o.ListenURL, "/instances/"+id, o.Tokens.Full.Reveal()))
	}}))
	err := run()
	if errors.Is(err, context.Canceled) {
		return nil
	}
	if started && ctx.Err() == nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "tutti: the run is over; the console stays open until Ctrl-C")
		<-ctx.Done()
	}
	return err
}

// sampleInput makes up the message of a process that was given none.
func (f *runFlags) sampleInput(cmd *cobra.Command, a *app.App, d *deploy.Definition) (name string, data []byte, err error) {
	offer, err := a.Offer(d.Program.Name.String(), f.operation)
	if err != nil {
		return "", nil, err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "tutti: with no --input, the request for %s is made up from its schema\n", offer.Operation)
	f.operation = offer.Operation
	data, err = offer.Sample()
	return "the sample", data, err
}
