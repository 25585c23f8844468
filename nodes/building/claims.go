package building

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
)

// claim is one robot's standing request for a door or a lift.
type claim struct {
	robot, floor string
	renewed      time.Duration
}

// claims is a queue of robots, in the order in which they first asked.
type claims []claim

func (q claims) index(robot string) int {
	return slices.IndexFunc(q, func(c claim) bool { return c.robot == robot })
}

func (q claims) has(robot string) bool { return q.index(robot) >= 0 }

// first returns the oldest claim, which is zero if there is none.
func (q claims) first() claim {
	if len(q) == 0 {
		return claim{}
	}
	return q[0]
}

// take adds, renews or removes a robot's claim.
func (q *claims) take(access msgs.Access, now time.Duration) {
	i, made := q.index(access.Robot), claim{access.Robot, access.Floor, now}
	switch {
	case access.Release && i >= 0:
		*q = slices.Delete(*q, i, i+1)
	case access.Release:
	case i >= 0:
		(*q)[i] = made
	case len(*q) < msgs.MaxRobots:
		*q = append(*q, made)
	}
}

// expire removes the claims that have not been renewed within the lease, and returns their robots.
func (q *claims) expire(now time.Duration) (robots []string) {
	*q = slices.DeleteFunc(*q, func(c claim) bool {
		lapsed := now-c.renewed > msgs.AccessLease
		if lapsed {
			robots = append(robots, c.robot)
		}
		return lapsed
	})
	return robots
}

// promote moves a robot's claim, if it has one, to the front.
func (q claims) promote(robot string) {
	for i := q.index(robot); i > 0; i-- {
		q[i], q[i-1] = q[i-1], q[i]
	}
}
