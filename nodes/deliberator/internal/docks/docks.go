// Package docks decides which dock a robot takes, and when it gives one up. A Set knows the robot's docks,
// and which of them have failed. A Queue takes turns at them with the other robots. The scheduler decides
// when to charge, and package battery makes the steps.
package docks

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/berths"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// RetryPause is how long to wait before a dock that has failed is tried again.
	RetryPause = time.Minute

	// farRetryPause is like RetryPause, for a dock that is not the nearest. It keeps a robot from using its
	// charge on driving between docks that are all blocked.
	farRetryPause = 10 * time.Minute
)

// Set holds a robot's docks.
type Set struct {
	All []msgs.Place // none on a site with no reserve

	beliefs  *beliefs.Beliefs
	failedAt map[string]time.Duration
	failures map[string]int // in a row
}

// NewSet returns the docks that a robot's site names.
func NewSet(b *beliefs.Beliefs) Set {
	s := Set{beliefs: b, failedAt: map[string]time.Duration{}, failures: map[string]int{}}
	if b.Site.Reserve != nil {
		for _, name := range b.Site.Reserve.Docks() {
			place, _ := b.Site.Place(name) // the site has been checked
			s.All = append(s.All, task.Goal(place))
		}
	}
	return s
}

// Driving returns the seconds that the robot would drive to a dock.
func (s *Set) Driving(dock msgs.Place) float64 {
	b := s.beliefs
	leg := b.Travel.Leg(travel.Robot, b.Travel.Number(dock), b.Now().Seconds())
	return leg.Time - leg.Wait
}

// Nearest returns the dock that takes the least driving. For a docked robot, that is its own.
func (s *Set) Nearest() msgs.Place {
	b, cost := s.beliefs, s.Driving
	if b.Docked {
		const otherFloor = 1e6 // m
		cost = func(dock msgs.Place) float64 {
			if !b.OnFloorOf(dock) {
				return otherFloor
			}
			return b.Position().Distance(berths.Centre(dock))
		}
	}
	return slices.MinFunc(s.All, func(x, y msgs.Place) int { return cmp.Compare(cost(x), cost(y)) })
}

// Fail notes that a dock is blocked, or gives no charge.
func (s *Set) Fail(dock msgs.Place) {
	s.failedAt[dock.Name] = s.beliefs.Now()
	s.failures[dock.Name]++
}

// Failures returns how often in a row a dock has failed.
func (s *Set) Failures(dock msgs.Place) int { return s.failures[dock.Name] }

// Mend notes that a dock has worked.
func (s *Set) Mend(dock msgs.Place) {
	delete(s.failedAt, dock.Name)
	delete(s.failures, dock.Name)
}

// Sound returns the docks that have not failed of late, and that no closure shuts off.
func (s *Set) Sound() []msgs.Place {
	b, nearest := s.beliefs, s.Nearest()
	return slices.DeleteFunc(slices.Clone(s.All), func(dock msgs.Place) bool {
		pause := farRetryPause
		if dock == nearest {
			pause = RetryPause
		}
		at, failed := s.failedAt[dock.Name]
		return failed && b.Now() < at+pause || s.shutOff(dock)
	})
}

// shutOff reports whether the map, a closure or a door's hours leave no way to a dock for some time.
func (s *Set) shutOff(dock msgs.Place) bool {
	b := s.beliefs
	wait, _ := b.Travel.DoorWait(travel.Robot, b.Travel.Number(dock), b.Now().Seconds())
	return wait > RetryPause.Seconds() || b.Travel.RuledOut(dock) != ""
}

// Usable returns the sound docks, or else the nearest. The nearest comes first, and those that have failed
// before come last.
func (s *Set) Usable() []msgs.Place {
	usable := s.Sound()
	if len(usable) == 0 {
		return []msgs.Place{s.Nearest()}
	}
	slices.SortStableFunc(usable, func(x, y msgs.Place) int {
		return cmp.Or(cmp.Compare(s.failedAt[x.Name], s.failedAt[y.Name]),
			cmp.Compare(s.Driving(x), s.Driving(y)))
	})
	return usable
}
