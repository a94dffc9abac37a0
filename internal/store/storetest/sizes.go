package storetest

import (
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/store"
)

// testLongKeys uses keys that no index entry can hold, even compressed.
func testLongKeys(f *fixture) {
	var long strings.Builder
	for long.Len() < 10_000 {
		long.WriteString(rand.Text())
	}
	mine, other := long.String()+"1", long.String()+"2"
	a := f.write(f.start(listen(mine, "r")))
	f.wantListener("r", mine, a.New.ID)
	f.wantListener("r", other, 0)
	f.write(f.claiming(other))
	f.conflicts("a long claim", store.Change{Step: f.claiming(other)})

	m := f.message(1, "r", mine)
	equal(f, "ready", f.post(m), true)
	ready, err := f.Ready(f.t.Context(), 9)
	f.check(err)
	equal(f, "ready keys", len(ready), 1)
	queue, err := f.Queue(f.t.Context(), ready[0], "r", 9, 99)
	f.check(err)
	equal(f, "the queue under the ready key", queue, []store.Message{m})
}

// testWideStep touches too many keys to lock each.
func testWideStep(f *fixture) {
	s := f.start()
	for i := range 5000 {
		s.Keys = append(s.Keys, listen(strconv.Itoa(i), "r"))
	}
	f.post(f.message(1, "r", "4321"))
	f.write(s)
	f.wantReady("4321")
	f.write(end(s))
	f.wantReady()
}
