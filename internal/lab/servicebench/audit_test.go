package servicebench

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/msgs"
)

// delivered is what is seen of one delivery that goes well.
type delivered struct {
	*record
	missions map[string]*v1.Mission
	types    []string // of its events
	skipped  int      // the number of an event that the second reader misses
}

func (d *delivered) audit() *KillsReport {
	readers := []*reader{d.newReader("one", false), d.newReader("two", false)}
	for i, kind := range d.types {
		data, _ := json.Marshal(v1.Event{
			Number: uint64(i + 1), Type: kind, Mission: &v1.Mission{ID: "m", Status: msgs.MissionAchieved},
		})
		readers[0].see(uint64(i+1), kind, data)
		if i+1 != d.skipped {
			readers[1].see(uint64(i+1), kind, data)
		}
	}
	return d.record.audit(d.missions, uint64(len(d.types)))
}

func TestTheAuditFindsEachKindOfFault(t *testing.T) {
	const call = "1.0 s\tINFO\tskills\tthe skill is called\t{\"skill\": \"stamp\", \"mission\": \"m\"}\n"

	for name, c := range map[string]struct {
		kind  string
		spoil func(*delivered)
	}{
		"nothing":         {"", func(*delivered) {}},
		"a lost order":    {lostOrders, func(d *delivered) { clear(d.missions) }},
		"a second call":   {doneTwice, func(d *delivered) { d.hearLog(call) }},
		"a second answer": {doneTwice, func(d *delivered) { d.fates["m"].answered[1] = "a" }},
		"no call":         {wrongResults, func(d *delivered) { d.fates["m"].calls = 0 }},
		"another result":  {wrongResults, func(d *delivered) { d.fates["m"].status = msgs.MissionCancelled }},
		"half a batch":    {splitBatches, func(d *delivered) { d.noteBatch([]string{"m", "n"}) }},
		"a second end":    {wrongEvents, func(d *delivered) { d.types = append(d.types, v1.MissionEnded) }},
		"a second load":   {wrongLoads, func(d *delivered) { d.types = append(d.types, v1.LoadOn) }},
		"a gap":           {missedEvents, func(d *delivered) { d.skipped = 3 }},
		"a late start":    {missedEvents, func(d *delivered) { d.skipped = 1 }},
		"an early end":    {missedEvents, func(d *delivered) { d.skipped = 6 }},
		"another content": {wrongEvents, func(d *delivered) {
			d.events[7], d.types = []byte("{}"), append(d.types, "x")
		}},
	} {
		d := &delivered{
			record: newRecord(),
			missions: map[string]*v1.Mission{
				"m": {ID: "m", Status: msgs.MissionAchieved, Answers: make([]v1.Answer, 2)},
			},
			types: []string{
				v1.MissionOrdered, v1.PromptAnswered, v1.LoadOn, v1.PromptAnswered, v1.LoadOff, v1.MissionEnded,
			},
		}
		d.fates["m"] = &fate{delivery: true, acknowledged: true, answered: []string{"a", "b"}}
		d.hearLog(call)
		c.spoil(d)

		report := d.audit()
		for kind, count := range report.Faults {
			if count > 0 != (kind == c.kind) {
				t.Errorf("%s: %d faults of the kind %s: %q", name, count, kind, report.Misses)
			}
		}
	}
}

func TestAnEventThatIsCutOffIsDropped(t *testing.T) {
	var numbers []uint64
	readEvents(strings.NewReader("id: 7\nevent: a\ndata: {}\n\n:\n\nid: 8\nevent: a\ndata: {}\n"),
		func(number uint64, _ string, _ []byte) { numbers = append(numbers, number) })
	if !slices.Equal(numbers, []uint64{7}) {
		t.Errorf("the events are %v", numbers)
	}
}

func TestTwoSlowOrdersInAHundredOrOneLateCycleMissTheTarget(t *testing.T) {
	for _, c := range []struct {
		condition          string
		slow, late, misses int
	}{{Drive, 1, 0, 0}, {Drive, 2, 0, 1}, {Drive, 0, 1, 1}, {Sim, 2, 1, 1}, {Team, 2, 0, 0}} {
		times := append(slices.Repeat([]time.Duration{orderTarget}, c.slow), make([]time.Duration, 100-c.slow)...)
		row, report := newOrdersRow(loadSteady, "order", times, time.Second), &OrdersReport{}
		row.Late = &c.late
		report.add(c.condition, []OrdersRow{row})
		if len(report.Misses) != c.misses {
			t.Errorf("%+v: the misses are %q", c, report.Misses)
		}
	}
}
