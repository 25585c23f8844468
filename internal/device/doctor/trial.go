package doctor

import (
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// The trial drives so far ahead, and turns to the left, and undoes both.
	trialDistance = 0.15 // m
	trialSpeed    = 0.1  // m/s
	trialRate     = 0.4  // rad/s

	// room is what it needs round the body, in metres, whichever way it goes.
	room = 0.3

	// pause lets the robot stop, and each sonar give a few readings.
	pause = 1500 * time.Millisecond

	// astray is how far the robot may go the wrong way before it is stopped, in
	// metres of a wheel's travel. A reversed encoder makes a speed loop run away.
	astray = 0.03
)

// trial is a small motion, in legs of a set time. It does not go by the odometry
// that it tests.
type trial struct {
	legs    []leg
	beganAt time.Duration // the present leg
	from    geom.Pose
	before  []geom.Point // what was sensed then
}

type leg struct {
	velocity hardware.Velocity
	span     time.Duration
	judge    func(counted geom.Pose, before, after []geom.Point) // nil for a way back
}

func (d *Doctor) beginTrial(now time.Duration) bool {
	if len(d.report.Faults) > 0 {
		d.remark("the robot was not moved, because of the faults")
		return false
	}
	if d.blind && !d.Clear {
		d.fault("the robot was not moved: the doctor cannot see whether it has %g m all round;"+
			" make sure of that, and add --clear", room)
		return false
	}
	for _, point := range d.sensed() {
		if gap := d.model.Body.Gap(point); gap < room {
			d.fault("the robot was not moved: something is within %.2f m, at %.0f°; it needs %g m all round."+
				" If nothing is there, that sensor is faulty", max(gap, 0), point.Angle()*180/math.Pi, room)
			return false
		}
	}

	speed, rate := min(trialSpeed, d.model.Speed.Linear), min(trialRate, d.model.Speed.Angular)
	driving, turning := seconds(trialDistance/speed), seconds(d.trialTurn()/rate)
	d.trial = &trial{beganAt: now, from: d.pose(), before: d.sensed(), legs: []leg{
		{hardware.Velocity{Linear: speed}, driving, d.judgeDrive},
		{hardware.Velocity{Linear: -speed}, driving, nil},
		{hardware.Velocity{Angular: rate}, turning, d.judgeTurn},
		{hardware.Velocity{Angular: -rate}, turning, nil},
	}}
	d.report.Moved = true
	d.Say("Moving: forwards and back, then left and back.")
	return true
}

