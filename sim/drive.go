package sim

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/model/robot"
)

const (
	// A command reaches the motors after driveDelay. They follow it with a first-order lag of driveLag.
	driveDelay = 100 * time.Millisecond
	driveLag   = 40 * time.Millisecond
)

// drive is the way from a command to the velocity that the motors try for.
type drive struct {
	ideal  bool                            // there is no delay and no lag
	queue  [driveDelay / step]robot.Motion // the commands on their way, the oldest first
	target robot.Motion
}

// obey takes the command of one step, and returns the velocity that the motors try for in that step.
func (d *drive) obey(command robot.Motion) robot.Motion {
	if d.ideal {
		return command
	}
	due := d.queue[0]
	copy(d.queue[:], d.queue[1:])
	d.queue[len(d.queue)-1] = command

	d.target.Linear, d.target.Angular = lag(d.target.Linear, due.Linear), lag(d.target.Angular, due.Angular)
	return d.target
}

// lagShare is the share of its error that the lag takes away in a step.
var lagShare = -math.Expm1(-step.Seconds() / driveLag.Seconds())

func lag(from, to float64) float64 {
	const settled = 1e-3 // m/s or rad/s

	if math.Abs(to-from) < settled {
		return to
	}
	return from + lagShare*(to-from)
}
