package core

import (
	"errors"
	"slices"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
)

// OnTimeOfDay takes in a reading of the date and time.
func (c *Core) OnTimeOfDay(reading msgs.TimeOfDay) {
	known := c.Beliefs.Day.Known()
	jump, jumped := c.Beliefs.Day.Observe(reading)
	if !jumped {
		return
	}
	if known {
		c.Missions.Log.Warn("the time of day has jumped",
			zap.String("to", c.Beliefs.Day.Now().Format(calendar.Layout)))
	}

	c.Missions.FollowJump(jump)
	c.Team.CountDowntime(jump.Downtime)
	if c.Beliefs.Hours.Renew(true) {
		c.Agenda.ReviseAll()
	}
	if c.Missions.Pending() > 0 {
		c.Agenda.Invalidate()
		c.Events.Remind("the clock has been set")
	}
}

// OnAnswer takes a person's answer to a prompt of this robot, or of another of its team.
func (c *Core) OnAnswer(answer msgs.Answer, reply func(msgs.ReplyResponse)) {
	outcome, err := c.Executive.Answer(answer)
	if errors.Is(err, executive.ErrNoPrompt) {
		outcome, err = c.Team.Answer(answer)
	}
	c.respond(outcome, err, func(ok bool, message string) {
		reply(msgs.ReplyResponse{Success: ok, Message: message})
	})
}

// OnPause pauses a robot, or lets it resume.
func (c *Core) OnPause(request msgs.PauseRequest, reply func(msgs.PauseResponse)) {
	outcome, err := c.Pause.Set(request)
	c.respond(outcome, err, func(ok bool, message string) {
		reply(msgs.PauseResponse{Success: ok, Message: message})
	})
}

// OnMode sets the team's mode.
func (c *Core) OnMode(request msgs.ModeRequest, reply func(msgs.ModeResponse)) {
	outcome, err := c.Modes.Set(request)
	c.respond(outcome, err, func(ok bool, message string) {
		reply(msgs.ModeResponse{Success: ok, Message: message})
	})
}

// OnClose closes a zone, a door or a lift, or opens it again.
func (c *Core) OnClose(request msgs.CloseRequest, reply func(msgs.CloseResponse)) {
	outcome, err := c.Closures.Set(request)
	c.respond(outcome, err, func(ok bool, message string) {
		reply(msgs.CloseResponse{Success: ok, Message: message})
	})
}

// OnClear takes a load off the books.
func (c *Core) OnClear(request msgs.ClearRequest, reply func(msgs.ClearResponse)) {
	outcome, err := c.Books.Clear(request)
	c.respond(outcome, err, func(ok bool, message string) {
		reply(msgs.ClearResponse{Success: ok, Message: message})
	})
}

// respond refuses a request at once, or confirms it once its changes are durable.
func (c *Core) respond(outcome string, err error, reply func(ok bool, message string)) {
	if err != nil {
		reply(false, err.Error())
	} else {
		c.Ledger.After(func() { reply(true, outcome) })
	}
}

// keepUp acts on what changes with the time or with the noticeboard.
func (c *Core) keepUp() {
	b := &c.Beliefs
	c.Pause.Follow()
	c.Modes.Follow()
	c.Closures.Follow()
	c.Books.Reconcile()
	if b.Hours.Renew(false) {
		c.Agenda.ReviseAll()
		c.Events.Remind("a day has passed")
	}
	if inDoubt := b.Day.InDoubt(); inDoubt != c.dayInDoubt {
		c.dayInDoubt = inDoubt
		c.Agenda.Invalidate()
		c.Events.Remind("the robot has restarted")
	}
	c.Agenda.Conditions.Watch()
	c.followDoors()

	switch i := c.Executive.Intention(); {
	case i == nil:
	case b.Suspended() && b.Mode != msgs.ModeEvacuate: // the evacuator does its own breaking off
		c.Executive.PutOff(b.Suspension(), "it goes on when the robot is resumed")
	case i.Mission.Paused:
		c.Executive.PutOff("mission "+i.Mission.Name+" was paused", "it goes on when it is resumed")
	case i.In(executive.Driving) && b.Status.Lift == "" &&
		!slices.Equal(i.Avoids(), b.Hours.ShutDoors(b.Now())):
		c.Executive.PutOff("a closure or a door's opening hours have begun or ended", "the way is chosen afresh")
	}
}

// followDoors offers the missions that have no place another, once a door's hours have begun or ended. One
// that would have shut the robot in can then be planned for when the door opens again.
func (c *Core) followDoors() {
	shut := c.Beliefs.Hours.ShutDoors(c.Beliefs.Now())
	if c.Beliefs.Site.Reserve == nil || slices.Equal(shut, c.shutDoors) {
		return
	}
	c.shutDoors = shut
	for _, m := range c.Missions.All() {
		if m.Forecast.Unscheduled != "" && !m.Ended() {
			m.Recheck = true
			c.Events.Remind("a door's opening hours have begun or ended")
		}
	}
}
