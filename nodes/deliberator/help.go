package deliberator

import (
	"fmt"
	"time"

	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// honour multiplies the worth of help that has been promised, so that it is not lightly withdrawn.
const honour = 2

// help is what makes a mission this robot's part in another robot's.
type help struct {
	team.Help
	committed bool
	engaged   bool          // what it enables has begun
	counter   time.Duration // after the release, by when it could be done if it is refused

	// While it is gated: when the lead is now expected to let it start, and by how much that was last put off.
	clearedBy, pause time.Duration
}

// lead names the robot whose mission it is a part of, if any.
func (m *mission) lead() string {
	if m.help == nil {
		return ""
	}
	return m.help.Lead
}

// answer commits to an offer, or refuses it.
func (d *Node) answer(m *mission) {
	h := m.help
	d.pay(meta.ExchangeCost)
	if fault := d.unfit(); fault != "" {
		d.end(m, msgs.MissionRejected, fault)
		return
	}

	if d.slipIn(m); h.Insists && !d.tour.Has(&m.job) {
		d.pay(meta.SimpleCost)
		d.offer(m)
	}
	if h.committed = d.tour.Has(&m.job); h.committed {
		d.notice(m, fmt.Sprintf("it has committed to help %s with %s", h.Lead, m.name))
		return
	}

	why, later := d.misfit(m, false).misfit, d.tour.Clone()
	if m.job.SetDue(schedule.Never); later.Add(&m.job) {
		finish, _ := later.Finish(&m.job)
		if h.counter = travel.Span(finish) - m.release(); h.Holds {
			h.counter -= m.tree.Nodes[len(m.state)-1].Wait
		}
	}
	d.end(m, msgs.MissionRejected, why)
}

// honourOrWithdraw ends help that has lost its place in the timetable, so that its lead can plan again.
func (d *Node) honourOrWithdraw(m *mission) {
	if o := m.outlook; o.misfit != "" && d.review == nil && !d.intention.engrosses(m) && !d.loaded(m) {
		d.end(m, msgs.MissionFailed, d.Name+" has withdrawn, since "+o.misfit)
	}
}

// postpone puts off help that its lead is late in clearing, for ever longer. Other work then
// comes first, which may be what the lead is waiting for.
func (d *Node) postpone(m *mission, now time.Duration) {
	opens, _ := step{m, 0}.window()
	if h := m.help; h.Gated && now >= max(opens, h.clearedBy) && !d.intention.engrosses(m) {
		h.pause = max(firstPause, 2*h.pause)
		h.clearedBy = now + h.pause
		if i := d.intention; i != nil && i.mission == m {
			d.drop()
		}
		d.replace(m, h.Lead+" is not ready for its help")
	}
}

// replace finds a mission a new place in the timetable.
func (d *Node) replace(m *mission, why string) {
	d.disturb()
	d.tour.Remove(func(j *schedule.Job) bool { return j == &m.job })
	m.stale = true
	d.refresh(d.clock.now())
	d.slipIn(m)
	d.remind(why)
}

// holder is the knowledge source that keeps the robot where another needs it.
type holder struct{ stayer }

func (s step) holds() bool {
	return s.mission.help != nil && s.mission.help.Holds && s.node == len(s.mission.state)-1
}

func (holder) perform(d *Node, i *intention, now time.Duration) {
	i.enter(holding, now, now+i.task().Wait)
	i.mission.Progress.Begun = []int32{int32(i.node)}
	d.ledger.note(i.mission)
	d.feedBack(i.mission)
}

// hold waits for the lead to come, and then for it to let go.
func (d *Node) hold(i *intention, now time.Duration) {
	switch m := i.mission; {
	case m.help.engaged:
		i.until = max(i.until, now)
	case now > m.Due || now-i.since > *d.GiveUpAfter:
		d.end(m, msgs.MissionFailed, fmt.Sprintf("%s did not come within %s", m.help.Lead,
			text.Span(now-i.since)))
	default:
		i.until, d.meta.slip = now+i.task().Wait, d.meta.slip+msgs.Cycle.Seconds()
	}
}

// signal takes in the lead's word. It reports whether that has let the robot go.
func (d *Node) signal(m *mission, word msgs.TeamAmendment) (released bool) {
	h, i := m.help, d.intention
	if h.engaged = word.Engaged; h.Gated && word.Cleared {
		if h.Gated = false; h.clearedBy > 0 && m.admitted {
			h.clearedBy = 0
			d.replace(m, h.Lead+" is ready for its help")
		}
	}
	if released = word.Cancel && h.engaged && i != nil && i.mission == m && i.phase == holding; released {
		m.Due = never
		d.achieve(i.step)
	}
	return released
}
