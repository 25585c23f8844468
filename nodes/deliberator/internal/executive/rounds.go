package executive

import (
	"time"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// This file is what a round needs: points that are passed without stopping, and stops that may be left out.
const (
	// An optional stop is left out once there has been no way to it for optionalPatience.
	optionalPatience = 5 * time.Second

	// It is tried again once, no sooner than secondTryPause later. The detour must be within cheapDetour, or
	// within cheapShare of the time that the round has taken.
	secondTryPause, cheapDetour, cheapShare = 20 * time.Second, 40 * time.Second, 0.25
)

// Beyond returns the metres and seconds from the intention's place to where the robot is next to stop.
func (e *Executive) Beyond() (metres, seconds float64) {
	s, table := e.intention.Step, e.Beliefs.Travel
	tree := s.Mission.Tree
	for node := s.Node; tree.Nodes[node].Via; {
		next, found := tree.NextGoto(s.Mission.State, node)
		if !found {
			break
		}
		from, to := table.Number(tree.Nodes[node].Place), table.Number(tree.Nodes[next].Place)
		metres += table.Distance(from, to)
		seconds += table.Leg(from, to, e.Beliefs.Now().Seconds()).Time
		node = next
	}
	return metres, seconds
}

// leavesOut says why the intention is to be left out, if it is an optional stop with no way to it.
func (e *Executive) leavesOut(i *Intention) (why string) {
	status := &e.Beliefs.Status
	if _, optional := i.Mission.Tree.Optional(i.Node); optional && status.State == msgs.StateBlocked &&
		status.Cause != msgs.CauseLost && status.Cause != msgs.CauseStuck &&
		i.Attempt().BlockedFor(e.Beliefs.Worked()) >= optionalPatience {
		return missions.Optional + status.Reason
	}
	return ""
}

// retryIfCheap has a stop that was left out come next, if it lies about on the way from a step that is done.
func (e *Executive) retryIfCheap(done missions.Step) {
	m, b := done.Mission, e.Beliefs
	retries := m.Tree.Retries(m.State)
	if len(retries) == 0 || !e.Source.FollowsTimetable() {
		return
	}
	next := m.Step(m.Next()[0])
	if !next.IsGoto() {
		return
	}

	now, table := b.Now(), b.Travel
	leg := func(from, to int) float64 { return table.Leg(from, to, now.Seconds()).Time }
	for _, s := range m.Steps(retries) {
		if attempt := s.Attempt(); !s.IsGoto() || attempt.Retried || now-attempt.LeftAt < secondTryPause {
			continue
		}
		here, stop, then := b.At(), table.Number(s.Task().Place), table.Number(next.Task().Place)
		detour := leg(here, stop) + s.Task().Service.Seconds() + leg(stop, then) - leg(here, then)
		cheap := max(cheapDetour.Seconds(), cheapShare*(now-m.Release()).Seconds())
		if detour <= cheap && now.Seconds()+2*detour < e.arriveBy {
			e.Missions.Retry(s)
			e.Events.Notice(s.String()+" is worth another try, for a detour of "+text.Seconds(max(0, detour)),
				m.Job.Worth)
			return
		}
	}
}
