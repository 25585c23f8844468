package pioneer

import (
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/p2os"
	"github.com/milou-robot/milou/internal/geom"
)

// units are what one count is worth on a subtype.
type units struct {
	distance float64 // mm
	speed    float64 // mm/s
	turning  float64 // rad/s, for each mm/s by which a wheel is faster than the middle
	echo     float64 // mm
}

var subtypes = map[string]units{
	"amigo":          {0.5083, 0.6154, 0.011, 1},
	"amigo-sh":       {1, 1, 0.011, 1},
	"p2at":           {1.32, 1, 0.0034, 0.268},
	"p2at8":          {1.32, 1, 0.0034, 1},
	"p2at8+":         {0.465, 1, 0.0034, 1},
	"p2ce":           {0.826, 1, 0.0057, 0.268},
	"p2d8":           {0.485, 1, 0.0056, 1},
	"p2d8+":          {0.485, 1, 0.0056, 1},
	"p2de":           {0.969, 1, 0.0056, 0.268},
	"p2dx":           {0.84, 1, 0.0056, 0.268},
	"p3at":           {0.465, 1, 0.0034, 1},
	"p3at-sh":        {1, 1, 0.0034, 1},
	"p3dx":           {0.485, 1, 0.0056, 1},
	"p3dx-sh":        {1, 1, 0.0056, 1},
	"p3dx-sh-lms1xx": {1, 1, 0.0056, 1},
	"peoplebot-sh":   {1, 1, 0.006, 1},
	"powerbot-sh":    {1, 1, 0.00373, 1},
}

// odometer adds up the firmware's position, which wraps round and starts again
// with each connection, into one that never jumps.
type odometer struct {
	counting bool // last was read on the present connection
	last     p2os.Fixed
	odometry hardware.Odometry
}

// count takes in a status, and returns how far the robot has driven. It leaves
// out a step that the robot cannot have made, and then returns false.
func (o *odometer) count(
	now time.Duration, next p2os.Fixed, u units, maxSpeed hardware.Velocity,
) (float64, bool) {
	const (
		statusPeriod = 100 * time.Millisecond
		slack        = 3 // statuses bunch up, and the robot may be pushed
		radians      = 2 * math.Pi / p2os.Turn
	)
	step := func(from, to uint16) float64 {
		return math.Remainder(float64(to)-float64(from), p2os.Wrap) * u.distance / 1000
	}

	var move geom.Pose
	if o.counting {
		last := o.last
		move = geom.Pose{Yaw: float64(last.Heading) * radians}.
			MoveTo(geom.NewPose(step(last.X, next.X), step(last.Y, next.Y), float64(next.Heading)*radians))
	}
	span := slack * max(now-o.odometry.Stamp, statusPeriod).Seconds()
	plausible := move.Length() <= maxSpeed.Linear*span && math.Abs(move.Yaw) <= maxSpeed.Angular*span
	if !plausible {
		move = geom.Pose{}
	}

	pose := geom.NewPose(o.odometry.X, o.odometry.Y, o.odometry.Yaw).Then(move)
	left, right := float64(next.LeftSpeed)*u.speed, float64(next.RightSpeed)*u.speed
	o.counting, o.last = true, next
	o.odometry = hardware.Odometry{
		Stamp: now, X: pose.X, Y: pose.Y, Yaw: pose.Yaw,
		Velocity: hardware.Velocity{Linear: (left + right) / 2000, Angular: (right - left) / 2 * u.turning},
	}
	return move.X, plausible
}
