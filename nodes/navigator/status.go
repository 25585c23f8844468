package navigator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
)

// unknown is the distance and time to go without a plan.
var unknown = math.Inf(1)

// startingUp is how long a robot may stay in one spot before that adds to its time to go.
const startingUp = 2 * time.Second

// list builds one of a status's lists. A message is never changed once sent, so a list that
// has changed needs new memory. An unchanged list is sent again.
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

// lists holds the lists of a status.
type lists struct {
	behaviours   list[msgs.Activation]
	shutDoors    list[string]
	alternatives list[msgs.Alternative]
}

// status returns the status of this cycle.
func (n *Node) status(choice controller.Choice) msgs.NavigatorStatus {
	pose := n.sensors.pose()
	status := msgs.NavigatorStatus{
		Header:        n.header(),
		IntentionID:   n.idleID,
		State:         msgs.StateIdle,
		DistanceToGo:  unknown,
		TimeToGo:      unknown,
		Pose:          msgs.PlanarPose(pose.X, pose.Y, pose.Yaw),
		Opportunities: n.sightings.Opportunities,
	}
	status.Uncertainty, status.YawUncertainty = n.sensors.uncertainty()

	for _, activation := range choice.Activations {
		n.lists.behaviours.add(activation)
	}
	for door := range n.shutDoors {
		n.lists.shutDoors.add(n.costmap.Site.Doors[door].Name)
	}

	goodness, competence, conflict := monitor.Full, monitor.Full, monitor.Conflict(0)
	if g := n.active; g != nil {
		g.conflict.Observe(choice.Conflict)
		n.report(g, &status)
		goodness, competence, conflict = g.goodness, g.competence, g.conflict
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

// report fills in what a status says of the active goal, and judges its plan. While a plan
// that has not failed is being replaced, its last judgement stands.
func (n *Node) report(g *activeGoal, status *msgs.NavigatorStatus) {
	at, top := n.sensors.pose().Point, n.costmap.Model.Speed
	status.IntentionID, status.State = g.intention.ID, g.state
	distance := at.Distance(g.goal.Centre())

	switch {
	case g.state == msgs.StateArrived || g.passing.coasting:
		status.State = msgs.StateArrived
		status.Satisfaction, status.DistanceToGo, status.TimeToGo = 1, 0, 0
		g.goodness, g.competence = monitor.Full, monitor.Full
		return

	case g.aside.going:
		status.State, g.competence = msgs.StateBlocked, monitor.Degree{Trouble: g.aside.blocked}
		return

	case g.state == msgs.StateDriving && g.arrival.begun:
		status.DistanceToGo = max(distance, grid.Pitch)
		status.TimeToGo = grid.Pitch/top.Linear + math.Abs(g.arrival.turn)/top.Angular +
			g.arrival.stalled.Seconds()
		g.goodness, g.competence = monitor.Full, n.sensors.localised()

	case g.state == msgs.StateDriving:
		here := g.route.Points[g.index]
		status.DistanceToGo = max(g.toGo(at), grid.Pitch)
		status.TimeToGo = here.Time + max(0, g.progress.Stalled()-startingUp).Seconds() +
			(status.DistanceToGo-min(here.Distance, status.DistanceToGo)+g.detour+grid.Pitch)/top.Linear

		distance = max(distance, status.DistanceToGo)
		g.goodness = n.routes.Goodness(here)
		g.competence = n.competence(g, status.TimeToGo)
		if turn := n.team.waitDegree(); turn.Truth < 1 {
			status.Awaits = n.team.heldBy
			g.competence = monitor.Degree{Truth: min(turn.Truth, g.competence.Truth), Trouble: turn.Trouble}
		}
		if n.team.waitDegree().Truth == 0 || g.standstill.Moving() == 0 {
			status.State, status.DistanceToGo, status.TimeToGo = msgs.StateBlocked, unknown, unknown
		}
		for _, other := range g.alternatives {
			adequacy := n.doorsOpen(other.route, 0).And(other.way.Goodness, monitor.Trouble{}).Truth
			n.lists.alternatives.add(msgs.Alternative{Way: other.way, Adequacy: math.Round(100*adequacy) / 100})
		}

	default:
		if g.setback.Reason != "" {
			g.competence = monitor.Degree{Truth: g.interimCompetence, Trouble: g.setback}
		}
		if g.malformed || g.state == msgs.StateBlocked || !n.costmap.Clearance.Sees(at, g.goal.Centre()) {
			distance = unknown
		}
	}

	back := g.goal.Centre().Distance(g.errand.Centre())
	status.DistanceToGo, status.TimeToGo = status.DistanceToGo+back, status.TimeToGo+back/top.Linear
	switch {
	case g.looking:
		g.competence = g.competence.And(doubtfulCompetence, lookingTrouble)
	case g.inspection.phase > prospecting:
		g.competence = g.competence.And(monitor.ReplanCompetence, g.inspection.trouble())
	case distance != unknown && status.Uncertainty != unknown:
		status.Satisfaction = monitor.Satisfaction(g.goal, distance, n.sensors.aimSigma())
	}
}

// competence is the truth of the plan's preconditions: its doors will be open, its way is
// passable, and the robot makes progress, keeps to its time and knows where it is.
func (n *Node) competence(g *activeGoal, timeToGo float64) monitor.Degree {
	degree := g.timeliness.Degree(timeToGo).
		And(max(g.progress.Passable(), monitor.ReplanCompetence), monitor.Pinched)
	advancing := min(g.progress.Advancing(), g.standstill.Moving())
	switch {
	case g.progress.Waiting():
		degree = degree.And(advancing, monitor.People)
	case g.setback.Reason != "" && g.standstill.Moving() < 1:
		degree = degree.And(advancing, g.setback)
	default:
		degree = degree.And(advancing, monitor.Stuck)
	}

	localised, open := n.sensors.localised(), n.doorsOpen(g.route, g.index)
	return degree.And(localised.Truth, localised.Trouble).And(open.Truth, open.Trouble)
}

// doorsOpen is the truth that the doors of a route will be open, for a robot at one of its points.
func (n *Node) doorsOpen(r *planner.Route, index int) monitor.Degree {
	return n.routes.DoorsOpen(n.memory, r, index, n.port.Now())
}
