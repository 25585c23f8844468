package run_test

import (
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

const corridor = `
site: {bounds: [0, 0, 12, 2.2], walls: [[0, 0, 12, 0], [12, 0, 12, 2.2], [12, 2.2, 0, 2.2], [0, 2.2, 0, 0]]}
robots: [{model: MODEL, start: [1, 1.1, 0]}]
missions: [{task: {goto: {at: [11, 1.1]}}}]
limit: 3m
`

func TestTheRobotIsStandingWhenSomeoneWalksIntoIt(t *testing.T) {
	const person = `world:
  people: [{path: [[11, 1.1], [0.4, 1.1]], speed: 1.2, distracted: true, vanishes: 12s}]`

	eachModel(t, corridor+person, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectSuccess(t)
		if !r.uses("give way") {
			t.Error("it never gives way")
		}
	})
}

func TestACrowdIsGivenAsTheCauseOfDelay(t *testing.T) {
	const crowd = `world:
  people: [{path: [[4, 0.4], [4, 1.8]], speed: 0.6, vanishes: 30s},
    {path: [[5, 1.8], [6, 0.4]], vanishes: 30s},
    {path: [[3, 1.8], [7, 1.5]], vanishes: 30s}, {path: [[7, 0.4], [3, 0.6]], vanishes: 30s}]`

	eachModel(t, corridor+crowd, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectSuccess(t)
		if !r.ever(func(s trace.Sample) bool { return s.Status.Cause == msgs.CausePeople }) {
			t.Error("it never blames the people")
		}
	})
}

func TestTheRobotTakesAnotherAisleThanTheOneThatSomeonePaces(t *testing.T) {
	t.Parallel()
	r := play(t, parse(t, `
site:
  bounds: [0, 0, 7, 3]
  walls: [[0, 0, 7, 0], [7, 0, 7, 3], [7, 3, 0, 3], [0, 3, 0, 0], [2.5, 1, 2.5, 1.3], [3.6, 1, 3.6, 1.3],
    [4.7, 1, 4.7, 1.3]]
robots: [{model: turtlebot4, start: [1, 0.5, 0]}]
world: {people: [{path: [[5, 0.4], [2.8, 0.4]], speed: 1.2}]}
missions: [{task: {goto: {at: [6.2, 0.5]}}}]
limit: 100s`), 1)
	r.expectSuccess(t)
}

func TestARobotThatIsBlindBehindWaitsToReverseWhileSomeoneIsThere(t *testing.T) {
	t.Parallel()
	r := play(t, parse(t, `
site: {bounds: [0, 0, 8, 4], walls: [[0, 0, 8, 0], [8, 0, 8, 4], [8, 4, 0, 4], [0, 4, 0, 0]]}
robots: [{model: jackal, start: [1, 2, 0]}]
world: {people: [{path: [[6, 0.5], [4.6, 1], [4.6, 3.5]], distracted: true, appears: 5s, vanishes: 20s}]}
missions:
  - {name: in, task: {goto: {at: [5.5, 2], yaw: 0, yaw_tolerance: 2deg}}}
  - {release: 9s, task: {goto: {at: [4.2, 2], yaw: 0}}}
limit: 100s`), 1)
	r.expectSuccess(t)
	if r.ever(func(s trace.Sample) bool {
		return s.Time > 9*time.Second && s.Time < 20*time.Second && s.Pose.X < 5.2 || s.Pose.Yaw > 1
	}) {
		t.Error("it reverses while they walk behind it, or it turns round")
	}
}
