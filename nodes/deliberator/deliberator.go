// Package deliberator is the node that decides what to do next. It is a BDI
// agent. Its beliefs come from the navigator, its desires are missions, and its
// intention is one step of one of them. It does not think all the time: the
// navigator's satisfaction and adequacy tell it when.
//
// It knows the site's places. It may not know routes, sensors, or the truth
// about the world.
package deliberator

import (
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/site"
	"github.com/milou-robot/milou/internal/task"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/msgs"
)

// lease is how long an intention outlives the deliberator. It is renewed every
// cycle, so this rides through one lost renewal.
const lease = 250 * time.Millisecond

// silence is how long the navigator may say nothing before it counts as gone.
const silence = time.Second

// Config is what a deliberator is told.
type Config struct {
	Site *site.Site

	// GiveUpAfter is how long a goal may stay unreachable. It is above 0, and
	// may change between the bus's calls.
	GiveUpAfter *time.Duration
}

// Node is the running deliberator.
type Node struct {
	Config
	port         bus.Port
	intend       func(msgs.Intention)
	announce     func(msgs.Decision)
	switchSkills func(msgs.SkillSwitch)
	confide      func(msgs.Beliefs)
	outline      func(msgs.Agenda)
	estimate     func(msgs.EstimateRequest, func(msgs.EstimateResponse))

	clock     clock
	status    msgs.NavigatorStatus // the latest
	statusAt  time.Duration
	heard     bool       // there has been a status
	desires   []*mission // in the order of arrival
	intention *intention // nil between steps

	sent     msgs.Intention // the last; renewed while its step is intended
	trigger  string         // why to deliberate next; empty if there is no need
	weighing *weighing      // the deliberation in hand, or nil

	sparing bool          // the last step switched skills off
	showAt  time.Duration // when beliefs and agenda are next published
}

// intention is the step that the robot is committed to.
type intention struct {
	step
	reason string
	then   []string      // the steps that were expected to follow
	until  time.Duration // the end of a wait
	watch  watch         // over a goto
}

// Start runs a deliberator.
func Start(port bus.Port, config Config) *Node {
	d := &Node{
		Config:       config,
		port:         port,
		intend:       msgs.IntentionTopic.Publisher(port),
		announce:     msgs.DecisionTopic.Publisher(port),
		switchSkills: msgs.SkillSwitchTopic.Publisher(port),
		confide:      msgs.BeliefsTopic.Publisher(port),
		outline:      msgs.AgendaTopic.Publisher(port),
		estimate:     msgs.EstimateService.Client(port),
		sent:         msgs.Intention{Stay: true},
		clock:        clock{source: port.Now},
		statusAt:     port.Now() - 2*silence,
	}

	msgs.MissionAction.Serve(port, d.desire)
	msgs.StatusTopic.Subscribe(port, d.believe)
	port.Every(msgs.Cycle, d.tick)
	return d
}

// Fault says why no mission can be worked on. It is empty if they can.
func (d *Node) Fault() string {
	if d.clock.now()-d.statusAt > silence {
		return "the navigator is silent; start it, in the same namespace"
	}
	return ""
}

// Stop stops the robot, for a deliberator that is about to end.
func (d *Node) Stop() {
	if d.intention != nil {
		d.drop()
	}
}

func (d *Node) tick() {
	now := d.clock.now()
	if i := d.intention; i != nil && i.isWait() && now >= i.until {
		d.achieve(i.step)
	}

	for _, m := range slices.Clone(d.desires) {
		if now > m.due {
			d.end(m, msgs.MissionExpired, m.lateness()+" "+d.whereabouts(m))
		}
	}

	if d.heard { // or else the first intention could share its ID with one from before a restart
		d.deliberate(now)
	}
	if i := d.intention; i != nil && !i.isWait() {
		d.intend(d.sent)
	}
	d.spare()
	if now >= d.showAt {
		d.show(now)
	}
}

