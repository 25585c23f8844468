package navigator

import (
	"cmp"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/behave"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/route"
)

const (
	// stillTrue is how long a sighting of something shut is taken as fact when
	// the navigator starts afresh. An older one is only a risk.
	stillTrue = 15 * time.Second

	// retryAfter is how long the robot waits when every way is shut, before it
	// goes to look again at those that it cannot see.
	retryAfter = 20 * time.Second

	// outOfSight is how long a shut door must go unsensed to be in doubt.
	outOfSight = 2 * time.Second
)

// pursuit is the work on one intention.
type pursuit struct {
	intention msgs.Intention
	renewed   time.Duration
	goal      route.Goal
	state     string
	malformed bool

	// since is the time from which all that is found shut stays barred, so
	// that the robot does not swing between two ways.
	since time.Duration

	// setback is why there is no plan, or why there had to be a new one.
	setback   string
	blockedAt time.Duration
	chance    string // why there is a new plan, if the last did not fail
	learnedAt time.Duration
	opened    []int // doors that were seen to open, and are yet to be acted on

	leg
	progress             monitor.Progress
	goodness, competence monitor.Degree
	conflict             monitor.Conflict

	// plugs are where the robot could not get through, whatever the sensors say.
	plugs []geom.Point
}

// leg is the following of one route.
type leg struct {
	route *route.Route
	rules []behave.Rule
	index int // of the route's point that the robot is at
	exit  int // of the last point that the field covers

	walls    []geom.Segment
	unmapped []geom.Point // as the field has them
	fieldAge int          // cycles
}

func (p *pursuit) lapsed(now time.Duration) bool {
	return p.state != msgs.StateArrived && p.intention.Lease != 0 && now-p.renewed > p.intention.Lease
}

func (n *Node) pursue(intention msgs.Intention) {
	now, place := n.port.Now(), intention.Goal
	err := task.Resolve(&place, n.chart.Site)
	n.pursuit = &pursuit{
		intention:  intention,
		learnedAt:  now - learningPause,
		renewed:    now,
		goal:       n.lattice.Goal(place),
		progress:   monitor.NewProgress(n.chart.Model, now),
		since:      now - stillTrue,
		goodness:   monitor.Full,
		competence: monitor.Full,
	}

	if p := n.pursuit; err != nil {
		n.port.Log().Warn("refused an intention", zap.Error(err))
		p.state, p.setback, p.malformed = msgs.StateUnreachable, err.Error(), true
		n.out.bplan(msgs.BPlan{Header: n.header(), IntentionID: intention.ID, Cause: p.setback, Failed: true})
	} else {
		n.plan(p, "")
	}
}

// plan drops the present route, and starts the search for another.
func (n *Node) plan(p *pursuit, setback string) {
	p.state, p.setback, p.chance, p.leg = msgs.StatePlanning, setback, "", leg{}
	if setback != "" {
		p.progress = monitor.NewProgress(n.chart.Model, n.port.Now())
	}
	n.planner.Begin(n.senses.pose().Point, p.goal, n.memory.Closures(n.port.Now(), p.since))
}

// advance does a cycle's work on the pursuit, short of driving.
func (n *Node) advance(p *pursuit, budget *route.Budget) {
	now, at := n.port.Now(), n.senses.pose().Point
	if p.state == msgs.StateArrived || p.malformed {
		return
	}
	distance := at.Distance(p.goal.Centre())
	if monitor.Arrived(p.goal, distance, n.senses.uncertainty(), p.progress.Stalled()) {
		p.state, p.leg = msgs.StateArrived, leg{}
		n.out.path(msgs.Path{Header: n.header()})
		return
	}

	for _, door := range p.opened {
		if p.state != msgs.StateUnreachable && !p.route.Crosses(door) {
			n.plan(p, "")
			p.chance = "door " + n.chart.Site.Doors[door].Name + " is open again"
		}
	}
	p.opened = nil
	if p.state == msgs.StateBlocked && n.worthRetrying(p, now) {
		p.since, p.plugs = now-outOfSight, nil
		n.plan(p, p.setback)
		p.chance = "what was shut may have opened"
	}

	if p.state == msgs.StatePlanning {
		if routes, done := n.planner.Work(budget); done {
			n.adopt(p, routes)
		}
	}
}

// worthRetrying reports whether a blocked robot has waited long enough, or a
// door that it was watching has gone quiet.
func (n *Node) worthRetrying(p *pursuit, now time.Duration) bool {
	for _, seen := range n.senses.perception.Doors.Shut {
		if seen > p.blockedAt-outOfSight && seen < now-outOfSight {
			return true
		}
	}
	return now >= p.blockedAt+retryAfter
}

// adopt takes the planner's answer.
func (n *Node) adopt(p *pursuit, routes []*route.Route) {
	message := msgs.BPlan{
		Header:      n.header(),
		IntentionID: p.intention.ID,
		Cause:       cmp.Or(p.chance, p.setback),
		Failed:      p.chance == "" && p.setback != "",
	}
	path := msgs.Path{Header: message.Header}

	if len(routes) == 0 {
		n.giveWay(p)
		message.Cause, message.Failed = p.setback, true
	} else {
		p.state = msgs.StateDriving
		p.leg = leg{
			route: routes[0],
			rules: bplan.Derive(n.chart, routes[0]),
		}
		p.progress.Rerouted(n.port.Now())
		for i, w := range p.route.Points {
			pose := msgs.PlanarPose(w.X, w.Y, p.route.Heading(i).Angle())
			path.Poses = append(path.Poses, msgs.PoseStamped{Header: path.Header, Pose: pose})
		}
	}

	for _, r := range routes {
		message.Ways = append(message.Ways, r.Summary())
	}
	for _, rule := range p.rules {
		message.Rules = append(message.Rules, msgs.Rule{Context: rule.When, Behaviour: rule.Behaviour.Name})
	}
	n.out.bplan(message)
	n.out.path(path)
}

// giveWay stops the robot for want of a route, and says why there is none.
func (n *Node) giveWay(p *pursuit) {
	at := n.senses.pose().Point
	p.state, p.blockedAt, p.leg = msgs.StateBlocked, n.port.Now(), leg{}

	switch p.setback = n.lattice.RuledOut(at, p.goal); {
	case p.setback != "":
		p.state = msgs.StateUnreachable
	case n.lattice.Aground(at):
		p.setback = "the map leaves the robot no room to move from where it is"
	default:
		p.setback = n.memory.Describe(p.since, p.goal)
	}
}
