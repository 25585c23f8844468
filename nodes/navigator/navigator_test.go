package navigator_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/examples"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/nodes/skills"
	"github.com/milou-robot/milou/sim"
)

// faultyPort is the navigator's port, on which a test can drop topics and set
// the clock back.
type faultyPort struct {
	bus.Port
	dropped string
	setBack time.Duration
	cutRays int                       // how many rays to cut from each end of a scan
	recount func(geom.Pose) geom.Pose // changes the odometry
}

func (p *faultyPort) Now() time.Duration { return p.Port.Now() - p.setBack }

func (p *faultyPort) Advertise(topic bus.Endpoint) func(any) {
	publish := p.Port.Advertise(topic)
	return func(message any) {
		if command, ok := message.(msgs.TwistStamped); ok {
			command.Header.Stamp += p.setBack
			message = command
		}
		publish(message)
	}
}

func (p *faultyPort) Subscribe(topic bus.Endpoint, receive func(any)) {
	p.Port.Subscribe(topic, func(message any) {
		switch m := message.(type) {
		case msgs.Odometry:
			m.Header.Stamp -= p.setBack
			if p.recount != nil {
				pose := p.recount(geom.NewPose(m.Pose.Pose.Planar()))
				m.Pose.Pose = msgs.PlanarPose(pose.X, pose.Y, pose.Yaw)
			}
			message = m
		case msgs.LaserScan:
			m.Ranges = m.Ranges[p.cutRays : len(m.Ranges)-p.cutRays]
			m.AngleMin += float32(p.cutRays) * m.AngleIncrement
			message = m
		case msgs.Range:
			m.Header.Stamp -= p.setBack
			message = m
		}
		if topic.Name != p.dropped {
			receive(message)
		}
	})
}

// rig is the factory's robot with no deliberator: a test gives the intentions.
type rig struct {
	*local.Bus
	port     *faultyPort
	intend   func(msgs.Intention)
	estimate func(msgs.EstimateRequest, func(msgs.EstimateResponse))

	status  msgs.NavigatorStatus
	command msgs.Twist
	plans   []msgs.BPlan
}

var (
	roomA = msgs.Place{Name: "A", X: 13.5, Y: 6, Radius: 0.3}
	roomB = msgs.Place{Name: "B", X: 10, Y: 11, Radius: 0.3}
	hall  = msgs.Place{X: 7, Y: 4, Radius: 0.3}
)

func newRig(t *testing.T, edits ...string) *rig {
	t.Helper()
	file, err := load.Parse("factory.yaml", []byte(strings.NewReplacer(edits...).Replace(examples.Factory)))
	if err != nil {
		t.Fatal(err)
	}
	s := file.Scenario

	r := &rig{Bus: local.New(zap.NewNop())}
	devices := sim.Start(r.Port("sim"), s, 1).Devices()
	if _, err := skills.Start(r.Port("skills"), s.Robot.Model, devices); err != nil {
		t.Fatal(err)
	}
	r.port = &faultyPort{Port: r.Port("navigator")}
	navigator.Start(r.port, navigator.Config{
		Atlas: navigator.NewAtlas(s.Site, s.Robot.Model), Start: &s.Robot.Start,
	})

	user := r.Port("test")
	r.intend, r.estimate = msgs.IntentionTopic.Publisher(user), msgs.EstimateService.Client(user)
	msgs.StatusTopic.Subscribe(user, func(m msgs.NavigatorStatus) { r.status = m })
	msgs.CommandTopic.Subscribe(user, func(m msgs.TwistStamped) { r.command = m.Twist })
	msgs.BPlanTopic.Subscribe(user, func(m msgs.BPlan) { r.plans = append(r.plans, m) })
	return r
}

func (r *rig) wait(span time.Duration) { r.RunUntil(r.Now() + span) }

func (r *rig) ask(legs ...msgs.Leg) (estimates []msgs.LegEstimate) {
	r.estimate(msgs.EstimateRequest{Legs: legs}, func(m msgs.EstimateResponse) { estimates = m.Estimates })
	r.wait(time.Second)
	return estimates
}

