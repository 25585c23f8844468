package navigator

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/behave"
	"github.com/milou-robot/milou/nodes/navigator/internal/field"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/route"
)

const (
	// The field is made again once the robot has moved fieldDrift metres, and
	// every fieldCycles if what is sensed has changed. Safety never waits for it.
	fieldCycles = 5
	fieldDrift  = 0.7

	// The planner hears of unmapped obstacles that add longestDetour metres to
	// the way, at most once in learningPause.
	longestDetour = 1.5
	learningPause = 3 * time.Second

	// plugAhead is how far down the way a stuck robot blames, in metres.
	plugAhead = 0.45
)

// unknown is the distance and time to go without a plan.
var unknown = math.Inf(1)

// drive fills in the situation for the behaviours. If the plan is no longer
// adequate it starts on another instead, and returns false.
func (n *Node) drive(p *pursuit, s *behave.Situation) bool {
	index, inSight := p.route.Nearest(s.Pose.Point)
	if !inSight {
		n.plan(p, "the robot has strayed from its route")
		return false
	}
	p.index = index

	for found := range n.memory.ShutDoors(p.route, max(index-1, 0)) {
		if found.Seen >= p.since {
			n.plan(p, found.What+" is shut")
			return false
		}
	}

	descent, toGo := n.descend(p, s.Pose.Point), p.toGo(s.Pose.Point)
	sensed := descent.Pinched && n.senses.perception.Senses(descent.Points[descent.Pinch])
	p.progress.Observe(s.Pose.Point, toGo, descent, sensed)
	if p.progress.Passable() == 0 || p.progress.Advancing() == 0 {
		n.block(p, descent)
		return false
	}
	if n.outgrown(p, descent) {
		n.plan(p, "")
		p.chance = "unmapped obstacles are in the way"
		return false
	}

	near := geom.BoxAround(s.Pose.Point).Grow(n.controller.Horizon(s.Velocity))
	n.points = n.chart.AppendEdges(n.points[:0], near)
	n.points = n.senses.perception.AppendUnmapped(n.points, near)
	n.points = n.senses.perception.AppendLatest(n.points, near)
	n.tooClose = n.senses.perception.AppendTooClose(n.tooClose[:0])

	s.Clearance, s.Walls, s.Obstacles, s.TooClose = &n.field.Clearance, p.walls, n.points, n.tooClose
	s.Descent, s.ToGo, s.Course, s.Stuck = descent, toGo, p.route.Heading(index), p.progress.Escaping()
	return true
}

// toGo returns the distance that remains from a point near the route.
func (l *leg) toGo(at geom.Point) float64 {
	const lead = 4 // points; the way from beside the route joins it gradually

	next := l.route.Points[min(l.index+lead, len(l.route.Points)-1)]
	return at.Distance(next.Point) + next.Distance
}

// descend returns the way down the field, which it renews when that is due.
func (n *Node) descend(p *pursuit, at geom.Point) field.Descent {
	stale := p.fieldAge == 0 || at.Distance(n.field.Centre()) > fieldDrift
	if p.fieldAge%fieldCycles == 0 {
		p.walls = n.senses.perception.Walls.Find()
		stale = stale || !slices.Equal(n.unmapped(p, n.field.Clearance.Box()), p.unmapped)
	}
	p.fieldAge++

	if !stale {
		if descent := n.field.Descend(at); len(descent.Points) > 0 {
			return descent
		}
	}

	box := n.field.Window(at).Box()
	p.unmapped = append(p.unmapped[:0], n.unmapped(p, box)...)
	n.points = n.chart.AppendEdges(n.points, box)

	n.field.Reset(at, n.points)
	p.exit = n.field.AimAlong(p.route, p.index)
	n.field.Grow()
	return n.field.Descend(at)
}

// unmapped fills n.points with what a field is to avoid besides the map.
func (n *Node) unmapped(p *pursuit, box geom.Box) []geom.Point {
	n.points = append(n.senses.perception.AppendUnmapped(n.points[:0], box), p.plugs...)
	for door, seen := range n.senses.perception.Doors.Shut {
		if seen >= p.since {
			n.points = slices.AppendSeq(n.points, n.chart.Site.Doors[door].Points(grid.Pitch))
		}
	}
	return n.points
}

