package memory_test

import (
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/store"
	"github.com/tutti/tutti/internal/store/memory"
	"github.com/tutti/tutti/internal/store/storetest"
	"github.com/tutti/tutti/internal/vm"
)

func TestSuite(t *testing.T) {
	storetest.Run(t, func(*testing.T) (a, b store.Store) {
		s := memory.New()
		return s, s
	})
}

func TestHistoryIsBounded(t *testing.T) {
	ctx, s := t.Context(), memory.New()
	d, _ := s.Deploy(ctx, store.Deployment{Name: "P"})
	const extra, batchBytes = 5, 1024
	for id := store.ID(1); id <= 1+config.MemoryHistory+extra; id++ {
		step := &store.Step{
			New:  store.Instance{ID: id, Version: 1, Process: d.Process, Deployment: d.ID, Status: vm.Completed},
			Keys: []vm.KeyState{{Key: "k", Indexed: true}}, Events: make([]byte, batchBytes),
		}
		if id == 1 {
			step.New.Status = vm.Running
		}
		if _, err := s.Commit(ctx, []*store.Change{{Step: step}}); err != nil {
			t.Fatal(err)
		}
	}
	for id, kept := range map[store.ID]bool{1: true, 2: false, 1 + extra: false, 2 + extra: true} {
		if _, err := s.Instance(ctx, id); (err == nil) != kept {
			t.Errorf("instance %d: %v, but kept should be %v", id, err, kept)
		}
	}
	if found, _ := s.Find(ctx, store.Key{Process: d.Process, Text: "k"}, 1, 1); found[0] != 2+extra {
		t.Errorf("found dropped instance %d", found[0])
	}
	batches, _, _ := s.Feed(ctx, "", 2*config.MemoryHistory)
	if n := len(batches); n == 0 || n*batchBytes > config.MemoryEventBytes || n+int(s.Dropped()) != 1+config.MemoryHistory+extra {
		t.Errorf("%d batches are kept and %d dropped", n, s.Dropped())
	}
	if batches, _ := s.Events(ctx, 1); len(batches) != 0 {
		t.Error("the oldest batch is still there")
	}
}

func TestReceiptsAreBounded(t *testing.T) {
	var c store.Change
	for i := range config.MemoryReceipts + 1 {
		c.Receipts = append(c.Receipts, store.Receipt{Key: strconv.Itoa(i), Expires: time.Unix(int64(i), 0)})
	}
	s := memory.New()
	if _, err := s.Commit(t.Context(), []*store.Change{&c}); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Receipt(t.Context(), "0"); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("the oldest receipt: %v", err)
	}
	if _, err := s.Receipt(t.Context(), "1"); err != nil {
		t.Errorf("the next receipt: %v", err)
	}
}