func (r *rig) expect(t *testing.T, state, reason string) {
	t.Helper()
	stopped := r.command == msgs.Twist{}
	if r.status.State != state || r.status.Reason != reason || stopped == (state == msgs.StateDriving) {
		t.Errorf("at %v it is %s (%q) and commands %v; want %s (%q)",
			r.Now(), r.status.State, r.status.Reason, r.command, state, reason)
	}
}

func TestAnIntentionWithNoLeaseHoldsUntilArrival(t *testing.T) {
	r := newRig(t)
	r.wait(time.Second)
	r.expect(t, msgs.StateIdle, "")

	r.intend(msgs.Intention{Goal: hall})
	r.wait(20 * time.Second)
	r.expect(t, msgs.StateArrived, "")
}

func TestWhenALeaseRunsOutTheRobotStopsUntilItIsRenewed(t *testing.T) {
	r := newRig(t)
	intention := msgs.Intention{ID: 7, Goal: roomB, Lease: 2 * time.Second}
	r.intend(intention)
	r.wait(2100 * time.Millisecond)
	r.expect(t, msgs.StateHalted, "the intention's lease has run out")

	r.intend(intention)
	r.wait(time.Second)
	r.expect(t, msgs.StateDriving, "")
	if len(r.plans) != 1 {
		t.Errorf("it planned %d times", len(r.plans))
	}
}

func TestAStaleSensorHaltsTheRobotAndIsNamed(t *testing.T) {
	for topic, reason := range map[string]string{"sonar/s3": "sonar/s3 is stale", "odom": "odometry is stale"} {
		r := newRig(t)
		r.intend(msgs.Intention{Goal: hall})
		r.wait(2 * time.Second)

		r.port.dropped = topic
		r.wait(500 * time.Millisecond)
		r.expect(t, msgs.StateHalted, reason)

		r.port.dropped = ""
		r.wait(20 * time.Second)
		r.expect(t, msgs.StateArrived, "")
	}
}

func TestAClockThatJumpsBackStopsTheRobotAndKeepsTheGoal(t *testing.T) {
	r := newRig(t)
	r.intend(msgs.Intention{Goal: hall})
	r.wait(3 * time.Second)

	r.port.setBack = time.Hour
	r.wait(time.Second)
	r.expect(t, msgs.StateHalted, "the clock jumped back")

	r.wait(20 * time.Second)
	r.expect(t, msgs.StateArrived, "")
}

func TestAMalformedGoalIsUnreachable(t *testing.T) {
	for _, goal := range []msgs.Place{
		{X: math.NaN(), Radius: 1}, {X: 1e12, Radius: 1}, {X: 5, Y: 3, Radius: -1},
	} {
		r := newRig(t)
		r.intend(msgs.Intention{Goal: goal})
		r.wait(time.Second)
		if r.status.State != msgs.StateUnreachable || r.status.Satisfaction != 0 {
			t.Errorf("for %v it is %+v", goal, r.status)
		}
	}
}

func TestABPlanHasRulesForTheDoorsAndCorridorsOfItsBestWay(t *testing.T) {
	r := newRig(t)
	r.intend(msgs.Intention{Goal: roomA})
	r.wait(25 * time.Second)

	first, second := r.plans[0], r.plans[1]
	if ways := first.Ways; len(ways) != 2 || !slices.Equal(ways[0].Via, []string{"a-main"}) ||
		ways[1].Goodness != 0.2 {
		t.Errorf("at first the ways are %+v", ways)
	}
	if second.Cause != "door a-main is shut" || !second.Failed || len(second.Ways) != 1 {
		t.Errorf("then the plan is %+v", second)
	}

	for _, want := range []msgs.Rule{{Context: "at door a-back", Behaviour: "cross door"},
		{Context: "in the corridor", Behaviour: "follow corridor"}, {Context: "stuck", Behaviour: "escape"}} {
		if !slices.ContainsFunc(second.Rules, func(rule msgs.Rule) bool {
			return strings.HasPrefix(rule.Context, want.Context) && rule.Behaviour == want.Behaviour
		}) {
			t.Errorf("no rule %v in %v", want, second.Rules)
		}
	}
}

