package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/engine"
	"github.com/tutti/tutti/internal/vm"
)

// listenerKeys are those that a listener of any type may have.
type listenerKeys struct {
	Name      string       `yaml:"name"`
	From      string       `yaml:"from" enum:"present,beginning"`
	Processes []string     `yaml:"processes"`
	Events    []event.Type `yaml:"events"`
}

func (k *listenerKeys) filter() event.Filter {
	return event.Filter{Processes: k.Processes, Types: k.Events}
}

func (k *listenerKeys) Check() error { return new(k.filter()).Validate() }

// openListeners gives the engine those of the configuration.
func (a *App) openListeners() error {
	unnamed := map[string]int{}
	for _, entry := range a.options.Config.Listeners {
		l, err := openListener(entry, a.history, nil)
		if err != nil {
			return err
		}
		if closer, ok := l.Listener.(io.Closer); ok {
			a.OnClose(func(context.Context) error { return closer.Close() })
		}
		if l.Name == "" {
			l.Name = entry.Type
			if unnamed[entry.Type]++; unnamed[entry.Type] > 1 {
				l.Name = fmt.Sprintf("%s-%d", entry.Type, unnamed[entry.Type])
				a.options.Logger.Warn("listeners of one type should have names, or their places go by their order", "listener", l.Name)
			}
		}
		a.engine.Listen(l)
	}
	return nil
}

type historyFunc = func(context.Context, string) ([]event.Event, error)

// history has no events for an instance that is no longer kept.
func (a *App) history(ctx context.Context, instance string) ([]event.Event, error) {
	events, err := a.engine.Events(ctx, instance)
	if errors.Is(err, engine.ErrNotFound) {
		return nil, nil
	}
	return events, err
}

// openListener returns errors with their place in the file. Unless it is nil,
// stop is the error that good settings get, so that nothing is opened.
func openListener(entry config.Listener, history historyFunc, stop error) (engine.Listener, error) {
	open, err := event.Lookup(entry.Type)
	if err != nil {
		return engine.Listener{}, entry.Errorf("type", "%v", err)
	}
	var keys listenerKeys
	decoded := false
	l, err := open(event.Setup{Dir: entry.Dir(), History: history, Decode: func(settings any) error {
		decoded = true
		return cmp.Or(entry.Decode(&keys, settings), stop)
	}})
	if err == nil && !decoded {
		err = entry.Decode(&keys)
	}
	if err != nil && !errors.Is(err, stop) && config.Placed(err) == nil {
		err = entry.Errorf("type", "the %s listener cannot be opened: %v", entry.Type, err)
	}
	return engine.Listener{Listener: l, Name: keys.Name, Filter: keys.filter(), FromBeginning: keys.From == "beginning"}, err
}

// checkListeners returns what is wrong with the listeners of a configuration. It
// goes only as far as reading their settings.
func checkListeners(c *config.Config) (errs config.Errors) {
	for _, entry := range c.Listeners {
		_, err := openListener(entry, nil, errors.New("checked"))
		errs = append(errs, config.Placed(err)...)
	}
	return errs
}

// hostname is the engine's id in events.
func hostname() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "tutti")
}

// eventsNamespace is that of the WSDL which the soap listener calls.
const eventsNamespace = "urn:tutti:events:1"

// takesEvents reports whether a process is a listener. It must make no events of
// its own, or each that it took would bring it several more.
func takesEvents(p *vm.Program) bool {
	return slices.ContainsFunc(p.Ports, func(port *vm.Port) bool {
		return port.Served && port.Type != nil && port.Type.Name.Space == eventsNamespace
	})
}
