package telemetry

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/msgs"
)

const (
	// maxRelated entries explain a mission that was missed.
	maxRelated = 12

	// maxEnded missions are remembered.
	maxEnded = 100_000
)

// key is a mission on one robot.
type key struct {
	robot int
	id    string
}

// story is what is known of a mission.
type story struct {
	name    string
	part    bool // in another robot's mission
	related []int
	misfit  bool
	status  string // once it has ended
}

// relate has an entry count towards the mission's fate. Its first entry and its latest are kept.
func (s *story) relate(id int) {
	if s == nil || slices.Contains(s.related, id) {
		return
	}
	if s.related = append(s.related, id); len(s.related) > maxRelated {
		s.related = slices.Delete(s.related, 1, 2)
	}
}

// relate does so for a robot's pending missions of a name.
func (c *Chronicle) relate(robot int, name string, id int) {
	for key, s := range c.pending {
		if key.robot == robot && s.name == name {
			s.relate(id)
		}
	}
}

// own returns the story of a pending mission, or nil. If there are several of the name, it is the oldest.
func (c *Chronicle) own(name string) (found *story) {
	for _, s := range c.pending {
		if s.name == name && !s.part && (found == nil || slices.Compare(s.related, found.related) < 0) {
			found = s
		}
	}
	return found
}

// Knows reports whether a mission has had a name.
func (c *Chronicle) Knows(name string) bool { return c.ended[name] != nil || c.own(name) != nil }

// subject is what the log calls a mission.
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

func (c *Chronicle) logMove(e Entry, move *msgs.Move) {
	const rule = -1 // the index of a cycle that applies one

	switch key := (key{e.Robot, move.ID}); {
	case move.Kind == msgs.MoveCycle && move.Index == rule:
		c.logRule(e, move)
	case move.Kind == msgs.MoveDone || move.Kind == msgs.MoveFailed:
		c.diaries[e.Robot].applied = nil
	case move.Kind == msgs.MoveTake:
		c.logTake(e, move)
	case move.Kind == msgs.MoveEnd && !c.closing:
		s := cmp.Or(c.pending[key], &story{name: move.Mission, part: move.Lead != ""})
		delete(c.pending, key)
		c.diaries[e.Robot].applied = nil
		c.logEnd(e, s, subject(move.Mission, move.Lead, move.Round), move.Text, move.Reason)
	}
}

func (c *Chronicle) logTake(e Entry, move *msgs.Move) {
	round := move.Progress.Rounds
	if round > 0 {
		round++
	}
	e.Kind, e.Mission, e.Title = Mission, move.Mission, subject(move.Mission, move.Lead, round)+" is taken on"

	a := &c.state.robots[e.Robot].agenda
	if busy := a.Activity == msgs.ActivityStay || a.Activity == msgs.ActivityCall; busy && round == 0 {
		e.Reason = "the robot is then at work on " + a.Step + " for " + a.Mission +
			", and a service or a call is not interrupted"
	}
	s := &story{name: move.Mission, part: move.Lead != "", related: []int{c.add(e)}}
	c.pending[key{e.Robot, move.ID}] = s
}

// logVerdict tells of the judge's word on a mission, unless the robot has said the same.
func (c *Chronicle) logVerdict(e Entry, v Verdict) {
	if last := c.ended[v.Name]; last == nil || last.status != v.Status {
		e.Robot = -1
		c.logEnd(e, cmp.Or(c.own(v.Name), last, &story{name: v.Name}), v.Name, v.Status, v.Reason)
	}
}

func (c *Chronicle) logEnd(e Entry, s *story, subject, status, reason string) {
	e.Kind, e.Mission, e.Title, e.Reason = Mission, s.name, subject+": "+status, reason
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
	if s.status = status; !s.part {
		c.ended[s.name] = s
	}
}

// logMisfits tells of each mission that has lost its place in the timetable, or has one again.
func (c *Chronicle) logMisfits(e Entry, desires []msgs.Desire) {
	for i := range desires {
		d, key := &desires[i], key{e.Robot, desires[i].ID}
		if c.pending[key] == nil { // it was taken on before anyone watched
			c.pending[key] = &story{name: d.Name, part: d.Lead != ""}
		}
		s := c.pending[key]
		if s.misfit == (d.Misfit != "") {
			continue
		}

		e.Kind, e.Mission, e.Reason = Mission, d.Name, d.Misfit
		if s.misfit = !s.misfit; s.misfit {
			e.Title = subject(d.Name, d.Lead, 0) + " does not fit the timetable"
		} else {
			e.Title = subject(d.Name, d.Lead, 0) + " fits the timetable again"
		}
		s.relate(c.add(e))
	}
}
