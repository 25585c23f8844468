package run_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

// lobby has a door at (5, 3), with a short passage on its west side.
var lobby = "site:\n  walls: [" + box(0, 0, 9, 6) +
	"[5, 0, 5, 2.5], [5, 3.5, 5, 6], [5, 2.15, 3.8, 2.15], [5, 3.85, 3.8, 3.85]]\n"

func TestTheRobotWaitsBesideABusyDoorAndGoesInAGap(t *testing.T) {
	eachModel(t, lobby+`robots: [{model: MODEL, start: [8.3, 3.2, 3.1]}]
missions: [task: {goto: {at: [1, 3]}}]
world: {people: [{path: [[3.4, 3], [7, 3]], speed: 0.7}]}
limit: 4m`, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectSuccess(t)
		inDoorway := 0
		for _, sample := range r.samples {
			if math.Abs(sample.Pose.X-5) < 0.3 {
				inDoorway++
			}
		}
		if inDoorway > 300 {
			t.Errorf("it is in the doorway for %d cycles", inDoorway)
		}
	})
}

func TestTwoRobotsAndAPersonShareADoor(t *testing.T) {
	playTraffic(t, lobby+`robots:
  - {name: a, model: jackal, start: [8, 3, 3.1]}
  - {name: b, model: jackal, start: [1, 1, 0]}
missions:
  - {robot: a, task: {sequence: [goto: {at: [1, 5]}, goto: {at: [8, 5]}]}}
  - {robot: b, task: {sequence: [goto: {at: [8, 1]}, goto: {at: [1, 1]}]}}
world: {people: [{path: [[3.5, 3], [6.8, 3]], speed: 0.6}]}`)
}

func TestARobotThatPeopleHoldForLongDoesNotSayThatItIsDrivingWell(t *testing.T) {
	t.Parallel()
	r := play(t, parse(t, lobby+`robots: [{model: turtlebot4, start: [8, 3, 3.1]}]
missions: [task: {goto: {at: [1, 3]}}]
world: {people: [{path: [[4.6, 3], [5.5, 3]], speed: 0.5}]}
give_up_after: 90s`), 1)
	r.expectFailure(t, "people")
	total := 0.0
	for _, sample := range r.samples[300:] {
		total += sample.Status.Adequacy
	}
	if mean := total / float64(len(r.samples)-300); mean > 0.2 {
		t.Errorf("its mean adequacy is %.2f", mean)
	}
}

func TestTheRobotKeepsToTheSideThatTheSiteNames(t *testing.T) {
	t.Parallel()
	for side, want := range map[string]float64{"left": 1, "right": -1} {
		r := play(t, parse(t, `
site: {walls: [`+box(0, -1.2, 14, 1.2)+`], keep_to: `+side+`}
robots: [{model: turtlebot4, start: [1, 0, 0]}]
missions: [task: {goto: {at: [13, 0]}}]`), 1)
		r.expectSuccess(t)
		if r.ever(func(s trace.Sample) bool { return math.Abs(s.Pose.X-7) < 2 && s.Pose.Y*want < 0.4 }) {
			t.Errorf("it does not keep %s", side)
		}
	}
}

func TestTheRobotAsksForTheWayAFewTimes(t *testing.T) {
	t.Parallel()
	asks := 0
	r := playWith(t, parse(t, lobby+`  skills: {chime: {takes: 1s}}
  ask_for_way: chime
robots: [{model: turtlebot4, start: [7, 3, 3.1]}]
missions: [task: {goto: {at: [2, 3]}}]
world: {people: [{path: [[4.6, 3], [5.5, 3]], speed: 0.5, vanishes: 80s}]}`),
		run.Options{Seed: 1, Observers: []func(local.Message){func(m local.Message) {
			held := m.Time < 80*time.Second // the count starts afresh once it has come on
			if d, is := m.Body.(msgs.Decision); is && held && d.Reason == "skill chime asks for the way" {
				asks++
			}
		}}})
	r.expectSuccess(t)
	if asks < 1 || asks > 3 {
		t.Errorf("it asks %d times", asks)
	}
}

func TestRobotsThatCannotHearEachOtherDoNotMeetAtABlindCrossing(t *testing.T) {
	var walls string
	for _, x := range []int{-1, 1} {
		for _, y := range []int{-1, 1} {
			walls += fmt.Sprintf("[%[1]d, %[2]d, %[3]d, %[2]d], [%[1]d, %[2]d, %[1]d, %[4]d], ", x, y, 8*x, 8*y)
		}
	}
	for model, silence := range map[string]string{"jackal": "1s", "p3dx": "5s"} {
		t.Run(model, func(t *testing.T) {
			playTraffic(t, `
site: {walls: [`+walls+box(-8, -8, 8, 8)+`]}
robots:
  - {name: a, model: `+model+`, start: [-6.5, 0, 0]}
  - {name: b, model: `+model+`, start: [0, -6.5, 90deg]}
missions: [{robot: a, task: {goto: {at: [6, 0]}}}, {robot: b, task: {goto: {at: [0, 6]}}}]
world: {events: [{at: `+silence+`, partition: [a]}, {at: 14s, heal: true}]}`)
		})
	}
}

func TestALongRobotParksAlongAWallAndLeavesAgain(t *testing.T) {
	t.Parallel()
	s := parse(t, `
site: {walls: [`+box(0, 0, 6, 5)+`]}
robots: [{model: jackal, start: [2, 2.5, 0]}]
missions: [task: {sequence: [goto: {at: [5.65, 2.5], radius: 0.2}, goto: {at: [2, 1]}]}]
give_up_after: 60s`)
	s.Robot.Model.Body.Outline = geom.Polygon{
		{X: 0.45, Y: 0.25}, {X: -0.45, Y: 0.25}, {X: -0.45, Y: -0.25}, {X: 0.45, Y: -0.25},
	}
	play(t, s, 1).expectSuccess(t)
}

func TestARobotThatStandsOnMappedFurnitureDrivesOffIt(t *testing.T) {
	t.Parallel()
	room := box(0, 0, 9, 7) + "[0, 5, 2, 5], "
	r := play(t, parse(t, `
site: {walls: [`+room+box(4, 3, 5.2, 4.2)+`], learn_map: false}
world: {walls: [`+room+`], events: [{at: 0s, carry: [4.3, 3.6, 0]}]}
robots: [{model: turtlebot4, start: [3.6, 3.6, 0]}]
missions: [task: {sequence: [wait: 3s, goto: {at: [8, 1]}]}]
give_up_after: 60s`), 1)
	r.expectSuccess(t)
}
