package nextstep

import (
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

const (
	// policyName stands for the mission in decisions that are the policy's own.
	policyName = "policy"

	// nearStart is how near, in metres, the robot must start to where the policy was made for.
	nearStart = 1.0
)

// Policy is the source that follows a synthesised policy. It chooses every step, and the timetable only looks
// on. Once the world leaves the policy's model, it hands back to the embedded source for good.
type Policy struct {
	missions.Source
	Deps

	policy  *policy.Policy  // nil once it has handed back
	state   int             // the policy's present state
	since   time.Duration   // when that state began, or the robot last had no mission
	step    missions.Step   // the step of that state, once it has been given out
	arrived map[string]bool // the names of the missions that have come
}

// NewPolicy starts to follow a policy.
func NewPolicy(p *policy.Policy, fallback missions.Source, deps Deps) *Policy {
	return &Policy{Source: fallback, Deps: deps, policy: p, arrived: map[string]bool{}}
}

func (p *Policy) following() bool { return p.policy != nil }

func (p *Policy) action() *policy.Action { return &p.policy.States[p.state].Action }

// FollowsTimetable implements missions.Source.
func (p *Policy) FollowsTimetable() bool { return !p.following() && p.Source.FollowsTimetable() }

// Next implements missions.Source.
func (p *Policy) Next() missions.Choice {
	if !p.following() {
		return p.Source.Next()
	}
	if choice := p.choose(); p.following() {
		return choice
	}
	return missions.Choice{HandedBack: true}
}

// choose returns the step of the policy's present state, unless it hands back.
func (p *Policy) choose() missions.Choice {
	if why := p.strayed(); why != "" {
		p.handBack(why)
		return missions.Choice{}
	}
	if choice, needed := p.recharge(); needed {
		return choice
	}

	a := p.action()
	reason := fmt.Sprintf("in state %d the policy is to %s", p.state+1, a)
	switch {
	case p.step.Exists():
	case a.Kind == policy.Stop:
		p.handBack("the policy is at its end")
	case a.Crosses():
		p.driveTo(msgs.Place{Floor: a.Floor, X: a.To.X, Y: a.To.Y})
	case a.Kind == policy.Goto:
		p.driveTo(msgs.Place{Name: a.Name})
	case !p.arrived[a.Mission]:
		p.await(a.Mission)
		reason = "the policy waits for mission " + a.Mission
	default:
		p.takeStep(a, reason)
	}
	return missions.Choice{Step: p.step, Reason: reason}
}

// driveTo makes the state's step a journey that belongs to no user's mission.
func (p *Policy) driveTo(place msgs.Place) {
	p.step = missions.NewInternal(p.Beliefs, policyName, nil, msgs.TaskNode{Kind: msgs.TaskGoto, Place: place})
}

// strayed says how the world has left the policy's model, if it has.
func (p *Policy) strayed() string {
	for _, m := range p.Missions.All() {
		p.arrived[m.Name] = true
		if !slices.Contains(p.policy.Missions, m.Name) {
			return "mission " + m.Name + " has come, which the policy does not know"
		}
		if m.Held != "" {
			return "mission " + m.Name + " is on hold: " + m.Held
		}
	}

	start := msgs.Place{Floor: p.policy.Floor, X: p.policy.Start.X, Y: p.policy.Start.Y, Radius: nearStart}
	first := p.Agenda.View().First()
	passing := p.Executive.Intention().Is(p.step) && p.step.Mission.Internal()
	switch {
	case !p.Beliefs.Moved() && !p.Beliefs.Site.IsAt(p.Beliefs.Status.Floor, p.Beliefs.Position(), start):
		return "the robot is not at " + start.String() + ", where the policy starts"
	case first != nil && first.Charging != nil && (!p.policy.States[p.state].Docks || passing):
		return "the battery will not last without a charge"
	case p.step.Exists() && p.step.Mission.Ended():
		return p.step.String() + " has been cut short"
	default:
		return ""
	}
}

// await has the robot wait for a mission that the policy needs next, though not for ever while others wait.
func (p *Policy) await(name string) {
	now, othersWait := p.Beliefs.Now(), p.Missions.Pending() > 0
	if !othersWait {
		p.since = now
	}
	if end := max(p.since, p.policy.LastRelease) + *p.Beliefs.GiveUpAfter; now >= end {
		p.handBack("mission " + name + " has not come")
	} else if othersWait {
		p.Events.SetAlarm(end, "the policy has waited long")
	}
}

// takeStep makes the state's step a step of a user's mission, or gives that step up if the action says so.
func (p *Policy) takeStep(a *policy.Action, reason string) {
	named := p.Missions.Named(a.Mission)
	if len(named) != 1 {
		p.handBack("mission " + a.Mission + " has ended, or has come twice")
		return
	}

	m, s := named[0], named[0].Step(a.Node)
	if len(m.Goal.Goals) > 0 || !slices.Contains(m.Next(), s.Node) || s.String() != a.Name {
		p.handBack("mission " + a.Mission + " is not as the policy expects")
		return
	}
	p.step = s
	if a.Kind == policy.GiveUp {
		p.Executive.GiveUp(s, reason, "the doors that are shut leave no way to it")
	}
}

// StepEnded implements missions.Source. The end of the state's step moves the policy to its next state.
func (p *Policy) StepEnded(s missions.Step, outcome task.State) {
	if !p.following() || p.step != s {
		p.Source.StepEnded(s, outcome)
		return
	}

	next := p.policy.States[p.state].Then
	if outcome == task.Failed && p.action().Kind != policy.GiveUp {
		next = p.policy.States[p.state].Else
	}
	if next == policy.None {
		p.handBack("the policy does not allow for how " + s.String() + " has turned out")
		return
	}
	p.state, p.step, p.since = next, missions.Step{}, p.Beliefs.Now()
}

// triedDoor names the door or lift that the policy has the robot try with a step, or is empty.
func (p *Policy) triedDoor(s missions.Step) string {
	if p.step == s && p.action().Crosses() {
		return p.action().Name
	}
	return ""
}

// Avoid implements missions.Source. Of the doors that may be shut, a journey uses only the one
// that it is to try.
func (p *Policy) Avoid(s missions.Step) []string {
	if !p.following() {
		return p.Source.Avoid(s)
	}
	tried := func(door string) bool { return door == p.triedDoor(s) }
	return slices.DeleteFunc(slices.Clone(p.policy.Doors), tried)
}

// Driving implements missions.Source. A door that is tried and found shut is an outcome that the policy
// allows for, and so is a lift that does not serve, once the robot is out of it. Any other lack of a way is
// not.
func (p *Policy) Driving(s missions.Step, noWay bool) (handled bool) {
	if !p.following() {
		return p.Source.Driving(s, noWay)
	}

	switch door, status := p.triedDoor(s), &p.Beliefs.Status; {
	case door != "" && status.State == msgs.StateBlocked && slices.Contains(status.ShutDoors, door):
		p.Executive.GiveUp(s, "adequacy is 0", "door "+door+" is shut")
	case door != "" && p.action().Kind == policy.Ride && status.State == msgs.StateBlocked &&
		status.Cause == msgs.CauseLift && status.Lift == "":
		p.Executive.GiveUp(s, "adequacy is 0", status.Reason)
	case noWay:
		p.handBack("the way is not as the policy expects: " + status.Reason)
	default:
		return false
	}
	return true
}

// Think implements missions.Source. An evacuation takes the robot where the policy has no state.
func (p *Policy) Think() {
	if p.following() && p.Beliefs.Mode == msgs.ModeEvacuate {
		p.handBack(p.Beliefs.Suspension())
	}
	p.Source.Think()
}

// handBack leaves the policy for good.
func (p *Policy) handBack(why string) {
	p.Executive.StopDriving()
	p.policy = nil
	p.Reporter.HandBack(policyName, why)
	p.Events.Post(events.Event{Text: "the policy has handed back"})
}
