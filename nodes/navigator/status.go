package navigator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
)

// unknown is the distance and time to go without a plan.
var unknown = math.Inf(1)

// startingUp is how long a robot may stay in one spot before that adds to its time to go.
const startingUp = 2 * time.Second

// list is one of a status's lists. A message is never changed, so a list that has
// changed needs new memory, and one that has not is sent again.
type list[T any] struct{ draft, sent []T }

func (l *list[T]) add(item T) { l.draft = append(l.draft, item) }

func (l *list[T]) send(same func(a, b T) bool) []T {
	if !slices.EqualFunc(l.draft, l.sent, same) {
		l.sent = append([]T(nil), l.draft...)
	}
	l.draft = l.draft[:0]
	return l.sent
}

func equal[T comparable](a, b T) bool { return a == b }

// lists are those of a status.
type lists struct {
	behaviours   list[msgs.Activation]
	shutDoors    list[string]
	alternatives list[msgs.Alternative]
}

// status reports on the cycle.
func (n *Node) status(choice controller.Choice) msgs.NavigatorStatus {
	pose := n.senses.pose()
	status := msgs.NavigatorStatus{
		Header:        n.header(),
		IntentionID:   n.idleID,
		State:         msgs.StateIdle,
		DistanceToGo:  unknown,
		TimeToGo:      unknown,
		Pose:          msgs.PlanarPose(pose.X, pose.Y, pose.Yaw),
		Opportunities: n.opportunities,
	}
	status.Uncertainty, status.YawUncertainty = n.senses.uncertainty()

	for _, activation := range choice.Activations {
		n.lists.behaviours.add(activation)
	}
	for door := range n.senses.perception.Doors.Shut {
		n.lists.shutDoors.add(n.chart.Site.Doors[door].Name)
	}

	goodness, competence, conflict := monitor.Full, monitor.Full, monitor.Conflict(0)
	if p := n.pursuit; p != nil {
		p.conflict.Observe(choice.Conflict)
		n.report(p, &status)
		goodness, competence, conflict = p.goodness, p.competence, p.conflict
	}
	if n.halt.Reason != "" {
		status.State, competence = msgs.StateHalted, monitor.Degree{Trouble: n.halt}
	}
	monitor.Assess(&status, goodness, competence, conflict)

	status.Behaviours, status.ShutDoors = n.lists.behaviours.send(equal), n.lists.shutDoors.send(equal)
	status.Alternatives = n.lists.alternatives.send(func(a, b msgs.Alternative) bool {
		return a.Adequacy == b.Adequacy && a.Way.Time == b.Way.Time && a.Way.Distance == b.Way.Distance
	})
	return status
}

// report fills in what a status says of a pursuit, and judges its plan. While a
// plan that has not failed is being replaced, the judgement of it stands.
func (n *Node) report(p *pursuit, status *msgs.NavigatorStatus) {
	at, top := n.senses.pose().Point, n.chart.Model.Speed
	status.IntentionID, status.State = p.intention.ID, p.state
	distance := at.Distance(p.goal.Centre())

	switch {
	case p.state == msgs.StateArrived:
		status.Satisfaction, status.DistanceToGo, status.TimeToGo = 1, 0, 0
		p.goodness, p.competence = monitor.Full, monitor.Full
		return

	case p.state == msgs.StateDriving && p.finish.begun:
		status.DistanceToGo = max(distance, grid.Pitch)
		status.TimeToGo = grid.Pitch/top.Linear + math.Abs(p.finish.turn)/top.Angular + p.finish.stalled.Seconds()
		p.goodness, p.competence = monitor.Full, n.localised()

	case p.state == msgs.StateDriving:
		here := p.route.Points[p.index]
		status.DistanceToGo = max(p.toGo(at), grid.Pitch)
		status.TimeToGo = here.Time + max(0, p.progress.Stalled()-startingUp).Seconds() +
			(status.DistanceToGo-min(here.Distance, status.DistanceToGo)+p.detour+grid.Pitch)/top.Linear

		distance = max(distance, status.DistanceToGo)
		p.goodness = monitor.Full.And(here.Goodness(), p.flaw(here))
		p.competence = n.competence(p, status.TimeToGo)
		if turn := n.team.turn(); turn.Truth < 1 {
			status.Awaits = n.team.heldBy
			p.competence = monitor.Degree{Truth: min(turn.Truth, p.competence.Truth), Trouble: turn.Trouble}
			if turn.Truth == 0 {
				status.State, status.DistanceToGo, status.TimeToGo = msgs.StateBlocked, unknown, unknown
			}
		}
		for _, other := range p.others {
			adequacy := n.doorsOpen(other.route, 0).And(other.way.Goodness, monitor.Trouble{}).Truth
			n.lists.alternatives.add(msgs.Alternative{Way: other.way, Adequacy: math.Round(100*adequacy) / 100})
		}

	default:
		if p.setback.Reason != "" {
			p.competence = monitor.Degree{Truth: p.hope, Trouble: p.setback}
		}
		if p.malformed || p.state == msgs.StateBlocked || !n.chart.Clearance.Sees(at, p.goal.Centre()) {
			distance = unknown
		}
	}

	if distance != unknown && status.Uncertainty != unknown {
		status.Satisfaction = monitor.Satisfaction(p.goal, distance, status.Uncertainty)
	}
}

// flaw says what limits the goodness of the rest of a route.
func (p *pursuit) flaw(here planner.Waypoint) monitor.Trouble {
	zone := here.Flaw()
	if zone == nil {
		return monitor.Trouble{Cause: msgs.CauseMap, Reason: "the way is narrow", Remedy: "open a wider way"}
	}
	if zone != p.flawed {
		p.flawed, p.zoneFlaw = zone, monitor.Trouble{
			Cause: msgs.CauseMap, Reason: "the way leads through " + zone.Name,
			Remedy: "open a way round " + zone.Name,
		}
	}
	return p.zoneFlaw
}

// competence is the truth of the plan's preconditions: that its doors will be open, its way
// is passable, and the robot is getting on, keeps to its time and knows where it is.
func (n *Node) competence(p *pursuit, timeToGo float64) monitor.Degree {
	degree := p.timeliness.Degree(timeToGo).And(max(p.progress.Passable(), monitor.Hope), monitor.Pinched)
	if p.progress.Waiting() {
		degree = degree.And(p.progress.Advancing(), monitor.People)
	}
	degree = degree.And(p.progress.Advancing(), monitor.Stuck)

	localised, open := n.localised(), n.doorsOpen(p.route, p.index)
	return degree.And(localised.Truth, localised.Trouble).And(open.Truth, open.Trouble)
}

func (n *Node) localised() monitor.Degree {
	uncertainty, _ := n.senses.uncertainty()
	return monitor.Full.And(monitor.Localised(uncertainty), monitor.Unsure).
		And(n.senses.vigil.Trust(), monitor.Misfit)
}

// doorsOpen is the truth that the doors of a route will be open, for a robot at one of its points.
func (n *Node) doorsOpen(r *planner.Route, index int) monitor.Degree {
	degree := monitor.Full
	for found := range n.memory.ShutDoors(r, index) {
		travel := r.Points[index].Time - r.Points[found.Index].Time
		age := n.port.Now() - found.Seen + time.Duration(travel*float64(time.Second))
		if _, known := n.doubts[found.What]; !known {
			n.doubts[found.What] = monitor.ShutDoor(found.What, "may still be shut")
		}
		degree = degree.And(1-msgs.StillShut(age, found.StaysShut), n.doubts[found.What])
	}
	return degree
}
