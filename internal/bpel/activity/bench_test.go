package activity_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

// BenchmarkLinks runs graphs of growing size in memory. Targets come before
// their sources, so that every one of them has to wait.
func BenchmarkLinks(b *testing.B) {
	shapes := []struct {
		name  string
		build func(links []string) []string
	}{
		{"chain", func(links []string) []string {
			body := []string{empty("", targets(links[0]))}
			for i := 1; i < len(links); i++ {
				body = append(body, empty("", targets(links[i]), sources(links[i-1])))
			}
			return append(body, empty("", sources(links[len(links)-1])))
		}},
		{"fan-in", func(links []string) []string {
			all := strings.Join(links, " ")
			return []string{empty("", join(`tt:join="and" tt:timeout="1000"`, "", all)), linksOf(all, func(l string) string { return empty("", sources(l)) })}
		}},
		{"fan-out", func(links []string) []string {
			all := strings.Join(links, " ")
			return []string{linksOf(all, func(l string) string { return empty("", targets(l)) }), empty("", sources(all))}
		}},
	}
	for _, shape := range shapes {
		for _, n := range []int{1000, 10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				links := make([]string, n)
				for i := range links {
					links[i] = fmt.Sprint("l", i)
				}
				program := bpeltest.Compile(b, flow(strings.Join(links, " "), shape.build(links)...))
				env := &vm.Env{Now: vmtest.Epoch(), Budget: 10 * n, Level: event.LevelActivity}
				for b.Loop() {
					if status := vm.New(program).Step(env, &vm.Start{}).Status; status != vm.Completed {
						b.Fatal(status)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/link")
			})
		}
	}
}
