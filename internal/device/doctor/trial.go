package doctor

import (
	"math"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// The trial drives trialDistance ahead and back, and then turns to the left and back.
	trialDistance = 0.15 // m
	trialSpeed    = 0.1  // m/s
	trialRate     = 0.4  // rad/s

	// clearance is the free space that the trial needs all round the body, in metres.
	clearance = 0.3

	// settleTime lets the robot stop, and each sonar give a few readings.
	settleTime = 1500 * time.Millisecond

	// maxWrongWay is how far the robot may go the wrong way before it is stopped, in
	// metres of a wheel's travel. A reversed encoder makes a speed loop run away.
	maxWrongWay = 0.03
)

// trial is a small motion, in legs of a set time. It is open loop, and does not go by the odometry
// that it tests.
type trial struct {
	legs    []leg
	beganAt time.Duration // when the present leg began
	from    geom.Pose     // the odometry's pose when the leg began
	before  []geom.Point  // what the sensors saw when the leg began
}

// leg is one part of a trial. Its check is given the move that the odometry counted.
type leg struct {
	velocity hardware.Velocity
	span     time.Duration
	check    func(counted geom.Pose, before, after []geom.Point) // nil for a leg that only returns
}

func (d *Doctor) beginTrial(now time.Duration) bool {
	if len(d.report.Faults) > 0 {
		d.remark("the robot was not moved, because of the faults")
		return false
	}
	if dock := d.devices.Dock; dock != nil {
		if docked, _ := dock.Docked(); docked {
			d.fault("the robot was not moved: it is on its dock; undock it")
			return false
		}
	}
	if d.blind && !d.Clear {
		d.fault("the robot was not moved: the doctor cannot see whether it has %g m all round;"+
			" make sure of that, and add --clear", clearance)
		return false
	}
	for _, point := range d.sensed() {
		if gap := d.model.Body.Gap(point); gap < clearance {
			d.fault("the robot was not moved: something is within %.2f m, at %.0f°; it needs %g m all round."+
				" If nothing is there, that sensor is faulty", max(gap, 0), point.Angle()*180/math.Pi, clearance)
			return false
		}
	}

	speed, rate := min(trialSpeed, d.model.Speed.Linear), min(trialRate, d.model.Speed.Angular)
	driving, turning := seconds(trialDistance/speed), seconds(d.trialTurn()/rate)
	d.trial = &trial{beganAt: now, from: d.pose(), before: d.sensed(), legs: []leg{
		{hardware.Velocity{Linear: speed}, driving, d.checkDrive},
		{hardware.Velocity{Linear: -speed}, driving, nil},
		{hardware.Velocity{Angular: rate}, turning, d.checkTurn},
		{hardware.Velocity{Angular: -rate}, turning, nil},
	}}
	for _, l := range d.lidars {
		l.before = l.scan
	}
	d.report.Moved = true
	d.Say("Moving: forwards and back, then left and back.")
	return true
}

