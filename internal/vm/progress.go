package vm

import (
	"time"

	"github.com/tutti/tutti/internal/pack"
)

// Progress grows with each activity that an instance starts and each event that it makes.
func (s *State) Progress() uint64 { return s.serial + s.log.seq }

// BatchStart returns the seq of the first event of a batch, and the time of its step.
func BatchStart(batch []byte) (seq uint64, at time.Time) {
	r := pack.NewReader(batch)
	r.Uint() // the format
	return r.Uint(), time.UnixMicro(r.Int())
}
