// Package facilities uses a building's lifts and automatic doors, for any navigator. Requests asks for them,
// Journeys estimates the ways between floors, and a Rider turns an intention for another floor into goals on
// one floor at a time. The package knows no sensor, and plans no route itself.
package facilities

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
)

const (
	// repeatPause is the time between two requests that are the same.
	repeatPause = time.Second

	// A release is sent releaseCount times, since any one may be lost.
	releaseCount = 3
)

// Requests holds one robot's claims on doors and lifts. A claim lasts only while it is made in every cycle,
// so none can be forgotten.
type Requests struct {
	robot   string
	publish func(msgs.Access)
	claims  []claim
}

type claim struct {
	msgs.Access
	made     bool // in this cycle
	since    time.Duration
	sentAt   time.Duration
	unsent   bool // it has changed since it was last sent
	releases int  // how often its release has been sent
}

// NewRequests returns the requests of a robot that claims nothing.
func NewRequests(robot string, publish func(msgs.Access)) *Requests {
	return &Requests{robot: cmp.Or(robot, msgs.DefaultRobot), publish: publish}
}

func (r *Requests) find(name string) *claim {
	if i := slices.IndexFunc(r.claims, func(c claim) bool { return c.Name == name }); i >= 0 {
		return &r.claims[i]
	}
	return nil
}

// Claim asks for a door to be open, or for a lift to be open at a floor, in this cycle.
func (r *Requests) Claim(name, floor string, now time.Duration) {
	c := r.find(name)
	if c == nil {
		r.claims = append(r.claims, claim{Access: msgs.Access{Name: name, Robot: r.robot, Release: true}})
		c = &r.claims[len(r.claims)-1]
	}
	if c.Release {
		c.since = now
	}
	c.unsent = c.unsent || c.Release || c.Floor != floor
	c.Floor, c.Release, c.made, c.releases = floor, false, true, 0
}

// ClaimedFor returns how long a door or a lift has been claimed without a break, and whether it is.
func (r *Requests) ClaimedFor(name string, now time.Duration) (time.Duration, bool) {
	if c := r.find(name); c != nil && !c.Release {
		return now - c.since, true
	}
	return 0, false
}

// disown releases a lift that still obeys the robot though it has no claim, as after a restart.
func (r *Requests) disown(lift string) {
	if r.find(lift) == nil {
		r.claims = append(r.claims, claim{Access: msgs.Access{Name: lift, Robot: r.robot}})
	}
}

// EndCycle sends what is due, and releases what has not been claimed in this cycle.
func (r *Requests) EndCycle(now time.Duration) {
	for i := range r.claims {
		c := &r.claims[i]
		if !c.made && !c.Release {
			c.Release, c.unsent = true, true
		}
		if c.unsent || (now-c.sentAt).Abs() >= repeatPause {
			r.publish(c.Access)
			c.sentAt, c.unsent = now, false
			if c.Release {
				c.releases++
			}
		}
		c.made = false
	}
	r.claims = slices.DeleteFunc(r.claims, func(c claim) bool { return c.releases == releaseCount })
}
