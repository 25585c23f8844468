package building_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// corridor has an automatic door across it, and a long way round by the back.
const corridor = `
site:
  walls: [[0, 0, 14, 0], [14, 0, 14, 7], [14, 7, 0, 7], [0, 7, 0, 0], [7, 0, 7, 0.9], [7, 2.1, 7, 5.5]]
  places: {ward: {at: [11, 1.5]}, home: {at: [3, 1.5]}}
  doors: {gate: {from: [7, 0.9], to: [7, 2.1], automatic: true}}
`

func startingAs(model string) string { return "robots: [{model: " + model + ", start: [3, 1.5, 0]}]\n" }

func (r *ride) went(test func(geom.Point) bool) bool {
	return slices.ContainsFunc(r.truths, func(truth sim.Truth) bool { return test(positionOf(truth)) })
}

func byTheBack(p geom.Point) bool { return p.Y > 5 }

func TestAnAutomaticDoorOpensInTimeAndIsReleased(t *testing.T) {
	for _, model := range []string{"jackal", "turtlebot4", "nomad200", "p3dx"} {
		t.Run(model, func(t *testing.T) {
			open := play(t, strings.Replace(corridor, ", automatic: true", "", 1)+startingAs(model)+toWard)
			s := read(t, corridor+startingAs(model)+toWard)
			r := playWith(t, s, run.Options{Seed: 1, Until: time.Duration(open.Time+5) * time.Second})
			r.says("door gate opens", "door gate shuts")
			if r.achieves(0, 60); r.Missions[0].Finished > open.Time+2 || r.went(byTheBack) {
				t.Errorf("it takes %v s, and %v s through an open door", r.Missions[0].Finished, open.Time)
			}
		})
	}
}

func TestADoorThatIsAskedAndStaysShutIsGoneRound(t *testing.T) {
	r := play(t, corridor+startingAs("jackal")+toWard+"world: {events: [{at: 0s, close: gate}]}")
	r.achieves(15, 40)
	if r.says("door gate is shut"); !r.went(byTheBack) {
		t.Error("it has not gone round")
	}
}

func TestADoorThatIsMendedIsPassed(t *testing.T) {
	sealed := strings.Replace(corridor, "7, 5.5]", "7, 7]", 1)
	const mended = "world: {events: [{at: 0s, close: gate}, {at: 25s, open: gate}]}"
	play(t, sealed+startingAs("jackal")+toWard+mended).achieves(25, 50).blames("door gate is shut")
}

func zoned(rule string) string {
	return strings.Replace(corridor, "  doors: {gate: {from: [7, 0.9], to: [7, 2.1], automatic: true}}",
		"  zones: {gap: {polygon: [[6, 0], [8, 0], [8, 3], [6, 3]], "+rule+"}}", 1)
}

func TestAOneWayZoneIsCrossedOnlyInItsHeading(t *testing.T) {
	if play(t, zoned("one_way: 0")+startingAs("jackal")+toWard).achieves(0, 15).went(byTheBack) {
		t.Error("it goes round a zone that leads its way")
	}
	r := play(t, zoned("one_way: 180deg")+startingAs("jackal")+toWard).achieves(0, 30)
	if m := r.Missions[0]; !r.went(byTheBack) || math.Abs(m.Expected-m.Finished) > 4 {
		t.Errorf("it goes against the zone, or has not expected the way round: %+v", m)
	}

	r = play(t, strings.Replace(zoned("one_way: 180deg"), "7, 5.5]", "7, 7]", 1)+startingAs("jackal")+toWard)
	if !strings.Contains(r.Missions[0].Reason, "is barred by one-way zone ") {
		t.Errorf("%+v", r.Missions)
	}
}

func TestAZoneLimitsSpeed(t *testing.T) {
	sealed := strings.Replace(zoned("speed: 0.3"), "7, 5.5]", "7, 7]", 1)
	r := play(t, sealed+startingAs("jackal")+toWard).achieves(8, 20)
	for i := 1; i < len(r.truths); i++ {
		at := positionOf(r.truths[i])
		speed := at.Distance(positionOf(r.truths[i-1])) / msgs.Cycle.Seconds()
		if at.X > 6 && at.X < 8 && speed > 0.32 {
			t.Fatalf("%.2f m/s at %v", speed, at)
		}
	}
}
