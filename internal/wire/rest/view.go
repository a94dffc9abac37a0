package rest

import (
	"encoding/json"
	"io"
	"maps"

	"github.com/tutti/tutti/internal/flow"
)

// view is the JSON of a [flow.View].
type view struct {
	ID      string            `json:"id"`
	State   string            `json:"state"`
	Status  flow.Status       `json:"status"`
	Outcome string            `json:"outcome"`
	Page    string            `json:"page,omitempty"`
	Reason  string            `json:"reason,omitempty"`
	Events  []string          `json:"events"`
	Data    map[string]string `json:"data"`
}

// answer is the body of any response. One that is an error may lack the view.
type answer struct {
	Error string `json:"error,omitempty"`
	*view
}

func newView(v flow.View) *view {
	return &view{
		ID: v.ID, State: v.State, Status: v.Status, Outcome: v.Outcome, Page: v.Page, Reason: v.Reason,
		Events: append([]string{}, v.Events...), Data: maps.Collect(v.Data.All()),
	}
}

// WriteView writes an instance as the routes answer with it.
func WriteView(w io.Writer, v flow.View) error { return encode(w, answer{view: newView(v)}) }

func encode(w io.Writer, a answer) error {
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	return e.Encode(a)
}
