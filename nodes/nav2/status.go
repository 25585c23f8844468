package nav2

import (
	"math"

	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

// unknown is the distance and time to go without a plan, and the uncertainty without a pose.
var unknown = math.Inf(1)

// status returns the status of this cycle.
func (n *Node) status() msgs.NavigatorStatus {
	status := msgs.NavigatorStatus{
		Header: n.header(), IntentionID: n.idleID, State: msgs.StateIdle,
		DistanceToGo: unknown, TimeToGo: unknown,
		Pose: msgs.PlanarPose(n.pose.X, n.pose.Y, n.pose.Yaw), Uncertainty: unknown, YawUncertainty: unknown,
		Opportunities: n.sightings.Opportunities, ShutDoors: n.shutDoors(),
	}
	if n.pose.known {
		status.Uncertainty, status.YawUncertainty = n.pose.sigma, n.pose.yawSigma
	}

	goodness, competence := monitor.Full, monitor.Full
	if j := n.active; j != nil {
		status.IntentionID, status.State = j.intention.ID, j.state
		goodness, competence = n.report(j, &status)
	}
	if n.halt.Reason != "" {
		status.State, competence = msgs.StateHalted, monitor.Degree{Trouble: n.halt}
	}
	monitor.Assess(&status, goodness, competence, 0)
	return status
}

// report fills in what a status says of a journey, and judges its plan.
func (n *Node) report(j *journey, status *msgs.NavigatorStatus) (goodness, competence monitor.Degree) {
	switch {
	case j.state == msgs.StateArrived:
		status.Satisfaction, status.DistanceToGo, status.TimeToGo = 1, 0, 0
		return monitor.Full, monitor.Full
	case j.state == msgs.StatePlanning && j.setback.Reason == "":
		return monitor.Full, monitor.Full
	case j.state != msgs.StateDriving:
		return monitor.Full, monitor.Degree{Trouble: j.setback}
	}

	here, now, memory := n.wayAhead(j), n.port.Now(), n.sightings.Memory
	direct := n.pose.Distance(j.goal.Centre())
	status.DistanceToGo = max(here.Distance, direct, grid.Pitch)
	status.TimeToGo = n.pace * max(here.Time, status.DistanceToGo/n.costmap.Model.Speed.Linear)
	status.Satisfaction = monitor.Satisfaction(j.goal, status.DistanceToGo, monitor.OfParticles(n.pose.sigma))

	competence = j.degree(status.TimeToGo).
		And(monitor.Localised(monitor.OfParticles(n.pose.sigma)), monitor.Unsure).
		Weaker(n.routes.DoorsOpen(memory, j.route, j.index, now))
	if j.standstill.Moving() == 0 {
		status.State, status.DistanceToGo, status.TimeToGo = msgs.StateBlocked, unknown, unknown
	}
	for _, other := range j.alternatives {
		way := other.Summary()
		way.Time *= n.pace
		adequacy := min(n.routes.DoorsOpen(memory, other, 0, now).Truth, way.Goodness)
		status.Alternatives = append(status.Alternatives, msgs.Alternative{Way: way, Adequacy: adequacy})
	}
	return n.routes.Goodness(here), competence
}

// wayAhead describes what is left: by Nav2's plan as far as that goes, and by Milou's route from there.
func (n *Node) wayAhead(j *journey) planner.Waypoint {
	if j.followed == nil || j.sent < 0 {
		return j.route.Points[j.index]
	}
	index, _ := j.followed.Nearest(n.pose.Point)
	here, rest := j.followed.Points[index], j.route.Points[j.sent]
	if rest.Goodness() < here.Goodness() {
		here, rest = rest, here
	}
	here.Distance, here.Time = here.Distance+rest.Distance, here.Time+rest.Time
	return here
}