// outgrown reports whether the way round unmapped obstacles is too long to be
// left to the field, which sees only so far. The planner is then told of them.
func (n *Node) outgrown(p *pursuit, descent field.Descent) bool {
	planned := p.route.Points[p.index].Distance - p.route.Points[p.exit].Distance
	if descent.Pinched || len(p.unmapped) == 0 || descent.Length() < planned+longestDetour ||
		n.port.Now()-p.learnedAt < learningPause {
		return false
	}

	// The field found no way through where the route is tightest.
	tightest := slices.MinFunc(p.route.Points[p.index:max(p.exit, p.index)+1], func(a, b route.Waypoint) int {
		return cmp.Compare(n.field.Clearance.At(a.Point), n.field.Clearance.At(b.Point))
	})
	if n.field.Clearance.At(tightest.Point) >= n.chart.Room.Need() {
		return false
	}
	return n.learn(p, tightest.Point)
}

// learn tells the planner's memory of a pinch and of all that is in the local
// grid, and reports whether any of it is news.
func (n *Node) learn(p *pursuit, pinch geom.Point) bool {
	box := n.senses.perception.Extent()
	n.points = n.senses.perception.AppendUnmapped(n.chart.AppendEdges(n.points[:0], box), box)
	n.sensed.Measure(grid.Covering(box), n.points)

	p.learnedAt = n.port.Now()
	return n.memory.Learn(p.learnedAt, p.since, pinch, &n.sensed)
}

// block remembers that the way ahead is blocked, and plans another.
func (n *Node) block(p *pursuit, descent field.Descent) {
	where := p.route.Points[min(p.index+3, len(p.route.Points)-1)].Point
	switch {
	case descent.Pinched:
		where = descent.Points[descent.Pinch]
	case len(descent.Points) > 0:
		where = descent.Ahead(plugAhead)
		p.plugs = append(p.plugs, where)
	}

	if n.learn(p, where) {
		n.plan(p, route.Passage(where)+" is blocked")
	} else {
		n.adopt(p, nil)
	}
}

// report fills in what a status says of a pursuit, and judges its plan. While a
// plan that has not failed is being replaced, the judgement of it stands.
func (n *Node) report(p *pursuit, status *msgs.NavigatorStatus) {
	at := n.senses.pose().Point
	status.IntentionID, status.State = p.intention.ID, p.state
	distance := at.Distance(p.goal.Centre())

	switch p.state {
	case msgs.StateArrived:
		status.Satisfaction, status.DistanceToGo, status.TimeToGo = 1, 0, 0
		p.goodness, p.competence = monitor.Full, monitor.Full
		return

	case msgs.StateDriving:
		here := p.route.Points[p.index]
		status.DistanceToGo = max(p.toGo(at), grid.Pitch)
		status.TimeToGo = here.Time + p.progress.Stalled().Seconds() +
			(status.DistanceToGo-min(here.Distance, status.DistanceToGo)+grid.Pitch)/n.chart.Model.Speed.Linear

		distance = max(distance, status.DistanceToGo)
		p.goodness, p.competence = monitor.Full.And(here.Goodness(), here.Flaw()), n.competence(p)

	default:
		if p.setback != "" {
			p.competence = monitor.Degree{Reason: p.setback}
		}
		if p.malformed || !n.senses.placed ||
			p.state == msgs.StateBlocked || !n.chart.Clearance.Sees(at, p.goal.Centre()) {
			distance = unknown
		}
	}

	if distance != unknown {
		status.Satisfaction = monitor.Satisfaction(p.goal, distance, status.Uncertainty)
	}
}

// competence is the truth of the plan's preconditions: that its doors will be
// open, its way is passable, and the robot is getting on and knows where it is.
func (n *Node) competence(p *pursuit) monitor.Degree {
	degree := monitor.Full.
		And(p.progress.Passable(), "the way ahead looks blocked").
		And(p.progress.Advancing(), "the robot is making no headway").
		And(monitor.Localised(n.senses.uncertainty()), "the robot is unsure where it is")

	for found := range n.memory.ShutDoors(p.route, p.index) {
		travel := p.route.Points[p.index].Time - p.route.Points[found.Index].Time
		age := n.port.Now() - found.Seen + time.Duration(travel*float64(time.Second))
		degree = degree.And(1-msgs.StillShut(age), found.What+" may still be shut")
	}
	return degree
}