// trialTurn returns the turn, of up to a right angle, after which the most sonars
// look where others did before.
func (d *Doctor) trialTurn() float64 {
	const minTurn, step = 45, 5 // degrees

	best := minTurn * math.Pi / 180
	maxPairs := 0
	for degrees := float64(minTurn); degrees <= 90 && len(d.sonars) > 0; degrees += step {
		turn := degrees * math.Pi / 180
		pairs := 0
		for _, one := range d.model.Sonar.Mounts {
			for _, other := range d.model.Sonar.Mounts {
				if math.Abs(geom.Wrap(one.Yaw+turn-other.Yaw)) < 0.05 {
					pairs++
				}
			}
		}
		if pairs > maxPairs {
			best, maxPairs = turn, pairs
		}
	}
	return best
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func (d *Doctor) pose() geom.Pose { return geom.NewPose(d.odometry.X, d.odometry.Y, d.odometry.Yaw) }

// move carries the trial on, and returns the velocity to drive now.
func (d *Doctor) move(now time.Duration) hardware.Velocity {
	t := d.trial
	present := t.legs[0]
	counted := t.from.MoveTo(d.pose())

	if d.touching() {
		d.fault("the robot bumped into something, or a wheel stalled")
	}
	if present.check != nil {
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
	case elapsed >= present.span+settleTime:
		after := d.sensed()
		if present.check != nil {
			present.check(counted, t.before, after)
		}
		t.legs = t.legs[1:]
		t.beganAt, t.from, t.before = now, d.pose(), after
	}

	if len(t.legs) == 0 {
		d.checkSonarsVaried()
	}
	d.done = len(t.legs) == 0 || len(d.report.Faults) > 0
	return hardware.Velocity{}
}

// checkCounting finds a wheel that counts against its command.
func (d *Doctor) checkCounting(asked hardware.Velocity, counted geom.Pose) {
	turnTravel := counted.Yaw * d.model.Body.HalfWidth()
	if asked.Linear == 0 {
		if turnTravel < -maxWrongWay {
			d.fault("the wheels are swapped: told to turn left, the robot counted a turn to the right;" +
				" exchange the left and right motors or encoders")
		}
		return
	}

	const remedy = "; swap that encoder's two signal wires, or if the wheel did run backwards, its motor's"
	switch {
	case counted.X < -maxWrongWay:
		d.fault("both encoders are reversed: told to go forwards, they counted backwards" + remedy)
	case math.Abs(turnTravel) < maxWrongWay || counted.X > math.Abs(turnTravel)/3:
	case turnTravel > 0:
		d.fault("the left encoder is reversed: told to go forwards, it counted backwards" + remedy)
	default:
		d.fault("the right encoder is reversed: told to go forwards, it counted backwards" + remedy)
	}
}

func (d *Doctor) checkDrive(counted geom.Pose, before, after []geom.Point) {
	switch turnTravel := counted.Yaw * d.model.Body.HalfWidth(); {
	case counted.X < trialDistance/5 && math.Abs(turnTravel) < maxWrongWay:
		d.fault("the wheels did not turn, or neither encoder counts; check the motors' power and the encoders")
	case math.Abs(turnTravel) > counted.X/2:
		side := map[bool]string{true: "left", false: "right"}[turnTravel > 0]
		d.fault("the %s wheel did not turn, or its encoder does not count", side)
	case math.Abs(counted.X-trialDistance) > trialDistance/2:
		d.fault("told to go %g m, the robot counted %.2f m; check the driver's options", trialDistance, counted.X)
	case len(d.lidars) > 0:
		d.checkYaws(counted)
	case d.compare(before, after, geom.Pose{Point: geom.Point{X: counted.X}}) == contradicted:
		d.fault("both wheels are reversed: the robot counted forwards, and the ranges say that it went backwards")
	}
}

func (d *Doctor) checkTurn(counted geom.Pose, before, after []geom.Point) {
	if asked := d.trialTurn(); math.Abs(counted.Yaw-asked) > asked/2 {
		d.fault("told to turn %.0f°, the robot counted %.0f°; check the driver's options",
			asked*180/math.Pi, counted.Yaw*180/math.Pi)
		return
	}

	switch d.compare(before, after, geom.Pose{Yaw: counted.Yaw}) {
	case contradicted:
		d.fault("the wheels are swapped: the robot counted a turn to the left," +
			" and the ranges say that it turned right;" +
			" exchange the left and right motors and encoders, or correct the sensors' mounts")
	case unclear:
		d.remark("the ranges cannot show which way the robot turned; if that was right first," +
			" its wheels are swapped")
	case confirmed:
	}
}

func (d *Doctor) checkSonarsVaried() {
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
			points = append(points, sensor.FromLocal(geom.Point{X: max(reading, 0)}))
		}
	}
	for i := range d.sonars {
		put(d.model.Sonar.Mounts[i], d.sonars[i].median())
	}
	for _, l := range d.lidars {
		points = append(points, l.points()...)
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
	const minRatio = 2 // how many times as many points one move must fit as the other

	fitting, opposite := matches(before, after, move), matches(before, after, move.MoveTo(geom.Pose{}))
	switch {
	case fitting >= max(minRatio*opposite, opposite+2):
		return confirmed
	case opposite >= max(minRatio*fitting, fitting+2):
		return contradicted
	default:
		return unclear
	}
}

// matches counts the points sensed after a move that were also sensed before it. The tolerances
// differ since a sonar's bearing is vague, and its range is not.
func matches(before, after []geom.Point, move geom.Pose) (count int) {
	const bearingSlack, rangeSlack, rangeShare = 0.2, 0.04, 0.02 // rad, m, and of the range

	for _, point := range after {
		point = move.FromLocal(point)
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
