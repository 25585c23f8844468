package navigators

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
)

func onNav2(t *testing.T, more string) *rig { return newRig(t, parse(t, rooms+more), (*rig).startNav2) }

func (r *rig) haltsFor(words string) {
	r.Helper()
	r.await(msgs.StateHalted)
	r.stands()
	if r.status.State != msgs.StateHalted || !strings.Contains(r.status.Reason, words) {
		r.Errorf("%+v", r.status)
	}
}

func TestAFaultOfNav2IsAHaltAndNoVerdict(t *testing.T) {
	r := onNav2(t, "")
	r.nav2.inactive = true
	r.goTo("desk")
	r.haltsFor("does not take goals")
	r.nav2.inactive = false
	r.await(msgs.StateDriving)

	for words, fault := range map[string]*bool{"does not take goals": &r.nav2.silent,
		"stale": &r.nav2.unlocalised} {
		*fault = true
		r.haltsFor(words)
		*fault = false
		r.await(msgs.StateDriving)
		r.pass(2 * time.Second)
	}
	r.arrives(8, 1)
}

func TestTheEmergencyStopCancelsNav2sGoal(t *testing.T) {
	r := onNav2(t, "")
	r.goTo("desk")
	r.pass(3 * time.Second)
	msgs.EmergencyStopTopic.Publisher(r.port)(msgs.Bool{Data: true})
	r.pass(0)
	if r.nav2.goal != nil {
		t.Error("the goal outlives the stop")
	}
	r.haltsFor("emergency stop")
	msgs.ReleaseService.Client(r.port)(struct{}{}, func(msgs.TriggerResponse) {})
	r.arrives(8, 1)
}

func TestNav2IsSteeredRoundZonesThatItDoesNotKnow(t *testing.T) {
	// The robot's body stays out of a keep-out zone. It may cut the corner of a poor one.
	for traversability, margin := range map[string]float64{"0": 0.15, "0.1": -0.25} {
		const stairs = "  zones: {z: {polygon: [[2.5, 0], [3.5, 0], [3.5, 2.5], [2.5, 2.5]], traversability: "
		r := onNav2(t, stairs+traversability+"}}")
		r.goTo("desk")
		r.arrives(8, 1)
		zone := geom.BoxAround(r.scenario.Site.Zones[0].Polygon...).Grow(margin)
		if i := slices.IndexFunc(r.trail, zone.Contains); i >= 0 {
			t.Errorf("at traversability %s it enters the zone at %v", traversability, r.trail[i])
		}
	}
}

func TestNav2MayNotTakeAForbiddenWayEvenIfItHasNoOther(t *testing.T) {
	r := onNav2(t, "world: {obstacles: [circle: [5, 5, 0.5]]}")
	r.intend(msgs.Intention{Goal: toDesk.End, Avoid: []string{"south"}})
	r.pass(3 * time.Minute)
	if r.crossed(south) || r.status.Adequacy > 0 {
		t.Errorf("at %v: %+v", r.truth, r.status)
	}
}

func TestNav2MayNotDriveUnwatchedWhereAWayIsForbidden(t *testing.T) {
	r := onNav2(t, "")
	r.nav2.planless = true
	r.intend(msgs.Intention{Goal: toDesk.End, Avoid: []string{"south"}})
	r.haltsFor("plan is not heard")
	r.pass(3 * time.Minute)
	if r.truth.X > 2.2 {
		t.Errorf("it has driven to %v", r.truth)
	}
}

func TestRecoveriesLowerAdequacyAndAFailureNamesTheBlockage(t *testing.T) {
	for _, humble := range []bool{false, true} {
		r := onNav2(t, "world: {obstacles: [circle: [8, 1, 0.8]]}")
		r.nav2.humble = humble
		r.goTo("desk")
		r.until("recoveries", func() bool { return strings.Contains(r.status.Reason, "recoveries") })
		r.await(msgs.StateBlocked)
		if e := r.estimate(toDesk)[0]; r.status.Cause != msgs.CauseObstacle ||
			!strings.HasPrefix(e.Obstruction, "the way at (") {
			t.Errorf("%+v, and %+v", r.status, e)
		}
		r.scenario.World.Obstacles = nil
		r.arrives(8, 1)
	}
}

