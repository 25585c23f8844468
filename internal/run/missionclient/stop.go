package missionclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A stop is repeated in each cycle until the robot has latched it, and for at least minRepeat, so that it
	// outlasts a release that was still on its way.
	minRepeat = 500 * time.Millisecond

	// confirmTimeout is how long the sender of a stop waits to hear that it is latched, and confirmPeriod how
	// often it looks.
	confirmTimeout, confirmPeriod = 2 * time.Second, 5 * time.Millisecond
)

// latch is one robot's emergency stop.
type latch struct {
	confirmed atomic.Int64 // the number of the last stop that the robot was seen to have latched

	// These fields belong to the bus's goroutine.
	publish       func(msgs.Bool)
	latched       bool
	repeating     bool
	since, sentAt time.Time // when the stop that is being repeated was first sent, and last sent
}

func (l *latch) connect(port bus.Port) {
	l.publish = msgs.EmergencyStopTopic.Publisher(port)
	msgs.SkillsStatusTopic.Subscribe(port, func(s msgs.SkillsStatus) { l.latched = s.EmergencyStop })
}

// repeatStop sends the stop to each robot that needs it. It reports whether it has sent any, and whether a
// robot has only just been told.
func (c *Client) repeatStop() (sent, recent bool) {
	asked := c.stops.Load()
	fresh := asked > c.stopsTaken
	c.stopsTaken = asked

	for _, r := range c.robots {
		l := &r.stop
		if fresh {
			l.repeating, l.since = true, time.Now()
		}
		if !l.repeating {
			continue
		}
		if fresh || time.Since(l.sentAt) >= msgs.Cycle {
			l.publish(msgs.Bool{Data: true})
			l.sentAt, sent = time.Now(), true
		}
		if !fresh && l.latched {
			l.confirmed.Store(asked)
			l.repeating = time.Since(l.since) < minRepeat
		}
		recent = recent || l.confirmed.Load() < asked && time.Since(l.since) < confirmTimeout
	}
	return sent, recent
}

// Stop latches every robot's emergency stop. It waits in no queue, and returns once all have latched it. With
// an error, the stop is still sent until they have.
func (c *Client) Stop() error {
	own := c.stops.Add(1)
	c.rouse()
	for began := time.Now(); ; time.Sleep(confirmPeriod) {
		var unconfirmed []string
		for _, r := range c.joined() {
			if r.stop.confirmed.Load() < own {
				unconfirmed = append(unconfirmed, r.Name)
			}
		}
		switch {
		case unconfirmed == nil && len(c.joined()) > 0:
			return nil
		case time.Since(began) > confirmTimeout:
			return unavailable(fmt.Sprintf("THE STOP IS NOT CONFIRMED by %s; it is being sent again."+
				" Use the robot's own switch", cmp.Or(text.List(unconfirmed, "and"), "any robot")))
		}
	}
}

// unavailable is an ErrUnavailable with words of its own.
type unavailable string

func (u unavailable) Error() string { return string(u) }

func (unavailable) Unwrap() error { return ErrUnavailable }

// Release releases every robot's emergency stop, unless that is pressed again meanwhile.
func (c *Client) Release(ctx context.Context) (outcome string, _ error) {
	before := c.stops.Load()
	stillWanted := func(r *robot) error {
		if c.stops.Load() != before {
			return errors.New("the stop has been pressed again, so it stays")
		}
		r.stop.repeating = false
		return nil
	}
	names := c.Names()
	_, errs := each(names, func(name string) (string, error) {
		to := target{robot: name, node: skillsNode, check: stillWanted}
		return command(ctx, c, to, msgs.ReleaseService, struct{}{})
	})

	var held []string
	for i, err := range errs {
		if errors.Is(err, ErrUnavailable) {
			held = append(held, names[i])
		} else if err != nil {
			return "", err
		}
	}
	switch len(held) {
	case len(names):
		return "", cmp.Or(append(errs, ErrUnavailable)...)
	case 0:
		return "the stop is released", nil
	default:
		return "the stop is released, but not on " + text.List(held, "and") + ", which did not answer", nil
	}
}
