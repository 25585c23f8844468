package deliveries_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

func holding(capacity int) string {
	return fmt.Sprintf("robots: [{model: p3dx, start: [8, 4, 0], capacity: %d}]\n", capacity)
}

func TestLoadsArePooledWithinTheCapacity(t *testing.T) {
	const three = `missions:
  - {name: a, job: deliver, with: {from: ward, to: lab, takes: 2s}}
  - {name: b, job: deliver, with: {from: ward, to: lab, takes: 2s}}
  - {name: c, job: deliver, with: {from: ward, to: lab, takes: 2s, size: 2}}`
	play(t, holding(4)+three).visits("ward ward ward lab lab lab")
	play(t, holding(2)+three).visits("ward ward lab lab ward lab")
	play(t, holding(1)+three).ends("c", "failed", "more room than the robot's capacity of 1")
}

func TestALoadsTimeAboardIsLimited(t *testing.T) {
	d := play(t, alone+`missions:
  - name: m
    task:
      sequence: [{goto: ward, loads: true, max_aboard: 1m}, {goto: lab, unloads: true, window: {opens: 10m}}]
  - {name: far, job: deliver, with: {from: ward, to: lab, max_aboard: 10s}, deadline: 20m}`)
	d.achieves("m", 10*minute, 11*minute)
	d.ends("far", "expired", "would be aboard for longer than it may")
	if first := d.Intentions[0]; first.Time < 8.5*60 {
		t.Errorf("the load is fetched too soon: %+v", first)
	}
}

func TestALoadThatCannotBeHandedOverTakesRoomUntilItIsCleared(t *testing.T) {
	const orders = "missions: [{name: s1, task: " + carry + "}, {name: s2, release: 5m, task: " + carry + "}]\n"
	d := play(t, holding(1)+orders+"limit: 10m\nworld: {skills: {hatch: {hangs: [2]}}}")
	if m := d.ends("s1", "failed", "still carries its load"); m.Aboard != "milou" {
		t.Errorf("%+v", m)
	}
	d.ends("s2", "unfinished", "the load of s1 takes up the room")
	d.carries("milou:s1")

	d = play(t, holding(1)+orders+"world: {skills: {hatch: {hangs: [2]}}, events: [{at: 8m, clear: s1}]}")
	d.achieves("s2", 9*minute, 11*minute)
	d.carries("")
}

func TestClearingALoadEndsItsMission(t *testing.T) {
	d := play(t, alone+parcel+"world: {events: [{at: 50s, clear: m}]}")
	d.ends("m", "cancelled", "had taken its load off")
	d.carries("")
}

const death = "world: {events: [{at: 45s, kill: a}]}"

func TestNoOtherRobotCollectsTheLoadOfADeadOne(t *testing.T) {
	for times, status := range map[string]string{"deadline: 10m": "expired", "importance: 1": "failed"} {
		d := play(t, pair+"missions: [{name: m, "+times+", task: "+carry+"}]\n"+death)
		if m := d.ends("m", status, "its load is on a"); m.Aboard != "a" {
			t.Errorf("%+v", m)
		}
		d.visits("ward lab")
		d.carries("a:m")
	}
}

func TestRoundsGoOnAfterARobotHasDiedWithALoad(t *testing.T) {
	for _, rounds := range []string{"every: 10m", `calendar: "*/10 * * * *"`} {
		d := play(t, pair+"missions: [{name: m, "+rounds+", times: 2, task: "+carry+"}]\n"+death)
		d.ends("m", "failed", "missed 1 of 2 rounds", "its load is on a")
		if d.visits("ward lab ward lab"); d.Intentions[2].Time < 9*60 {
			t.Errorf("the first round is done again: %+v", d.Intentions)
		}
		d.carries("a:m")
	}
}

func TestALoadOutlivesARestartAndTheRenamingOfItsPlace(t *testing.T) {
	state := t.TempDir()
	d := playKept(t, state, alone+"limit: 50s\nmissions: [{name: meds, task: "+carry+"}]")
	if m := d.ends("meds", "unfinished"); m.Aboard != "milou" {
		t.Errorf("%+v", m)
	}

	const next = alone + "missions: [{name: next, task: {goto: ward}}]"
	d = playKept(t, state, next, "lab:", "laboratory:")
	m := d.ends("meds", "failed", "cannot be resumed", "still carries its load")
	if m.Aboard != "milou" || m.Earlier {
		t.Errorf("%+v", m)
	}
	playKept(t, state, next).carries("milou:meds")
}

