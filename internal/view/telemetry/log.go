package telemetry

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// The kinds of entry.
const (
	Decision = "decision"
	Missed   = "missed"  // a mission or a round has ended, and is not achieved
	Mission  = "mission" // any other news of a mission
	Setback  = "robot"   // trouble in the navigator or the wheels
	World    = "world"
)

// Verdict is the simulator's ground-truth verdict on a mission.
type Verdict struct {
	Name   string `cbor:"Name"`
	Status string `cbor:"Status"`
	Reason string `cbor:"Reason"`
}

// VerdictTopic carries the verdict on each mission that ends.
var VerdictTopic = bus.Topic[Verdict]{Name: "scenario/verdict", Type: "verdict"}

// Entry is an item of the log: something that has happened, with its explanation.
type Entry struct {
	ID      int    `json:"id" cbor:"id"`
	Time    Number `json:"t" cbor:"t"`
	Robot   int    `json:"robot" cbor:"robot"` // the robot's index, or -1 for a verdict
	Kind    string `json:"kind" cbor:"kind"`
	Mission string `json:"mission,omitempty" cbor:"mission,omitempty"`
	Title   string `json:"title" cbor:"title"`
	Reason  string `json:"reason,omitempty" cbor:"reason,omitempty"`
	Floor   string `json:"floor,omitempty" cbor:"floor,omitempty"` // the robot's, in a building with floors

	// MissionID is set when a whole mission is taken on, changes robots or ends. Status is set when it ends.
	MissionID string `json:"mission_id,omitempty" cbor:"mission_id,omitempty"`
	Status    string `json:"status,omitempty" cbor:"status,omitempty"`

	// Only a recording has these. Final marks the last entry of each mission that has a MissionID or a Status.
	// Routed is when the route that a decision leads to is known.
	Final  bool   `json:"final,omitempty" cbor:"-"`
	Routed Number `json:"-" cbor:"routed,omitempty"`

	// These fields are set for a decision. Options lists the steps that were compared, if any were.
	Outcome  string   `json:"outcome,omitempty" cbor:"outcome,omitempty"`
	Trigger  string   `json:"trigger,omitempty" cbor:"trigger,omitempty"`
	Options  []Option `json:"options,omitempty" cbor:"options,omitempty"`
	Adequacy Number   `json:"adequacy" cbor:"adequacy"`
	Trouble  string   `json:"trouble,omitempty" cbor:"trouble,omitempty"`

	// Related is set for a missed mission. It lists the IDs of the entries that led to the miss.
	Related []int `json:"related,omitempty" cbor:"related,omitempty"`
}

// Option is a step that could have come next, with the best timetable that was found to start with it.
type Option struct {
	Mission string   `json:"mission" cbor:"mission"`
	Step    string   `json:"step" cbor:"step"`
	Order   []string `json:"order,omitempty" cbor:"order,omitempty"`
	Value   Number   `json:"value" cbor:"value"`
	Cost    Number   `json:"cost" cbor:"cost"`
	Chosen  bool     `json:"chosen" cbor:"chosen"`
}

// Phrase puts a decision in words, as in "switch to goto B".
func Phrase(d *msgs.Decision) string {
	switch d.Outcome {
	case msgs.DecisionSwitch:
		return "switch to " + d.Step
	case msgs.DecisionKeep:
		return "keep to " + d.Step
	case msgs.DecisionAgree:
		return "count on its part"
	case msgs.DecisionAdopt:
		return d.Step
	default:
		return d.Outcome + " " + d.Step
	}
}

// log adds any entries that a message calls for. The state must not have seen the message yet.
func (c *Collector) log(robot int, m *local.Message) {
	before := &c.state.robots[robot]
	e := Entry{Time: Number((m.Time - c.state.origin).Seconds()), Robot: robot, Floor: before.status.Floor}

	switch body := m.Body.(type) {
	case msgs.Decision:
		c.logDecision(e, &body, &before.status)
	case msgs.Move:
		c.logMove(e, &body)
	case msgs.Agenda:
		c.logMisfits(e, &body)
	case msgs.AmendRequest:
		c.closing = body.Force && m.From == "scenario"
	case Verdict:
		e.Floor = ""
		c.logVerdict(e, body)

	case msgs.WorldEvent:
		if !IsRoutine(&body) {
			e.Kind, e.Title, e.Floor = World, body.Text, ""
			c.add(e)
		}
	case msgs.BPlan:
		if body.Failed && body.Cause != c.robotLogs[robot].setback {
			c.logSetback(e, "its plan fails: "+body.Cause, otherWay(body.Ways))
		}
		c.robotLogs[robot].setback = body.Cause
	case msgs.NavigatorStatus:
		halts := body.State == msgs.StateHalted && before.status.State != body.State
		if halts && before.heard >= 0 && !before.skills.EmergencyStop {
			c.logSetback(e, "it stands still: "+body.Reason, "to mend that, "+body.Remedy)
		}
		c.logRide(e, &before.status, &body)
	case msgs.SkillsStatus:
		if body.EmergencyStop && !before.skills.EmergencyStop {
			c.logSetback(e, "the emergency stop is latched", "it stands still until that is released")
		} else if !body.EmergencyStop && before.skills.EmergencyStop {
			c.logSetback(e, "the emergency stop is released", "")
		}
	}
}

