package navigator

import (
	"cmp"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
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
	goal      planner.Goal
	state     string
	malformed bool

	// since is the time from which all that is found shut stays barred, so
	// that the robot does not swing between two ways.
	since time.Duration

	// setback is why there is no plan, or why there had to be a new one.
	setback   monitor.Trouble
	hope      float64 // the competence meanwhile
	blockedAt time.Duration
	chance    string // why there is a new plan, if the last did not fail
	learnedAt time.Duration
	opened    []int  // doors that were seen to open, and are yet to be acted on
	cleared   string // the same for a passage

	leg
	finish               finish
	progress             monitor.Progress
	timeliness           monitor.Timeliness
	goodness, competence monitor.Degree
	conflict             monitor.Conflict

	flawed   *site.Zone // the last that limited goodness, and its trouble
	zoneFlaw monitor.Trouble

	// plugs are where the robot could not get through, whatever the sensors say.
	plugs []geom.Point

	// blockages are those that experience has been told of.
	blockages []geom.Point
}

// leg is the following of one route.
type leg struct {
	route *planner.Route
	rules []controller.Rule
	index int // of the route's point that the robot is at

	others    []alternative
	bypassing bool // the planner is seeking one more

	cornered bool
	detour   float64 // m that unmapped obstacles add, as far as the field sees
	timeLeft float64 // s, by the route, as of the last cycle; 0 before the first

	walls    []geom.Segment
	growing  bool // the next field is
	fieldAge int  // cycles
}

type alternative struct {
	route *planner.Route
	way   msgs.WaySummary
}

func (p *pursuit) lapsed(now time.Duration) bool {
	return p.state != msgs.StateArrived && p.intention.Lease != 0 && now-p.renewed > p.intention.Lease
}

// same reports whether one intention only renews another.
func same(a, b *msgs.Intention) bool {
	return a.ID == b.ID && a.Goal == b.Goal && a.Lease == b.Lease && a.Reason == b.Reason &&
		slices.Equal(a.Avoid, b.Avoid)
}

// closures returns what a pursuit's routes keep away from.
func (n *Node) closures(p *pursuit) *planner.Closures {
	closures := n.memory.Closures(n.port.Now(), p.since)
	for i, door := range n.chart.Site.Doors {
		if slices.Contains(p.intention.Avoid, door.Name) {
			closures.Bar(i)
		}
	}
	return closures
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
		p.state, p.malformed = msgs.StateUnreachable, true
		p.setback = monitor.Trouble{Cause: msgs.CauseInput, Reason: err.Error(), Remedy: "correct the goal"}
		n.out.bplan(msgs.BPlan{Header: n.header(), IntentionID: intention.ID, Cause: err.Error(), Failed: true})
	} else {
		n.plan(p, monitor.Trouble{})
	}
}

// plan drops the present route, and starts the search for another. After a setback there
// is hope, unless the other ways are known to be poor, or there was no route.
func (n *Node) plan(p *pursuit, setback monitor.Trouble) {
	const fair = 0.5 // goodness

	isFair := func(a alternative) bool { return a.way.Goodness >= fair }
	hopeful := p.route != nil && (len(p.others) == 0 || slices.ContainsFunc(p.others, isFair))
	p.hope = monitor.Hope * fuzzy.Crisp(hopeful)
	p.state, p.setback, p.chance = msgs.StatePlanning, setback, ""
	p.leg, p.finish = leg{}, finish{}
	if setback.Reason != "" {
		p.progress = monitor.NewProgress(n.chart.Model, n.port.Now())
	}
	n.planner.Begin(n.senses.pose().Point, p.goal, n.closures(p))
}

// advance does a cycle's work on the pursuit, short of driving.
func (n *Node) advance(p *pursuit, budget *planner.Budget) {
	now := n.port.Now()
	if p.state == msgs.StateArrived || p.malformed || n.conclude(p) {
		return
	}

	for _, door := range p.opened {
		if p.state != msgs.StateUnreachable && !p.route.Crosses(door) {
			n.plan(p, monitor.Trouble{})
			p.chance = "door " + n.chart.Site.Doors[door].Name + " is open again"
		}
	}
	if p.cleared != "" && p.state != msgs.StateUnreachable {
		p.plugs = nil
		n.plan(p, monitor.Trouble{})
		p.chance = p.cleared
	}
	p.opened, p.cleared = nil, ""
	if p.state == msgs.StateBlocked && n.worthRetrying(p, now) {
		p.since, p.plugs = now-outOfSight, nil
		n.plan(p, p.setback)
		p.chance = "what was shut may have opened"
	}

	if p.state == msgs.StatePlanning {
		if routes, done := n.planner.Work(budget); done {
			n.adopt(p, routes)
		}
	} else if p.bypassing {
		n.bypass(p)
	}
}

// bypass seeks an alternative with a little of each cycle, since nothing waits for it.
func (n *Node) bypass(p *pursuit) {
	budget := thought / 10
	if r, done := n.planner.Bypassed(&budget); done {
		if p.bypassing = false; r != nil {
			p.others = append(p.others, alternative{r, r.Summary()})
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
func (n *Node) adopt(p *pursuit, routes []*planner.Route) {
	message := msgs.BPlan{
		Header:      n.header(),
		IntentionID: p.intention.ID,
		Cause:       cmp.Or(p.chance, p.setback.Reason),
		Failed:      p.chance == "" && p.setback.Reason != "",
	}
	path := msgs.Path{Header: message.Header}

	if len(routes) == 0 {
		n.giveWay(p)
		message.Cause, message.Failed = p.setback.Reason, true
	} else {
		p.state = msgs.StateDriving
		p.leg = leg{
			route:     routes[0],
			rules:     append(bplan.Derive(n.chart, routes[0]), n.own.Rules...),
			bypassing: len(routes) == 1 && n.planner.Bypass(routes[0]),
		}
		for _, r := range routes[1:] {
			p.others = append(p.others, alternative{r, r.Summary()})
		}
		p.progress.Rerouted(n.port.Now())
		aside := p.route.Heading(0).Unturn(n.senses.pose().Heading()).Angle()
		if p.setback.Reason != "" && p.hope == 0 { // it has been reported in full
			p.timeliness = monitor.Timeliness{}
		}
		p.timeliness.Promise(p.route.TimeFrom(aside), p.setback)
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
	p.state, p.blockedAt, p.hope, p.leg = msgs.StateBlocked, n.port.Now(), 0, leg{}

	switch ruledOut := n.lattice.RuledOut(at, p.goal); {
	case ruledOut != "":
		p.state = msgs.StateUnreachable
		p.setback = monitor.Trouble{
			Cause: msgs.CauseMap, Reason: ruledOut, Remedy: "move the goal, or correct the site",
		}
	case n.lattice.Aground(at):
		p.setback = monitor.Trouble{
			Cause: msgs.CauseMap, Reason: "the map leaves the robot no room to move from where it is",
			Remedy: "move the robot onto free floor, or " + monitor.TellPose,
		}
	case n.senses.vigil.Unproven():
		p.setback = monitor.Trouble{
			Cause: msgs.CauseLost, Reason: "there seems to be no way, but " + monitor.Misfit.Reason,
			Remedy: monitor.Misfit.Remedy,
		}
	default:
		reason, remedy, doorsAlone := n.memory.Describe(p.since, p.goal)
		if p.setback = (monitor.Trouble{Cause: msgs.CauseObstacle, Reason: reason, Remedy: remedy}); doorsAlone {
			p.setback.Cause = msgs.CauseDoor
		}
	}
}
