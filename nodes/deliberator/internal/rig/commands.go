package rig

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/milou-robot/milou/internal/transcript"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
)

// sharedCommands returns the commands that every script has. Those that set up a robot, or send it
// something, take the argument robot in a team.
func (r *Rig) sharedCommands() transcript.Commands {
	return transcript.Commands{
		"site": r.setSite, "rules": r.setRules, "team": r.addMate, "restart": r.restart, "off": r.switchOff,
		"way": r.setWay, "estimates": r.setEstimates, "skill": r.setSkill, "battery": r.readBattery,
		"goal": r.sendGoals, "amend": r.amend,
		"clock": r.moveClock, "run": r.run, "act": r.act, "adopt": r.adopt, "events": r.takeEvents,
	}
}

// setSite restarts the robots on a street that also has the site's keys in the input.
func (r *Rig) setSite(step transcript.Step) string {
	step.Check(r.loadSite(step.Input))
	return ""
}

// setRules restarts the robots on a street that has the planning rules in the input.
func (r *Rig) setRules(step transcript.Step) string {
	path := filepath.Join(r.t.TempDir(), "street.rules")
	step.Check(os.WriteFile(path, []byte(step.Input), 0o600))
	step.Check(r.loadSite("rules: " + path))
	return ""
}

// addMate restarts fred in a team with barney, who stands at x.
func (r *Rig) addMate(step transcript.Step) string {
	r.robots = append(r.robots, newRobot(r, "barney", step.Number("x", 0)))
	return r.restart(step)
}

// restart starts the robots again from their journals, as after a power cut.
func (r *Rig) restart(step transcript.Step) string {
	step.Check(r.Restart())
	return ""
}

// switchOff has a robot fall silent for good.
func (r *Rig) switchOff(step transcript.Step) string {
	r.on(step).off = true
	return ""
}

// setWay sets the state of the way to a place, as in "way to=A is=shut". A way is open, shut by the door
// "front", walled in, or crowded, which lowers adequacy to 0.2.
func (r *Rig) setWay(step transcript.Step) string {
	r.on(step).ways[step.Text("to")] = step.Text("is")
	return ""
}

// setEstimates has the navigator answer requests for estimates, or with the flag off, ignore them.
func (r *Rig) setEstimates(step transcript.Step) string {
	r.on(step).mute = step.Has("off")
	return ""
}

// setSkill says how the next calls of a skill end, as in "skill name=grip next=(fails hangs)". A call
// succeeds, fails, hangs until it is cancelled, or dies and never answers. Later calls succeed.
func (r *Rig) setSkill(step transcript.Step) string {
	r.on(step).outcomes[step.Text("name")] = strings.Fields(step.Text("next"))
	return ""
}

// readBattery gives a reading of a level in percent. The battery is discharging, but for the flag charging.
func (r *Rig) readBattery(step transcript.Step) string {
	state := msgs.BatteryState{
		Percentage: float32(step.Number("level", 0) / 100), PowerSupplyStatus: msgs.BatteryDischarging,
	}
	if step.Has("charging") {
		state.PowerSupplyStatus = msgs.BatteryCharging
	}
	r.on(step).Battery.Observe(state)
	return ""
}

// sendGoals sends the goals in the input. Goals describes the arguments.
func (r *Rig) sendGoals(step transcript.Step) string {
	robot := r.on(step)
	for _, goal := range r.Goals(step) {
		sender := robot.Follower(goal.Name)
		robot.OnGoal(goal, sender.Report, sender.Finish)
	}
	return ""
}

// amend changes a mission's importance or deadline. The flags cancel and force end the mission.
func (r *Rig) amend(step transcript.Step) string {
	r.on(step).OnAmend(msgs.AmendRequest{
		Mission: step.Text("mission"), Cancel: step.Has("cancel"), Force: step.Has("force"),
		SetImportance: step.Has("importance"), Importance: step.Number("importance", 0),
		SetDeadline: step.Has("deadline"), Deadline: step.Duration("deadline", 0),
	}, func(response msgs.AmendResponse) { r.Printf("%s", response.Message) })
	return ""
}

// moveClock moves the clock on by the argument by, and runs no cycle. The navigator still counts as heard.
func (r *Rig) moveClock(step transcript.Step) string {
	r.now += step.Duration("by", 0)
	r.Beliefs.Observe(r.status())
	return ""
}

// run runs whole control cycles for a time.
func (r *Rig) run(step transcript.Step) string {
	r.Advance(step.Duration("for", msgs.Cycle), func() {
		for _, robot := range r.robots {
			if !robot.off {
				robot.OnStatus(robot.Drive())
				robot.Tick()
			}
		}
	})
	return ""
}

// act runs only the executive's share of the control cycles for a time. Nothing is chosen or reviewed.
func (r *Rig) act(step transcript.Step) string {
	r.Advance(step.Duration("for", msgs.Cycle), func() {
		r.Beliefs.Observe(r.Drive())
		r.Executive.OnStatus()
		r.Executive.Act()
		r.Executive.Expire()
		r.Executive.Renew()
	})
	return ""
}

// adopt makes a step the intention. Step describes the arguments.
func (r *Rig) adopt(step transcript.Step) string {
	r.Executive.Adopt(r.Step(step), "the script says so")
	return ""
}

// takeEvents clears the events blackboard, and lists what was on it, with any alarm whose time has come.
func (r *Rig) takeEvents(transcript.Step) string {
	r.Events.CheckAlarm(r.Beliefs.Now())
	if r.Events.Empty() {
		return "none"
	}
	for _, e := range r.Events.Take() {
		r.Printf("%s", e.Text)
	}
	return ""
}

// Review has the agenda carry out a whole review with no time passing, and update its forecasts. The
// intention is left as it is.
func (r *Rig) Review(step transcript.Step) *agenda.Review {
	const maxCycles = 100

	r.Events.Remind("the script asks for a review")
	for range maxCycles {
		r.Agenda.RenewBudget()
		r.Agenda.AdmitArrivals()
		if review, done := r.Agenda.Review(); done {
			r.Agenda.Forecasts.Update()
			return review
		}
		r.Deliver()
	}
	step.Check(errors.New("the review does not end"))
	return nil
}
