// Package conformance is runtime verification. It checks the implementation relation: that a recorded run
// of the real nodes is a run of the abstract architecture. It follows each mission with the step
// functions that the verifier uses, and compares what the deliberator claims with what the navigator and
// the skills have reported. It only watches, and knows nothing of the nodes but their messages.
package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// Report says whether a run conforms.
type Report struct {
	Conforms bool `json:"conforms"`

	// Steps counts the steps that the architecture allows, up to any fault.
	Steps int    `json:"steps"`
	Fault *Fault `json:"fault,omitempty"`

	// Unassumed lists what the world did although "assume" rules it out. No proof covers such a run.
	Unassumed []string `json:"unassumed"`
	CutOff    bool     `json:"cut_off,omitempty"`
}

// Fault is the first step that the architecture does not allow.
type Fault struct {
	Time    float64  `json:"t"`
	Robot   string   `json:"robot"`
	Step    string   `json:"step"`
	Reason  string   `json:"reason"`
	Beliefs []string `json:"navigator_beliefs"`
}

// Checker follows a run message by message.
type Checker struct {
	*scenario.Scenario
	report Report
	robots map[string]*robot // the robots, by namespace
	told   []string          // the facts that any agent has told

	streaks map[string]int  // the number of failures in a row, by skill
	stopped map[string]bool // by lift, whether it is out of service
	err     error           // set if the run is not of this scenario
}

// New returns a checker for a run of a scenario.
func New(s *scenario.Scenario) *Checker {
	return &Checker{
		Scenario: s, report: Report{Unassumed: []string{}}, robots: map[string]*robot{},
		streaks: map[string]int{}, stopped: map[string]bool{},
	}
}

var bodies = []recording.Body{
	recording.On(msgs.StatusTopic), recording.On(msgs.BatteryTopic), recording.On(msgs.IntentionTopic),
	recording.On(msgs.MoveTopic), recording.On(msgs.ControlTopic), recording.On(msgs.LiftTopic),
	recording.On(msgs.DecisionTopic),
	recording.Of[msgs.EstimateRequest](msgs.EstimateService.Type, local.Request),
	recording.Of[msgs.EstimateResponse](msgs.EstimateService.Type, local.Response),
	recording.Of[msgs.SkillGoal](msgs.SkillAction.Type, local.Goal),
	recording.Of[msgs.SkillResult](msgs.SkillAction.Type, local.Result),
}

// Check reads a recording of a scenario, and reports whether the run conforms.
func Check(s *scenario.Scenario, in io.Reader) (*Report, error) {
	c := New(s)
	contents, err := recording.Read(in, func(e recording.Entry) {
		m, err := e.Message(bodies)
		c.err = cmp.Or(c.err, err)
		c.See(m)
	})
	if err != nil {
		return nil, err
	}

	if contents.Part != nil {
		return nil, errors.New("this is part of a rolling recording, which has too few messages to check")
	}

	c.report.CutOff = contents.CutOff
	report, err := c.Report()
	if err != nil {
		return nil, fmt.Errorf("%w; the recording says that it is of %s", err, contents.Scenario)
	}
	return report, nil
}

// Report returns the verdict on all that has been seen.
func (c *Checker) Report() (*Report, error) {
	c.report.Conforms = c.report.Fault == nil
	if c.err == nil && c.report.Conforms && c.report.Steps == 0 {
		return nil, errors.New("there is no step of any mission")
	}
	return &c.report, c.err
}

// See takes in the next message of the run.
func (c *Checker) See(m local.Message) {
	if state, is := m.Body.(msgs.LiftState); is {
		c.noteLift(&state)
		return
	}
	if c.report.Fault != nil || c.err != nil || m.Space == "" && len(c.Mates) > 0 {
		return
	}
	r := c.robot(m.Space)
	judge := func(step, objection string) {
		if objection == "" {
			c.report.Steps++
		} else {
			c.report.Fault = &Fault{m.Time.Seconds(), r.Robot.Name, step, objection, r.literals()}
		}
	}

	switch body := m.Body.(type) {
	case msgs.NavigatorStatus:
		r.onStatus(&body)
		c.noteDoors(body.ShutDoors)
	case msgs.BatteryState:
		r.onBattery(&body)
	case msgs.Decision:
		r.standsAside = body.Mission == msgs.ParkingMission || body.Mission == msgs.EvacuationMission
	case msgs.Control:
		if body.Action == string(meta.Drop) {
			r.dropped = body.Mission
			c.noteUnassumed("meta-level control dropped mission " + body.Mission)
		}
	case msgs.EstimateRequest:
		r.asked[m.Exchange] = body.Legs
	case msgs.EstimateResponse:
		r.onEstimates(m.Exchange, &body)
	case msgs.SkillResult:
		r.answered = &body
		c.noteCall(r.call, body.Success)
	case msgs.Intention:
		if body.ID != r.intention.ID && !body.Stay {
			judge("it intends (goto "+body.Goal.String()+")", r.mayDrive(body.Goal))
		}
		r.onIntention(&body)
	case msgs.SkillGoal:
		judge("it calls skill "+body.Skill, r.mayCall(body.Skill))
		r.onSkillGoal(body.Skill)
	case msgs.Move:
		judge(describe(&body), c.move(r, &body))
	}
}

