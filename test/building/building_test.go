// Package building_test plays a building's lifts, doors and zones in the full simulator.
package building_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/narrate"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// tower has three like floors. Each is a hall with the lift east to the east, and the lift west to the west.
const tower = `
site:
  floors:
    ground:
      walls: &hall [[0, 0, 6, 0], [0, 5, 6, 5],
        [6, 0, 6, 1.9], [6, 3.1, 6, 5], [6, 1.5, 8, 1.5], [8, 1.5, 8, 3.5], [8, 3.5, 6, 3.5],
        [0, 0, 0, 1.9], [0, 3.1, 0, 5], [0, 1.5, -2, 1.5], [-2, 1.5, -2, 3.5], [-2, 3.5, 0, 3.5]]
      places: {store: {at: [4, 4]}, desk: {at: [3, 1]}}
    first: {walls: *hall, places: {ward: {at: [4, 1]}, bay: {at: [4, 4]}}}
    second: {walls: *hall, places: {lab: {at: [4, 4]}}}
  lifts:
    east:
      takes: 3s
      stops:
        ground: &east {cabin: [7, 2.5], door: {from: [6, 1.9], to: [6, 3.1]}}
        first: *east
        second: *east
`

const (
	westLift = `    west:
      takes: 3s
      stops: {ground: &west {cabin: [-1, 2.5], door: {from: [0, 1.9], to: [0, 3.1]}}, first: *west}
`
	alone  = "robots: [{model: jackal, start: [4, 2.5, 0], floor: ground}]\n"
	toWard = "missions: [{name: m, task: {goto: ward}}]\n"
)

// ride is a run, with what was seen of it.
type ride struct {
	*testing.T
	*run.Result
	story    string
	statuses []msgs.NavigatorStatus
	truths   []sim.Truth
	lifts    map[string]msgs.LiftState
}

func read(t *testing.T, text string) *scenario.Scenario {
	t.Helper()
	file, err := load.Parse("tower.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

func play(t *testing.T, text string) *ride {
	t.Helper()
	return playWith(t, read(t, text), run.Options{Seed: 1})
}

// playWith runs a scenario, and checks that it leaves no contact, no robot in a lift and no lift claimed.
func playWith(t *testing.T, s *scenario.Scenario, options run.Options) *ride {
	t.Helper()
	r, inside := &ride{T: t, lifts: map[string]msgs.LiftState{}}, map[string]bool{}
	var story strings.Builder
	teller := narrate.New(func(lines string) { story.WriteString(lines) })
	options.Ended = teller.Ended
	options.Observers = append(options.Observers, teller.See, func(m local.Message) {
		switch body := m.Body.(type) {
		case msgs.NavigatorStatus:
			r.statuses = append(r.statuses, body)
		case msgs.LiftState:
			r.lifts[body.Name] = body
		case sim.Truth:
			r.truths = append(r.truths, body)
			inside[m.Space] = s.Site.CabinAt(body.Floor(s.Site), geom.NewPose(body.Pose.Planar()).Point) != nil
		}
	})

	var err error
	if r.Result, err = run.Run(s, options); err != nil {
		t.Fatal(err)
	}
	teller.Close(r.Result)
	r.story = strings.Join(strings.Fields(story.String()), " ")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("\n" + story.String())
		}
	})

	if r.Collisions > 0 || slices.Contains(slices.Collect(maps.Values(inside)), true) {
		t.Errorf("%d collisions; in a lift: %v", r.Collisions, inside)
	}
	for name, state := range r.lifts {
		if state.Holder != "" {
			t.Errorf("lift %s is left to %s", name, state.Holder)
		}
	}
	return r
}

// achieves checks that every mission is achieved, the last between two times in seconds.
func (r *ride) achieves(from, to float64) *ride {
	r.Helper()
	if !r.Succeeded() || r.Time < from || r.Time > to {
		r.Errorf("after %v s, and not %v to %v: %+v", r.Time, from, to, r.Missions)
	}
	return r
}

func (r *ride) says(phrases ...string) {
	r.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.story, phrase) {
			r.Errorf("the story lacks %q", phrase)
		}
	}
}

// blames checks that some status gives a reason for low adequacy.
func (r *ride) blames(reason string) {
	r.Helper()
	gives := func(s msgs.NavigatorStatus) bool { return s.Adequacy < 0.5 && strings.Contains(s.Reason, reason) }
	if !slices.ContainsFunc(r.statuses, gives) {
		r.Errorf("no status says %q", reason)
	}
}
