package docks

import (
	"cmp"
	"strings"

	"github.com/milou-robot/milou/msgs"
)

// Need is how badly a robot needs a dock.
type Need = uint32

// The needs, from the least.
const (
	None    Need = iota // it has charge enough, and takes a dock only if that is free
	TopUp               // it is idle, and well below full
	Work                // its timetable cannot go on without a charge
	Pressed             // it is about to use its reserve
)

// Full is the level from which a robot counts as charged.
const Full = 0.9

// A robot is pressed once its slack is below pressedShare of its margin. With spareShare of its margin it can
// leave its dock and wait its turn again, and with ampleShare it can stand for long.
const pressedShare, spareShare, ampleShare = 0.5, 1.5, 3

// contender is a robot's word, with its name.
type contender struct {
	name string
	*msgs.Berth
}

// before reports whether one waiting robot gets a dock before another. Robots with work go in the order in
// which they asked, and the others by their charge.
func (a contender) before(b contender) bool {
	order := cmp.Compare(a.Slack, b.Slack)
	if a.Need == Work {
		order = cmp.Compare(b.Waited, a.Waited)
	}
	return cmp.Or(cmp.Compare(b.Need, a.Need), order, strings.Compare(a.name, b.name)) < 0
}

// yieldsTo reports whether a robot that has a dock gives it up for one that waits. Each turn leaves a robot
// with more than it had, so that robots which are all low do not swap for ever.
func (a contender) yieldsTo(waiter contender) bool {
	switch {
	case a.Fixed:
		return false
	case waiter.Need == Pressed:
		return a.Slack > min(spareShare*a.Margin, waiter.Slack+a.Margin)
	case a.Need >= Work:
		return false
	default:
		return a.Level >= Full || waiter.Need == Work && a.Slack > ampleShare*a.Margin
	}
}

// leavesBefore reports whether one of two robots that could make room is the one to do so.
func (a contender) leavesBefore(b contender) bool {
	order := cmp.Or(cmp.Compare(a.Need, b.Need), cmp.Compare(b.Slack, a.Slack))
	return cmp.Or(order, strings.Compare(a.name, b.name)) < 0
}
