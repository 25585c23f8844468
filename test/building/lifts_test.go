package building_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

func faulty(fault string) string {
	return "world: {lifts: {east: {at: second}}, events: [{at: 0s, lift: east, " + fault + "}]}\n"
}

func TestEveryModelRidesAsLongAsItExpects(t *testing.T) {
	for _, model := range []string{"jackal", "turtlebot4", "nomad200", "p3dx"} {
		t.Run(model, func(t *testing.T) {
			r := play(t, tower+strings.Replace(alone, "jackal", model, 1)+toWard).achieves(15, 60)
			if m := r.Missions[0]; math.Abs(m.Expected-m.Finished) > 10 {
				t.Errorf("%+v", m)
			}
			for _, status := range r.statuses[5:] {
				if status.Adequacy < 0.5 {
					t.Fatalf("at %s: %s", status.Header.Stamp, status.Reason)
				}
			}
		})
	}
}

func TestItWaitsClearOfTheDoorAndEntersOnlyWhenItHoldsTheOpenLift(t *testing.T) {
	s := read(t, tower+alone+toWard+faulty("is: stuck, for: 20s"))
	stop, granted := s.Site.Lifts[0].Stop("ground"), false
	playWith(t, s, run.Options{Observers: []func(local.Message){func(m local.Message) {
		if state, is := m.Body.(msgs.LiftState); is && state.Open && state.Floor == "ground" {
			granted = state.Holder == "milou"
		}
		truth, is := m.Body.(sim.Truth)
		if is && !granted && m.Time > 10*time.Second && stop.Landing().Contains(positionOf(truth)) {
			t.Fatalf("at %s the robot is before the door", m.Time)
		}
	}}}).achieves(35, 60)
}

func positionOf(truth sim.Truth) geom.Point { return geom.NewPose(truth.Pose.Planar()).Point }

func TestItCopesWithALiftThatGoesWrong(t *testing.T) {
	for _, c := range []struct {
		fault, blame string
		from, to     float64
	}{
		{"is: hasty", "", 25, 70},
		{"is: astray", "", 35, 70},
		{"is: full, for: 40s", "lift east is full", 50, 110},
		{"is: stuck, for: 70s", "lift east has not come", 85, 110},
		{"is: fire, for: 30s", "lift east is in fire mode", 40, 70},
		{"is: silent, for: 30s", "lift east does not answer", 45, 70},
	} {
		t.Run(c.fault, func(t *testing.T) {
			if r := play(t, tower+alone+toWard+faulty(c.fault)).achieves(c.from, c.to); c.blame != "" {
				r.blames(c.blame)
			}
		})
	}
}

func TestItLeavesALiftThatGoesIntoFireModeDuringTheRide(t *testing.T) {
	r := play(t, tower+alone+`missions: [{name: m, task: {goto: lab}}]
give_up_after: 20s
world: {events: [{at: 13s, lift: east, is: fire}]}`)
	if m := r.Missions[0]; m.Status != msgs.MissionFailed || !strings.Contains(m.Reason, "fire mode") ||
		!slices.ContainsFunc(r.truths, func(truth sim.Truth) bool { return truth.Level() > 0 }) {
		t.Errorf("%+v", m)
	}
}

func TestItTakesTheOtherLiftWhenOneNeverComes(t *testing.T) {
	play(t, tower+westLift+alone+toWard+faulty("is: stuck")).achieves(60, 110).says("rides lift west to first")
}

func TestItDoesThisFloorsWorkWhileTheLiftIsOutOfService(t *testing.T) {
	r := play(t, tower+alone+`missions:
  - {name: up, importance: 1, task: {goto: ward}}
  - {name: here, release: 2s, task: {goto: desk, service: 30s}}
`+faulty("is: offline, for: 30s")).achieves(45, 80)
	if r.Missions[1].Finished > r.Missions[0].Finished {
		t.Errorf("%+v", r.Missions)
	}
}

func TestACancellationAtAnyMomentLeavesTheLiftFree(t *testing.T) {
	for at := 3; at < 22; at += 3 {
		mission := fmt.Sprintf("missions: [{task: {goto: lab}, changes: [{at: %d, cancel: true}]}]", at)
		s := read(t, tower+alone+mission)
		r := playWith(t, s, run.Options{Until: time.Duration(at+22) * time.Second})
		if last := r.truths[len(r.truths)-1]; s.Site.On(last.Floor(s.Site)).NoStoppingAt(positionOf(last), 0) {
			t.Errorf("cancelled at %d s, the robot stays before the lift", at)
		}
	}
}

func TestARobotThatStartsInACabinComesOutOrRidesOn(t *testing.T) {
	const inside = "robots: [{model: jackal, start: [7, 2.5, 0], floor: first}]\n"
	play(t, tower+inside+toWard).achieves(5, 20)
	play(t, tower+inside+"missions: [task: {goto: lab}]").achieves(10, 30)
	play(t, tower+inside+"missions: [task: {wait: 15s}]").achieves(15, 20)
}