func TestAnUnsureLocaliserCannotClaimASmallGoal(t *testing.T) {
	r := onNav2(t, "")
	nav2msgs.PoseTopic.Publisher(r.port)(nav2msgs.NewLocalisedPose(msgs.Header{}, msgs.Pose{}, 1, 0.1))
	r.goTo("desk")
	r.await(msgs.StateBlocked)
	if r.status.Cause != msgs.CauseLost {
		t.Errorf("%+v", r.status)
	}
	r.intend(msgs.Intention{Goal: msgs.Place{Name: "desk", Radius: 1.5}})
	r.await(msgs.StateArrived)
}

func TestTheDeliberatorTellsTheFactoryStoryOverNav2(t *testing.T) {
	file, err := load.Read("../../examples/factory.yaml")
	if err != nil {
		t.Fatal(err)
	}
	s := file.Scenario
	r := newRig(t, s, (*rig).startNav2)
	deliberator.Start(r.Port("deliberator"), deliberator.Config{
		Site: s.Site, Speed: s.Robot.Model.Speed.Linear, GiveUpAfter: &s.GiveUpAfter,
	})
	var goals []string
	var last uint64
	msgs.IntentionTopic.Subscribe(r.port, func(i msgs.Intention) {
		if !i.Stay && i.ID != last {
			goals, last = append(goals, i.Goal.Name), i.ID
		}
	})

	var result msgs.MissionResult
	msgs.MissionAction.Client(r.port)(s.Missions[0].MissionGoal, func(msgs.MissionFeedback) {},
		func(ended msgs.MissionResult) { result = ended })
	r.pass(5 * time.Minute)
	if got := strings.Join(goals, " "); got != "A B A Lab" || !result.Succeeded() || !r.crossed(0) ||
		!r.crossed(1) ||
		r.truth.Distance(geom.Point{X: 2.2, Y: 10.5}) > 0.3 {
		t.Errorf("it goes to %s, and ends at %v with %+v", got, r.truth, result)
	}
}

func TestAFastRobotNeitherOverrunsAForbiddenPlanNorIsBlockedBetweenStages(t *testing.T) {
	s := parse(t, strings.Replace(rooms, "[1, 1, 0]", "[4.6, 1, 0]", 1))
	s.Robot.Model.Speed.Linear = 0.8
	r := newRig(t, s, (*rig).startNav2)
	r.intend(msgs.Intention{Goal: toDesk.End, Avoid: []string{"south"}})
	r.until("the arrival", func() bool {
		return r.status.State == msgs.StateArrived ||
			r.status.State == msgs.StateBlocked
	})
	if r.crossed(south) || r.status.State == msgs.StateBlocked {
		t.Errorf("at %v: %+v", r.truth, r.status)
	}
}

func TestAGoalThatAnotherEndsIsSentAgainAndIsNoBlockage(t *testing.T) {
	for _, code := range []uint16{0, 102} {
		r := onNav2(t, "")
		r.goTo("desk")
		r.pass(5 * time.Second)
		r.nav2.end(code)
		r.pass(time.Second)
		if r.nav2.goal == nil || r.status.State == msgs.StateBlocked {
			t.Errorf("after code %d: %+v", code, r.status)
		}
		r.arrives(8, 1)
	}
}

func TestAPlanFromNowhereIsIgnored(t *testing.T) {
	r := onNav2(t, "")
	r.goTo("desk")
	r.pass(time.Second)
	for _, x := range []float64{1e17, math.NaN()} {
		nav2msgs.PlanTopic.Publisher(r.port)(msgs.Path{
			Header: msgs.Header{FrameID: msgs.MapFrame},
			Poses:  []msgs.PoseStamped{{Pose: msgs.PlanarPose(x, 1, 0)}, {Pose: msgs.PlanarPose(8, 1, 0)}},
		})
		r.pass(300 * time.Millisecond)
	}
	r.arrives(8, 1)
}
