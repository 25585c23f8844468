package intake

import (
	"math"

	"github.com/milou-robot/milou/msgs"
)

// Battery reads a battery's charge. The message asks for 0 to 1, and some drivers give 0 to 100.
type Battery struct {
	// InPercent is set if the robot's own driver is known to give 0 to 100. That driver gives no status.
	InPercent bool

	overOne bool // a reading has been too high for a share
}

// Share returns the charge from 0 to 1, or NaN if the message does not say.
func (b *Battery) Share(state msgs.BatteryState) float64 {
	const tooHigh = 1.5 // a guess from the voltage can be a little over full

	level := float64(state.Percentage)
	b.overOne = b.overOne || level > tooHigh && level < 100*tooHigh
	if b.overOne || b.InPercent && state.PowerSupplyStatus == 0 {
		level /= 100
	}
	switch {
	case state.PowerSupplyStatus == msgs.BatteryFull:
		return 1
	case level < 0 || level > tooHigh:
		return math.NaN()
	default:
		return min(level, 1)
	}
}
