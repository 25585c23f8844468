package navigators

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const south, north = 0, 1

var toDesk = msgs.Leg{FromRobot: true, End: msgs.Place{Name: "desk"}}

func TestWithNoGoalItIsIdleAndReportsEachCycle(t *testing.T) {
	forAll(t, "", func(r *rig) {
		before := r.statuses
		r.stands()
		at := geom.NewPose(r.status.Pose.Planar())
		if r.statuses != before+30 || r.status.State != msgs.StateIdle || at.Distance(r.truth.Point) > 0.1 {
			r.Errorf("%d statuses, the last %+v", r.statuses-before, r.status)
		}
	})
}

func TestItArrivesInAboutTheTimeThatItEstimates(t *testing.T) {
	forAll(t, "", func(r *rig) {
		way, began := r.estimate(toDesk)[0].Direct, r.Now()
		r.goTo("desk")
		r.until("half the way", func() bool { return r.truth.X > 4.5 })
		if s := r.status; math.Abs(s.DistanceToGo-3.5) > 0.5 || s.Adequacy < 0.8 || s.Satisfaction > 0 {
			r.Errorf("half way: %+v", s)
		}
		r.await(msgs.StateArrived)
		if took := (r.Now() - began).Seconds(); math.Abs(took/way.Time-1) > 0.25 ||
			!slices.Contains(way.Via, "south") {
			r.Errorf("it took %.1f s, and estimated %+v", took, way)
		}
		r.arrives(8, 1)
	})
}

func TestItEndsFacingAPlacesHeading(t *testing.T) {
	forAll(t, "", func(r *rig) {
		r.goTo("shelf")
		r.arrives(2, 4)
		r.intend(msgs.Intention{Goal: msgs.Place{X: 2, Y: 4, Yaw: 2.9, YawTolerance: 0.1}})
		r.arrives(2, 4)
		if math.Abs(r.truth.Yaw-2.9) > 0.1 {
			r.Errorf("it faces %.2f", r.truth.Yaw)
		}
	})
}

func TestANewIntentionReplacesTheLast(t *testing.T) {
	forAll(t, "", func(r *rig) {
		r.goTo("desk")
		r.pass(5 * time.Second)
		r.intend(msgs.Intention{Stay: true})
		r.await(msgs.StateIdle)
		r.stands()
		r.goTo("desk")
		r.pass(2 * time.Second)
		r.goTo("shelf")
		r.arrives(2, 4)
	})
}

func TestItStopsWhileALeaseHasLapsed(t *testing.T) {
	forAll(t, "", func(r *rig) {
		r.goTo("desk")
		r.pass(5 * time.Second)
		r.renewing = false
		r.stands()
		if r.status.State != msgs.StateHalted || !strings.Contains(r.status.Reason, "lease") {
			r.Errorf("%+v", r.status)
		}
		r.renewing = true
		r.arrives(8, 1)
	})
}

func TestAnIntentionWithNoLeaseHoldsForEver(t *testing.T) {
	forAll(t, "", func(r *rig) {
		r.publish(msgs.Intention{Goal: msgs.Place{X: 3, Y: 2}})
		r.arrives(3, 2)
	})
}

func TestAGoalWithNoWayIsUnreachable(t *testing.T) {
	forAll(t, "", func(r *rig) {
		for _, goal := range []msgs.Place{{Name: "closet"}, {Name: "attic"}, {X: math.NaN()}} {
			r.intend(msgs.Intention{Goal: goal})
			r.await(msgs.StateUnreachable)
			r.stands()
			e := r.estimate(msgs.Leg{FromRobot: true, End: goal}, toDesk)
			if e[0].Direct.Possible || e[0].RuledOut == "" || !e[1].Direct.Possible || r.status.Adequacy != 0 {
				r.Errorf("%+v: %+v, and %+v", goal, e, r.status)
			}
		}
	})
}

func TestItEstimatesBetweenPlacesAndRefusesTooMany(t *testing.T) {
	forAll(t, "", func(r *rig) {
		e := r.estimate(msgs.Leg{Start: msgs.Place{Name: "shelf"}, End: msgs.Place{X: 8, Y: 4}})
		if way := e[0].Direct; math.Abs(way.Distance-6.5) > 0.5 || !slices.Equal(way.Via, []string{"north"}) {
			r.Errorf("%+v", e)
		}
		if e := r.estimate(make([]msgs.Leg, 10_001)...); len(e) > 0 {
			r.Errorf("%d estimates", len(e))
		}
	})
}

func TestItsEstimatesKeepFromADoorThatItIsToAvoid(t *testing.T) {
	forAll(t, "", func(r *rig) {
		e := r.ask(msgs.EstimateRequest{Legs: []msgs.Leg{toDesk}, Avoid: []string{"south"}})
		if !slices.Equal(e[0].Direct.Via, []string{"north"}) {
			r.Errorf("%+v", e)
		}
	})
}

func TestItKeepsFromADoorThatItIsToAvoid(t *testing.T) {
	forAll(t, "", func(r *rig) {
		r.intend(msgs.Intention{Goal: toDesk.End, Avoid: []string{"south"}})
		r.arrives(8, 1)
		if r.crossed(south) || !r.crossed(north) {
			r.Error("it took the south door")
		}
	})
}

func TestItNamesAShutDoorAndGoesOnOnceThatOpens(t *testing.T) {
	const doors = "world: {events: [{at: 0s, close: south}, {at: 50s, open: south}]}"

	forAll(t, doors, func(r *rig) {
		r.intend(msgs.Intention{Goal: toDesk.End, Avoid: []string{"north"}})
		r.await(msgs.StateBlocked)
		if s := r.status; s.Adequacy != 0 || s.Cause != msgs.CauseDoor ||
			!slices.Equal(s.ShutDoors, []string{"south"}) {
			r.Errorf("%+v", s)
		}
		if e := r.estimate(toDesk)[0]; e.Obstruction != "door south" || !e.Direct.Possible {
			r.Errorf("%+v", e)
		}

		r.until("the news", func() bool { return len(r.status.Opportunities) > 0 })
		if r.status.Opportunities[0].What != "door south" || len(r.status.ShutDoors) > 0 ||
			r.Now() < 50*time.Second {
			r.Errorf("at %v: %+v", r.Now(), r.status)
		}
		r.arrives(8, 1)
	})
}

func TestItStopsSoonAfterAPointToPassUnlessTheNextFollows(t *testing.T) {
	forAll(t, "", func(r *rig) {
		r.intend(msgs.Intention{Goal: msgs.Place{X: 3, Y: 1, Radius: 0.5}, Via: true, Onward: toDesk.End})
		r.await(msgs.StateArrived)
		r.pass(time.Second)
		r.stands()
		r.goTo("desk")
		r.arrives(8, 1)
	})
}

func TestItDoesNotReverseThroughADoorThatItIsToAvoid(t *testing.T) {
	for name, start := range navigators {
		beyond := strings.Replace(rooms, "turtlebot4, start: [1, 1, 0]",
			"turtlebot3_burger, start: [5.8, 1.05, 0]", 1)
		r := newRig(t, parse(t, beyond), start)
		r.intend(msgs.Intention{Goal: msgs.Place{X: 4.2, Y: 1.05, YawTolerance: 0.25}, Avoid: []string{"south"}})
		r.arrives(4.2, 1.05)
		if r.crossed(south) {
			t.Errorf("%s: it took the south door", name)
		}
	}
}
