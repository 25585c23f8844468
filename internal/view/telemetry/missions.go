package telemetry

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	id      string
	name    string
	robot   int    // the robot that has taken it on
	taken   int    // the ID of the entry that says so
	judged  bool   // its end has had a verdict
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

// oldestPending returns the oldest mission that has the name, has not ended and is not help, or nil.
func (c *Collector) oldestPending(name string) (found *missionLog) {
	for _, s := range slices.AppendSeq(slices.Collect(maps.Values(c.pending)), maps.Values(c.passed)) {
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
		s := cmp.Or(c.pending[k], &missionLog{id: move.ID, name: move.Mission, part: move.Lead != ""})
		delete(c.pending, k)
		c.robotLogs[e.Robot].applied = nil
		if !c.logHandOver(e, s, move) {
			c.logEnd(e, s, subject(move.Mission, move.Lead, move.Round), move.Text, move.Reason)
		}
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

	s := &missionLog{id: move.ID, name: move.Mission, robot: e.Robot, part: move.Lead != ""}
	if before := cmp.Or(c.passed[move.ID], c.heldElsewhere(e.Robot, move.ID)); before != nil {
		s.related = slices.Clone(before.related)
		if before.robot != e.Robot {
			from := c.state.robots[before.robot].name
			e.Title = subject(move.Mission, move.Lead, round) + " is taken over from " + from
		}
	}
	if !s.part {
		e.MissionID = s.id
	}
	s.taken = c.add(e)
	s.relate(s.taken)
	delete(c.passed, move.ID)
	c.pending[missionKey{e.Robot, move.ID}] = s
}

// heldElsewhere returns a mission as another robot has it pending, or nil.
func (c *Collector) heldElsewhere(robot int, id string) *missionLog {
	for other := range c.robotLogs {
		if s := c.pending[missionKey{other, id}]; s != nil && other != robot {
			return s
		}
	}
	return nil
}

// logHandOver logs that a robot lets go of a mission which another has taken over or ended, and reports
// whether a move is that. The robot itself reports it as cancelled, which the mission is not.
func (c *Collector) logHandOver(e Entry, s *missionLog, move *msgs.Move) bool {
	if move.Text != msgs.MissionCancelled {
		return false
	}
	what := subject(move.Mission, move.Lead, 0)
	heir, last := c.heldElsewhere(e.Robot, move.ID), c.ended[move.Mission]
	rest, passes := strings.CutPrefix(move.Reason, "it has passed to ")
	switch {
	case heir != nil && heir.taken > s.taken:
		e.Title = what + " passes to " + c.state.robots[heir.robot].name
	case passes:
		name, _, _ := strings.Cut(rest, " ") // a robot's name is a ROS namespace
		e.Title = what + " passes to " + name
		if len(c.passed) == maxEnded {
			clear(c.passed)
		}
		c.passed[move.ID] = s
	case strings.HasPrefix(move.Reason, "it has ended elsewhere") ||
		last != nil && last.id == move.ID && last.taken > s.taken:
		e.Title = "it stops work on " + what + ", which has ended elsewhere"
	default:
		return false
	}

	e.Kind, e.Mission = Mission, move.Mission
	id := c.add(e)
	s.relate(id)
	heir.relate(id)
	return true
}

// logVerdict logs the verdict on a mission, unless the robot has reported the same status.
func (c *Collector) logVerdict(e Entry, v Verdict) {
	s := c.ended[v.Name]
	if s == nil || s.judged || s.status != v.Status {
		if s == nil || s.judged { // the verdict is on a mission that no robot has ended
			s = &missionLog{name: v.Name}
		}
		e.Robot, s = -1, cmp.Or(c.oldestPending(v.Name), s)
		c.logEnd(e, s, v.Name, v.Status, v.Reason)
	}
	s.judged = true
}

func (c *Collector) logEnd(e Entry, s *missionLog, subject, status, reason string) {
	e.Kind, e.Mission = Mission, s.name
	e.Title, e.Reason = subject+": "+status, reason
	if subject == s.name { // it is neither a round nor a part
		e.MissionID, e.Status = s.id, status
	}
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
	delete(c.passed, s.id)
	if !s.part {
		c.ended[s.name] = s
	}
}

// logMisfits logs each mission that has lost its place in the timetable, or has regained it. A
// standstill, in which no mission has a forecast, is no news of any one of them.
func (c *Collector) logMisfits(e Entry, a *msgs.Agenda) {
	standstill := a.Mode == msgs.ModeEvacuate || a.Mode == msgs.ModePause || a.PausedBy != "" ||
		c.state.robots[e.Robot].skills.EmergencyStop
	for i := range a.Desires {
		d := &a.Desires[i]
		key := missionKey{e.Robot, d.ID}
		if c.pending[key] == nil { // it was accepted before the collector began to listen
			c.pending[key] = &missionLog{id: d.ID, name: d.Name, robot: e.Robot, part: d.Lead != ""}
		}
		s := c.pending[key]
		if s.misfit == (d.Misfit != "") || standstill {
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