// trialTurn returns the turn, of up to a right angle, after which the most sonars
// look where others did before.
func (d *Doctor) trialTurn() float64 {
	const least, step = 45, 5 // degrees

	best, most := least*math.Pi/180, 0
	for degrees := float64(least); degrees <= 90 && len(d.sonars) > 0; degrees += step {
		turn, pairs := degrees*math.Pi/180, 0
		for _, one := range d.model.Sonar.Mounts {
			for _, other := range d.model.Sonar.Mounts {
				if math.Abs(geom.Wrap(one.Yaw+turn-other.Yaw)) < 0.05 {
					pairs++
				}
			}
		}
		if pairs > most {
			best, most = turn, pairs
		}
	}
	return best
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (d *Doctor) pose() geom.Pose { return geom.NewPose(d.odometry.X, d.odometry.Y, d.odometry.Yaw) }

// move returns the velocity for now.
func (d *Doctor) move(now time.Duration) hardware.Velocity {
	t := d.trial
	present, counted := t.legs[0], t.from.MoveTo(d.pose())

	if d.touching() {
		d.fault("the robot bumped into something, or a wheel stalled")
	}
	if present.judge != nil {
		d.checkCounting(present.velocity, counted)
	}
	for i, s := range d.sonars {
		if now-s.stamp > msgs.EchoLife {
			d.fault("sonar %d stopped giving readings; check its wiring", i)
		}
	}

	switch elapsed := now - t.beganAt; {
	case len(d.report.Faults) > 0:
	case elapsed < present.span:
		return present.velocity
	case elapsed >= present.span+pause:
		after := d.sensed()
		if present.judge != nil {
			present.judge(counted, t.before, after)
		}
		t.legs, t.beganAt, t.from, t.before = t.legs[1:], now, d.pose(), after
	}

	if len(t.legs) == 0 {
		d.judgeSonars()
	}
	d.done = len(t.legs) == 0 || len(d.report.Faults) > 0
	return hardware.Velocity{}
}

// checkCounting finds a wheel that counts against its command.
func (d *Doctor) checkCounting(asked hardware.Velocity, counted geom.Pose) {
	swing := counted.Yaw * d.model.Body.HalfWidth()
	if asked.Linear == 0 {
		if swing < -astray {
			d.fault("the wheels are swapped: told to turn left, the robot counted a turn to the right;" +
				" exchange the left and right motors or encoders")
		}
		return
	}

	const remedy = "; swap that encoder's two signal wires, or if the wheel did run backwards, its motor's"
	switch {
	case counted.X < -astray:
		d.fault("both encoders are reversed: told to go forwards, they counted backwards" + remedy)
	case math.Abs(swing) < astray || counted.X > math.Abs(swing)/3:
	case swing > 0:
		d.fault("the left encoder is reversed: told to go forwards, it counted backwards" + remedy)
	default:
		d.fault("the right encoder is reversed: told to go forwards, it counted backwards" + remedy)
	}
}

func (d *Doctor) judgeDrive(counted geom.Pose, before, after []geom.Point) {
	switch swing := counted.Yaw * d.model.Body.HalfWidth(); {
	case counted.X < trialDistance/5 && math.Abs(swing) < astray:
		d.fault("the wheels did not turn, or neither encoder counts; check the motors' power and the encoders")
	case math.Abs(swing) > counted.X/2:
		side := map[bool]string{true: "left", false: "right"}[swing > 0]
		d.fault("the %s wheel did not turn, or its encoder does not count", side)
	case math.Abs(counted.X-trialDistance) > trialDistance/2:
		d.fault("told to go %g m, the robot counted %.2f m; check the driver's options", trialDistance, counted.X)
	case d.compare(before, after, geom.Pose{Point: geom.Point{X: counted.X}}) == contradicted:
		d.fault("both wheels are reversed: the robot counted forwards, and the ranges say that it went backwards")
	}
}

func (d *Doctor) judgeTurn(counted geom.Pose, before, after []geom.Point) {
	if asked := d.trialTurn(); math.Abs(counted.Yaw-asked) > asked/2 {
		d.fault("told to turn %.0f°, the robot counted %.0f°; check the driver's options",
			asked*180/math.Pi, counted.Yaw*180/math.Pi)
		return
	}

	switch d.compare(before, after, geom.Pose{Yaw: counted.Yaw}) {
	case contradicted:
		d.fault("the wheels are swapped: the robot counted a turn to the left," +
			" and the ranges say that it turned" +
			" right; exchange the left and right motors and encoders, or correct the sensors' mounts")
	case unclear:
		d.remark("the ranges cannot show which way the robot turned; if that was right first," +
			" its wheels are swapped")
	case confirmed:
	}
}

func (d *Doctor) judgeSonars() {
	for i, s := range d.sonars {
		switch {
		case s.varied:
		case geom.Finite(s.first):
			d.fault("sonar %d is dead: it read %.2f m throughout the motion", i, s.first)
		default:
			d.remark("sonar %d heard no echo at all; hold a board before it,"+
				" and if it still reads none it is dead", i)
		}
	}
}

// sensed returns where the ranges put things, in the robot's frame.
func (d *Doctor) sensed() (points []geom.Point) {
	put := func(sensor geom.Pose, reading float64) {
		if reading < math.Inf(1) {
			points = append(points, sensor.Outer(geom.Point{X: max(reading, 0)}))
		}
	}
	for i := range d.sonars {
		put(d.model.Sonar.Mounts[i], d.sonars[i].settled())
	}
	for i, ray := range d.scan.Ranges {
		put(d.model.Lidar.Mount.Then(geom.Pose{Yaw: d.scan.FirstAngle + float64(i)*d.scan.Step}), float64(ray))
	}
	return points
}

type verdict int

const (
	unclear verdict = iota
	confirmed
	contradicted
)

// compare says whether what was sensed fits a move, or rather its opposite.
func (d *Doctor) compare(before, after []geom.Point, move geom.Pose) verdict {
	const clearly = 2 // times as many

	fitting, opposite := matches(before, after, move), matches(before, after, move.MoveTo(geom.Pose{}))
	switch {
	case fitting >= max(clearly*opposite, opposite+2):
		return confirmed
	case opposite >= max(clearly*fitting, fitting+2):
		return contradicted
	default:
		return unclear
	}
}

// matches counts the points after a move that were there before it. A sonar's
// bearing is vague, and its range is not.
func matches(before, after []geom.Point, move geom.Pose) (count int) {
	const bearingSlack, rangeSlack, rangeShare = 0.2, 0.04, 0.02 // rad, m, and of the range

	for _, point := range after {
		point = move.Outer(point)
		for _, old := range before {
			if math.Abs(geom.Wrap(point.Angle()-old.Angle())) < bearingSlack &&
				math.Abs(point.Length()-old.Length()) < rangeSlack+rangeShare*old.Length() {
				count++
				break
			}
		}
	}
	return count
}
