package missions

import (
	"fmt"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

// UpdateHold works out why a mission may not be worked on for now, if there is a reason, and reports whether
// that has changed. Call it for the missions in the order of arrival, since a hold passes along their links.
func (s *Store) UpdateHold(m *Mission) (changed bool) {
	hold := s.holdOn(m)
	if hold == m.Held {
		return false
	}
	m.Held, m.planStale, m.Recheck = hold, true, true
	s.Reporter.Changed()
	return true
}

func (s *Store) holdOn(m *Mission) string {
	switch day := s.Beliefs.Day; {
	case m.Paused:
		return "it is paused"
	case day.InDoubt() && m.timing.resumed && (m.timing.byDay || m.Goal.Repeats() || m.Goal.Deadline > 0):
		return "the robot has restarted, and waits for its clock to be confirmed"
	case m.timing.byDay && !day.Known():
		return "the robot does not know the time of day; set its computer's clock"
	case m.Unready() != "":
		return m.Unready()
	case !m.Linked():
		return ""
	}
	for _, earlier := range slices.Concat(m.Prerequisites(), m.Follows()) {
		if earlier.Held != "" {
			return fmt.Sprintf("it waits for mission %s, which is on hold", earlier.Name)
		}
	}
	return ""
}

// Unready says why the mission cannot go on, if no method applies to a job that comes next.
func (m *Mission) Unready() string {
	if len(m.Barred) == 0 {
		return ""
	}
	method, blocked := m.blockedBy(0)
	if !blocked {
		return ""
	}
	node := &m.Tree.Nodes[method]
	return fmt.Sprintf("no method of job %s applies; %q needs %s", m.Tree.Nodes[node.Parent].Job, node.Method,
		node.When)
}

// Applicable filters alternatives to those that could be begun now, unless none could. It may change the
// slice.
func (m *Mission) Applicable(alternatives []int) []int {
	blocked := func(node int) bool { _, is := m.blockedBy(node); return is }
	if len(m.Barred) == 0 || !slices.ContainsFunc(alternatives, func(node int) bool { return !blocked(node) }) {
		return alternatives
	}
	return slices.DeleteFunc(alternatives, blocked)
}

// blockedBy reports whether conditions keep a node from being begun or carried on, and names a barred method.
func (m *Mission) blockedBy(node int) (method int, blocked bool) {
	if slices.Contains(m.Barred, node) {
		return node, true
	}
	open := m.Tree.Open(m.State, node)
	kind := m.Tree.Nodes[node].Kind
	if kind == msgs.TaskSequence {
		open = open[:min(1, len(open))]
	}
	for _, child := range slices.Backward(open) {
		if method, blocked = m.blockedBy(child); blocked == (kind == msgs.TaskAll) {
			break
		}
	}
	return method, blocked
}
