package deliberator

import (
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

const (
	// guideName stands for the mission in decisions of a policy's own.
	guideName = "policy"

	// A policy applies if the robot starts within nearStart of where it was made for.
	nearStart = 1.0 // m
)

// guide is the knowledge source that follows a synthesised policy. While there is one it chooses each
// step, and the timetable only looks on.
type guide struct {
	*policy.Policy
	state int
	since time.Duration
	step  step // of the state, once it has been given out
	come  map[string]bool
}

func (g *guide) action() *policy.Action { return &g.States[g.state].Action }

// guided returns the step that the policy has the robot take. With none, the robot is to rest, unless the
// policy has handed back.
func (d *Node) guided(now time.Duration) (_ step, reason string, some bool) {
	g := d.guide
	if why := d.strayed(); why != "" {
		d.handBack(why)
		return step{}, "", false
	}

	if s, reason, some, needed := d.recharge(now); needed {
		return s, reason, some
	}

	a := g.action()
	reason = fmt.Sprintf("in state %d the policy is to %s", g.state+1, a)
	switch {
	case g.step.mission != nil:
	case a.Kind == policy.Stop:
		d.handBack("the policy is at its end")
	case a.Kind == policy.Pass:
		g.step = d.errand(msgs.Place{X: a.To.X, Y: a.To.Y})
	case a.Kind == policy.Goto:
		g.step = d.errand(msgs.Place{Name: a.Name})
	case !g.come[a.Mission]:
		return step{}, d.awaitMission(now, a.Mission), false
	default:
		d.takeStep(a, reason)
	}
	return g.step, reason, d.guide != nil && g.step.mission != nil
}

func (d *Node) errand(to msgs.Place) step {
	m := d.chore(msgs.TaskNode{Kind: msgs.TaskGoto, Place: to})
	m.name = guideName
	return step{m, 1}
}

// strayed says how the world has left the policy's model, if it has.
func (d *Node) strayed() string {
	g := d.guide
	for _, m := range d.desires {
		if g.come[m.name] = true; !slices.Contains(g.Missions, m.name) {
			return "mission " + m.name + " has come, which the policy does not know"
		}
	}

	at, stops := geom.NewPose(d.status.Pose.Planar()).Point, d.tour.Stops()
	passing := d.intention != nil && d.intention.step == g.step && g.step.mission.chore
	switch {
	case !d.moved && at.Distance(g.Start) > nearStart:
		return "the robot is not at " + text.Position(g.Start.X, g.Start.Y) + ", where the policy starts"
	case len(stops) > 0 && stops[0].Charging != nil && (!g.States[g.state].Docks || passing):
		return "the battery will not last without a charge"
	case g.step.mission != nil && g.step.mission.ended:
		return g.step.String() + " has been cut short"
	default:
		return ""
	}
}

// awaitMission has the robot wait for a mission that the policy needs next, though not for
// ever while others wait.
func (d *Node) awaitMission(now time.Duration, name string) (reason string) {
	g := d.guide
	if len(d.byID) == 0 {
		g.since = now
	}
	if end := max(g.since, g.LastRelease) + *d.GiveUpAfter; now >= end {
		d.handBack("mission " + name + " has not come")
	} else if len(d.byID) > 0 {
		d.wake(end, "the policy has waited long")
	}
	return "the policy waits for mission " + name
}

func (d *Node) takeStep(a *policy.Action, reason string) {
	missions := d.named(a.Mission)
	if len(missions) != 1 {
		d.handBack("mission " + a.Mission + " has ended, or has come twice")
		return
	}

	s := step{missions[0], a.Node}
	if m := s.mission; m.reasoner != nil || !slices.Contains(m.tree.Next(m.state), s.node) ||
		s.String() != a.Name {
		d.handBack("mission " + a.Mission + " is not as the policy expects")
		return
	}
	if d.guide.step = s; a.Kind == policy.GiveUp {
		d.giveUp(s, reason, "the doors that are shut leave no way to it", msgs.MissionFailed)
	}
}

// perceive moves the policy on, once its step has ended.
func (d *Node) perceive(s step, outcome task.State) {
	g := d.guide
	if g == nil || g.step != s {
		return
	}

	next := g.States[g.state].Then
	if outcome == task.Failed && g.action().Kind != policy.GiveUp {
		next = g.States[g.state].Else
	}
	if next == policy.None {
		d.handBack("the policy does not allow for how " + s.String() + " has turned out")
		return
	}
	g.state, g.step, g.since = next, step{}, d.clock.now()
}

// avoided returns the doors that a journey may not use.
func (d *Node) avoided(s step) []string {
	g := d.guide
	if g == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.Doors), func(door string) bool {
		return g.step == s && g.action().Kind == policy.Pass && g.action().Name == door
	})
}

// foundShut reports whether the policy's journey has come to the door that it tries, and that is shut.
func (g *guide) foundShut(i *intention, status *msgs.NavigatorStatus) bool {
	return g != nil && g.step == i.step && g.action().Kind == policy.Pass &&
		status.State == msgs.StateBlocked && slices.Contains(status.ShutDoors, g.action().Name)
}

// handBack leaves the policy for good.
func (d *Node) handBack(why string) {
	if i := d.intention; i != nil && i.phase == driving {
		d.drop()
	}
	d.guide = nil

	const reason = "the timetable decides from here on"
	d.port.Log().Info(msgs.DecisionHandBack, zap.String("reason", why))
	d.announce(msgs.Decision{
		Header: msgs.Header{Stamp: d.port.Now()}, Outcome: msgs.DecisionHandBack, Mission: guideName,
		Trigger: why, Reason: reason,
	})
	d.events.post(event{text: "the policy has handed back"})
}
