package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/internal/spell"
)

// Error is something wrong at a place in a configuration file. Lines and columns
// count from 1. File is "" if the configuration was made in Go.
type Error struct {
	File         string
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	if e.File == "" {
		return "configuration: " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// Errors is all that is wrong with a file, one to a line.
type Errors []*Error

func (es Errors) Error() string {
	lines := make([]string, len(es))
	for i, e := range es {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Err returns es as an error, or nil if it is empty.
func (es Errors) Err() error {
	if len(es) == 0 {
		return nil
	}
	return es
}

// ErrorAt returns an error at the key that a path of keys leads to, or as near
// to it as the file goes.
func (c *Config) ErrorAt(message string, keys ...string) *Error {
	return c.root.find(keys).errorf("%s", message)
}

// maxChoices is the most names that an error lists.
const maxChoices = 12

// hint returns the end of a message about a wrong name: the name that was most
// likely meant or, if there are few, all that could be.
func hint(name string, choices []string) string {
	choices = slices.Compact(slices.Sorted(slices.Values(choices)))
	near := spell.Nearest(name, slices.Values(choices))
	if near != "" || len(choices) == 0 || len(choices) > maxChoices {
		return spell.DidYouMean(near)
	}
	return ": choose one of " + strings.Join(choices, ", ")
}

// Offer returns the end of a message about a wrong name: what was most likely
// meant, and all the choices.
func Offer(name string, choices []string) string {
	choices = slices.Sorted(slices.Values(choices))
	if len(choices) == 0 {
		return ": there are none"
	}
	return spell.DidYouMean(spell.Nearest(name, slices.Values(choices))) + ": choose one of " + strings.Join(choices, ", ")
}
