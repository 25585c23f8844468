package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// stretch is what the robot has counted and heard since the cloud's last update.
type stretch struct {
	move             geom.Pose
	distance, turned float64
	beams            []heard // in the robot's frame at the start

	leapt float64 // the truth that the sonars' ranges have leapt

	// If the stretch ends a window of the test of wheel spin, this is what the wheels counted in the window,
	// and stood is that test's log-likelihood ratio.
	window geom.Pose
	stood  float64
}

// heard is an echo, or a silence. It is fresh if it is the first in its patch.
type heard struct {
	beam
	fresh bool
}

func (s *stretch) predict(counted geom.Pose) {
	yaw := s.move.Yaw + counted.Yaw
	s.move = s.move.Then(counted)
	s.move.Yaw = yaw
	s.distance, s.turned = s.distance+counted.Length(), s.turned+math.Abs(counted.Yaw)
}

// add takes in a beam that a pose of the present has placed.
func (s *stretch) add(b beam, placedBy geom.Pose, fresh bool) {
	s.beams = append(s.beams, heard{motionBetween(placedBy, s.move).beam(b), fresh})
}

// turnBy returns a unit vector turned by a small angle.
func turnBy(u geom.Point, angle float64) geom.Point {
	u = u.Turn(geom.Point{X: 1 - angle*angle/2, Y: angle - angle*angle*angle/6})
	return u.Scale(1.5 - u.Dot(u)/2)
}

// jump is something rare that may happen to a particle. More particles try it than its chance calls for, and
// their weights make up for that (importance sampling).
type jump struct{ tried, ifTaken, ifNot float64 }

// newJump takes the prior chance of a jump, and the likelihood ratio of the readings for it.
func newJump(prior, ratio, minTried float64) jump {
	const maxTried = 0.99

	taken, not := prior*ratio, 1-prior
	chance := taken / (taken + not)
	tried := geom.Clamp(min(math.Sqrt(chance), max(chance, 0.5)), minTried, maxTried)
	return jump{tried, taken / tried, not / (1 - tried)}
}

// take reports whether a particle takes the jump, by a random number from 0 to 1, and adjusts its weight.
func (j *jump) take(p *particle, random float64) bool {
	if random < j.tried {
		p.weight *= j.ifTaken
		return true
	}
	p.weight *= j.ifNot
	return false
}

// drive moves each particle by its own idea of the odometry. Some are shoved, and the wheels of some spin.
func (c *cloud) drive(s *stretch) {
	const (
		// These are the standard deviations that a metre adds. They cover the map's warp too.
		sigmaPerMetre, yawSigmaPerMetre = 0.019, 0.0065

		// These are the chances of a shove: in a metre, and if the sonars' ranges have leapt. Among moved
		// furniture a shove could hardly be followed, and only inDisorder of them is allowed for.
		shovePerMetre, shoveIfLeapt, inDisorder = 0.0003, 0.05, 0.1
		minShoved, smallShove, smallTurn        = 0.02, 0.4, 0.15 // of the particles, m and rad
	)

	chance := shovePerMetre*s.distance + shoveIfLeapt*s.leapt*s.leapt*s.leapt
	shove := newJump(chance*(inDisorder+(1-inDisorder)*c.order.share()), 1, minShoved)
	sigma := sigmaPerMetre * math.Sqrt(s.distance+s.turned/10)
	yawSigma, turn := yawSigmaPerMetre*math.Sqrt(s.distance+s.turned), geom.Direction(s.move.Yaw)

	for i := range c.particles {
		p := &c.particles[i]
		dx, dy, dyaw, random := c.noise()
		p.at = p.at.Add(s.move.Scale(p.distanceScale).Turn(p.facing)).Add(geom.Point{X: dx, Y: dy}.Scale(sigma))
		p.facing = turnBy(p.facing.Turn(turn), (p.turnScale-1)*s.move.Yaw+p.yawDrift*s.move.X+yawSigma*dyaw)
		if chance > 0 && shove.take(p, random) {
			p.at = p.at.Add(geom.Point{X: c.normal(), Y: c.normal()}.Scale(smallShove))
			p.facing = turnBy(p.facing, smallTurn*c.normal())
		}
	}
	if s.window != (geom.Pose{}) {
		c.spin(s)
	}
}

// spin takes some particles back to where they were before the window.
func (c *cloud) spin(s *stretch) {
	const (
		starts, goesOn = 0.0004, 0.6 // the chances that a spin starts in a window, and lasts another

		// The test's ratio is corrected to how often each value comes with and without a spin, in simulation.
		gain, bias, limit = 1.4, -0.8, 20
	)

	ratio := math.Exp(geom.Clamp(gain*s.stood+bias, -limit, limit))
	fresh, lasting := newJump(starts, ratio, 0), newJump(goesOn, ratio, 0)
	back := s.window.MoveTo(geom.Pose{})
	turn := back.Heading()

	for i := range c.particles {
		p, spin := &c.particles[i], &fresh
		if p.spun {
			spin = &lasting
		}
		_, _, _, random := c.noise()
		p.spun = spin.take(p, random)
		if p.spun {
			p.at, p.facing = p.at.Add(back.Turn(p.facing)), p.facing.Turn(turn)
		}
	}
}
