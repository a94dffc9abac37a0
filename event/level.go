package event

import (
	"fmt"
	"slices"
	"strings"
)

// Level says which events are made. Each level includes those before it, and
// what a level leaves out costs nothing.
type Level int8

// The levels. The zero Level, LevelActivity, is the default.
const (
	LevelOff       Level = iota - 2 // none
	LevelInstance                   // the start, suspension and end of instances
	LevelActivity                   // activities, links and states too
	LevelVariables                  // the values of variables too
)

func levelNames() []string { return []string{"off", "instance", "activity", "variables"} }

// String returns the level's name: off, instance, activity or variables.
func (l Level) String() string {
	if l < LevelOff || l > LevelVariables {
		return fmt.Sprintf("Level(%d)", int8(l))
	}
	return levelNames()[l-LevelOff]
}

// MarshalText gives the level's name.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads a level's name.
func (l *Level) UnmarshalText(text []byte) error {
	i := slices.Index(levelNames(), string(text))
	if i < 0 {
		return fmt.Errorf("unknown event level %q: choose one of %s", text, strings.Join(levelNames(), ", "))
	}
	*l = LevelOff + Level(i)
	return nil
}
