// Package executive carries out the intention. It sends the navigator to a step's place, waits for the step's
// window, performs the step, and reports how it ended. It watches the navigator's adequacy, and posts an
// event when the intention needs to be reconsidered. It does not choose what to intend.
//
// What each kind of step does is in actors.go.
package executive

import (
	"math"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/metalevel"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// servedPeriod is how often the time served of a wait goes into the journal.
const servedPeriod = 10 * time.Second

// Timetable is what the executive needs of the agenda.
type Timetable interface {
	// LatestArrival returns when the intention would start to make other steps late, in the
	// scheduler's seconds.
	LatestArrival() float64

	// PutOffUntil returns the time, in those seconds, to which the timetable puts off a step that loads.
	PutOffUntil(missions.Step) float64

	// Reviewing reports whether a review is under way.
	Reviewing() bool
}

// Deps is what an Executive works with.
type Deps struct {
	Beliefs   *beliefs.Beliefs
	Events    *events.Board
	Ledger    *ledger.Ledger
	Missions  *missions.Store
	Source    missions.Source
	Reporter  missions.Reporter
	Meta      *metalevel.Controller
	Timetable Timetable

	// MateWorking reports whether another robot of the team stands at a step that has an end.
	MateWorking func(name string) bool

	// MateHalted reports whether another robot of the team says that it is halted.
	MateHalted func(name string) bool

	Intend       func(msgs.Intention)
	SwitchSkills func(msgs.SkillSwitch)
	CallSkill    bus.Pursuit[msgs.SkillGoal, msgs.SkillFeedback, msgs.SkillResult]
}

// Done is the step that has just been done, for as long as the robot stays where that left it. The steps that
// are tied to it then come first.
type Done struct {
	missions.Step        // the zero value if there is none
	Event         string // the text of the event that it posted
	FollowedUp    bool   // a step that is tied to it has been looked for
}

// Executive holds the intention. Each method that changes it invalidates the timetable, so callers need not.
type Executive struct {
	Deps
	intention *Intention // nil between steps
	last      Done
	busyAt    time.Duration // when there was last an intention
	resting   string        // why there is no intention
	arriveBy  float64       // s; a later arrival calls for a review

	sent     msgs.Intention   // the last message to the navigator
	switched msgs.SkillSwitch // the last message to the skills

	cancelled   *Intention // a call that has been cancelled, and whose skill has yet to stop
	cancelledAt time.Duration
	brokenOff   *Intention // a call that has been broken off, and whose outcome is awaited
}

// Init prepares an executive with no intention.
func (e *Executive) Init(deps Deps) {
	*e = Executive{
		Deps: deps, busyAt: deps.Beliefs.Now(), arriveBy: schedule.Never, sent: msgs.Intention{Stay: true},
	}
}

// Intention returns the intention, or nil.
func (e *Executive) Intention() *Intention { return e.intention }

// Last returns the step that has just been done.
func (e *Executive) Last() *Done { return &e.last }

// IdleSince returns when there was last an intention.
func (e *Executive) IdleSince() time.Duration { return e.busyAt }

// Resting says why there is no intention, once a review has decided on none.
func (e *Executive) Resting() string { return e.resting }

// Free reports whether the robot has no intention, and no cancelled skill to wait for.
func (e *Executive) Free() bool {
	return e.intention == nil && (e.cancelled == nil || e.Beliefs.Now()-e.cancelledAt > cancelTimeout)
}

// Occupied reports whether the robot is at a step of a user's mission.
func (e *Executive) Occupied() bool { return e.intention != nil && !e.intention.Mission.Internal() }

// Uninterruptible returns the step that the robot is at and may not leave, or the zero step.
func (e *Executive) Uninterruptible() missions.Step {
	if e.intention.Uninterruptible() {
		return e.intention.Step
	}
	return missions.Step{}
}

// InterruptibleFor implements metalevel.Executive.
func (e *Executive) InterruptibleFor() (seconds float64, known bool) {
	switch i, toGo := e.intention, e.Beliefs.Status.TimeToGo; {
	case i.Uninterruptible():
		return 0, true
	case i.In(Early, Staying):
		return (i.until - e.Beliefs.Now()).Seconds(), true
	default:
		return toGo, e.Tracking() && !math.IsInf(toGo, 1)
	}
}

// Adopt commits the robot to a step, in place of any intention.
func (e *Executive) Adopt(s missions.Step, reason string) {
	left := e.intention
	if left != nil {
		e.leave()
	}
	if e.last.Mission != s.Mission {
		e.untie()
	}

	e.intention, e.resting = &Intention{Step: s, reason: reason}, ""
	if left.In(Driving) && (!e.MustDrive(s) || e.gated(s)) || e.sent.MakeWay {
		e.send(msgs.Intention{Stay: true})
	}
	e.start(e.intention)

	if left != nil && left.Mission != s.Mission {
		e.Reporter.FeedBack(left.Mission)
	}
}

// Rest notes why the robot is to have no intention.
func (e *Executive) Rest(reason string) { e.resting = reason }

// Drop lets go of the intention, which keeps its progress, and stops the robot and any skill.
func (e *Executive) Drop() {
	if e.intention.In(Calling) {
		e.cancelSkill(e.intention)
	}
	e.leave()
	e.send(msgs.Intention{Stay: true})
}

// PutOff drops the intention for a reason, unless nothing may interrupt it.
func (e *Executive) PutOff(trigger, reason string) {
	if i := e.intention; i != nil && !i.Uninterruptible() {
		e.Reporter.Decide(msgs.Decision{Outcome: msgs.DecisionPutOff, Trigger: trigger, Reason: reason}, i.Step)
		e.Drop()
		e.untie()
		e.Missions.Save(i.Mission)
		e.Reporter.FeedBack(i.Mission)
		e.Events.Remind(trigger)
	}
}

// leave lets go of the intention, and keeps its progress.
func (e *Executive) leave() {
	e.CountService()
	e.Missions.Invalidate(e.intention.Mission)
	e.intention = nil
}

// untie notes that the robot is no longer where the last step left it, so that what was
// tied to that can wait.
func (e *Executive) untie() {
	if e.last.Exists() {
		e.Missions.Invalidate(e.last.Mission)
		e.last.Step = missions.Step{}
	}
}

// CountService brings the time served of a wait or a service up to date.
func (e *Executive) CountService() {
	if e.intention.In(Staying) {
		e.intention.serve(e.Beliefs.Now())
	}
}

// Preempt lets the present service be interrupted, and posts an event that says why.
func (e *Executive) Preempt(event string) {
	i := e.intention
	e.Missions.Invalidate(i.Mission)
	i.preemptible = true
	e.Events.Notice(event, i.Mission.Job.Worth)
}

// WatchClock has a review follow if the intention falls behind the timetable as that now stands.
func (e *Executive) WatchClock() { e.arriveBy = e.Timetable.LatestArrival() }

// Act carries the intention on by a cycle.
func (e *Executive) Act() {
	e.awaitBrokenOff()
	i, now := e.intention, e.Beliefs.Now()
	if i == nil || i.In(Gated, Early) || i.In(Driving) && e.Beliefs.Status.State == msgs.StateBlocked {
		e.Meta.Repay()
	}
	if i == nil {
		return
	}

	e.busyAt = now
	switch {
	case i.phase == Gated && !e.gated(i.Step):
		e.start(i)
		e.WatchClock()
	case i.phase == Holding:
		e.hold(i)
	case i.phase == Calling:
		e.superviseCall(i)
	case i.phase == Asking:
		e.awaitAnswer(i)
	case i.phase == Early && now >= i.until:
		e.arrive(i)
	case i.phase == Staying && now >= i.until:
		e.Achieve()
	case i.phase == Staying && now-i.savedAt >= servedPeriod:
		i.serve(now)
		e.Missions.Save(i.Mission)
		i.savedAt = now
	}
}

// gated reports whether a step may not start yet. The robot may still drive back to where it is to wait.
func (e *Executive) gated(s missions.Step) bool {
	if s.IsClosing() {
		return false
	}
	away := e.MustDrive(s)
	return e.Meta.Debt() > 0 || s.Task().Kind == task.Part || (s.IsGoto() || !away) && s.Gated()
}

func (e *Executive) start(i *Intention) {
	switch now := e.Beliefs.Now(); {
	case e.gated(i.Step):
		i.enter(Gated, now, now)
	case e.MustDrive(i.Step):
		e.setOff(i)
	default:
		e.arrive(i)
	}
}

// arrive goes on with a step for which the robot is in place.
func (e *Executive) arrive(i *Intention) {
	m, now := i.Mission, e.Beliefs.Now()
	e.Missions.BeforeChange()
	e.Reporter.Changed()

	opens, closes := i.Window()
	opens = max(opens, min(closes, clock.Duration(e.Timetable.PutOffUntil(i.Step))))
	late := now > closes && m.Served[i.Node] == 0
	if place, matters := i.Place(); matters && m.Served[i.Node] == 0 && (i.IsGoto() || e.last.Mission != m) {
		opens = e.Beliefs.Hours.NextOpen(place.Name, max(opens, now))
	}
	switch {
	case !i.IsGoto() && !i.IsClosing() && i.Gated():
		i.enter(Gated, now, now)
		return
	case now < opens:
		i.enter(Early, now, opens)
		return
	case late && !e.Missions.Loaded(m):
		e.Expire()
		return
	case late:
		i.NoteLate(now)
	}

	for _, earlier := range m.Follows() {
		e.Missions.End(earlier, msgs.MissionFailed, "it was to come before mission "+m.Name+
			", which has begun; "+e.Reporter.ProgressClause(earlier))
	}

	e.untie()
	e.Missions.Invalidate(m)
	i.savedAt = now
	actorFor(i.Step).perform(e, i)
	if e.intention == i {
		e.CountService() // so that the step counts as begun
	}
	if e.intention == i && i.In(Staying) && i.Task().Loads {
		e.Missions.Save(m)
		e.Reporter.FeedBack(m)
	}
}
