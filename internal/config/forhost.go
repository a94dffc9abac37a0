package config

import (
	"fmt"
	"reflect"

	"github.com/tutti/tutti/internal/pack"
)

// ForHost returns what a worker needs of c to call partners as its coordinator
// does. That includes their secrets, but not those of users, store or listeners.
// Only the same build can read it.
func (c *Config) ForHost() []byte {
	var w pack.Writer
	send(&w, reflect.ValueOf(Config{
		Options: c.Options, Processes: c.Processes, Allow: c.Allow, Flows: c.Flows,
		Limits: c.Limits, Retention: c.Retention, Flags: c.Flags,
	}))
	return w.Buf
}

// FromCoordinator reads what [Config.ForHost] returned.
func FromCoordinator(data []byte) (*Config, error) {
	c, r := &Config{}, pack.NewReader(data)
	if receive(r, reflect.ValueOf(c).Elem()); r.Err() != nil {
		return nil, fmt.Errorf("the coordinator's configuration: %w", r.Err())
	}
	return c, nil
}

// send is here since a [Secret] hides from every encoder, as it should.
func send(w *pack.Writer, v reflect.Value) {
	if w.Bool(!v.IsZero()); v.IsZero() {
		return
	}
	switch secret, ok := v.Interface().(interface{ Reveal() string }); {
	case v.Kind() == reflect.Pointer:
		send(w, v.Elem())
	case ok:
		w.String(secret.Reveal())
	case v.Kind() == reflect.Struct:
		for f, field := range v.Fields() {
			if f.IsExported() {
				send(w, field)
			}
		}
	case v.Kind() == reflect.Map, v.Kind() == reflect.Slice:
		w.Uint(uint64(v.Len()))
		for key, item := range v.Seq2() {
			if v.Kind() == reflect.Map {
				send(w, key)
			}
			send(w, item)
		}
	case v.Kind() == reflect.Bool: // It is not zero.
	case v.CanInt():
		w.Int(v.Int())
	case v.CanUint():
		w.Uint(v.Uint())
	case v.CanFloat():
		w.Float(v.Float())
	default:
		w.String(v.String())
	}
}

func receive(r *pack.Reader, v reflect.Value) {
	if !r.Bool() {
		return
	}
	switch t := v.Type(); {
	case t == reflect.TypeFor[Secret]():
		v.Set(reflect.ValueOf(NewSecret(r.String())))
	case t == reflect.TypeFor[URL]():
		v.Set(reflect.ValueOf(NewURL(r.String())))
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		receive(r, v.Elem())
	case t.Kind() == reflect.Struct:
		for f, field := range v.Fields() {
			if f.IsExported() {
				receive(r, field)
			}
		}
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range r.Len() {
			key, item := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			receive(r, key)
			receive(r, item)
			v.SetMapIndex(key, item)
		}
	case t.Kind() == reflect.Slice:
		n := r.Len()
		v.Set(reflect.MakeSlice(t, n, n))
		for i := range n {
			receive(r, v.Index(i))
		}
	case t.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(r.Int())
	case v.CanUint():
		v.SetUint(r.Uint())
	case v.CanFloat():
		v.SetFloat(r.Float())
	default:
		v.SetString(r.String())
	}
}