func TestWorkIsGroupedByFloor(t *testing.T) {
	s := read(t, tower+alone+"missions: [task: {goto: ward}, task: {goto: store}, task: {goto: lab},"+
		" task: {goto: bay}, task: {goto: desk}]")
	var floors []string
	for _, i := range playWith(t, s, run.Coarse(s.Site, s.Robot.Model)).achieves(30, 120).Intentions {
		place, _ := s.Site.Place(i.Goal)
		floors = append(floors, place.Floor)
	}
	if got := strings.Join(slices.Compact(floors), " "); got != "ground first second" {
		t.Error(got)
	}
}

func TestTwoLiftsLeadToAFloorThatNeitherReachesAlone(t *testing.T) {
	split := strings.Replace(tower, "ground: &east", "first: &east", 1)
	split = strings.Replace(split, "first: *east", "", 1)
	play(t, split+westLift+alone+"missions: [task: {goto: lab}]").achieves(30, 90)

	r := play(t, split+alone+toWard)
	if !strings.Contains(r.Missions[0].Reason, "no way from here to ward on floor first") || r.Time > 5 {
		t.Errorf("%+v", r.Missions)
	}
}

func TestWaitsAreLearnedAndKept(t *testing.T) {
	options := run.Options{State: t.TempDir()}
	s := read(t, tower+alone+toWard+faulty("is: stuck, for: 40s"))
	first, second := playWith(t, s, options).Missions[0], playWith(t, s, options).Missions[0]
	if second.Expected < first.Expected+8 {
		t.Errorf("it expects %v s, and then %v s", first.Expected, second.Expected)
	}
}

func TestFloorsMayHaveFramesOfTheirOwn(t *testing.T) {
	play(t, `
site:
  floors:
    ground: {walls: [[0, 0, 6, 0], [0, 0, 0, 4], [0, 4, 6, 4], [4, 0, 4, 1.4], [4, 2.6, 4, 4], [6, 0, 6, 4]]}
    upper:
      walls: [[20, 0, 20, 6], [20, 0, 24, 0], [24, 0, 24, 6],
        [20, 2, 21.4, 2], [22.6, 2, 24, 2], [20, 6, 24, 6]]
      places: {ward: {at: [21, 5]}}
  lifts:
    main:
      takes: 3s
      stops:
        ground: {cabin: [5, 2], door: {from: [4, 1.4], to: [4, 2.6]}}
        upper: {cabin: [22, 1], door: {from: [21.4, 2], to: [22.6, 2]}}
robots: [{model: jackal, start: [1, 2, 0]}]
`+toWard).achieves(15, 40)
}

func TestATeamSharesALiftWithPeopleOverAPoorRadio(t *testing.T) {
	play(t, tower+`robots:
  - {name: a, model: jackal, start: [4, 2.5, 0]}
  - {name: b, model: jackal, start: [2, 2.5, 0]}
  - {name: c, model: jackal, start: [4, 2.5, 0], floor: first}
missions: [{robot: a, task: {goto: ward}}, {robot: b, task: {goto: bay}}, {robot: c, task: {goto: store}}]
world: {lifts: {east: {people: 30s}}, radio: {loss: 20%, delay: 300ms}}`).achieves(50, 240)
}

func TestARobotTakesTheLiftThatNoOtherHasCalled(t *testing.T) {
	r := play(t, tower+westLift+`robots:
  - {name: a, model: jackal, start: [4.5, 2.5, 0]}
  - {name: b, model: jackal, start: [3.5, 4, 0]}
missions: [{robot: a, task: {goto: ward}}, {robot: b, release: 2s, task: {goto: bay}}]`)
	r.achieves(15, 40).says("a: rides lift east", "b: rides lift west")
}

func TestARobotKeepsItsPlaceInALongQueue(t *testing.T) {
	r := play(t, strings.Replace(tower, "takes: 3s", "takes: 12s", 1)+`robots:
  - {name: a, model: jackal, start: [4, 2.5, 0]}
  - {name: b, model: jackal, start: [4, 2.5, 0], floor: second}
  - {name: c, model: jackal, start: [4, 2.5, 0], floor: first}
missions: [{robot: a, task: {goto: lab}}, {robot: b, task: {goto: store}}, {robot: c, task: {goto: desk}}]`)
	if r.achieves(60, 200); strings.Contains(r.story, "has not come") {
		t.Error("a lift that serves others is given up")
	}
}

func TestTimeInALiftDuringAnAlarmDoesNotCountAgainstTheMission(t *testing.T) {
	play(t, tower+alone+`missions: [{name: m, task: {goto: lab}}]
give_up_after: 25s
world:
  events:
    - {at: 13s, lift: east, is: fire, for: 30s}
    - {at: 13.5s, mode: evacuate}
    - {at: 43s, mode: work}
    - {at: 53s, lift: east, is: offline, for: 18s}`).achieves(70, 120).says("the team may go on, so")
}