// robot returns the robot that has a namespace.
func (c *Checker) robot(space string) *robot {
	if c.robots[space] == nil {
		index := slices.Index(c.Names(), space)
		if space != "" && (index < 0 || len(c.Mates) == 0) {
			c.err = fmt.Errorf("the scenario has no team with a robot named %s", space)
		}
		c.robots[space] = newRobot(c.ForRobot(max(index, 0)))
	}
	return c.robots[space]
}

// noteUnassumed records something that the world did although "assume" rules it out.
func (c *Checker) noteUnassumed(event string) {
	if !slices.Contains(c.report.Unassumed, event) {
		c.report.Unassumed = append(c.report.Unassumed, event)
	}
}

func (c *Checker) noteCall(skill string, succeeded bool) {
	c.streaks[skill]++
	if succeeded {
		c.streaks[skill] = 0
	}
	if allowed := c.Assume.MayFail[skill]; allowed == 0 && !succeeded {
		c.noteUnassumed("skill " + skill + " failed")
	} else if c.streaks[skill] > allowed {
		c.noteUnassumed("skill " + skill + " failed more than " + text.Count(allowed, "time") + " in a row")
	}
}

// shutForGood reports whether any of some doors is assumed to be able to stay shut.
func (c *Checker) shutForGood(doors []string) bool {
	return slices.ContainsFunc(slices.Concat(c.Assume.Closed, c.Assume.MayClose), func(door int) bool {
		return slices.Contains(doors, c.Site.Doors[door].Name)
	})
}

// stoppedForGood reports whether a lift is out of service that is assumed to be able to stay so.
func (c *Checker) stoppedForGood() bool {
	return slices.ContainsFunc(c.Assume.LiftsMayStop, func(lift string) bool { return c.stopped[lift] })
}

func (c *Checker) noteLift(state *msgs.LiftState) {
	c.stopped[state.Name] = state.Service != msgs.ServiceWorking
	if c.stopped[state.Name] &&
		!slices.Contains(slices.Concat(c.Assume.LiftsMayStop, c.Assume.LiftsMayPause), state.Name) {
		c.noteUnassumed("lift " + state.Name + " was out of service")
	}
}

// opensWhenAsked reports whether a door is an automatic one or a lift's. Such a door is shut as a rule.
func (c *Checker) opensWhenAsked(name string) bool {
	return slices.ContainsFunc(c.Site.EachFloor(), func(floor *site.Site) bool {
		i := slices.Index(floor.DoorNames(), name)
		return i >= 0 && (floor.Doors[i].Automatic || floor.Doors[i].Lift != "")
	})
}

func (c *Checker) noteDoors(shut []string) {
	for _, name := range shut {
		if c.opensWhenAsked(name) {
			continue
		}
		assumed := slices.Concat(c.Assume.Closed, c.Assume.MayClose, c.Assume.MayCloseBriefly)
		door := slices.Index(c.Site.DoorNames(), name)
		if !slices.Contains(assumed, door) && (door < 0 || len(c.Site.Doors[door].Hours) == 0) {
			c.noteUnassumed("door " + name + " was shut")
		}
	}
}

func describe(move *msgs.Move) string {
	switch move.Kind {
	case msgs.MoveTake:
		return "it takes on mission " + move.Mission
	case msgs.MoveDone:
		return "it has " + move.Text + " done, for " + move.Mission
	case msgs.MoveFailed:
		return "it gives up " + move.Text + ", for " + move.Mission
	case msgs.MoveSense:
		return "the agent of " + move.Mission + " senses"
	case msgs.MoveCycle:
		return "the agent of " + move.Mission + " " + move.Text
	default:
		return "it ends mission " + move.Mission + " as " + move.Text
	}
}

// Print writes the report for people.
func (r *Report) Print(out io.Writer) error {
	var page strings.Builder
	if f := r.Fault; f != nil {
		fmt.Fprintf(&page, "The run does not conform. After %s that the architecture allows,\nat %.1f s on %s,"+
			" %s.\n",
			text.Count(r.Steps, "step"), f.Time, f.Robot, f.Step)
		fmt.Fprintf(&page, "But %s.\nIts navigator then believes: %s.\n", f.Reason, text.List(f.Beliefs, "and"))
	} else {
		fmt.Fprintf(&page, "The run conforms: the architecture allows each of its %s.\n",
			text.Count(r.Steps, "step"))
	}
	if r.CutOff {
		page.WriteString("The recording's end is cut off.\n")
	}
	text.Bullets(&page, `No proof covers this run, since "assume" does not let this happen`, r.Unassumed)

	_, err := io.WriteString(out, page.String())
	return err
}