func (c *Collector) add(e Entry) (id int) {
	e.ID = c.FirstEntry + len(c.Entries)
	c.Entries = append(c.Entries, e)
	return e.ID
}

func (c *Collector) logDecision(e Entry, d *msgs.Decision, status *msgs.NavigatorStatus) {
	e.Kind, e.Mission, e.Title = Decision, d.Mission, Phrase(d)+" for "+d.Mission
	e.Outcome, e.Trigger, e.Reason = d.Outcome, d.Trigger, d.Reason
	e.Adequacy = Number(status.Adequacy)
	if !strings.Contains(d.Trigger, status.Reason) {
		e.Trouble = status.Reason
	}
	if d.Outcome == msgs.DecisionHandBack {
		e.Title = "leave the policy"
	}

	taken := d.Outcome == msgs.DecisionAdopt || d.Outcome == msgs.DecisionSwitch ||
		d.Outcome == msgs.DecisionKeep
	for _, o := range d.Options {
		chosen := taken && o.Mission == d.Mission && o.Step == d.Step
		e.Options = append(e.Options, Option{o.Mission, o.Step, o.Order, Number(o.Value), Number(o.Cost), chosen})
		taken = taken && !chosen
	}

	// A decision for one mission keeps the others waiting.
	id := c.add(e)
	c.relate(e.Robot, d.Mission, id)
	for _, o := range d.Options {
		c.relate(e.Robot, o.Mission, id)
	}
	for _, desire := range c.state.robots[e.Robot].agenda.Desires {
		if d.Outcome != msgs.DecisionKeep {
			c.pending[missionKey{e.Robot, desire.ID}].relate(id)
		}
	}
}

// logRule logs a rule that an agent applies. The same rule is not logged again until the robot has acted.
func (c *Collector) logRule(e Entry, move *msgs.Move) {
	d := &c.robotLogs[e.Robot]
	e.Title = move.Mission + " " + move.Text
	if slices.Contains(d.applied, e.Title) {
		return
	}
	d.applied = append(d.applied, e.Title)

	e.Kind, e.Mission, e.Trigger = Decision, move.Mission, "that goal is not yet achieved"
	e.Reason = "the rule's condition holds, since it believes " +
		cmp.Or(text.List(move.Progress.Mind.Beliefs, "and"), "nothing yet")
	c.pending[missionKey{e.Robot, move.ID}].relate(c.add(e))
}

// logRide logs that a robot enters or leaves a lift, or is held up by one.
func (c *Collector) logRide(e Entry, before, after *msgs.NavigatorStatus) {
	d := &c.robotLogs[e.Robot]
	e.Floor = after.Floor
	if after.Cause == msgs.CauseLift && after.Reason != d.liftTrouble {
		d.liftTrouble = after.Reason
		c.logSetback(e, after.Reason, "to mend that, "+after.Remedy)
	}
	if news := RideNews(before, after); news != "" {
		d.liftTrouble = ""
		e.Kind, e.Title, e.Mission = Mission, "it "+news, c.state.robots[e.Robot].agenda.Mission
		c.add(e)
	}
}

// logSetback logs something that holds a robot up, and its consequence.
func (c *Collector) logSetback(e Entry, title, consequence string) {
	e.Kind, e.Title, e.Reason = Setback, title, consequence
	e.Mission = c.state.robots[e.Robot].agenda.Mission
	c.relate(e.Robot, e.Mission, c.add(e))
}

func otherWay(ways []msgs.WaySummary) string {
	if len(ways) == 0 {
		return "it has no other way for now"
	}
	line := fmt.Sprintf("it plans another way, of %.1f m and goodness %s", ways[0].Distance,
		text.Degree(ways[0].Goodness))
	if len(ways[0].Via) > 0 {
		line += ", by " + text.List(ways[0].Via, "and")
	}
	return line
}
