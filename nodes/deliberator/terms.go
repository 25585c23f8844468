package deliberator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// helpRoot is the node of an offer's task that is the part itself. Any hold comes after it.
const helpRoot = 1

// wordTime is how many seconds it takes for a helper's word to come, and to be acted on.
const wordTime = 1.0

// beside is how near, in metres, a helper comes to a spot where the lead is to stand.
const beside = 1.5

// gated reports whether a step waits for a task that is not done, or for the word of the robot
// that it helps.
func (m *mission) gated(node int) bool {
	if m.help != nil && m.help.Gated {
		return true
	}
	return !m.tree.Plain && !slices.Contains(m.tree.Next(m.state), node)
}

// booking is where a step stands in the timetable.
type booking struct {
	step
	start, end float64
	stop       int
}

// bookings returns those of a mission's steps that pass a test, in order.
func (d *Node) bookings(m *mission, wanted func(node int) bool) (found []booking) {
	stops := d.tour.Stops()
	for i := range stops {
		if stops[i].Job() != &m.job {
			continue
		}
		at := stops[i].Start
		for _, s := range stepsOf(m, stops[i].Steps) {
			end := min(at+actorFor(s).specify(d, s).time, stops[i].End())
			if m.tree.Live(m.state, s.node) && wanted(s.node) {
				found = append(found, booking{s, at, end, i})
			}
			at = end
		}
	}
	return found
}

// dependants returns this robot's own steps that wait for a part.
func (k *deal) dependants() []int {
	m := k.mission
	return slices.DeleteFunc(m.tree.Remaining(m.state), func(node int) bool {
		return !m.tree.Waits(node, k.node) || m.dealFor(node) != nil || step{m, node}.closes()
	})
}

// wanted reports whether the timetable has a use for a part.
func (d *Node) wanted(k *deal) bool {
	if k.stage != agreed {
		return len(d.bookings(k.mission, func(node int) bool { return node == k.node })) > 0
	}
	dependants := k.dependants()
	return len(dependants) == 0 || d.review != nil ||
		len(d.bookings(k.mission, func(node int) bool { return slices.Contains(dependants, node) })) > 0
}

// lastUse returns the latest that a part could be done and still count, if all else made way.
func (d *Node) lastUse(k *deal) float64 {
	m, dependants := k.mission, k.dependants()
	last := inSeconds(m.Due) - wordTime
	for _, b := range d.bookings(m, func(node int) bool { return slices.Contains(dependants, node) }) {
		if last -= b.end - b.start; b.isGoto() {
			last -= d.tour.Stops()[b.stop].Leg.Time
		}
	}
	return last
}

// termsFor returns those that suit the timetable as it stands. A helper that has driven somewhere
// for a call of this robot's stays there until that is over.
func (d *Node) termsFor(k *deal) terms {
	m, dependants := k.mission, k.dependants()
	t := terms{by: d.lastUse(k), gated: m.gated(k.node)}

	for _, b := range d.bookings(m, func(node int) bool { return m.tree.Waits(k.node, node) }) {
		t.opens = b.end
	}
	for _, other := range m.deals {
		if other.stage == agreed && m.tree.Waits(k.node, other.node) {
			t.opens = max(t.opens, other.promised)
		}
	}

	waiting := d.bookings(m, func(node int) bool { return slices.Contains(dependants, node) })
	if len(waiting) == 0 {
		return t
	}
	first := waiting[0]
	if t.meets = first.start; first.isGoto() {
		t.meets -= d.tour.Stops()[first.stop].Leg.Time
	}
	t.by = min(t.by, t.meets+d.tour.Leeway(first.stop)-wordTime)

	drives := func(node msgs.TaskNode) bool { return node.Kind == msgs.TaskGoto }
	if first.task().Kind == msgs.TaskDo && slices.ContainsFunc(m.tree.Task(k.node), drives) {
		t.hold = max(wordTime, first.end-first.start)
		for node, before := range m.tree.Nodes[:first.node] {
			if drives(before) && !m.tree.Within(node, k.node) && m.tree.Waits(first.node, node) {
				t.spot = before.Place
			}
		}
	}
	return t
}

// orderFor returns a part on its terms, as a mission for the helper.
func (d *Node) orderFor(k *deal, now time.Duration) team.Order {
	m, t := k.mission, k.terms
	sinceRelease := func(at float64) time.Duration { return max(0, travel.Span(at)-m.release()) }

	nodes := []msgs.TaskNode{{Kind: msgs.TaskSequence, Opens: sinceRelease(t.opens)}}
	for i, node := range m.tree.Task(k.node) {
		if i > 0 {
			node.Parent += helpRoot
		}
		if at := &node.Place; math.Hypot(at.X-t.spot.X, at.Y-t.spot.Y) < min(at.Radius, t.spot.Radius) {
			at.Radius = max(at.Radius, beside)
		}
		nodes = append(nodes, node)
	}
	if t.hold > 0 {
		nodes = append(nodes,
			msgs.TaskNode{
				Kind: msgs.TaskWait, Wait: travel.Span(t.hold), Opens: sinceRelease(min(t.meets, t.by) - wordTime),
			})
	}

	goal := msgs.MissionGoal{
		ID: d.team.NewID(), Name: m.name, Robot: k.helper(), Task: nodes, Age: now - m.release(),
		Importance: max(0, (m.Importance+1)*k.stake()-1),
	}
	if t.by < schedule.Never/2 {
		goal.Deadline = max(time.Nanosecond, sinceRelease(t.by+t.hold))
	}
	return team.Order{Goal: goal, Help: &team.Help{
		Lead: d.Name, Mission: m.id, Insists: t.insists, Gated: t.gated, Holds: t.hold > 0,
	}}
}
