package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/diag"
	"github.com/tutti/tutti/internal/operator"
	"github.com/tutti/tutti/internal/story"
)

type eventsFlags struct {
	*client
	follow, tree     bool
	from             string
	processes, types []string
}

func newEvents() *cobra.Command {
	cmd := &cobra.Command{
		Use: "events [flags] [ID]", Short: "Print the events of one instance, or of all",
		Long: "Events prints those that the engine has kept, of the instance with the id or of all. With --follow\n" +
			"it prints them as they happen, until it is stopped or that instance ends, and rides out a restart of\n" +
			"the engine. With --json there is an object on each line.",
		Example: "  tutti events --follow --type 'BP-*'\n  tutti events --tree 17-5f0c2a9be1d34c77",
		Args:    cobra.MaximumNArgs(1),
	}
	f := &eventsFlags{client: newClient(cmd)}
	cmd.RunE = f.run
	flags := cmd.Flags()
	flags.BoolVarP(&f.follow, "follow", "f", false, "wait for more")
	flags.StringVar(&f.from, "from", "present", "where --follow starts for all instances: present or beginning")
	flags.BoolVar(&f.tree, "tree", false, "print the story of one instance as an indented tree")
	flags.StringSliceVar(&f.processes, "process", nil, "only those of the process with this `NAME`")
	flags.StringSliceVar(&f.types, "type", nil, "only those of this `TYPE`, which may end in *")
	for _, other := range []string{"follow", "json", "type"} {
		cmd.MarkFlagsMutuallyExclusive("tree", other)
	}
	return cmd
}

func (f *eventsFlags) run(cmd *cobra.Command, args []string) (err error) {
	switch {
	case len(args) == 1:
		err = f.ofOne(cmd, args[0])
	case f.tree:
		return errors.New("--tree needs the id of an instance")
	default:
		err = f.ofAll(cmd)
	}
	if cmd.Context().Err() != nil { // That is how following ends.
		return nil
	}
	return err
}

func (f *eventsFlags) ofAll(cmd *cobra.Command) error {
	if !f.follow {
		f.from = "beginning"
	}
	query := url.Values{"from": {f.from}, "follow": {strconv.FormatBool(f.follow)}}
	query.Set("process", strings.Join(f.processes, ","))
	query.Set("type", strings.Join(f.types, ","))
	return f.stream(cmd, query, nil, f.print)
}

// errOver ends a stream that has given all that it will.
var errOver = errors.New("over")

func (f *eventsFlags) ofOne(cmd *cobra.Command, id string) error {
	filter := event.Filter{Processes: f.processes}
	for _, t := range f.types {
		filter.Types = append(filter.Types, event.Type(t))
	}
	if err := filter.Validate(); err != nil {
		return err
	}
	var tree story.Story
	var seen uint64
	take := func(e *event.Event) (err error) {
		switch {
		case e.Seq <= seen:
			return nil
		case f.tree:
			tree.Add(e)
		case filter.Match(e):
			err = f.print(e)
		}
		if seen = e.Seq; err == nil && (e.Type == event.Completed || e.Type == event.Faulted || e.Type == event.Terminated) {
			return errOver
		}
		return err
	}
	history := func() error { return f.history(cmd.Context(), id, take) }
	if f.follow { // The stream is opened first, so that nothing falls between the two.
		return f.stream(cmd, url.Values{"instance": {id}}, history, take)
	}
	if err := history(); err != nil && !errors.Is(err, errOver) {
		return err
	}
	return tree.Write(f.out)
}

func (f *eventsFlags) history(ctx context.Context, id string, take func(*event.Event) error) error {
	for cursor := ""; ; {
		page, err := ask[operator.Page[event.Event]](ctx, f.client, at(http.MethodGet, url.Values{"cursor": {cursor}}, "instances", id, "events"))
		for i := 0; err == nil && i < len(page.Items); i++ {
			err = take(&page.Items[i])
		}
		if cursor = page.Next; err != nil || cursor == "" {
			return err
		}
	}
}

// stream gives take each event. It calls opened, unless that is nil, once it has begun.
func (f *eventsFlags) stream(cmd *cobra.Command, query url.Values, opened func() error, take func(*event.Event) error) error {
	ctx := cmd.Context()
	body, err := f.open(ctx, at(http.MethodGet, query, "events"))
	for err == nil {
		if opened != nil {
			err, opened = opened(), nil
		}
		if err == nil {
			err = readStream(body, func(id string) { query.Set("from", id) }, take)
		}
		body.Close()
		if errors.Is(err, errBroken) && f.follow && ctx.Err() == nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "tutti: waiting for the engine to come back")
			body, err = f.reopen(ctx, query)
		}
	}
	if errors.Is(err, errOver) {
		return nil
	}
	return err
}

func (f *eventsFlags) reopen(ctx context.Context, query url.Values) (io.ReadCloser, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(config.RetryAfter):
		}
		body, err := f.open(ctx, at(http.MethodGet, query, "events"))
		if r, refused := errors.AsType[*refusal](err); err == nil || refused && r.status < http.StatusInternalServerError {
			return body, err
		}
	}
}

var errBroken = errors.New("the engine broke off the stream of events")

// readStream reads server-sent events as the API writes them, a field on a line.
// Its error is that of take, errOver or errBroken.
func readStream(r io.Reader, mark func(id string), take func(*event.Event) error) error {
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return errBroken
		}
		switch field, text, _ := bytes.Cut(bytes.TrimSpace(line), []byte(": ")); string(field) {
		case "id":
			mark(string(text))
		case "event":
			return errOver
		case "data":
			var e event.Event
			if err := json.Unmarshal(text, &e); err != nil {
				return fmt.Errorf("reading an event: %w", err)
			}
			if err := take(&e); err != nil {
				return err
			}
		}
	}
}

func (f *eventsFlags) print(e *event.Event) error {
	if f.json {
		encoder := json.NewEncoder(f.out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(e)
	}
	line := fmt.Sprintf("%s  %s  %s  %-19s  %s", e.Time.Local().Format(time.DateTime+".000"), e.Instance, localName(e.Process), e.Type, story.Detail(e))
	_, err := fmt.Fprintln(f.out, diag.Printable(strings.TrimSpace(line)))
	return err
}
