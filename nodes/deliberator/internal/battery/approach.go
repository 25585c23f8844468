package battery

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/berths"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
)

const (
	// nearDock is the distance within which trouble is put down to the dock, in metres.
	nearDock = 2.0

	// A robot that sees the dock from up to inSight metres, and has no way to it, does not wait there. It would
	// stand in the way of the one that must come out.
	inSight = 6.0

	// A dock is blocked once the robot has had no way to it for blockedAfter, or has driven near it for
	// circlingAfter and come no nearer by headway metres. It has only briefly if the dock was blocked before.
	blockedAfter, circlingAfter, briefly = 2 * time.Second, 10 * time.Second, 3 * time.Second
	headway                              = 0.15

	// Every thoroughEvery-th try is as long as the first, in case the way round an obstacle takes time.
	thoroughEvery = 8

	// heldAfter is how long the robot bears any other hold-up, if it has another dock to go to.
	heldAfter = 45 * time.Second
)

// approach tells when a journey to a dock is not worth its charge. To go on trying would use what the robot
// needs for waiting.
type approach struct {
	journey  *executive.Intention
	nearest  float64       // m; the least distance from the dock on that journey
	nearerAt time.Duration // when the robot last came nearer

	opportunities []msgs.Opportunity // as of the last status that was looked at
}

// blocked follows a journey to a dock, and reports whether to give it up.
func (a *approach) blocked(m *Monitor, i *executive.Intention) bool {
	b, now, attempt := m.Beliefs, m.Beliefs.Now(), i.Attempt()
	status, dock := &b.Status, m.Docks.Target()
	if a.journey != i {
		*a = approach{journey: i, nearest: math.Inf(1)}
	}
	a.opportunities = status.Opportunities

	distance := b.DistanceTo(dock)
	sees := b.OnFloorOf(dock) && distance < inSight &&
		!b.Site.On(dock.Floor).BehindWall(b.Position(), berths.Centre(dock))
	near := sees && distance < nearDock
	// A robot that cannot be heard is taken for a person, so people at the dock count as blocking it.
	waits := slices.Contains([]string{msgs.CauseDoor, msgs.CauseLift, msgs.CauseRobot, msgs.CauseLost},
		status.Cause) || status.Cause == msgs.CausePeople && !near
	if !near || waits || distance < a.nearest-headway || distance <= dock.Radius {
		a.nearest, a.nearerAt = distance, now
	}
	if waits {
		return attempt.Stalled() >= heldAfter && m.Docks.HasOther(dock)
	}

	patience := circlingAfter
	if m.Docks.Failures(dock)%thoroughEvery > 0 {
		patience = briefly
	}
	noWay := status.State == msgs.StateBlocked && attempt.BlockedFor(b.Worked()) >= blockedAfter
	return noWay && (sees || m.Docks.HasOther(dock)) || now-a.nearerAt >= patience
}

// reason says why the journey is given up.
func (a *approach) reason(m *Monitor) string {
	if status := &m.Beliefs.Status; status.Reason != "" && status.Cause != msgs.CauseLate {
		return status.Reason
	}
	return "something keeps the robot from " + m.Docks.Target().Name
}

// cleared reports whether the navigator has seen a way open since this was last asked.
func (a *approach) cleared(m *Monitor) bool {
	before := a.opportunities
	a.opportunities = m.Beliefs.Status.Opportunities
	return slices.ContainsFunc(a.opportunities, func(o msgs.Opportunity) bool {
		return !slices.Contains(before, o)
	})
}
