package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti/tutti/internal/api"
	"github.com/tutti/tutti/internal/config"
)

// client calls the management API of a running engine, for an operator's command.
type client struct {
	url, data string
	// json asks for the API's own answer in place of a table.
	json bool

	token string
	out   io.Writer
}

// newClient gives a command, and those under it, the flags that find an engine.
// The client is ready by the time that they run.
func newClient(cmd *cobra.Command) *client {
	c := &client{}
	flags := cmd.PersistentFlags()
	flags.StringVar(&c.url, "url", "", "where the engine is (default $"+config.URLVariable+", or http://"+config.Listen+")")
	flags.StringVar(&c.data, "data", config.Data, "the engine's data folder, which has its token unless $"+config.TokenVariable+" is set")
	flags.BoolVar(&c.json, "json", false, "print JSON, for scripts")
	cmd.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		c.out = cmd.OutOrStdout()
		if o := embedded(cmd); !cmd.Flags().Changed("data") {
			c.data = cmp.Or(o.Data, string(cmp.Or(o.Config, &config.Config{}).Data), c.data)
		}
		return c.locate()
	}
	return c
}

func (c *client) locate() error {
	c.url = strings.TrimSuffix(cmp.Or(c.url, os.Getenv(config.URLVariable), "http://"+config.Listen), "/")
	if u, err := url.Parse(c.url); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("the engine's address %q is not a URL such as http://%s", config.Redact(c.url), config.Listen)
	}
	return nil
}

// request is a call of the API. Its path follows the API's prefix.
type request struct {
	method, path string
	query        url.Values
	// body is JSON, unless contentType says otherwise.
	body        []byte
	contentType string
}

// at returns the request for a path of the given segments, which it escapes.
func at(method string, query url.Values, segments ...string) request {
	r := request{method: method, query: query}
	for _, s := range segments {
		r.path += "/" + url.PathEscape(s)
	}
	return r
}

// refusal is an answer of the API that is no success.
type refusal struct {
	status int
	reason string
}

func (r *refusal) Error() string { return r.reason }

// open returns the body of a successful answer, which must be closed.
func (c *client) open(ctx context.Context, r request) (_ io.ReadCloser, err error) {
	if c.token == "" {
		if c.token, err = findToken(c.data); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("no token: set %s, or give the engine's data folder with --data (%w)", config.TokenVariable, err)
		} else if err != nil {
			return nil, err
		}
	}
	call, err := http.NewRequestWithContext(ctx, r.method, c.url+api.Prefix+r.path+"?"+r.query.Encode(), bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	call.Header.Set("Authorization", "Bearer "+c.token)
	if r.body != nil {
		call.Header.Set("Content-Type", cmp.Or(r.contentType, "application/json"))
	}
	answer, err := http.DefaultTransport.RoundTrip(call) // which follows no redirect
	if err != nil {
		return nil, fmt.Errorf("no engine answers at %s (see --url): %w", config.Redact(c.url), err)
	}
	if answer.StatusCode >= http.StatusMultipleChoices {
		defer answer.Body.Close()
		return nil, &refusal{answer.StatusCode, c.explain(answer)}
	}
	return answer.Body, nil
}

func (c *client) explain(answer *http.Response) string {
	var problem struct {
		Detail string
		Errors []struct{ Location, Message string }
	}
	if json.NewDecoder(answer.Body).Decode(&problem) != nil || problem.Detail == "" {
		return fmt.Sprintf("%s answered %s, and not as tutti's API would", config.Redact(c.url), answer.Status)
	}
	if answer.StatusCode == http.StatusUnauthorized {
		return fmt.Sprintf("the engine refused the token: set %s to its own, or give its data folder with --data", config.TokenVariable)
	}
	for _, e := range problem.Errors {
		problem.Detail += "; " + strings.TrimPrefix(e.Location+": ", ": ") + e.Message
	}
	return problem.Detail
}

// ask makes a request, and returns the answer.
func ask[T any](ctx context.Context, c *client, r request) (answer T, err error) {
	body, err := c.open(ctx, r)
	if err != nil {
		return answer, err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(&answer); err != nil && !errors.Is(err, io.EOF) {
		return answer, fmt.Errorf("reading the engine's answer: %w", err)
	}
	return answer, nil
}

// show makes a request and prints the answer: as it came with --json, else by text.
func show[T any](ctx context.Context, c *client, r request, text func(*table, T)) error {
	raw, err := ask[json.RawMessage](ctx, c, r)
	if err != nil || raw == nil {
		return err
	}
	if c.json {
		_, err := fmt.Fprintf(c.out, "%s\n", raw)
		return err
	}
	var answer T
	if err := json.Unmarshal(raw, &answer); err != nil {
		return fmt.Errorf("reading the engine's answer: %w", err)
	}
	t := newTable(c.out)
	text(t, answer)
	return t.Flush()
}

// queryOf returns those of the named flags that were given, as the parameters of the same names.
func queryOf(cmd *cobra.Command, names ...string) url.Values {
	query := url.Values{}
	for _, name := range names {
		if f := cmd.Flags().Lookup(name); f != nil && f.Changed {
			query.Set(name, f.Value.String())
		}
	}
	return query
}

func addPagingFlags(cmd *cobra.Command) {
	cmd.Flags().Int("limit", config.PageSize, "the most to list")
	cmd.Flags().String("cursor", "", "where the page before said to go on")
}
