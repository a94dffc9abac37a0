package kinds_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tutti/tutti"
	"github.com/tutti/tutti/binding"
	"github.com/tutti/tutti/internal/gen/kinds"
	"github.com/tutti/tutti/tuttitest"
	"github.com/tutti/tutti/value"
)

const notAName = `"first name" is not an XML name`

func misnamed() *value.Element { return value.Leaf(value.Name{Local: "first name"}, "x") }

func TestBadNameFailsItsRequest(t *testing.T) {
	c := client(t)
	_, err := c.Echo(t.Context(), &kinds.All{Name: name("n"), Any: []*value.Element{misnamed()}})
	if err == nil || !strings.Contains(err.Error(), notAName) {
		t.Errorf("got %v", err)
	}
	if _, err := c.Quote(t.Context(), nil); err != nil {
		t.Errorf("the next call: %v", err)
	}
}

func TestBadNameFailsItsReply(t *testing.T) {
	cost := value.Build(name("cost"), func(b *value.Builder) { b.Add(misnamed()) })
	for where, answer := range map[string]struct {
		reply value.Message
		err   error
	}{
		"part":           {reply: value.NewMessage(cost)},
		"header":         {reply: value.Message{Parts: []*value.Element{value.Nil(name("cost"))}, Headers: []*value.Element{misnamed()}}},
		"declared fault": {err: &value.Fault{Name: name("unsold"), Data: value.NewMessage(cost)}},
		"other fault":    {err: &value.Fault{Name: name("other"), Data: value.NewMessage(cost)}},
		"name of fault":  {err: &value.Fault{Name: name("first name")}},
	} {
		partner := kinds.BindPartner(mirror{})
		partner.Handler = binding.HandlerFunc(func(context.Context, binding.Call) (value.Message, error) { return answer.reply, answer.err })
		e := tuttitest.New(t, tutti.WithProcesses(kinds.Program()), tutti.WithBinding(partner))
		_, err := kinds.NewKindsClient(e.Engine).Quote(t.Context(), nil)
		if err == nil || !strings.Contains(err.Error(), "partnerFailure") || !strings.Contains(err.Error(), notAName) {
			t.Errorf("%s: got %v", where, err)
		}
	}
}
