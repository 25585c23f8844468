package negotiation

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

const (
	// partNode is the node of an offer's task that is the part itself. Any hold comes after it.
	partNode = 1

	// wordTime is how many seconds it takes for a helper's word to come, and to be acted on.
	wordTime = 1.0

	// beside is how near, in metres, a helper comes to a spot where the lead is to stand.
	beside = 1.5
)

// terms are what is asked of a helper. Their times are the scheduler's seconds.
type terms struct {
	opens float64    // when the part may start
	meets float64    // when the lead needs it
	by    float64    // when it must be done
	hold  float64    // how long the helper is then to stay
	spot  msgs.Place // where the lead stands during the hold, if that is known

	countered bool // by has been moved towards a counter-offer
	insists   bool // the part may displace work of less worth
	gated     bool // the helper must wait for the lead's word before it starts
}

// booking is where a step stands in the timetable.
type booking struct {
	missions.Step
	start, end float64
	position   int     // the index of its stop
	journey    float64 // s of driving before it, if it is a goto
}

// bookings returns, in order, the bookings of a mission's steps that pass a test.
func (l Lead) bookings(m *missions.Mission, wanted func(node int) bool) (found []booking) {
	stops := l.Agenda.View().Stops()
	for i := range stops {
		if stops[i].Job() != &m.Job {
			continue
		}
		at := stops[i].Start
		for _, s := range m.Steps(stops[i].Steps) {
			seconds, _ := executive.Estimate(l.Beliefs.Travel, s)
			b := booking{Step: s, start: at, end: min(at+seconds, stops[i].End()), position: i}
			if s.IsGoto() {
				b.journey = stops[i].Leg.Time
			}
			if s.Live() && wanted(s.Node) {
				found = append(found, b)
			}
			at = b.end
		}
	}
	return found
}

// dependants returns the nodes of this robot's own steps that wait for the part.
func (n *negotiation) dependants() []int {
	m := n.Mission
	return slices.DeleteFunc(m.Remaining(), func(node int) bool {
		return !m.Tree.Waits(node, n.Node) || m.Part(node) != nil || m.Step(node).IsClosing()
	})
}

// bookedDependants returns the bookings of the steps that wait for a part.
func (l Lead) bookedDependants(n *negotiation) []booking {
	dependants := n.dependants()
	return l.bookings(n.Mission, func(node int) bool { return slices.Contains(dependants, node) })
}

// wanted reports whether the timetable has a use for a part.
func (l Lead) wanted(n *negotiation) bool {
	if n.Stage != missions.Agreed {
		return len(l.bookings(n.Mission, func(node int) bool { return node == n.Node })) > 0
	}
	return len(n.dependants()) == 0 || l.Agenda.View().Reviewing() || len(l.bookedDependants(n)) > 0
}

// lastUse returns the latest that a part could be done and still count, if all else made way.
func (l Lead) lastUse(n *negotiation) float64 {
	last := clock.Seconds(n.Mission.Due) - wordTime
	for _, b := range l.bookedDependants(n) {
		last -= b.end - b.start
		last -= b.journey
	}
	return last
}

// termsFor returns the terms that suit the timetable as it stands. A helper that has driven somewhere for a
// call of this robot's stays there until the call is over.
func (l Lead) termsFor(n *negotiation) terms {
	m := n.Mission
	t := terms{by: l.lastUse(n), gated: n.Gated()}

	for _, b := range l.bookings(m, func(node int) bool { return m.Tree.Waits(n.Node, node) }) {
		t.opens = b.end
	}
	for _, other := range m.Parts {
		if other.Stage == missions.Agreed && m.Tree.Waits(n.Node, other.Node) {
			t.opens = max(t.opens, other.Promised)
		}
	}

	waiting := l.bookedDependants(n)
	if len(waiting) == 0 {
		return t
	}
	first := waiting[0]
	t.meets = first.start - first.journey
	t.by = min(t.by, t.meets+l.Agenda.View().Leeway(first.position)-wordTime)

	isGoto := func(node msgs.TaskNode) bool { return node.Kind == msgs.TaskGoto }
	if first.Task().Kind == msgs.TaskDo && slices.ContainsFunc(m.Tree.Task(n.Node), isGoto) {
		t.hold = max(wordTime, first.end-first.start)
		for node, before := range m.Tree.Nodes[:first.Node] {
			if isGoto(before) && !m.Tree.Within(node, n.Node) && m.Tree.Waits(first.Node, node) {
				t.spot = before.Place
			}
		}
	}
	return t
}

// orderFor returns a part on its terms, as a mission for the helper.
func (l Lead) orderFor(n *negotiation) team.Order {
	m, t := n.Mission, n.terms
	sinceRelease := func(at float64) time.Duration { return max(0, clock.Duration(at)-m.Release()) }

	nodes := []msgs.TaskNode{{Kind: msgs.TaskSequence, Opens: sinceRelease(t.opens)}}
	for i, node := range m.Tree.Task(n.Node) {
		if i > 0 {
			node.Parent += partNode
		}
		at := node.Place
		at.Radius = min(at.Radius, t.spot.Radius) // 0 for a task that is no goto, or if the lead has no spot
		if at.Radius > 0 && l.Beliefs.Site.IsAt(t.spot.Floor, geom.Point{X: t.spot.X, Y: t.spot.Y}, at) {
			node.Place.Radius = max(node.Place.Radius, beside)
		}
		nodes = append(nodes, node)
	}
	if t.hold > 0 {
		nodes = append(nodes, msgs.TaskNode{
			Kind: msgs.TaskWait, Wait: clock.Duration(t.hold), Opens: sinceRelease(min(t.meets, t.by) - wordTime),
		})
	}

	goal := msgs.MissionGoal{
		ID: l.member.NewID(), Name: m.Name, Robot: n.Helper(), Task: nodes, Age: l.Beliefs.Now() - m.Release(),
		Importance: max(0, (m.Importance+1)*n.Stake()-1),
	}
	if t.by < schedule.Never/2 {
		goal.Deadline = max(time.Nanosecond, sinceRelease(t.by+t.hold))
	}
	return team.Order{Goal: goal, Help: &team.Help{
		Lead: l.Robot, Mission: m.ID, Insists: t.insists, Gated: t.gated, Holds: t.hold > 0,
	}}
}
