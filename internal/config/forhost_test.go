package config

import (
	"bytes"
	"reflect"
	"testing"
)

// fill gives every setting a value, so that one of a new kind cannot be forgotten.
func fill(v reflect.Value) {
	switch t := v.Type(); {
	case t == reflect.TypeFor[Secret]():
		v.Set(reflect.ValueOf(NewSecret("a secret")))
	case t == reflect.TypeFor[URL]():
		v.Set(reflect.ValueOf(NewURL("http://user:password@partner")))
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		fill(v.Elem())
	case t.Kind() == reflect.Struct:
		for f, field := range v.Fields() {
			if f.IsExported() {
				fill(field)
			}
		}
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, 1, 1))
		fill(v.Index(0))
	case t.Kind() == reflect.Map:
		item := reflect.New(t.Elem()).Elem()
		fill(item)
		v.Set(reflect.MakeMap(t))
		v.SetMapIndex(reflect.ValueOf("key").Convert(t.Key()), item)
	case t.Kind() == reflect.Bool:
		v.SetBool(true)
	case t.Kind() == reflect.String:
		v.SetString("text")
	default:
		v.Set(reflect.ValueOf(7).Convert(t))
	}
}

func TestAHostGetsHowToCallPartnersAndNoOtherSecret(t *testing.T) {
	var c Config
	fill(reflect.ValueOf(&c).Elem())
	c.Partners.Retries, c.Partners.Session = new(0), new(false)
	c.Users["key"], c.Store = User{Token: NewSecret("private")}, NewURL("postgres://private")
	data := c.ForHost()
	got, err := FromCoordinator(data)
	want := &Config{Options: c.Options, Processes: c.Processes, Allow: c.Allow, Flows: c.Flows, Limits: c.Limits, Retention: c.Retention, Flags: c.Flags}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
	if bytes.Contains(data, []byte("private")) {
		t.Error("a secret of the coordinator's own was sent")
	}
}

func FuzzFromCoordinator(f *testing.F) {
	var c Config
	fill(reflect.ValueOf(&c).Elem())
	f.Add(c.ForHost())
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := FromCoordinator(data); err == nil {
			if _, err := FromCoordinator(c.ForHost()); err != nil {
				t.Error(err)
			}
		}
	})
}

func FuzzParseMembers(f *testing.F) {
	for _, list := range []string{"h1=75, h2 = 25", "a,b", "a=0", "a=NaN", "a=-1,b=2", "a,,b"} {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, list string) {
		members, err := ParseMembers(list)
		var sum float64
		for _, m := range members {
			sum += m.Weight
		}
		if err == nil && !(sum > 0) {
			t.Errorf("%q is accepted as %v", list, members)
		}
	})
}
