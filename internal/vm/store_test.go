package vm_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/event"
	"github.com/tutti/tutti/internal/bpel/bpeltest"
	"github.com/tutti/tutti/internal/vm"
	"github.com/tutti/tutti/internal/vm/vmtest"
)

const second = `<wait><for>'PT1S'</for></wait>`

func forEach(parallel string, n int, scope string) string {
	return fmt.Sprintf(`<forEach counterName="i" parallel="%s"><startCounterValue>1</startCounterValue>
		<finalCounterValue>%d</finalCounterValue><scope>%s</scope></forEach>`, parallel, n, scope)
}

// fanOut has n calls out at once, and answers each in a step of its own.
func fanOut(n int) string {
	return forEach("yes", n, `<variables><variable name="m" messageType="t:text"/></variables><sequence>
		<assign><copy><from>$i</from><to>$m.key</to></copy><copy><from>'1s'</from><to>$m.text</to></copy></assign>
		<invoke partnerLink="partner" operation="ask" inputVariable="m" outputVariable="m"/></sequence>`)
}

// growing fills a list of n items, one in each step.
func growing(n int) string {
	return `<variables><variable name="list" element="t:any"><from><literal><t:any>` + strings.Repeat("<t:item/>", n) +
		`</t:any></literal></from></variable></variables>` + forEach("no", n, `<sequence>`+second+
		`<assign><copy><from>concat('the text of item ', $i)</from><to>$list/*[$i]</to></copy></assign></sequence>`)
}

// compensable installs a compensation handler in each of n steps.
func compensable(n int) string {
	return forEach("no", n, `<compensationHandler><empty/></compensationHandler>`+second)
}

func start(tb testing.TB, source string, o vmtest.Options) *vmtest.Instance {
	o.Partner = bpeltest.Partner
	in := vmtest.New(tb, bpeltest.Compile(tb, source), o)
	in.Start()
	return in
}

func TestBytesWrittenGrowLinearly(t *testing.T) {
	for name, source := range map[string]func(int) string{"fan-out": fanOut, "growing value": growing, "compensation": compensable} {
		t.Run(name, func(t *testing.T) {
			perStep := func(n int) int {
				in := start(t, source(n), vmtest.Options{Env: vm.Env{Level: event.LevelOff}})
				in.Advance(24 * time.Hour)
				if status := in.State().Status(); status != vm.Completed {
					t.Fatalf("the instance is %s: %v", status, in.State().Fault())
				}
				return in.Store.Written / n
			}
			small, large := perStep(200), perStep(2000)
			t.Logf("%d and %d bytes a step", small, large)
			if large > small*3/2 {
				t.Errorf("a step writes %d bytes if there are 200, but %d if there are 2000", small, large)
			}
		})
	}
}

func TestLargeValueSurvivesLoading(t *testing.T) {
	const n = 300
	source := strings.Replace(growing(n), "<forEach", "<sequence><forEach", 1) +
		`<if><condition>count($list/*[. = concat('the text of item ', position())]) != 300</condition><exit/></if></sequence>`
	kept, loaded := start(t, source, vmtest.Options{}), start(t, source, vmtest.Options{Reload: true})
	kept.Advance(time.Hour)
	loaded.Advance(time.Hour)
	if status := loaded.State().Status(); status != vm.Completed {
		t.Errorf("the instance is %s", status)
	}
	if a, b := len(kept.Store.Chunks()), len(loaded.Store.Chunks()); a == 0 || a != b {
		t.Errorf("%d chunks are left if it stays in memory, and %d if it is loaded for each step", a, b)
	}
}

func TestEndlessLoopStaysTheSameSize(t *testing.T) {
	source := `<while><condition>true()</condition><scope><variables><variable name="text" type="xs:string"/></variables>
		<flow><links><link name="l"/></links>
			<assign><sources><source linkName="l"/></sources>
				<copy><from>concat('` + strings.Repeat("long ", 1000) + `', 1)</from><to variable="text"/></copy></assign>
			<sequence><targets><target linkName="l"/></targets>` + fanOut(40) + `</sequence>
		</flow></scope></while>`
	for _, reload := range []bool{false, true} {
		in := start(t, source, vmtest.Options{Reload: reload, Env: vm.Env{Level: event.LevelOff}})
		in.Advance(3 * time.Second)
		early := in.Store.Size()
		in.Advance(12 * time.Second)
		if late := in.Store.Size(); late > early*11/10 { // serial numbers get longer
			t.Errorf("the stored form grew from %d to %d bytes", early, late)
		}
	}
}

func TestFinishedFanOutCostsNothingToLoad(t *testing.T) {
	in := start(t, `<sequence>`+forEach("yes", 3000, second)+`<flow>`+second+second+`</flow></sequence>`, vmtest.Options{})
	in.Advance(time.Second)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	in.Restart(0)
	runtime.ReadMemStats(&after)
	if size, allocated := in.Store.Size(), after.TotalAlloc-before.TotalAlloc; size > 500 || allocated > 100_000 {
		t.Errorf("it has %d bytes stored, and takes %d to load", size, allocated)
	}
}

func TestCallsAreSentAgainAfterARestart(t *testing.T) {
	in := start(t, fanOut(3), vmtest.Options{})
	in.Apply(&vm.Park{Call: in.Calls[1].ID, Reason: "down"})
	in.Restart(0)
	calls := in.State().Calls()
	if len(calls) != 2 || calls[0].ID != in.Calls[0].ID || calls[1].ID != in.Calls[2].ID || calls[1].Message.Parts[0].Text() != "3" {
		t.Errorf("got %+v of %+v", calls, in.Calls)
	}
	if effects := in.Step(); effects.Calling != 2 || effects.Parked != 1 {
		t.Errorf("%d calls are out and %d parked", effects.Calling, effects.Parked)
	}
}

func TestLoadRefusesAnotherProgram(t *testing.T) {
	in := start(t, fanOut(1), vmtest.Options{})
	if _, err := in.Store.Load(bpeltest.Compile(t, "<empty/>")); err == nil || !strings.Contains(err.Error(), "has no activity") {
		t.Errorf("got %v", err)
	}
}
