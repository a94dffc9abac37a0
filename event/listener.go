package event

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Listener receives committed events: at least once, and in order within an
// instance. One that is also an io.Closer is closed after its last call,
// if the engine opened it.
type Listener interface {
	// Handle returns nil once the events are safe with their receiver. After an
	// error or a panic it is given the same events again, after a pause that
	// grows. It is never called twice at once, and must not change the events.
	// The context ends when the engine will wait no longer.
	Handle(ctx context.Context, events []Event) error
}

// ErrRejected is for a listener to wrap in its error when its receiver will
// never take those events. They are logged, counted and not offered again.
var ErrRejected = errors.New("the events were rejected")

// ListenerFunc is a function that is a [Listener].
type ListenerFunc func(ctx context.Context, events []Event) error

// Handle calls f.
func (f ListenerFunc) Handle(ctx context.Context, events []Event) error { return f(ctx, events) }

// Setup is what a listener is made from.
type Setup struct {
	// Decode fills a struct, by its yaml tags, from the listener's entry in the
	// configuration. A key that the struct lacks is an error, and so is what its
	// method "Check() error" returns. An [Opener] must call Decode first and return
	// its error, as that is how a configuration is checked without being used.
	Decode func(settings any) error
	// Dir is the folder that a relative path in the settings starts from.
	Dir string
	// History returns the events of an instance that are still stored. It may be
	// called from Handle.
	History func(ctx context.Context, instance string) ([]Event, error)
}

// Opener makes a listener. It should fail for bad settings, but not for a
// receiver that is down: that must not keep an engine from starting.
type Opener func(Setup) (Listener, error)

// registry is filled by init functions, as that of database/sql is.
var registry struct {
	sync.Mutex
	openers map[string]Opener
}

// Register makes a type of listener known to the configuration. It is meant for
// an init function, and panics if the name is taken.
func Register(name string, open Opener) {
	registry.Lock()
	defer registry.Unlock()
	if registry.openers[name] != nil {
		panic(fmt.Sprintf("event: the listener type %q is registered twice", name))
	}
	if registry.openers == nil {
		registry.openers = map[string]Opener{}
	}
	registry.openers[name] = open
}

// Lookup returns what was registered under a name, or an error that lists the
// names there are. With it, one type of listener can wrap another.
func Lookup(name string) (Opener, error) {
	registry.Lock()
	defer registry.Unlock()
	if open := registry.openers[name]; open != nil {
		return open, nil
	}
	if len(registry.openers) == 0 {
		return nil, fmt.Errorf("unknown listener type %q: this program imports no package that registers one", name)
	}
	names := slices.Sorted(maps.Keys(registry.openers))
	return nil, fmt.Errorf("unknown listener type %q: choose one of %s", name, strings.Join(names, ", "))
}
