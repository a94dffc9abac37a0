package vm_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

// busy returns an instance that holds something of every kind that is stored.
func busy(f *testing.F) *vmtest.Instance {
	isolated := `<scope isolated="yes"><sequence>` + second + `<assign><copy><from>1</from><to variable="text"/></copy></assign></sequence></scope>`
	return start(f, `<variables>
			<variable name="text" type="xs:string"><from>'`+strings.Repeat("x", 2100)+`'</from></variable>
			<variable name="note" element="t:note"><from><literal><t:note by="me"><id>1</id></t:note></literal></from></variable>
		</variables>
		<flow><links><link name="l"/></links>`+isolated+isolated+fanOut(12)+compensable(2)+`
			<receive partnerLink="client" operation="file" variable="note"><sources><source linkName="l"/></sources></receive>
			<empty><targets><target linkName="l"/></targets></empty>
			<scope><faultHandlers><catchAll>`+second+`</catchAll></faultHandlers><throw faultName="t:oops" faultVariable="note"/></scope>
		</flow>`, vmtest.Options{Env: vm.Env{Level: event.LevelVariables}})
}

// FuzzLoad damages the root record, and one chunk or its id.
func FuzzLoad(f *testing.F) {
	in := busy(f)
	program, chunks := in.State().Program(), in.Store.Chunks()
	for i, c := range chunks {
		f.Add(in.Store.Root, uint8(i), c.ID, c.Data)
	}
	f.Fuzz(func(t *testing.T, root []byte, which uint8, id uint64, data []byte) {
		damaged := append([]vm.Chunk{}, chunks...)
		damaged[int(which)%len(chunks)] = vm.Chunk{ID: id, Data: data}
		s, err := vm.Load(program, root, damaged)
		if err != nil {
			return
		}
		s.Calls()
		if len(s.Save().Root) == 0 {
			t.Error("what was loaded cannot be saved")
		}
	})
}

func FuzzEvents(f *testing.F) {
	in := busy(f)
	in.Advance(time.Hour)
	in.Apply(&vm.Terminate{Reason: "enough"})
	for _, batch := range in.Batches {
		f.Add(batch)
	}
	f.Fuzz(func(t *testing.T, batch []byte) {
		events, err := in.State().Program().Events("test", batch)
		if err != nil && events != nil {
			t.Errorf("events came with the error %v", err)
		}
		for i, e := range events {
			if e.Seq != events[0].Seq+uint64(i) {
				t.Errorf("event %d has seq %d", i, e.Seq)
			}
		}
	})
}