func TestALoadAboardIsGivenAsTheReasonThatAMissionHasNoPlace(t *testing.T) {
	d := play(t, alone+`missions:
  - {name: s1, deadline: 5m, task: `+carry+`}
  - {name: fire, importance: 1000000, release: 45s, task: {goto: desk, service: 10m, window: {closes: 30s}}}`)
	d.ends("fire", "expired", "the robot has the load of s1 aboard")
}

// TestRandomDaysKeepTheBooks plays random orders, staff and mishaps. The robot never carries more than it
// can, and each load that was taken on has been taken off or is on the books.
func TestRandomDaysKeepTheBooks(t *testing.T) {
	places := []string{"ward", "store", "desk", "lab"}
	changes := []string{"cancel: true", "pause: true", "importance: 5", "deadline: 2m"}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 19))
		text, sizes := holding(3)+"limit: 40m\nmissions:", map[string]float64{}
		for i := range 6 {
			name, order := fmt.Sprint("m", i), random.Perm(len(places))
			sizes[name] = float64(1 + random.IntN(3))
			release := random.IntN(300)
			text += fmt.Sprintf("\n  - {name: %s, importance: %d, release: %ds, deadline: %dm, job: deliver,"+
				" with: {from: %s, to: %s, size: %g, timeout: 1m, retry_after: 2m}, changes: [{at: %ds, %s}]}",
				name, random.IntN(3), release, 4+random.IntN(20), places[order[0]], places[order[1]], sizes[name],
				release+1+random.IntN(600), changes[random.IntN(len(changes))])
		}
		stop := random.IntN(500)
		text += fmt.Sprintf("\nworld:\n  prompts: {%s: {ignores: always}, %s: {ignores: [2, 3]}}\n"+
			"  events: [{at: %ds, stop: true}, {at: %ds, stop: false}]",
			places[seed%4], places[(seed+1)%4], stop, stop+1+random.IntN(400))

		aboard, options := map[string]bool{}, roads()
		options.Observers = []func(local.Message){func(message local.Message) {
			move, is := message.Body.(msgs.Move)
			if !is || move.Kind != msgs.MoveDone || !move.Task[0].Loads && !move.Task[0].Unloads {
				return
			}
			aboard[move.Mission] = move.Task[0].Loads
			room := 0.0
			for name, laden := range aboard {
				if laden {
					room += sizes[name]
				}
			}
			if room > 3 {
				t.Errorf("seed %d: at %s the robot has %v aboard\n%s", seed, message.Time, aboard, text)
			}
		}}
		d := playWith(t, read(t, text), options)
		for name := range sizes {
			booked := slices.ContainsFunc(d.Loads, func(l run.Load) bool { return l.Mission == name && !l.Unsure })
			m := d.mission(name)
			if booked != aboard[name] || booked && m.Aboard == "" || m.Status == sim.MissionMissed {
				t.Fatalf("seed %d: %+v is aboard: %t, and on the books: %t\n%s", seed, m, aboard[name], booked, text)
			}
		}
	}
}

func TestAnUnloadingTakesOffTheLoadOfItsOwnDelivery(t *testing.T) {
	const both = alone + `missions:
  - name: m
    task:
      all:
        - {job: deliver, with: {from: ward, to: lab, item: blood, size: 2, max_aboard: 20m}}
        - {job: deliver, with: {from: ward, to: store, item: forms, max_aboard: 1m}}
`
	play(t, both).ends("m", "achieved")

	d := play(t, both+"world: {prompts: {lab: {ignores: always}, ward: {ignores: [3, 4]}}}")
	if len(d.Loads) != 1 || d.Loads[0].Item != "blood" || d.Loads[0].Size != 2 || d.Loads[0].To != "lab" {
		t.Errorf("%+v", d.Loads)
	}
}

func TestALoadOutlivesTheRenamingOfItsRobot(t *testing.T) {
	state := t.TempDir()
	playKept(t, state, holding(1)+parcel+"limit: 50s")
	renamed := strings.Replace(holding(1), "model", "name: nurse, model", 1)
	playKept(t, state, renamed+"missions: [{name: other, task: {goto: desk}}]").ends("m", "achieved")
}
