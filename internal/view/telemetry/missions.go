package telemetry

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

const (
	// maxRelated is the most entries that are kept to explain a missed mission.
	maxRelated = 12

	// maxEnded is the most ended missions that are remembered, for the verdicts that follow them.
	maxEnded = 256
)

// missionKey identifies a mission on one robot.
type missionKey struct {
	robot int
	id    string
}

// missionLog is what the log knows of a mission.
type missionLog struct {
	name    string
	part    bool   // this is help with another robot's mission
	related []int  // the IDs of the entries that bear on the mission
	misfit  bool   // the mission has no place in the timetable
	status  string // empty until the mission has ended
}

// relate notes that an entry bears on the mission. The first such entry and the latest ones are kept.
func (s *missionLog) relate(id int) {
	if s == nil || slices.Contains(s.related, id) {
		return
	}
	s.related = append(s.related, id)
	if len(s.related) > maxRelated {
		s.related = slices.Delete(s.related, 1, 2)
	}
}

// relate notes that an entry bears on each of a robot's pending missions that has the name.
func (c *Collector) relate(robot int, name string, id int) {
	for key, s := range c.pending {
		if key.robot == robot && s.name == name {
			s.relate(id)
		}
	}
}

// oldestPending returns the oldest pending mission that has the name and is not help, or nil.
func (c *Collector) oldestPending(name string) (found *missionLog) {
	for _, s := range c.pending {
		if s.name == name && !s.part && (found == nil || slices.Compare(s.related, found.related) < 0) {
			found = s
		}
	}
	return found
}

// subject returns what the log calls a mission, a round of it, or a robot's part in it.
func subject(name, lead string, round uint32) string {
	switch {
	case lead != "":
		return "its part in " + lead + "'s " + name
	case round > 0:
		return fmt.Sprintf("round %d of %s", round, name)
	default:
		return name
	}
}

func (c *Collector) logMove(e Entry, move *msgs.Move) {
	const rule = -1 // Move.Index of a reasoning cycle that applies a rule

	k := missionKey{e.Robot, move.ID}
	switch {
	case move.Kind == msgs.MoveCycle && move.Index == rule:
		c.logRule(e, move)
	case move.Kind == msgs.MoveDone || move.Kind == msgs.MoveFailed:
		c.robotLogs[e.Robot].applied = nil
	case move.Kind == msgs.MoveTake:
		c.logTake(e, move)
	case move.Kind == msgs.MoveEnd && !c.closing:
		s := cmp.Or(c.pending[k], &missionLog{name: move.Mission, part: move.Lead != ""})
		delete(c.pending, k)
		c.robotLogs[e.Robot].applied = nil
		c.logEnd(e, s, subject(move.Mission, move.Lead, move.Round), move.Text, move.Reason)
	}
}

func (c *Collector) logTake(e Entry, move *msgs.Move) {
	round := move.Progress.Rounds
	if round > 0 {
		round++
	}
	e.Kind, e.Mission, e.Title = Mission, move.Mission, subject(move.Mission, move.Lead, round)+" is taken on"

	a := &c.state.robots[e.Robot].agenda
	busy := slices.Contains([]string{msgs.ActivityStay, msgs.ActivityCall, msgs.ActivityAsk}, a.Activity)
	if busy && round == 0 {
		e.Reason = "the robot is then at work on " + a.Step + " for " + a.Mission +
			", and a service or a call is not interrupted"
	}
	s := &missionLog{name: move.Mission, part: move.Lead != "", related: []int{c.add(e)}}
	c.pending[missionKey{e.Robot, move.ID}] = s
}

// logVerdict logs the verdict on a mission, unless the robot has reported the same status.
func (c *Collector) logVerdict(e Entry, v Verdict) {
	if last := c.ended[v.Name]; last == nil || last.status != v.Status {
		e.Robot = -1
		c.logEnd(e, cmp.Or(c.oldestPending(v.Name), last, &missionLog{name: v.Name}), v.Name, v.Status, v.Reason)
	}
}

func (c *Collector) logEnd(e Entry, s *missionLog, subject, status, reason string) {
	e.Kind, e.Mission = Mission, s.name
	e.Title, e.Reason = subject+": "+status, reason
	if status == msgs.MissionCancelled {
		e.Reason = "it was withdrawn, " + reason
	}
	if status != msgs.MissionAchieved && !s.part { // the lead may find other help
		e.Kind, e.Related = Missed, slices.Clone(s.related)
	}
	c.add(e)

	if len(c.ended) == maxEnded {
		clear(c.ended)
	}
	s.status = status
	if !s.part {
		c.ended[s.name] = s
	}
}

// logMisfits logs each mission that has lost its place in the timetable, or has regained it.
func (c *Collector) logMisfits(e Entry, desires []msgs.Desire) {
	for i := range desires {
		d := &desires[i]
		key := missionKey{e.Robot, desires[i].ID}
		if c.pending[key] == nil { // it was accepted before the collector began to listen
			c.pending[key] = &missionLog{name: d.Name, part: d.Lead != ""}
		}
		s := c.pending[key]
		if s.misfit == (d.Misfit != "") {
			continue
		}

		e.Kind, e.Mission, e.Reason = Mission, d.Name, d.Misfit
		s.misfit = !s.misfit
		if s.misfit {
			e.Title = subject(d.Name, d.Lead, 0) + " does not fit the timetable"
		} else {
			e.Title = subject(d.Name, d.Lead, 0) + " fits the timetable again"
		}
		s.relate(c.add(e))
	}
}
