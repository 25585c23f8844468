package deliberator

import (
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// servedPeriod is how often the time served of a wait goes into the journal.
const servedPeriod = 10 * time.Second

// phase is how far the robot has come with a step.
type phase int

const (
	driving phase = iota // to a goto's place, or back to that of a wait or a do
	early                // it is there, and the window has yet to open
	staying
	calling
	poised  // it may not start yet: there is thinking to pay for, or another robot to wait for
	holding // it stays for another robot's sake
)

// intention is the step that the robot is committed to.
type intention struct {
	step
	reason string

	phase        phase
	since, until time.Duration // of the phase; the end is what is expected
	notedAt      time.Duration // in the journal

	starved bool // its service must give way to charging

	goal    msgs.Place // while driving
	watch   watch
	journey journey
	call    call
}

// journey is what experience is to learn from.
type journey struct {
	from     int
	estimate float64 // s; 0 if there is none
	mishap   bool
}

func (i *intention) enter(p phase, now, until time.Duration) {
	i.phase, i.since, i.until = p, now, until
}

// engrossed reports whether the robot is at work that nothing may interrupt.
func (i *intention) engrossed() bool {
	return i != nil &&
		(i.phase == calling || i.phase == holding || i.phase == staying && i.isGoto() && !i.starved)
}

func (i *intention) engrosses(m *mission) bool { return i.engrossed() && i.mission == m }

// adopt commits the robot to a step.
func (d *Node) adopt(now time.Duration, s step, reason string) {
	left := d.intention
	if left != nil {
		d.leave(now)
	}
	if d.floor != s.mission {
		d.yield()
	}

	i := &intention{step: s, reason: reason}
	d.intention, d.wakeAt, d.resting = i, never, ""
	_, away := d.destination(s)
	if left != nil && left.phase == driving && (!away || d.hindered(s)) || d.sent.MakeWay {
		d.send(msgs.Intention{Stay: true})
	}
	d.start(now, i)

	if left != nil && left.mission != s.mission {
		d.feedBack(left.mission)
	}
}

// hindered reports whether a step may not start yet. The robot may drive back to where it is to wait.
func (d *Node) hindered(s step) bool {
	if s.closes() {
		return false
	}
	_, away := d.destination(s)
	return d.meta.debt > 0 || s.task().Kind == task.Part || (s.isGoto() || !away) && s.mission.gated(s.node)
}

func (d *Node) start(now time.Duration, i *intention) {
	switch place, away := d.destination(i.step); {
	case d.hindered(i.step):
		i.enter(poised, now, now)
	case away:
		d.setOff(now, i, place)
	default:
		d.arrive(now, i)
	}
}

// destination returns where the robot must drive to for a step, if anywhere.
func (d *Node) destination(s step) (_ msgs.Place, away bool) {
	place, matters := s.place()
	return place, matters && (s.isGoto() || d.at != d.travel.Number(place))
}

func (d *Node) setOff(now time.Duration, i *intention, place msgs.Place) {
	d.yield()
	way := d.travel.Prospect(place)
	i.goal, i.watch, i.journey = place, newWatch(1), journey{from: d.at}
	if way.Direct.Possible {
		i.watch = newWatch(min(way.Direct.Goodness, 1-travel.StillShut(way, inSeconds(now))))
	}
	if way.Obstruction == "" {
		i.journey.estimate = way.Direct.Time
	}

	i.enter(driving, now, never)
	d.depart()
	d.send(msgs.Intention{Goal: place, Avoid: d.avoided(i.step), Lease: lease, Reason: i.reason})
}

// depart has the robot no longer be where it was.
func (d *Node) depart() { d.at, d.moved, d.power.docked = travel.Robot, true, false }

// yield has the robot no longer be where the last step left it, so that what was
// tied to that step can wait.
func (d *Node) yield() {
	if d.floor != nil {
		d.disturb()
		d.floor.stale, d.floor = true, nil
	}
}

// leave lets go of the intention, and keeps its progress.
func (d *Node) leave(now time.Duration) {
	i := d.intention
	if i.phase == staying {
		d.serve(i, now)
	}
	d.disturb()
	i.mission.stale, d.intention = true, nil
}

// serve counts the time that has been stayed.
func (d *Node) serve(i *intention, now time.Duration) {
	m := i.mission
	if m.Served == nil {
		m.Served = map[int]time.Duration{}
	}
	m.Served[i.node] += max(now-i.since, time.Nanosecond)
	i.since, m.stale = now, true
}

// drop lets go of the intention, and stops the robot and any skill.
func (d *Node) drop() {
	if i := d.intention; i.phase == calling {
		d.hangUp(i)
	}
	d.leave(d.clock.now())
	d.send(msgs.Intention{Stay: true})
}

func (d *Node) send(intention msgs.Intention) {
	intention.ID = max(d.sent.ID, d.status.IntentionID) + 1
	d.sent = intention
	d.intend(intention)
}

// act carries the intention on by a cycle.
func (d *Node) act(now time.Duration) {
	switch i := d.intention; {
	case i == nil || i.phase == driving:
	case i.phase == poised && !d.hindered(i.step):
		d.start(now, i)
		d.watchTheClock()
	case i.phase == holding:
		d.hold(i, now)
	case i.phase == calling:
		d.tend(i, now)
	case i.phase == early && now >= i.until:
		d.arrive(now, i)
	case i.phase == staying && now >= i.until:
		d.achieve(i.step)
	case i.phase == staying && now-i.notedAt >= servedPeriod:
		d.serve(i, now)
		d.ledger.note(i.mission)
		i.notedAt = now
	}
}

// follow takes in the navigator's word on the journey in hand.
func (d *Node) follow(now time.Duration, i *intention, status msgs.NavigatorStatus) {
	record := i.record()
	if record.observe(now, status); d.team != nil && d.team.Working(status.Awaits) { // its turn will come
		record.blocked, record.helpless = false, 0
	}
	i.journey.mishap = i.journey.mishap || status.Competence < low && status.Cause != msgs.CauseLate
	stuck := status.State == msgs.StateBlocked && record.blockedFor(now) >= *d.GiveUpAfter ||
		record.helpless >= *d.GiveUpAfter

	switch {
	case status.Satisfaction >= 1:
		d.at, record.blocked = d.travel.Number(i.goal), false
		d.travel.Drove(i.journey.from, d.at, i.journey.estimate, (now - i.since).Seconds(), i.journey.mishap)
		if i.journey.estimate > 0 {
			d.meta.slip += (now - i.since).Seconds() - i.journey.estimate
		}
		d.arrive(now, i)
	case d.guide.foundShut(i, &status):
		d.giveUp(i.step, "adequacy is 0", "door "+d.guide.action().Name+" is shut", msgs.MissionFailed)
	case d.guide != nil && (stuck || status.State == msgs.StateUnreachable):
		d.handBack("the way is not as the policy expects: " + status.Reason)
	case status.State == msgs.StateUnreachable:
		d.giveUp(i.step, "adequacy is 0", "it is unreachable: "+status.Reason, msgs.MissionFailed)
	case stuck:
		why := fmt.Sprintf("it stayed unreachable for %s: %s", text.Span(*d.GiveUpAfter), status.Reason)
		d.giveUp(i.step, "adequacy is 0", why, msgs.MissionFailed)
	default:
		if trigger := i.watch.observe(now, status); trigger != "" {
			d.hear(event{text: trigger, worth: i.mission.job.Worth, news: newsAdequacy})
		} else if inSeconds(now)+status.TimeToGo > d.arriveBy && status.State == msgs.StateDriving &&
			status.TimeToGo < inSeconds(never) {
			d.arriveBy = inSeconds(never)
			d.remind("the robot has fallen behind the timetable")
		}
	}
}

// arrive goes on with a step for which the robot is in place.
func (d *Node) arrive(now time.Duration, i *intention) {
	m := i.mission
	d.disturb()
	d.showAt = 0

	if !i.isGoto() && !i.closes() && m.gated(i.node) {
		i.enter(poised, now, now)
		return
	}

	opens, closes := i.window()
	if now < opens {
		i.enter(early, now, opens)
		return
	}

	if now > closes && m.Served[i.node] == 0 {
		if !d.loaded(m) {
			d.expire(now)
			return
		}
		m.Tardy = true
	}
	for _, earlier := range slices.Clone(m.root().after) {
		d.end(earlier.mission, msgs.MissionFailed, "it was to come before mission "+m.name+
			", which has begun; "+d.whereabouts(earlier.mission))
	}

	d.yield()
	m.stale, i.notedAt = true, now
	actorFor(i.step).perform(d, i, now)
	if d.intention == i && i.phase == staying {
		d.serve(i, now) // so that it counts as begun
	}
}

func (d *Node) achieve(s step) {
	m := s.mission
	d.intention, d.floor, d.wentOn, d.showAt = nil, m, false, 0
	d.floorStep = s.node
	d.finish(s, task.Done)

	switch {
	case s.task().Kind == msgs.TaskDo:
		d.doneText = fmt.Sprintf("skill %s is done", s.task().Skill)
	case s.closes():
		d.doneText = "the " + s.task().Kind + " is over"
	case s.isGoto() && s.task().Service == 0:
		d.doneText = fmt.Sprintf("satisfaction rose to 1 at %s", s.name())
	case s.isGoto():
		d.doneText = fmt.Sprintf("the service at %s is over", s.name())
	default:
		d.doneText = "the wait is over"
	}
	d.notice(m, d.doneText)
	d.feedBack(m)
	d.conclude(m)
}
