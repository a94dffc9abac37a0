package config

import (
	"fmt"
	"regexp"

	"github.com/goccy/go-yaml/token"
)

// screen returns the first token that the YAML parser is not to be given, and why.
// The parser's work grows with the square of the nesting and of the keys of a block,
// and with the length of a key for each value under it.
func screen(tokens token.Tokens) (at *token.Token, problem string) {
	var blocks openBlocks
	brackets, dashes := 0, 0 // dashes are those that open on one line
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			if dashes++; t.Prev != nil && t.Prev.Position.Line != t.Position.Line {
				dashes = 1
			}
			if t.Type == token.SequenceEntryType {
				blocks.closeBeyond(t.Position.Column)
			}
		case token.MappingValueType:
			switch key := t.Prev; {
			case key == nil:
			case len(key.Value) > maxKeySize:
				return key, fmt.Sprintf("the key is longer than the limit of %d bytes", maxKeySize)
			case brackets == 0 && blocks.addKey(key.Position.Column) > maxBlockKeys:
				return key, fmt.Sprintf("the keys of this block are past the limit of %d; write so many as {a: 1, b: 2}", maxBlockKeys)
			}
		case token.StringType:
			if hasFalseSpace(t) {
				return t, "this has a no-break space (U+00A0), which YAML does not take for a space; retype it, or put the text in quotes"
			}
		}
		if brackets+dashes+len(blocks) > maxFileDepth {
			return t, fmt.Sprintf("the nesting is past the limit of %d", maxFileDepth)
		}
	}
	return nil, ""
}

// openBlocks are the mappings without braces that a token is in, the innermost last.
type openBlocks []block

type block struct{ column, keys int }

func (b *openBlocks) closeBeyond(column int) {
	for len(*b) > 0 && (*b)[len(*b)-1].column > column {
		*b = (*b)[:len(*b)-1]
	}
}

// addKey returns how many keys the block at a column has now.
func (b *openBlocks) addKey(column int) int {
	if b.closeBeyond(column); len(*b) == 0 || (*b)[len(*b)-1].column < column {
		*b = append(*b, block{column: column})
	}
	innermost := &(*b)[len(*b)-1]
	innermost.keys++
	return innermost.keys
}

// hasFalseSpace reports whether unquoted text has a no-break space where YAML's
// syntax has a space, as text that is pasted from a page often does. In a value it
// is text like any other, as French has it around a colon.
func hasFalseSpace(t *token.Token) bool {
	before := t.Prev
	for before != nil && before.Type == token.CommentType {
		before = before.Prev
	}
	switch {
	case before == nil:
	case before.Type == token.LiteralType, before.Type == token.FoldedType:
		return false
	case before.Position.Line == t.Position.Line && before.Type != token.SequenceEntryType:
		return false
	}
	return falseSpace.MatchString(t.Value)
}

// falseSpace matches indentation, a dash or a key that ends in a no-break space.
var falseSpace = regexp.MustCompile(`^(-?|[\w.-]+:)\x{a0}`)
