package run_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

// playWithExperience plays a scenario with the experience that a folder holds, and then removes the
// journal. It returns the first and the last experience that the navigator publishes.
func playWithExperience(
	t *testing.T, s *scenario.Scenario, folder string,
) (r played, before, after msgs.Experience) {
	t.Helper()
	var told []msgs.Experience
	listen := func(m local.Message) {
		if e, is := m.Body.(msgs.Experience); is {
			told = append(told, e)
		}
	}
	r = playWith(t, s, run.Options{Seed: 1, State: folder, Observers: []func(local.Message){listen}})

	files, _ := filepath.Glob(filepath.Join(folder, "*"))
	for _, file := range files {
		if !strings.HasPrefix(filepath.Base(file), "experience") {
			_ = os.RemoveAll(file)
		}
	}
	r.expectSuccess(t)
	return r, told[0], told[len(told)-1]
}

func TestAWayThatKeepsBeingBlockedIsAvoidedAfterARestart(t *testing.T) {
	t.Parallel()
	s := parse(t, strings.Replace(ring, "MODEL", "nomad200", 1)+"world: {obstacles: [{circle: [5, 0.8, 0.6]}]}")
	folder := t.TempDir()

	var tries []bool
	for range 4 {
		r, _, _ := playWithExperience(t, s, folder)
		tries = append(tries, r.ever(func(s trace.Sample) bool { return s.Status.Cause == msgs.CauseObstacle }))
	}
	_, before, _ := playWithExperience(t, s, folder)
	if !tries[0] || tries[3] || before.SlowSpots[0].Traversability > 0.3 {
		t.Errorf("it tries the short way: %v, and knows %+v", tries, before)
	}
}

func TestHowLongADoorStaysShutIsLearnedAcrossRestarts(t *testing.T) {
	t.Parallel()
	s := parse(t, strings.Replace(twoRooms, "MODEL", "turtlebot4", 1)+
		"world: {events: [{at: 0, close: only}, {at: 12s, open: only}]}")
	folder := t.TempDir()
	expected := msgs.MeanReopening.Seconds()

	for i := range 6 {
		_, before, after := playWithExperience(t, s, folder)
		if i > 0 && before.Doors[0].StaysShut != expected || after.Doors[0].StaysShut >= expected {
			t.Fatalf("from %.1f s it goes to %+v, and then %+v", expected, before, after)
		}
		expected = after.Doors[0].StaysShut
	}
	if expected < 8 || expected > msgs.MeanReopening.Seconds()/2 {
		t.Errorf("it expects %.0f s", expected)
	}
}

func TestAFailingPlanSaysWhyAndWhatWouldMendItAndWhatElseThereIs(t *testing.T) {
	t.Parallel()
	r := play(t, readExample(t, "factory.yaml"), 1).under(1)

	if !r.ever(func(s trace.Sample) bool {
		others := s.Status.Alternatives
		return s.Status.Adequacy > 0.9 && len(others) > 0 && others[0].Adequacy == 0.2
	}) {
		t.Error("it never offers the back corridor")
	}
	if !r.ever(func(s trace.Sample) bool {
		return s.Status.Cause == msgs.CauseDoor && s.Status.Remedy == "open door a-main" &&
			s.Status.Adequacy < 0.3
	}) {
		t.Error("it never asks for the door")
	}
}

func TestADoorThatIsSeenOpenInPassingChangesThePlan(t *testing.T) {
	t.Parallel()
	r := play(t, parse(t, `
site:
  bounds: [0, 0, 24, 5]
  walls: [[0, 0, 24, 0], [24, 0, 24, 5], [24, 5, 0, 5], [0, 5, 0, 0],
    [0, 2, 4, 2], [5, 2, 24, 2], [7, 2, 7, 5]]
  doors: {office: {from: [4, 2], to: [5, 2]}}
  places: {Office: {at: [4.5, 3.5]}, Far: {at: [23, 1]}}
robots: [{model: turtlebot4, start: [1, 1, 0]}]
missions: [{task: {all: [goto: Office, goto: Far]}}]
world: {events: [{at: 0, close: office}, {at: 12s, open: office}]}`), 1)

	r.expectSuccess(t)
	seized := slices.IndexFunc(r.Decisions, func(d run.Decision) bool {
		return strings.Contains(d.Trigger, "door office is open again") && d.Step == "goto Office"
	})
	if seized < 0 || r.Distance > 30 {
		t.Errorf("over %.0f m it decides %+v", r.Distance, r.Decisions)
	}
}
