package run_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

// crooked is a floor on which no two spots look alike.
const crooked = `
site:
  bounds: [0, 0, 9, 6]
  walls: [[0, 0, 9, 0], [9, 0, 9, 3.5], [9, 3.5, 5.5, 3.5], [5.5, 3.5, 5.5, 6], [5.5, 6, 1.5, 6],
    [1.5, 6, 0, 4], [0, 4, 0, 0], [3, 0, 3, 1.4], [7, 3.5, 7, 2.7]]
robots: [{model: MODEL, start: [1, 1, 0]}]
missions: [{task: {goto: {at: [8, 1]}}}]
limit: 2m
`

func TestARobotThatIsCarriedOffNoticesAndFindsItself(t *testing.T) {
	// At the start no reading can leap, so a sonar ring must first drive a little.
	limits := map[time.Duration]time.Duration{0: 5 * time.Second, 2 * time.Second: 4 * time.Second}
	for at, noticedBy := range limits {
		t.Run(at.String(), func(t *testing.T) {
			world := "world: {events: [{at: " + at.String() + ", carry: [4.2, 4.6, 2.5]}]}"

			eachModel(t, crooked+world, func(t *testing.T, s *scenario.Scenario) {
				r := play(t, s, 1)
				r.expectSuccess(t)
				noticed := slices.IndexFunc(r.samples, func(s trace.Sample) bool {
					return s.Status.Cause == msgs.CauseLost && s.Status.Adequacy == 0
				})
				if noticed < 0 || r.samples[noticed].Time > noticedBy {
					t.Errorf("it notices in cycle %d", noticed)
				}
			})
		})
	}
}

func TestARobotThatCannotTellWhichRoomItIsInAsksForHelp(t *testing.T) {
	eachModel(t, `
site:
  bounds: [0, 0, 16, 3]
  walls: [[0, 0, 16, 0], [16, 0, 16, 3], [16, 3, 0, 3], [0, 3, 0, 0], [10, 0, 10, 3], [13, 0, 13, 3]]
robots: [{model: MODEL, start: [1, 1, 0]}]
missions: [{task: {goto: {at: [2.5, 1]}}}]
world: {events: [{at: 0, carry: [11.2, 2, 1]}]}
limit: 3m`, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		last := r.samples[len(r.samples)-1].Status
		if r.Achieved() > 0 || last.State != msgs.StateHalted || last.Cause != msgs.CauseLost ||
			!math.IsInf(last.Uncertainty, 1) || !strings.Contains(last.Remedy, "initialpose") {
			t.Errorf("after %.1f m it says %+v", r.Distance, last)
		}
		if r.ever(func(s trace.Sample) bool { return s.Status.State == msgs.StateArrived }) {
			t.Error("it claims to have arrived")
		}
	})
}

func TestClutterBeforeTheOnlyWallDoesNotDragThePose(t *testing.T) {
	eachModel(t, `
site: {bounds: [0, 0, 3.2, 3.2], walls: [[1.1, 1.9, 3.2, 1.9], [1.1, 1.7, 3.2, 1.7], [1.1, 1.7, 1.1, 1.9]]}
robots: [{model: MODEL, start: [2.6, 2.9, 3]}]
missions: [{task: {goto: {at: [1, 0.8]}}}]
world: {obstacles: [{circle: [1.4, 2.1, 0.25]}]}`, func(t *testing.T, s *scenario.Scenario) {
		r := play(t, s, 1)
		r.expectHonesty(t, 0.99)
		if s.Robot.Model.Lidar != nil { // a sonar may hear too little of the one wall to be sure
			r.expectSuccess(t)
		}
		if r.ever(func(s trace.Sample) bool { return s.Error() > 0.15 }) {
			t.Error("its pose is dragged")
		}
	})
}
