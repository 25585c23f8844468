package controller

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

const (
	// The candidate controls are a grid of speeds (rows) by rates of turn (columns). Besides its
	// forward speeds it has a standstill and two slow reverse speeds.
	forwardSpeeds = 7
	reverseSpeeds = 2
	turnsEachWay  = 7
	rows          = reverseSpeeds + 1 + forwardSpeeds
	columns       = 2*turnsEachWay + 1
	candidates    = rows * columns

	// samplingExponent puts more candidates near 0, where fine control matters.
	samplingExponent = 1.6

	fastestReverse = 0.2 // m/s

	// arcPoints is how many points of an arc's trajectory are judged.
	arcPoints = 8

	// A footprint that is not a circle is sampled every coarseSpacing metres. It is sampled
	// every fineSpacing metres where it is within fineWithin metres of touching as it turns.
	fineSpacing, coarseSpacing, fineWithin = 0.09, 0.22, 0.05
)

// Arc is a candidate control, with the trajectory that the robot would follow if the control
// were held, as in the dynamic window approach.
type Arc struct {
	Control    robot.Motion
	Trajectory [arcPoints]TrajectoryPoint

	// Grade is for a behaviour to fill in, from 0 to 1.
	Grade float64

	allowed    bool    // the robot could still stop clear after the control
	preference float64 // the blend of all behaviours' grades
	overlap    float64 // the least that any behaviour gets of its best grade
}

// TrajectoryPoint is one point of an arc.
type TrajectoryPoint struct {
	At      geom.Point
	Heading geom.Point
	Speed   float64 // m/s of the fastest part of the body

	// Gap is the distance from the body to the nearest obstacle, in metres. Where that is ample
	// for the speed, Gap may be an underestimate.
	Gap float64
}

// Middle returns the point half way along the trajectory.
func (a *Arc) Middle() *TrajectoryPoint { return &a.Trajectory[arcPoints/2-1] }

// End returns the last point of the trajectory.
func (a *Arc) End() *TrajectoryPoint { return &a.Trajectory[arcPoints-1] }

// spread returns the share of the top speed, from -1 to 1, of one of the steps each way. The
// shares crowd towards 0.
func spread(step, steps int) float64 {
	share := float64(step) / float64(steps)
	return math.Copysign(math.Pow(math.Abs(share), samplingExponent), share)
}

// forFineWork narrows the limits to the motion that is wanted, so that the candidates lie close round it.
func (l speedLimits) forFineWork(s *Situation) speedLimits {
	const slowestTurn = 0.05 // rad/s

	switch {
	case s.Manoeuvring:
		speed := math.Abs(s.Steer.Linear)
		if s.Steer.Linear < 0 && !s.model.Sees(math.Pi) {
			// It must keep to the floor that it has driven, so it goes only as fast as it may steer.
			steered := min(1, (l.turning+slowestTurn)/math.Abs(s.Steer.Angular))
			l.backwards = min(l.backwards, s.model.BlindReverse.Speed, speed*steered)
		}
		l.forwards, l.backwards = min(l.forwards, speed), min(l.backwards, speed)
		l.turning = min(l.turning, math.Abs(s.Steer.Angular))
	case s.Turn != 0:
		l.turning = min(l.turning, slowestTurn+2*turnEasing*math.Abs(s.Turn))
	}
	return l
}

// sampleControls sets the candidates' controls, up to the given limits.
func (c *Controller) sampleControls(limits speedLimits) {
	limits.backwards = min(limits.backwards, fastestReverse)
	limits.turning = min(limits.turning, c.margins.MaxTurnRate)
	if limits == c.limits {
		return
	}
	c.limits = limits

	var turns [columns]float64
	for column := range turns {
		turns[column] = limits.turning * spread(column-turnsEachWay, turnsEachWay)
	}
	for row := range rows {
		speed := limits.forwards * spread(row-reverseSpeeds, forwardSpeeds)
		if row < reverseSpeeds {
			speed = limits.backwards * spread(row-reverseSpeeds, reverseSpeeds)
		}
		for column, turn := range turns {
			c.arcs[row*columns+column].Control = robot.Motion{Linear: speed, Angular: turn}
		}
	}
}

// footprintSamples returns points round a body's outline, spacing metres apart.
func footprintSamples(body robot.Body, spacing float64) (samples []geom.Point) {
	for i := range body.Outline {
		samples = slices.AppendSeq(samples, body.Outline.Edge(i).Points(spacing))
		samples = samples[:len(samples)-1] // the next edge starts there
	}
	return samples
}

// simulateArcs rolls every allowed arc forward from the present motion, within the robot's
// limits. The arcs of a column turn alike, so their headings are worked out once.
func (c *Controller) simulateArcs(s *Situation) {
	dt := s.margins.Lookahead / arcPoints
	swing, facing := c.margins.Reach-c.margins.HalfWidth, s.Pose.Heading()

	var speeds [rows][arcPoints + 1]float64
	for row := range rows {
		motion := s.Velocity
		for m := range speeds[row] {
			speeds[row][m] = motion.Linear
			motion = c.model.Approach(motion, c.arcs[row*columns].Control, dt)
		}
	}

	for column := range columns {
		var chords, headings [arcPoints]geom.Point
		var turning [arcPoints]float64

		motion, heading := s.Velocity, facing
		turn, half := 0.0, geom.Point{X: 1}
		for m := range arcPoints {
			next := c.model.Approach(motion, c.arcs[column].Control, dt)
			if now := (motion.Angular + next.Angular) / 2 * dt; now != turn {
				turn, half = now, geom.Direction(now/2)
			}
			chords[m] = heading.Turn(half)
			heading = chords[m].Turn(half)
			motion, headings[m], turning[m] = next, heading, math.Abs(next.Angular)
		}

		for row := range rows {
			arc, at := &c.arcs[row*columns+column], s.Pose.Point
			for m := 0; m < arcPoints && arc.allowed; m++ {
				at = at.Add(chords[m].Scale((speeds[row][m] + speeds[row][m+1]) / 2 * dt))
				speed := math.Abs(speeds[row][m+1]) + turning[m]*swing

				// The first points of many arcs are the same, as the robot cannot change speed faster.
				if row > 0 && c.arcs[(row-1)*columns+column].allowed && speeds[row][m+1] == speeds[row-1][m+1] {
					arc.Trajectory[m] = c.arcs[(row-1)*columns+column].Trajectory[m]
					continue
				}
				gap := c.gap(s, at, headings[m], c.margins.GapFor(speed))
				arc.Trajectory[m] = TrajectoryPoint{at, headings[m], speed, gap}
			}
		}
	}
}

// gap estimates the distance from the body to the nearest obstacle. It stops refining the
// estimate once it knows the gap to be ample.
func (c *Controller) gap(s *Situation, at, heading geom.Point, ample float64) float64 {
	// Beyond this the body's shape matters little, and a circle stands for it.
	const roomy = 0.3 // m

	centre := s.Clearance.At(at)
	switch least := centre - c.margins.Reach; {
	case least > roomy || c.model.Body.Round():
		return centre - (c.margins.Reach+c.margins.HalfWidth)/2
	case least > ample:
		return least
	case centre < c.inscribed:
		return centre - c.inscribed
	case least > fineWithin:
		return min(centre-c.inscribed, s.Clearance.MinAt(at, heading, c.coarseSamples))
	default:
		return min(centre-c.inscribed, s.Clearance.MinAt(at, heading, c.fineSamples))
	}
}
