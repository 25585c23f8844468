package msgs

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/text"
)

// String returns the name, or else the position.
func (p Place) String() string {
	if p.Name != "" {
		return p.Name
	}
	if p.Floor != "" {
		return text.Position(p.X, p.Y) + " on " + p.Floor
	}
	return text.Position(p.X, p.Y)
}

// Cost is the measure by which ways are compared: the time in seconds,
// worsened by low goodness.
func (w WaySummary) Cost() float64 { return w.Time / w.Goodness }

// MeanReopening is how long a shut door or blocked passage is expected to stay
// so, until there is experience of it. In a building that is in use, that is not long.
const MeanReopening = time.Minute

// StillShut returns the probability that a door or passage is still shut, at an age since it was
// seen shut. The time until it opens is exponentially distributed, with a mean of staysShut
// seconds.
func StillShut(age time.Duration, staysShut float64) float64 {
	return math.Exp(-max(age, 0).Seconds() / staysShut)
}

// Renews reports whether an intention only renews another.
func (a *Intention) Renews(b *Intention) bool {
	return a.ID == b.ID && a.Goal == b.Goal && a.Lease == b.Lease && a.Reason == b.Reason && a.Via == b.Via &&
		a.Onward == b.Onward && slices.Equal(a.Avoid, b.Avoid)
}

// MaxBackUp is how far straight behind the robot a goal with its heading may lie, in metres, for the
// navigator to reach it in reverse.
const MaxBackUp = 2.0

// Lapsed reports whether an intention's lease has run out, when it has gone some time without renewal.
func (a *Intention) Lapsed(unrenewed time.Duration) bool { return a.Lease != 0 && unrenewed > a.Lease }
