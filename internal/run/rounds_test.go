package run_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// depot has a store behind a door, in one corner.
var depot = `
site:
  walls: [` + box(0, 0, 9, 7) + `[6, 4, 6, 7], [6, 4, 7, 4], [8.2, 4, 9, 4]]
  doors: {store: {from: [7, 4], to: [8.2, 4]}}
  places: {A: {at: [4, 1.2]}, B: {at: [4.5, 5]}, C: {at: [1.5, 5]}, D: {at: [7.5, 2]},
	Store: {at: [7.6, 5.5]}}
robots: [{model: MODEL, start: [1, 1, 0]}]
`

func TestViaPointsAreDrivenThroughInOrderWithoutAStop(t *testing.T) {
	eachModel(t, depot+`missions: [task: {via: [A, B, {at: [2, 4.5]}, {at: [1.5, 1.5]}]}]`,
		func(t *testing.T, s *scenario.Scenario) {
			r := play(t, s, 1)
			r.expectSuccess(t)
			if r.goals() != "A B (2, 4.5) (1.5, 1.5)" {
				t.Errorf("its goals are %s", r.goals())
			}
			for i := 1; i < len(r.samples); i++ {
				at := r.samples[i].Pose
				underWay := at.Distance(s.Robot.Start.Point) > 0.5 && at.Distance(geom.Point{X: 1.5, Y: 1.5}) > 0.6
				if underWay && at.Distance(r.samples[i-1].Pose.Point) < 0.005 {
					t.Fatalf("it stops at %v", at)
				}
			}
		})
}

func TestARoundThatIsInterruptedGoesOnFromWhereItWas(t *testing.T) {
	t.Parallel()
	r := play(t, parse(t, strings.Replace(depot, "MODEL", "p3dx", 1)+`missions:
  - {name: round, task: {via: [A, B, C]}}
  - {name: urgent, release: 9s, deadline: 20s, importance: 9, task: {goto: D}}`), 1)
	r.expectSuccess(t)
	if r.goals() != "A B D B C" {
		t.Errorf("its goals are %s", r.goals())
	}
}

func TestWhatIsLeftToGoCoversTheWholeOfAVia(t *testing.T) {
	t.Parallel()
	var toGo []float64
	s := parse(t, strings.Replace(depot, "MODEL", "jackal", 1)+`missions: [task: {via: [A, B, C]}]`)
	r := playWith(t, s, run.Options{Seed: 1, Observers: []func(local.Message){func(m local.Message) {
		if f, is := m.Body.(msgs.MissionFeedback); is && !math.IsInf(f.DistanceToGo, 1) {
			toGo = append(toGo, f.DistanceToGo)
		}
	}}})
	falls := slices.IsSortedFunc(toGo, func(a, b float64) int { return int(math.Round(b - a)) })
	if len(toGo) < 5 || toGo[0] < r.Distance-2 || !falls {
		t.Errorf("over %.1f m, what is left to go is %.1f", r.Distance, toGo)
	}
}

func TestAnOptionalStopThatIsBlockedIsLeftOutAndTriedAgainIfThatIsCheap(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ then, opens, goals, leftOut string }{
		{"D", "20s", "Store D Store A", ""},
		{"D", "1h", "Store D A", "goto Store, because door store is shut"},
	} {
		text := strings.Replace(depot, "MODEL", "jackal", 1) + `
missions: [task: {sequence: [{goto: Store, optional: true}, {goto: ` + c.then + `, service: 30s}, {goto: A}]}]
world: {events: [{at: 0s, close: store}, {at: ` + c.opens + `, open: store}]}`
		result := playConforming(t, parse(t, text), run.Options{Seed: 1}, text)
		r := played{Result: result}
		r.expectSuccess(t)
		if r.goals() != c.goals || r.Missions[0].LeftOut != c.leftOut || r.Time > 70 {
			t.Errorf("its goals are %s, and after %g s it has left out %q", r.goals(), r.Time,
				r.Missions[0].LeftOut)
		}
	}
}
