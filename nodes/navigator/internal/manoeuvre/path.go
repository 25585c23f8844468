// Package manoeuvre gets a robot out of a tight spot. It plans a short path
// of forward moves, reverse moves and turns with the robot's real footprint, and follows it slowly. It knows
// no sensor and no goal.
package manoeuvre

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

// Gear is how the robot comes to a pose from the last.
type Gear int8

// The gears.
const (
	Reverse Gear = iota - 1
	OnTheSpot
	Forward
)

// Step is one pose of a path.
type Step struct {
	geom.Pose
	Gear Gear
}

const (
	// A manoeuvre is driven at up to topSpeed m/s and topRate rad/s, and ends each move at creep times that.
	topSpeed, topRate, creep = 0.15, 0.5, 0.2

	// A path is given up once the robot is offPath metres from it, or has not come on for stallTime.
	offPath   = 0.12
	stallTime = 2500 * time.Millisecond
)

// Path is a manoeuvre that is being driven. Its first step is where it began.
type Path struct {
	steps   []Step
	next    int
	stalled time.Duration
}

// StraightBack returns the path that reverses some metres from a pose, or nil if any of that is not allowed.
func StraightBack(from geom.Pose, metres float64, allowed func(geom.Pose) bool) *Path {
	const spacing = 0.05 // m

	path, count := &Path{steps: []Step{{from, Reverse}}}, math.Ceil(metres/spacing)
	for i := 1.0; i <= count; i++ {
		at := from.Roll(-metres*i/count, 0)
		if !allowed(at) {
			return nil
		}
		path.steps = append(path.steps, Step{at, Reverse})
	}
	return path
}

// Outcome is how following a path goes.
type Outcome int

// The outcomes.
const (
	Following Outcome = iota
	Finished
	Failed
)

// Wait has the last cycle not count towards giving up.
func (p *Path) Wait() { p.stalled = 0 }

// Follow does a cycle's work, and returns the motion that keeps a robot at a pose on the path.
func (p *Path) Follow(pose geom.Pose) (robot.Motion, Outcome) {
	p.stalled += msgs.Cycle
	for p.next = max(p.next, 1); p.next < len(p.steps) && p.passed(pose); p.next++ {
		p.stalled = 0
	}
	switch {
	case p.next >= len(p.steps):
		return robot.Motion{}, Finished
	case p.stalled > stallTime:
		return robot.Motion{}, Failed
	}

	from, to, end := p.steps[p.next-1], p.steps[p.next], p.steps[p.endOfMove()]
	if (geom.Segment{From: from.Point, To: to.Point}).Distance(pose.Point) > offPath {
		return robot.Motion{}, Failed
	}
	if to.Gear == OnTheSpot {
		rate := topRate * geom.Clamp(3*math.Abs(geom.Wrap(end.Yaw-pose.Yaw)), creep, 1)
		return robot.Motion{Angular: math.Copysign(rate, geom.Wrap(to.Yaw-from.Yaw))}, Following
	}
	speed := topSpeed * geom.Clamp(8*pose.Distance(end.Point), creep, 1)
	return steer(pose, from.Pose, to, speed), Following
}

// passed reports whether a pose has come level with the next step.
func (p *Path) passed(pose geom.Pose) bool {
	const slack, yawSlack = 0.004, 0.01 // m and rad

	from, to := p.steps[p.next-1], p.steps[p.next]
	if to.Gear == OnTheSpot {
		return geom.Wrap(to.Yaw-pose.Yaw)*math.Copysign(1, geom.Wrap(to.Yaw-from.Yaw)) < yawSlack
	}
	return to.ToLocal(pose.Point).X*float64(to.Gear) > -slack
}

// endOfMove returns the index of the last step before the robot changes gear, or the way that it turns on the
// spot.
func (p *Path) endOfMove() int {
	turn := func(i int) float64 { return geom.Wrap(p.steps[i].Yaw - p.steps[i-1].Yaw) }

	gear, end := p.steps[p.next].Gear, p.next
	for end+1 < len(p.steps) && p.steps[end+1].Gear == gear &&
		(gear != OnTheSpot || turn(end)*turn(end+1) > 0) {
		end++
	}
	return end
}

// steer is Kanayama's tracking law: it follows the bend of a step, and takes out the errors of heading and
// of position.
func steer(pose, from geom.Pose, to Step, speed float64) robot.Motion {
	const byHeading, byOffset = 7, 14 // per metre, and per square metre

	length := max(from.Distance(to.Point), 1e-3)
	bend, gear := geom.Wrap(to.Yaw-from.Yaw)/length, float64(to.Gear)
	off := to.ToLocal(pose.Point)
	askew := geom.Wrap(pose.Yaw - to.Yaw + bend*geom.Clamp(-gear*off.X, 0, length))

	turning := bend - byHeading*askew - gear*byOffset*off.Y
	speed = min(speed, topRate/math.Abs(turning))
	return robot.Motion{Linear: gear * speed, Angular: turning * speed}
}
