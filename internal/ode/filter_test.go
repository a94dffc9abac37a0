package ode

import (
	"testing"
	"time"
)

func FuzzFilter(f *testing.F) {
	for _, text := range []string{"name=A* status=active|failed", "started>=2006-01-02T15:04 last-active<1d2h", "${urn:p}key=1 $id=2", "iid<>7 odd"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		terms, _, err := parseFilter(text, time.Unix(1e9, 0), "name", "status", "iid", "started", "last-active", "$")
		for _, term := range terms {
			if term.holds(field{}); err != nil || term.key == "" || term.value == "" {
				t.Errorf("%q has the term %+v, and the error %v", text, term, err)
			}
		}
	})
}