func TestADoorwayIsFoundWithoutBeingNamed(t *testing.T) {
	r := newRig(t, "    b-door: {from: [5.6, 8], to: [6.8, 8]}\n", "")
	r.intend(msgs.Intention{Goal: roomB})
	r.wait(time.Second)

	if rules := r.plans[0].Rules; !slices.ContainsFunc(rules, func(rule msgs.Rule) bool {
		return strings.HasPrefix(rule.Context, "at the doorway at (6.") && rule.Behaviour == "cross door"
	}) {
		t.Errorf("the rules are %v", rules)
	}
}

func TestAShorterWayLosesToABetterOne(t *testing.T) {
	r := newRig(t, "[4, 1, 0]", "[7, 1, 0]", "traversability: 0.2", "traversability: 0.5")
	r.intend(msgs.Intention{Goal: msgs.Place{X: 18.2, Y: 3, Radius: 0.3}})
	r.wait(time.Second)

	if ways := r.plans[0].Ways; len(ways) < 2 || ways[0].Goodness < 0.9 || ways[0].Distance < ways[1].Distance {
		t.Errorf("the ways are %+v", ways)
	}
}

func TestAnEstimateIsNearTheTimeThatAJourneyTakes(t *testing.T) {
	r := newRig(t)
	estimates := r.ask(
		msgs.Leg{FromRobot: true, End: roomB},
		msgs.Leg{Start: roomB, End: msgs.Place{X: 99, Radius: 1}},
	)
	if len(estimates) != 2 || estimates[1].Direct.Possible {
		t.Fatalf("the estimates are %+v", estimates)
	}

	began := r.Now()
	r.intend(msgs.Intention{Goal: roomB})
	for r.status.Satisfaction < 1 && r.Now() < time.Minute {
		r.wait(msgs.Cycle)
	}
	took, expected := (r.Now() - began).Seconds(), estimates[0].Direct.Time
	if math.Abs(took/expected-1) > 0.15 {
		t.Errorf("it took %.1f s, not %.1f s", took, expected)
	}
}

func TestWhatItLearnsOfADoorIsTransient(t *testing.T) {
	r := newRig(t, "100s", "1h")
	r.intend(msgs.Intention{Goal: roomA})
	r.wait(25 * time.Second)
	r.intend(msgs.Intention{Goal: hall})

	toA := msgs.Leg{Start: hall, End: roomA}
	if e := r.ask(toA)[0]; e.Obstruction != "door a-main" || e.Direct.Goodness < 0.9 ||
		e.Detour.Goodness != 0.2 {
		t.Errorf("just after seeing the door: %+v", e)
	}
	r.wait(4 * time.Minute)
	if r.ask(toA)[0].Obstruction != "" {
		t.Error("minutes later it still holds the door shut")
	}
}

func TestNoCycleWaitsForALongSearch(t *testing.T) {
	r := newRig(t, "bounds: [0, 0, 20, 12]", "bounds: [0, 0, 90, 60]", "[20, 12, 0, 12]", "[20, 12, 2, 12]",
		"  zones:\n",
		"  zones:\n    moat: {polygon: [[80, 0], [90, 0], [90, 9], [80, 9]], traversability: 0.05}\n")
	r.intend(msgs.Intention{Goal: msgs.Place{X: 89, Y: 1, Radius: 0.3}})

	r.wait(msgs.Cycle)
	r.expect(t, msgs.StatePlanning, "")
	r.wait(5 * time.Second)
	r.expect(t, msgs.StateDriving, "the way leads through moat")
}

func TestALidarThatSeesLessThanItsFileSaysHaltsTheRobot(t *testing.T) {
	r := newRig(t, "model: nomad200", "model: turtlebot4")
	r.port.cutRays = 90
	r.intend(msgs.Intention{Goal: hall})
	r.wait(time.Second)
	r.expect(t, msgs.StateHalted,
		"the robot file has the lidar look behind, and the scan does not; correct its span or mount")
}
