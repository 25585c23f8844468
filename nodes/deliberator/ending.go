package deliberator

import (
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// finish ends a step.
func (d *Node) finish(s step, outcome task.State) {
	m, p := s.mission, &s.mission.Progress
	d.disturb()
	m.mark(s.node, outcome)
	delete(m.Served, s.node)

	if slices.Contains(p.Begun, int32(s.node)) {
		p.Begun = nil
	}
	move := msgs.Move{
		Kind: msgs.MoveDone, Index: int32(s.node), Text: s.String(), Task: []msgs.TaskNode{*s.task()},
	}
	if outcome == task.Done {
		p.Done = append(p.Done, move.Index)
	} else {
		p.Failed, move.Kind = append(p.Failed, move.Index), msgs.MoveFailed
	}
	d.tellMove(m, move)
	d.perceive(s, outcome)
	d.ledger.note(m)
	d.lapseAt = min(d.lapseAt, d.lapseOf(m))
}

// giveUp marks a step as unreachable. If its mission has no other way, that ends
// with the given status.
func (d *Node) giveUp(s step, trigger, why, status string) {
	m := s.mission
	d.decide(msgs.Decision{Outcome: msgs.DecisionGiveUp, Trigger: trigger, Reason: why}, s)
	d.notice(m, "gave up "+s.String())
	d.meta.upset = true

	if i := d.intention; i != nil && i.step == s {
		d.drop()
	}
	d.finish(s, task.Failed)
	for o := m.objectives[s.node]; o != nil && m.state[o.node] == task.Failed; o = o.father {
		o.unreachable = why
	}

	if i := d.intention; i != nil && i.mission == m && !slices.Contains(m.tree.Remaining(m.state), i.node) {
		d.drop()
	}
	switch reason := fmt.Sprintf("gave up %s because %s", s, why); {
	case m.reasoner != nil:
		m.reasoner.setback = reason
	case m.state[0] == task.Failed:
		d.endRound(m, status, reason)
	default:
		d.feedBack(m)
		d.conclude(m)
	}
}

// conclude ends a mission's round if nothing is left of it to do.
func (d *Node) conclude(m *mission) {
	switch late := d.clock.now() > m.Due; {
	case m.reasoner != nil && late:
		d.endRound(m, msgs.MissionExpired, m.lateness()+" "+d.whereabouts(m))
	case m.reasoner != nil: // its agent has the next word
	case m.state[0] == task.Failed:
		d.endRound(m, msgs.MissionFailed, "a step was given up before a restart")
	case m.state.Over(0) && m.stranded():
		d.endRound(m, msgs.MissionFailed, m.whyStranded())
	case m.state.Over(0) && late:
		by := text.Span(d.clock.now() - m.Due)
		d.endRound(m, msgs.MissionExpired, m.lateness()+"; it was finished "+by+" late")
	case m.state.Over(0) && m.Tardy:
		d.endRound(m, msgs.MissionExpired, "a window closed while it carried a load; it was finished late")
	case m.state.Over(0):
		d.endRound(m, msgs.MissionAchieved, "")
	case m.Withdrawn && !d.loaded(m):
		d.end(m, msgs.MissionCancelled, "after its load was off")
	}
}

// lapseOf returns when a mission needs to be looked at for lateness.
func (d *Node) lapseOf(m *mission) time.Duration {
	if m.ended || m.chore || d.loaded(m) || d.intention.engrosses(m) {
		return never
	}
	at, _ := m.lapse()
	return at
}

// expire deals with the missions whose time has run out.
func (d *Node) expire(now time.Duration) {
	if now <= d.lapseAt {
		return
	}

	d.lapseAt = never
	for _, m := range d.desires {
		for now > d.lapseOf(m) {
			if _, closing := m.lapse(); closing != nil {
				why := fmt.Sprintf("its window closed at %s %s", text.Span(closing.task().Closes), d.whereabouts(m))
				d.giveUp(*closing, "a window closed", why, msgs.MissionExpired)
			} else {
				d.endRound(m, msgs.MissionExpired, m.lateness()+" "+d.whereabouts(m))
			}
		}
		d.lapseAt = min(d.lapseAt, d.lapseOf(m))
	}
}

// withdraw cancels a mission. One with a load delivers it first, unless forced.
func (d *Node) withdraw(m *mission, force bool, cause string) (ended bool) {
	if !m.ended && d.loaded(m) && !force {
		m.Withdrawn = true
		d.ledger.note(m)
		d.feedBack(m)
		return false
	}
	if !m.ended {
		d.end(m, msgs.MissionCancelled, cause+d.whereabouts(m))
	}
	return true
}

// end gives a mission its result, and forgets it.
func (d *Node) end(m *mission, status, reason string) {
	if m.ended {
		return
	}
	result := msgs.MissionResult{Status: status, Reason: reason, Cost: m.Progress.Cost}
	if result.Succeeded() {
		result.Quality = m.Quality
	} else if m.cargo.Loads > 0 && m.state[0] != task.Done || m.stranded() {
		result.Reason += "; " + stillLaden
	}

	d.release(m, fmt.Sprintf("mission %s has ended (%s)", m.name, status))
	if m.ended = true; m.chore {
		if m.name == choreName {
			d.choreEnded(m, result)
		}
		return
	}
	d.tellMove(m, msgs.Move{Kind: msgs.MoveEnd, Text: status, Reason: result.Reason})

	delete(d.byID, m.id)
	d.nodes -= len(m.state)
	d.remember(m, result)

	fields := []zap.Field{zap.String("mission", m.name)}
	if result.Reason != "" {
		fields = append(fields, zap.String("reason", result.Reason))
	}
	d.ledger.after(func() {
		d.port.Log().Info(status, fields...)
		for _, f := range m.followers {
			f.finish(result)
		}
	})

	dependants := slices.Clone(m.root().neededFor)
	m.root().unlink()
	m.job.Unlink()
	for i := 0; i < len(dependants) && !result.Succeeded(); i++ {
		d.end(dependants[i].mission, msgs.MissionFailed, unmet(m.name, status))
	}
}

// release lets go of a mission's round, in the timetable and in hand.
func (d *Node) release(m *mission, trigger string) {
	d.disturb()
	d.showAt = 0
	if d.floor == m {
		d.floor = nil
	}
	for _, k := range m.deals {
		d.callOff(k)
	}

	if i := d.intention; i != nil && i.mission == m {
		d.drop()
		d.notice(m, trigger)
	} else {
		d.remind(trigger)
	}
}

// whereabouts says how far an unfinished mission has come, as a clause.
func (d *Node) whereabouts(m *mission) string {
	i := d.intention
	for _, k := range m.deals {
		if k.trouble != "" && k.stage != agreed && m.tree.Live(m.state, k.node) {
			return fmt.Sprintf("for want of help from %s; when last asked, %s", k.helper(), k.trouble)
		}
	}

	switch current := i != nil && i.mission == m; {
	case m.ponders():
		return m.reasoner.pondering()
	case !current && m.outlook.misfit != "":
		return "with no place in the timetable: " + m.outlook.misfit
	case m.dormant:
		return "while it waited for other robots"
	case i == nil:
		return fmt.Sprintf("before %s began", step{m, m.tree.Next(m.state)[0]})
	case !current:
		return "while the robot was busy with mission " + i.mission.name
	case i.phase != driving:
		return fmt.Sprintf("during %s", i.step)
	case d.status.Reason != "":
		return fmt.Sprintf("during %s, when %s", i.step, d.status.Reason)
	case geom.Finite(d.status.DistanceToGo):
		return fmt.Sprintf("during %s, with %.1f m to go", i.step, d.status.DistanceToGo)
	default:
		return fmt.Sprintf("during %s", i.step)
	}
}
