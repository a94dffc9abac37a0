package engine_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

const benchClients = 32

// onStores runs b.N rounds of a process, shared among some clients.
func onStores(b *testing.B, body string, clients int, round func(r *rig, key string) error) {
	for _, kind := range []string{onSQLite, inMemory} {
		b.Run(kind, func(b *testing.B) {
			r := newRig(b, kind)
			r.run(body)
			b.ReportAllocs()
			b.ResetTimer()
			var n atomic.Int64
			together(clients, func(int) {
				for i := n.Add(1); i <= int64(b.N); i = n.Add(1) {
					if err := round(r, strconv.FormatInt(i, 10)); err != nil {
						b.Error(err)
						return
					}
				}
			})
			b.StopTimer()
		})
	}
}

func asks(text string) func(*rig, string) error {
	return func(r *rig, key string) error {
		reply, err := r.try("ask", key, text)
		if err == nil && reply != text {
			return fmt.Errorf("the reply is %q", reply)
		}
		return err
	}
}

// order is the size of a typical message.
func order() string { return strings.Repeat("x", 800) }

func BenchmarkStartAndReply(b *testing.B) { onStores(b, asked+answers, benchClients, asks(order())) }

func BenchmarkLoneClient(b *testing.B) { onStores(b, asked+answers, 1, asks(order())) }

func BenchmarkTwoCalls(b *testing.B) {
	onStores(b, asked+calls+calls+answers, benchClients, asks(order()))
}

func BenchmarkConversation(b *testing.B) {
	text := order()
	onStores(b, opens+awaitsGet, benchClients, func(r *rig, key string) error {
		if _, err := r.try("open", key, text); err != nil {
			return err
		}
		_, err := r.try("get", key, "")
		return err
	})
}

func BenchmarkFanOut(b *testing.B) {
	for _, n := range []string{"1000", "10000"} {
		b.Run(n, func(b *testing.B) { onStores(b, fansOut, 1, asks(n)) })
	}
}
