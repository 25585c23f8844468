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
	cutRays int                       // from each end of a scan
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

// cab is the factory's robot with no deliberator: a test gives the intentions.
type cab struct {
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

func newCab(t *testing.T, edits ...string) *cab {
	t.Helper()
	file, err := load.Parse("factory.yaml", []byte(strings.NewReplacer(edits...).Replace(examples.Factory)))
	if err != nil {
		t.Fatal(err)
	}
	s := file.Scenario

	c := &cab{Bus: local.New(zap.NewNop())}
	if _, err := skills.Start(
		c.Port("skills"),
		s.Robot.Model,
		sim.Start(c.Port("sim"), s, 1).Devices(),
	); err != nil {
		t.Fatal(err)
	}
	c.port = &faultyPort{Port: c.Port("navigator")}
	navigator.Start(c.port, navigator.Config{
		Atlas: navigator.NewAtlas(s.Site, s.Robot.Model), Start: &s.Robot.Start,
	})

	user := c.Port("test")
	c.intend, c.estimate = msgs.IntentionTopic.Publisher(user), msgs.EstimateService.Client(user)
	msgs.StatusTopic.Subscribe(user, func(m msgs.NavigatorStatus) { c.status = m })
	msgs.CommandTopic.Subscribe(user, func(m msgs.TwistStamped) { c.command = m.Twist })
	msgs.BPlanTopic.Subscribe(user, func(m msgs.BPlan) { c.plans = append(c.plans, m) })
	return c
}

func (c *cab) wait(span time.Duration) { c.RunUntil(c.Now() + span) }

func (c *cab) ask(legs ...msgs.Leg) (estimates []msgs.LegEstimate) {
	c.estimate(msgs.EstimateRequest{Legs: legs}, func(r msgs.EstimateResponse) { estimates = r.Estimates })
	c.wait(time.Second)
	return estimates
}

func (c *cab) expect(t *testing.T, state, reason string) {
	t.Helper()
	stopped := c.command == msgs.Twist{}
	if c.status.State != state || c.status.Reason != reason || stopped == (state == msgs.StateDriving) {
		t.Errorf("at %v it is %s (%q) and commands %v; want %s (%q)",
			c.Now(), c.status.State, c.status.Reason, c.command, state, reason)
	}
}

func TestAnIntentionWithNoLeaseHoldsUntilArrival(t *testing.T) {
	c := newCab(t)
	c.wait(time.Second)
	c.expect(t, msgs.StateIdle, "")

	c.intend(msgs.Intention{Goal: hall})
	c.wait(20 * time.Second)
	c.expect(t, msgs.StateArrived, "")
}

func TestWhenALeaseRunsOutTheRobotStopsUntilItIsRenewed(t *testing.T) {
	c := newCab(t)
	intention := msgs.Intention{ID: 7, Goal: roomB, Lease: 2 * time.Second}
	c.intend(intention)
	c.wait(2100 * time.Millisecond)
	c.expect(t, msgs.StateHalted, "the intention's lease has run out")

	c.intend(intention)
	c.wait(time.Second)
	c.expect(t, msgs.StateDriving, "")
	if len(c.plans) != 1 {
		t.Errorf("it planned %d times", len(c.plans))
	}
}

func TestAStaleSensorHaltsTheRobotAndIsNamed(t *testing.T) {
	for topic, reason := range map[string]string{"sonar/s3": "sonar/s3 is stale", "odom": "odometry is stale"} {
		c := newCab(t)
		c.intend(msgs.Intention{Goal: hall})
		c.wait(2 * time.Second)

		c.port.dropped = topic
		c.wait(500 * time.Millisecond)
		c.expect(t, msgs.StateHalted, reason)

		c.port.dropped = ""
		c.wait(20 * time.Second)
		c.expect(t, msgs.StateArrived, "")
	}
}

func TestAClockThatJumpsBackStopsTheRobotAndKeepsTheGoal(t *testing.T) {
	c := newCab(t)
	c.intend(msgs.Intention{Goal: hall})
	c.wait(3 * time.Second)

	c.port.setBack = time.Hour
	c.wait(time.Second)
	c.expect(t, msgs.StateHalted, "the clock jumped back")

	c.wait(20 * time.Second)
	c.expect(t, msgs.StateArrived, "")
}

func TestAMalformedGoalIsUnreachable(t *testing.T) {
	for _, goal := range []msgs.Place{
		{X: math.NaN(), Radius: 1}, {X: 1e12, Radius: 1}, {X: 5, Y: 3, Radius: -1},
	} {
		c := newCab(t)
		c.intend(msgs.Intention{Goal: goal})
		if c.wait(time.Second); c.status.State != msgs.StateUnreachable || c.status.Satisfaction != 0 {
			t.Errorf("for %v it is %+v", goal, c.status)
		}
	}
}

func TestABPlanHasRulesForTheDoorsAndCorridorsOfItsBestWay(t *testing.T) {
	c := newCab(t)
	c.intend(msgs.Intention{Goal: roomA})
	c.wait(25 * time.Second)

	first, second := c.plans[0], c.plans[1]
	if ways := first.Ways; len(ways) != 2 || !slices.Equal(ways[0].Via, []string{"a-main"}) ||
		ways[1].Goodness != 0.2 {
		t.Errorf("at first the ways are %+v", ways)
	}
	if second.Cause != "door a-main is shut" || !second.Failed || len(second.Ways) != 1 {
		t.Errorf("then the plan is %+v", second)
	}

	for _, want := range []msgs.Rule{{Context: "at door a-back", Behaviour: "cross door"},
		{Context: "in the corridor", Behaviour: "follow corridor"}, {Context: "stuck", Behaviour: "escape"}} {
		if !slices.ContainsFunc(second.Rules, func(r msgs.Rule) bool {
			return strings.HasPrefix(r.Context, want.Context) && r.Behaviour == want.Behaviour
		}) {
			t.Errorf("no rule %v in %v", want, second.Rules)
		}
	}
}

func TestADoorwayIsFoundWithoutBeingNamed(t *testing.T) {
	c := newCab(t, "    b-door: {from: [5.6, 8], to: [6.8, 8]}\n", "")
	c.intend(msgs.Intention{Goal: roomB})
	c.wait(time.Second)

	if rules := c.plans[0].Rules; !slices.ContainsFunc(rules, func(r msgs.Rule) bool {
		return strings.HasPrefix(r.Context, "at the doorway at (6.") && r.Behaviour == "cross door"
	}) {
		t.Errorf("the rules are %v", rules)
	}
}

func TestAShorterWayLosesToABetterOne(t *testing.T) {
	c := newCab(t, "[4, 1, 0]", "[7, 1, 0]", "traversability: 0.2", "traversability: 0.5")
	c.intend(msgs.Intention{Goal: msgs.Place{X: 18.2, Y: 3, Radius: 0.3}})
	c.wait(time.Second)

	if ways := c.plans[0].Ways; len(ways) < 2 || ways[0].Goodness < 0.9 || ways[0].Distance < ways[1].Distance {
		t.Errorf("the ways are %+v", ways)
	}
}

func TestAnEstimateIsNearTheTimeThatAJourneyTakes(t *testing.T) {
	c := newCab(t)
	estimates := c.ask(
		msgs.Leg{FromRobot: true, End: roomB},
		msgs.Leg{Start: roomB, End: msgs.Place{X: 99, Radius: 1}},
	)
	if len(estimates) != 2 || estimates[1].Direct.Possible {
		t.Fatalf("the estimates are %+v", estimates)
	}

	began := c.Now()
	for c.intend(msgs.Intention{Goal: roomB}); c.status.Satisfaction < 1 && c.Now() < time.Minute; {
		c.wait(msgs.Cycle)
	}
	if took, expected := (c.Now() - began).Seconds(), estimates[0].Direct.Time; math.Abs(
		took/expected-1,
	) > 0.15 {
		t.Errorf("it took %.1f s, not %.1f s", took, expected)
	}
}

func TestWhatItLearnsOfADoorIsTransient(t *testing.T) {
	c := newCab(t, "100s", "1h")
	c.intend(msgs.Intention{Goal: roomA})
	c.wait(25 * time.Second)
	c.intend(msgs.Intention{Goal: hall})

	toA := msgs.Leg{Start: hall, End: roomA}
	if e := c.ask(toA)[0]; e.Obstruction != "door a-main" || e.Direct.Goodness < 0.9 ||
		e.Detour.Goodness != 0.2 {
		t.Errorf("just after seeing the door: %+v", e)
	}
	if c.wait(4 * time.Minute); c.ask(toA)[0].Obstruction != "" {
		t.Error("minutes later it still holds the door shut")
	}
}

func TestNoCycleWaitsForALongSearch(t *testing.T) {
	c := newCab(t, "bounds: [0, 0, 20, 12]", "bounds: [0, 0, 90, 60]", "[20, 12, 0, 12]", "[20, 12, 2, 12]",
		"  zones:\n",
		"  zones:\n    moat: {polygon: [[80, 0], [90, 0], [90, 9], [80, 9]], traversability: 0.05}\n")
	c.intend(msgs.Intention{Goal: msgs.Place{X: 89, Y: 1, Radius: 0.3}})

	c.wait(msgs.Cycle)
	c.expect(t, msgs.StatePlanning, "")
	c.wait(5 * time.Second)
	c.expect(t, msgs.StateDriving, "the way leads through moat")
}

func TestALidarThatSeesLessThanItsFileSaysHaltsTheRobot(t *testing.T) {
	c := newCab(t, "model: nomad200", "model: turtlebot4")
	c.port.cutRays = 90
	c.intend(msgs.Intention{Goal: hall})
	c.wait(time.Second)
	c.expect(t, msgs.StateHalted,
		"the robot file has the lidar look behind, and the scan does not; correct its span or mount")
}
