package rest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/flow"
	"github.com/tutti/tutti/internal/wire/jsonmap"
)

// maxValues limits the values in one object, at any depth, each of which costs
// far more memory than its text.
const maxValues = 100_000

// ParseData reads a JSON object of fields, or nothing at all. A member may be an
// object or an array, and its name a dotted path. An error has a position in the
// named source.
func ParseData(name string, data []byte) (flow.Record, error) {
	return parseData(name, data, config.MaxDepth)
}

func parseData(name string, data []byte, maxDepth int) (flow.Record, error) {
	var top flow.Builder
	err := jsonmap.Scan(name, data, func(d *json.Decoder) error {
		return (&parser{Decoder: d, maxDepth: maxDepth}).document(&top)
	})
	if err != nil {
		return flow.Record{}, err
	}
	record, err := top.Record()
	if err != nil {
		return record, fmt.Errorf("%s: %w", name, err)
	}
	return record, nil
}

type parser struct {
	*json.Decoder
	values, depth, maxDepth int
}

func (p *parser) document(top *flow.Builder) error {
	switch first, err := p.Token(); {
	case err != nil, first == nil:
		return err
	case first == json.Delim('{'):
		return p.members(top, false)
	}
	return errors.New(`the data must be a JSON object of fields, such as {"amount": 5}`)
}

// members reads the rest of an object or array.
func (p *parser) members(b *flow.Builder, array bool) error {
	defer func() { p.depth-- }()
	if p.depth++; p.depth > p.maxDepth {
		return fmt.Errorf("the data nest deeper than the limit of %d (limits.message_depth)", p.maxDepth)
	}
	for i := 0; p.More(); i++ {
		name := strconv.Itoa(i)
		if !array {
			key, err := p.Token()
			if err != nil {
				return err
			}
			name, _ = key.(string)
		}
		if p.values += 1 + strings.Count(name, "."); p.values > maxValues {
			return fmt.Errorf("the data have more values than the limit of %d", maxValues)
		}
		place, err := b.At(name)
		if err != nil {
			return err
		}
		if err := p.value(place); err != nil {
			return err
		}
	}
	_, err := p.Token()
	return err
}

func (p *parser) value(b *flow.Builder) error {
	token, err := p.Token()
	if err != nil {
		return err
	}
	switch token := token.(type) {
	case json.Delim:
		if token == '[' {
			b.SetList()
		}
		return p.members(b, token == '[')
	case json.Number:
		b.SetText(decimal(token))
	case string:
		b.SetText(token)
	case bool:
		b.SetText(strconv.FormatBool(token))
	default:
		b.SetText("")
	}
	return nil
}

// decimal returns a number with the digits that it was written with, but without an
// exponent, which XPath 1.0 cannot read. One that is too large or small for that
// becomes the nearest float, if there is one.
func decimal(n json.Number) string {
	text, ok := jsonmap.WithoutExponent(n.String())
	if ok {
		return text
	}
	if f, err := n.Float64(); err == nil {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return text
}
