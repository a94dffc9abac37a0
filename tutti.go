// Package tutti runs WS-BPEL processes and flows inside a Go program.
//
// [Open] returns an [Engine], which its options configure: [WithProcesses] says
// what it runs, [WithBinding] puts Go code behind a partner, and [WithData] makes
// instances durable. A program sends messages with [Engine.Call] or a client from
// "tutti gen", and lets others send them by serving [Engine.Handler].
//
// No reply, call or event leaves the engine before the step that made it is
// committed. A call to a partner is made at least once, with the same id each time.
//
// The package links SQLite and no other database, and listens on no socket. Packages
// admin, hosts, listener and postgres bring in the rest, and tuttitest runs
// processes on a virtual clock.
package tutti

import (
	"context"
	"io/fs"
	"net/http"

	"github.com/tutti/tutti/internal/app"
)

// Engine runs processes. It is safe for concurrent use. A method that is given a
// context that has ended does nothing and returns its error, except for [Engine.Close].
type Engine app.App

func (e *Engine) app() *app.App { return (*app.App)(e) }

// refusal says why no work may begin under ctx, or is nil. A caller who is told that
// it gave up too soon must be able to try again without doing the work twice.
func (e *Engine) refusal(ctx context.Context) error {
	if e.app().Engine().Closed() {
		return ErrClosed
	}
	return ctx.Err()
}

// Open returns a running engine, which must be closed. With no option it keeps
// everything in memory. Instances that are in its store go on from where they were.
func Open(ctx context.Context, options ...Option) (*Engine, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var o app.Options
	for _, option := range options {
		if err := app.Option(option).Apply(&o); err != nil {
			return nil, err
		}
	}
	a, err := app.Open(ctx, o)
	return (*Engine)(a), err
}

// Deploy compiles the processes and flows at any depth in fsys, and makes them the
// versions that start new instances. If one has an error it deploys none, and
// the error has a line for each finding.
func (e *Engine) Deploy(ctx context.Context, fsys fs.FS) error {
	if err := e.refusal(ctx); err != nil {
		return err
	}
	return e.app().DeployFS(ctx, fsys)
}

// Handler serves what is deployed, at the same paths as the command does.
func (e *Engine) Handler() http.Handler { return http.HandlerFunc(e.app().ServeHTTP) }

// Close finishes the steps under way, releases callers who await a reply, and
// closes the store. Calls that are out are cancelled, and the next engine on the
// store sends them again. Once it has returned nil, other methods return [ErrClosed].
func (e *Engine) Close(ctx context.Context) error { return e.app().Close(ctx) }
