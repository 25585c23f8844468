package navigator

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

// keptVelocities covers the life of a reading, for odometry at up to 50 Hz.
const keptVelocities = 72

// velocityHistory holds the latest velocities of the odometry, the latest first. It tells where the robot
// was when a late reading was made.
type velocityHistory struct {
	stamps     [keptVelocities]time.Duration
	velocities [keptVelocities]robot.Motion
}

func (h *velocityHistory) add(stamp time.Duration, velocity robot.Motion) {
	copy(h.stamps[1:], h.stamps[:])
	copy(h.velocities[1:], h.velocities[:])
	h.stamps[0], h.velocities[0] = stamp, velocity
}

// moveTo returns the robot's pose at a time, in the frame that it had at the latest odometry. Beyond the
// history, the nearest velocity is taken to hold.
func (h *velocityHistory) moveTo(stamp time.Duration) (move geom.Pose) {
	i := 0
	for ; i+1 < keptVelocities && stamp < h.stamps[i] && h.stamps[i+1] < h.stamps[i]; i++ {
		later, earlier := h.velocities[i], h.velocities[i+1]
		dt := (max(stamp, h.stamps[i+1]) - h.stamps[i]).Seconds()
		share := dt / (h.stamps[i+1] - h.stamps[i]).Seconds() / 2
		move = move.Roll(
			(later.Linear+share*(earlier.Linear-later.Linear))*dt,
			(later.Angular+share*(earlier.Angular-later.Angular))*dt)
		if stamp >= h.stamps[i+1] {
			return move
		}
	}
	if stamp == h.stamps[i] {
		return move
	}
	dt := (stamp - h.stamps[i]).Seconds()
	return move.Roll(h.velocities[i].Linear*dt, h.velocities[i].Angular*dt)
}
