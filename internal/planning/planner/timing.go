package planner

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

// The times of a route come from a model of how the behaviours drive. Its shares are
// fitted to simulated journeys of the built-in robots.
const (
	// In a bend the robot turns at about bendRate rad/s, plus bendShare of its fastest turn.
	bendRate, bendShare = 0.22, 0.25

	// The robot changes speed at brakeShare of its limit, and takes the last of the route in
	// about easing of an arc's time.
	brakeShare = 0.5
	easing     = 0.5

	// doorPace is the robot's speed in a doorway, in m/s: a little over the speed that it aims for.
	doorPace = 1.3 * staticmap.DoorwaySpeed

	// latency is the seconds from the plan to the first motion, plus those from the last motion to arrival.
	latency = 0.4

	// The robot drives off once it faces within driveOffAngle radians of the route.
	driveOffAngle = 0.6
)

// speeds returns how fast the robot is expected to pass each point.
func (r *Route) speeds() []float64 {
	const span = 3 // points either way, over which bends and doorways are measured

	c, last := r.costmap, len(r.Points)-1
	speeds := make([]float64, len(r.Points))
	for i, w := range r.Points {
		before, after := r.Points[max(i-span, 0)], r.Points[min(i+span, last)]
		clearance := c.Clearance.At(w.Point)
		limit := min(c.SpeedLimit(w.Point), c.SpeedLimit(r.Points[min(i+1, last)].Point)) // it slows beforehand
		speed := min(c.Margins.Pace(clearance-(c.Margins.Reach-c.Margins.HalfWidth)/2),
			c.Margins.Speed(0)+w.Distance/(easing*c.Margins.Lookahead))

		if i >= span && i <= last-span {
			bend := math.Abs(after.Sub(w.Point).Unturn(w.Sub(before.Point).Unit()).Angle())
			rate := bendRate + bendShare*c.Margins.MaxTurnRate
			speed = min(speed, rate*(before.Distance-after.Distance)/2/max(bend, 1e-9))
		}
		speeds[i] = min(max(speed, c.Margins.Speed(0)), limit)

		if 2*(clearance-c.Margins.HalfWidth) < staticmap.DoorwayGap &&
			min(c.Clearance.At(before.Point), c.Clearance.At(after.Point)) > clearance+staticmap.DoorwayFlare/2 {
			for j := max(i-span, 0); j <= i; j++ {
				speeds[j] = min(speeds[j], doorPace)
			}
		}
	}

	r.slowForCorners(speeds)
	reach := func(i, from int, share float64) {
		length := math.Abs(r.Points[i].Distance - r.Points[from].Distance)
		speeds[i] = min(speeds[i],
			math.Sqrt(speeds[from]*speeds[from]+2*share*c.Model.Acceleration.Linear*length))
	}
	for i := last - 1; i >= 0; i-- {
		reach(i, i+1, brakeShare)
	}
	for i := 1; i <= last; i++ {
		reach(i, i-1, brakeShare)
	}
	return speeds
}

// setTimes fills in each point's time to go, working back from the goal. A robot has arrived
// some way short of the target.
func (r *Route) setTimes(closures *Closures) {
	const short = site.DefaultRadius / 3 // m, for a goal of the usual size

	last := len(r.Points) - 1
	if r.Goal.YawTolerance > 0 {
		r.Points[last].Time = r.turnTime(geom.Wrap(r.Goal.Yaw - r.Heading(last).Angle()))
	}

	speeds, end := r.speeds(), max(0, r.Goal.Leeway()-site.DefaultRadius+short)
	for i := last - 1; i >= 0; i-- {
		w, next := &r.Points[i], r.Points[i+1]
		length := max(0, w.Distance-max(next.Distance, end))
		takes := 2 * length / (speeds[i] + speeds[i+1])
		w.ClearTime, w.Time = next.ClearTime+takes, next.Time+takes+length*float64(closures.delay(w.node))
	}
	r.starting = latency + speeds[0]/(2*r.costmap.Model.Acceleration.Linear)
}

// turnTime returns the seconds that a turn on the spot takes.
func (r *Route) turnTime(angle float64) float64 {
	top, acceleration := r.costmap.Margins.MaxTurnRate, r.costmap.Model.Acceleration.Angular
	angle = math.Abs(angle)
	return min(angle/top+top/acceleration, 2*math.Sqrt(angle/acceleration)+angle/top/2)
}

// TimeFrom returns the seconds that the route takes from rest, at an angle to its first stretch.
func (r *Route) TimeFrom(angle float64) float64 {
	first := r.Points[0]
	if first.ClearTime == 0 {
		return first.Time
	}
	return first.Time + r.starting + max(0, math.Abs(angle)-driveOffAngle)/r.costmap.Margins.MaxTurnRate
}
