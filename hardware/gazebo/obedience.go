package gazebo

import (
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
)

// obedience notices commands that nothing hears. Counting subscribers cannot, since the watchdog is one.
type obedience struct {
	at      time.Duration // of the last observation, by Gazebo's clock
	ignored time.Duration // for how long the wheels have been told to turn since they last did
}

func (o *obedience) observe(now time.Duration, command hardware.Velocity, odometry *hardware.Odometry) {
	const still = 0.005 // m/s and rad/s

	speed := func(v hardware.Velocity) float64 { return math.Abs(v.Linear) + math.Abs(v.Angular) }
	switch {
	case odometry == nil || speed(odometry.Velocity) > still:
		o.ignored = 0
	case speed(command) > 10*still:
		o.ignored += max(0, now-o.at)
	}
	o.at = now
}

func (o *obedience) unheard() bool { return o.ignored > 2*time.Second }
