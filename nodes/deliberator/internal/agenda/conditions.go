package agenda

import (
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// conditionPeriod is how often the conditions of methods are looked at.
const conditionPeriod = time.Second

// Conditions keeps the methods of jobs to their conditions.
type Conditions struct {
	a       *Agenda
	watchAt time.Duration

	// watched holds the missions that have conditions, with when each last had a method to go on with.
	watched []watch
}

type watch struct {
	*missions.Mission
	readyAt time.Duration // by the clock that stands still during halts
}

// believed reports whether an atom of a condition holds for a mission.
func (c *Conditions) believed(m *missions.Mission, atom apl.Atom) bool {
	b := c.a.Beliefs
	at := max(b.Now(), m.Release())
	switch atom.Name {
	case apl.At:
		return atom.Argument == b.PlaceName()
	case apl.Shut:
		return slices.Contains(b.Status.ShutDoors, atom.Argument) ||
			slices.Contains(b.Hours.ShutDoors(at), atom.Argument)
	case apl.Battery:
		return b.Site.Reserve.Low(c.a.Battery.Level())
	default:
		return b.Hours.NextOpen(atom.Argument, at) == at
	}
}

// bar rules out the methods of a mission whose conditions do not hold, and reports whether that has changed.
// A method that has been begun is kept to.
func (c *Conditions) bar(m *missions.Mission) (changed bool) {
	i := c.a.Executive.Intention()
	var barred []int
	for _, method := range m.Tree.Conditional() {
		begun := m.State[method] != task.Pending || i.For(m) && m.Tree.Within(i.Node, method)
		if !begun && !m.Tree.Applies(method, func(atom apl.Atom) bool { return c.believed(m, atom) }) {
			barred = append(barred, method)
		}
	}
	changed = !slices.Equal(barred, m.Barred)
	m.Barred = barred
	return changed
}

// judge brings a pending mission up to date with its conditions, and reports whether they have changed.
func (c *Conditions) judge(m *missions.Mission) (changed bool) {
	if !m.Tree.HasConditions() {
		return false
	}
	if !m.Conditional {
		m.Conditional, c.watched = true, append(c.watched, watch{m, c.a.Beliefs.Worked()})
	}
	if changed = c.bar(m); changed {
		c.a.Missions.Invalidate(m)
		m.Replanned, m.Recheck = true, true
	}
	return changed
}

// Watch calls for a review when a condition changes. A mission with no deadline gives up the methods that
// have kept it waiting for too long. It is called every cycle.
func (c *Conditions) Watch() {
	a, now, worked := c.a, c.a.Beliefs.Now(), c.a.Beliefs.Worked()
	if now < c.watchAt {
		return
	}
	c.watchAt = now + conditionPeriod

	c.watched = slices.DeleteFunc(c.watched, func(w watch) bool { return w.Ended() })
	for i := range c.watched {
		w := &c.watched[i]
		if !w.Ended() && c.judge(w.Mission) {
			a.Events.Notice("a condition of mission "+w.Name+" has changed", w.Job.Worth)
		}
		switch patience := *a.Beliefs.GiveUpAfter; {
		case w.Ended():
		case w.Held == "" || w.Held != w.Unready() || now < w.Release():
			w.readyAt = worked
		case worked-w.readyAt >= patience && (w.Due == clock.Never || a.Missions.Loaded(w.Mission)):
			a.Executive.GiveUp(w.Step(w.Next()[0]), "no method applies",
				fmt.Sprintf("for %s, %s", text.Span(patience), w.Held))
		}
	}
}
