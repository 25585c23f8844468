// Package beliefs holds what the deliberator believes about the robot and its site: the time, the
// navigator's latest status, where the robot has arrived, and how long journeys take. It knows no mission.
package beliefs

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/hours"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// MaxSilence is how long the navigator may say nothing before it counts as gone.
const MaxSilence = time.Second

// Beliefs is shared by the deliberator's parts.
type Beliefs struct {
	*clock.Clock
	Day    *clock.Day
	Hours  *hours.Hours
	Site   *site.Site
	Travel *travel.Table

	// GiveUpAfter is how long a goal may stay unreachable. It may change between the bus's calls.
	GiveUpAfter *time.Duration

	// EmergencyStop is set while the emergency stop is latched.
	EmergencyStop bool

	// PausedBy says who has paused the robot. It is empty if nobody has.
	PausedBy string

	// Mode is the team's, as in msgs.ModeRequest. ModeBy says who has set it, unless it is work.
	Mode, ModeBy string

	// Capacity is the room that the robot has for loads; 0 is no limit.
	Capacity float64

	// Docked is set from docking until the robot undocks or sets off.
	Docked bool

	// Status is the navigator's latest. Observe sets it.
	Status msgs.NavigatorStatus

	heard   bool // a status has come
	heardAt time.Duration
	halted  time.Duration // how long the robot has been halted in all
	at      int           // the number of the place where the robot has arrived and stayed, or travel.Robot
	moved   bool          // the robot has set off since the deliberator started
}

// Observe takes in a status from the navigator.
func (b *Beliefs) Observe(status msgs.NavigatorStatus) {
	if b.heard && b.Halted() {
		b.halted += b.Now() - b.heardAt
	}
	b.Status, b.heard, b.heardAt = status, true, b.Now()
}

// Halted reports whether the robot is kept from its work by something that says nothing about any goal: a
// stop, a pause, an evacuation, a dead sensor or a lost pose.
func (b *Beliefs) Halted() bool { return b.Disabled() || b.Suspended() }

// Disabled reports whether the robot cannot drive, because of a stop, a dead sensor or a lost pose.
func (b *Beliefs) Disabled() bool {
	return b.EmergencyStop || b.Status.State == msgs.StateHalted || math.IsInf(b.Status.Uncertainty, 1)
}

// Suspended reports whether an order keeps the robot from its work: a pause, or the team's mode.
func (b *Beliefs) Suspended() bool {
	return b.PausedBy != "" || b.Mode == msgs.ModePause || b.Mode == msgs.ModeEvacuate
}

// Suspension puts that order into words. It is empty if there is none.
func (b *Beliefs) Suspension() string {
	switch {
	case b.Mode == msgs.ModeEvacuate:
		return b.ModeBy + " has ordered an evacuation"
	case b.Mode == msgs.ModePause:
		return b.ModeBy + " has paused the team"
	case b.PausedBy != "":
		return b.PausedBy + " has paused the robot"
	default:
		return ""
	}
}

// Worked returns the time by a clock that stands still during halts. Patience is measured by it.
func (b *Beliefs) Worked() time.Duration { return b.Now() - b.halted }

// Heard reports whether the navigator has ever been heard.
func (b *Beliefs) Heard() bool { return b.heard }

// Silent reports whether the navigator has said nothing for MaxSilence.
func (b *Beliefs) Silent() bool { return !b.heard || b.Now()-b.heardAt > MaxSilence }

// Position returns where the navigator last put the robot.
func (b *Beliefs) Position() geom.Point { return geom.NewPose(b.Status.Pose.Planar()).Point }

// OnFloorOf reports whether the robot is on the floor of a place that has been resolved.
func (b *Beliefs) OnFloorOf(p msgs.Place) bool {
	return b.Site.On(p.Floor) == b.Site.On(b.Status.Floor)
}

// DistanceTo returns the metres to such a place in a straight line, whatever its floor.
func (b *Beliefs) DistanceTo(p msgs.Place) float64 {
	return b.Position().Distance(geom.Point{X: p.X, Y: p.Y})
}

// At returns the number of the place where the robot has arrived and stayed, or else travel.Robot.
func (b *Beliefs) At() int { return b.at }

// SetAt notes that the robot is at a numbered place, or with travel.Robot, at none.
func (b *Beliefs) SetAt(place int) { b.at = place }

// Depart notes that the robot sets off.
func (b *Beliefs) Depart() { b.at, b.moved, b.Docked = travel.Robot, true, false }

// Moved reports whether the robot has set off since the deliberator started.
func (b *Beliefs) Moved() bool { return b.moved }

// PlaceName names the place where the robot has arrived and stayed, or has stood from the start.
func (b *Beliefs) PlaceName() string {
	if b.at != travel.Robot || b.moved {
		return b.Travel.Place(b.at).Name
	}
	here, _ := b.Site.PlaceAt(b.Status.Floor, b.Position())
	return here.Name
}
