package navigators

import (
	"math"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/nav2"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/nodes/skills"
	"github.com/milou-robot/milou/sim"
)

// Two rooms with two doors between them, and a closet that has none.
const rooms = `
robots: [{model: turtlebot4, start: [1, 1, 0]}]
site:
  bounds: [0, 0, 10, 6]
  walls:
    [[0, 0, 10, 0], [10, 0, 10, 6], [10, 6, 0, 6], [0, 6, 0, 0], [5, 0, 5, 0.5], [5, 1.6, 5, 4.4],
	[5, 5.5, 5, 6],
     [8.5, 6, 8.5, 4.5], [8.5, 4.5, 10, 4.5]]
  places: {desk: {at: [8, 1]}, shelf: {at: [2, 4], yaw: 180deg}, closet: {at: [9.3, 5.3]}}
  doors: {south: {from: [5, 0.5], to: [5, 1.6]}, north: {from: [5, 4.4], to: [5, 5.5]}}
`

var navigators = map[string]func(*rig){
	"thinking cap": func(r *rig) {
		world := sim.Start(r.Port("sim"), r.scenario, 1)
		if _, err := skills.Start(r.Port("skills"), r.scenario.Robot.Model, world.Devices()); err != nil {
			r.Fatal(err)
		}
		navigator.Start(r.Port("navigator"), navigator.Config{Atlas: r.atlas(), Start: &r.scenario.Robot.Start})
	},
	"coarse world": func(r *rig) {
		sim.StartCoarse(r.Port("coarse"), r.scenario, sim.NewRoads(r.atlas(), r.scenario.Site), 1)
	},
	"nav2": (*rig).startNav2,
}

// rig plays the deliberator, and checks every status.
type rig struct {
	*testing.T
	*local.Bus
	scenario *scenario.Scenario
	port     bus.Port
	nav2     *standIn // nil under another navigator

	publish   func(msgs.Intention)
	intention msgs.Intention
	renewing  bool

	status   msgs.NavigatorStatus
	statuses int
	truth    geom.Pose
	trail    []geom.Point
}

func parse(t *testing.T, text string) *scenario.Scenario {
	file, err := load.Parse("rooms.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

func newRig(t *testing.T, s *scenario.Scenario, start func(*rig)) *rig {
	r := &rig{T: t, Bus: local.New(zap.NewNop()), scenario: s}
	start(r)
	r.port = r.Port("rig")
	r.publish = msgs.IntentionTopic.Publisher(r.port)
	msgs.StatusTopic.Subscribe(r.port, r.onStatus)
	sim.PoseTopic.Subscribe(r.port, func(truth sim.Truth) {
		r.truth = geom.NewPose(truth.Pose.Planar())
		r.trail = append(r.trail, r.truth.Point)
	})
	r.port.Every(msgs.Cycle, func() {
		if r.renewing {
			r.publish(r.intention)
		}
	})
	r.pass(time.Second)
	return r
}

// forAll runs a test on each navigator, in the rooms with some more text.
func forAll(t *testing.T, more string, test func(*rig)) {
	t.Parallel()
	for name, start := range navigators {
		t.Run(name, func(t *testing.T) { test(newRig(t, parse(t, rooms+more), start)) })
	}
}

func (r *rig) atlas() *navigator.Atlas {
	return navigator.NewAtlas(r.scenario.Site, r.scenario.Robot.Model)
}

func (r *rig) startNav2() {
	r.nav2 = startStandIn(r.Port("bt_navigator"), r.scenario)
	nav2.Start(r.Port("nav2"), nav2.Config{
		Atlas: nav2.NewAtlas(r.scenario.Site, r.scenario.Robot.Model), BaseFrame: msgs.BaseFrame,
	})
}

func (r *rig) onStatus(s msgs.NavigatorStatus) {
	r.status = s
	r.statuses++
	for _, degree := range []float64{s.Satisfaction, s.Adequacy, s.Goodness, s.Competence, s.Conflict} {
		if !(degree >= 0 && degree <= 1) {
			r.Fatalf("a degree is not from 0 to 1: %+v", s)
		}
	}

	arrived := s.State == msgs.StateArrived
	switch {
	case math.Abs(s.Adequacy-min(s.Goodness, s.Competence, 1-s.Conflict)) > 1e-9:
		r.Fatalf("adequacy is not the least of its parts: %+v", s)
	case arrived != (s.Satisfaction == 1) || arrived != (s.DistanceToGo == 0) || arrived != (s.TimeToGo == 0):
		r.Fatalf("arrival, full satisfaction and nothing to go do not come together: %+v", s)
	case s.Adequacy == 0 && (s.Reason == "" || s.Cause == "" || s.Remedy == ""):
		r.Fatalf("there is no adequacy, and no reason, cause or remedy: %+v", s)
	case s.State == msgs.StateDriving && !geom.Finite(s.DistanceToGo, s.TimeToGo):
		r.Fatalf("the robot drives with no distance or time to go: %+v", s)
	}
}

// intend sends an intention with a lease, and renews it in each cycle.
func (r *rig) intend(intention msgs.Intention) {
	intention.ID, intention.Lease = r.intention.ID+1, 250*time.Millisecond
	r.intention, r.renewing = intention, true
	r.publish(intention)
}

func (r *rig) goTo(place string) { r.intend(msgs.Intention{Goal: msgs.Place{Name: place}}) }

func (r *rig) pass(span time.Duration) { r.RunUntil(r.Now() + span) }

func (r *rig) until(what string, done func() bool) {
	r.Helper()
	for end := r.Now() + 3*time.Minute; !done(); r.pass(msgs.Cycle) {
		if r.Now() > end {
			r.Fatalf("gave up waiting for %s, at %v with %+v", what, r.truth, r.status)
		}
	}
}

func (r *rig) await(state string) {
	r.Helper()
	r.until("state "+state, func() bool {
		return r.status.IntentionID == r.intention.ID &&
			r.status.State == state
	})
}

func (r *rig) arrives(x, y float64) {
	r.Helper()
	r.await(msgs.StateArrived)
	r.stands()
	if off := r.truth.Distance(geom.Point{X: x, Y: y}); off > 0.3 {
		r.Errorf("it claims to have arrived from %.2f m away", off)
	}
}

// stands checks that the robot comes to rest within a second, and stays so.
func (r *rig) stands() {
	r.Helper()
	r.pass(time.Second)
	at := r.truth
	r.pass(2 * time.Second)
	if r.truth.Distance(at.Point) > 0.01 {
		r.Errorf("it moves on from %v to %v", at, r.truth)
	}
}

func (r *rig) crossed(door int) bool {
	for i := 1; i < len(r.trail); i++ {
		if r.scenario.Site.Doors[door].Gap(geom.Segment{From: r.trail[i-1], To: r.trail[i]}) == 0 {
			return true
		}
	}
	return false
}

func (r *rig) estimate(legs ...msgs.Leg) []msgs.LegEstimate {
	return r.ask(msgs.EstimateRequest{Legs: legs})
}

func (r *rig) ask(request msgs.EstimateRequest) (estimates []msgs.LegEstimate) {
	answered := false
	msgs.EstimateService.Client(r.port)(request, func(response msgs.EstimateResponse) {
		estimates, answered = response.Estimates, true
	})
	r.until("the estimates", func() bool { return answered })
	return estimates
}