// spare keeps off the skills that the present step does without. It leaves them
// as they are for a moment between steps.
func (d *Node) spare() {
	if d.intention == nil && len(d.desires) > 0 {
		return
	}

	var off []string
	if d.intention != nil {
		off = d.intention.task().Without
	}
	if len(off) > 0 || d.sparing {
		d.switchSkills(msgs.SkillSwitch{Off: off, Lease: silence})
	}
	d.sparing = len(off) > 0
}

// believe takes in the navigator's word on the present intention.
func (d *Node) believe(status msgs.NavigatorStatus) {
	i, now := d.intention, d.clock.now()
	if d.weighing != nil && now-d.statusAt > silence {
		d.restart(d.weighing.trigger) // the question may have been lost with the navigator
	}
	d.status, d.statusAt, d.heard = status, now, true
	if i == nil || i.isWait() || status.IntentionID != d.sent.ID {
		return
	}

	record := i.record()
	record.observe(now, status)

	switch {
	case status.Satisfaction >= 1:
		d.achieve(i.step)
	case status.State == msgs.StateUnreachable:
		d.giveUp(i.step, "adequacy is 0", "it is unreachable: "+status.Reason)
	case status.State == msgs.StateBlocked && record.blockedFor(now) >= *d.GiveUpAfter,
		record.helpless >= *d.GiveUpAfter:
		d.giveUp(i.step, "adequacy is 0",
			fmt.Sprintf("it stayed unreachable for %s: %s", words.Span(*d.GiveUpAfter), status.Reason))
	default:
		if trigger := i.watch.observe(now, status); trigger != "" {
			d.reconsider(trigger)
		}
	}
}

// reconsider asks for a deliberation, once any that is in hand is over.
func (d *Node) reconsider(trigger string) {
	if d.trigger == "" {
		d.trigger = trigger
	}
}

// restart asks for a deliberation at once, because the options have changed.
func (d *Node) restart(trigger string) { d.weighing, d.trigger = nil, trigger }

func (d *Node) achieve(s step) {
	d.intention = nil
	if s.isWait() {
		d.restart("the wait is over")
	} else {
		d.restart(fmt.Sprintf("satisfaction rose to 1 at %s", s.place()))
	}

	m := s.mission
	m.plan.finish(s.node, task.Done)
	m.done = append(m.done, int32(s.node))
	d.feedBack(m)
	d.conclude(m)
}

// conclude ends a mission if all its steps are done.
func (d *Node) conclude(m *mission) {
	switch {
	case !m.plan.over():
	case d.clock.now() > m.due:
		d.end(m, msgs.MissionExpired, m.lateness()+" just before the end")
	default:
		d.end(m, msgs.MissionAchieved, "")
	}
}

func (d *Node) giveUp(s step, trigger, why string) {
	d.decide(msgs.Decision{Outcome: msgs.DecisionGiveUp, Trigger: trigger, Reason: why}, s)
	d.restart("gave up " + s.String())

	m := s.mission
	m.plan.finish(s.node, task.Failed)
	if i := d.intention; i != nil && i.mission == m && !slices.Contains(m.plan.next, i.node) {
		d.drop()
	}
	if m.plan.over() {
		d.end(m, msgs.MissionFailed, fmt.Sprintf("gave up %s because %s", s, why))
	}
}

// drop lets go of the intention, and stops the robot.
func (d *Node) drop() {
	d.intention = nil
	d.send(msgs.Intention{Stay: true})
}

func (d *Node) send(intention msgs.Intention) {
	intention.ID = max(d.sent.ID, d.status.IntentionID) + 1
	d.sent = intention
	d.intend(intention)
}

func (d *Node) decide(decision msgs.Decision, s step) {
	decision.Header = msgs.Header{Stamp: d.port.Now()}
	decision.Mission, decision.Step = s.mission.name, s.String()

	d.port.Log().Info(decision.Outcome,
		zap.String("step", decision.Step), zap.String("reason", decision.Reason))
	d.announce(decision)
	d.showAt = 0
}
