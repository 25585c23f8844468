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
	Mission  = "mission" // any other news of one
	Setback  = "robot"   // of the navigator or the wheels
	World    = "world"
)

// Verdict is the simulator's on a mission.
type Verdict struct {
	Name   string `cbor:"Name"`
	Status string `cbor:"Status"`
	Reason string `cbor:"Reason"`
}

// VerdictTopic has each one.
var VerdictTopic = bus.Topic[Verdict]{Name: "scenario/verdict", Type: "verdict"}

// Entry is something that has happened, with what explains it.
type Entry struct {
	ID      int    `json:"id" cbor:"id"`
	Time    Number `json:"t" cbor:"t"`
	Robot   int    `json:"robot" cbor:"robot"` // an index, or -1 for the judge
	Kind    string `json:"kind" cbor:"kind"`
	Mission string `json:"mission,omitempty" cbor:"mission,omitempty"`
	Title   string `json:"title" cbor:"title"`
	Reason  string `json:"reason,omitempty" cbor:"reason,omitempty"`

	// Of a decision. The options are what was compared, if anything was.
	Outcome  string   `json:"outcome,omitempty" cbor:"outcome,omitempty"`
	Trigger  string   `json:"trigger,omitempty" cbor:"trigger,omitempty"`
	Options  []Option `json:"options,omitempty" cbor:"options,omitempty"`
	Adequacy Number   `json:"adequacy" cbor:"adequacy"`
	Trouble  string   `json:"trouble,omitempty" cbor:"trouble,omitempty"`

	// Of a mission that was missed: the IDs of what led to that.
	Related []int `json:"related,omitempty" cbor:"related,omitempty"`
}

// Option is a step that could have come next, with the best future that was found after it.
type Option struct {
	Mission string   `json:"mission" cbor:"mission"`
	Step    string   `json:"step" cbor:"step"`
	Order   []string `json:"order,omitempty" cbor:"order,omitempty"`
	Value   Number   `json:"value" cbor:"value"`
	Cost    Number   `json:"cost" cbor:"cost"`
	Chosen  bool     `json:"chosen" cbor:"chosen"`
}

// Phrase says what a decision comes to, as in "switch to goto B".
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

func (c *Chronicle) log(robot int, m *local.Message) {
	before := &c.state.robots[robot]
	e := Entry{Time: Number((m.Time - c.state.origin).Seconds()), Robot: robot}

	switch body := m.Body.(type) {
	case msgs.Decision:
		c.logDecision(e, &body, &before.status)
	case msgs.Move:
		c.logMove(e, &body)
	case msgs.Agenda:
		c.logMisfits(e, body.Desires)
	case msgs.AmendRequest:
		c.closing = body.Force && m.From == "scenario"
	case Verdict:
		c.logVerdict(e, body)

	case msgs.WorldEvent:
		e.Kind, e.Title = World, body.Text
		c.add(e)
	case msgs.BPlan:
		if body.Failed && body.Cause != c.diaries[robot].setback {
			c.logSetback(e, "its plan fails: "+body.Cause, otherWay(body.Ways))
		}
		c.diaries[robot].setback = body.Cause
	case msgs.NavigatorStatus:
		halts := body.State == msgs.StateHalted && before.status.State != body.State
		if halts && before.heard >= 0 && !before.skills.EmergencyStop {
			c.logSetback(e, "it stands still: "+body.Reason, "to mend that, "+body.Remedy)
		}
	case msgs.SkillsStatus:
		if body.EmergencyStop && !before.skills.EmergencyStop {
			c.logSetback(e, "the emergency stop is latched", "it stands still until that is released")
		} else if !body.EmergencyStop && before.skills.EmergencyStop {
			c.logSetback(e, "the emergency stop is released", "")
		}
	}
}

func (c *Chronicle) add(e Entry) (id int) {
	e.ID = c.FirstEntry + len(c.Entries)
	c.Entries = append(c.Entries, e)
	return e.ID
}

func (c *Chronicle) logDecision(e Entry, d *msgs.Decision, status *msgs.NavigatorStatus) {
	e.Kind, e.Mission, e.Title = Decision, d.Mission, Phrase(d)+" for "+d.Mission
	e.Outcome, e.Trigger, e.Reason = d.Outcome, d.Trigger, d.Reason
	if e.Adequacy = Number(status.Adequacy); !strings.Contains(d.Trigger, status.Reason) {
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
			c.pending[key{e.Robot, desire.ID}].relate(id)
		}
	}
}

// logRule tells of a rule that an agent applies, but not of the same again before the robot has acted.
func (c *Chronicle) logRule(e Entry, move *msgs.Move) {
	d := &c.diaries[e.Robot]
	if e.Title = move.Mission + " " + move.Text; slices.Contains(d.applied, e.Title) {
		return
	}
	d.applied = append(d.applied, e.Title)

	e.Kind, e.Mission, e.Trigger = Decision, move.Mission, "that goal is not yet achieved"
	e.Reason = "the rule's condition holds, since it believes " +
		cmp.Or(text.List(move.Progress.Mind.Beliefs, "and"), "nothing yet")
	c.pending[key{e.Robot, move.ID}].relate(c.add(e))
}

// logSetback tells of what holds a robot up, and of what follows from that.
func (c *Chronicle) logSetback(e Entry, title, sequel string) {
	e.Kind, e.Title, e.Reason, e.Mission = Setback, title, sequel, c.state.robots[e.Robot].agenda.Mission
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
