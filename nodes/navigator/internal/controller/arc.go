package controller

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
)

const (
	// The candidates are a lattice of speeds by rates of turn. Besides its
	// forward speeds it has a standstill and two slow reverse speeds.
	forwardSpeeds = 7
	reverseSpeeds = 2
	turnsEachWay  = 7
	rows          = reverseSpeeds + 1 + forwardSpeeds
	columns       = 2*turnsEachWay + 1
	candidates    = rows * columns

	// crowding puts more candidates near 0, where fine control matters.
	crowding = 1.6

	fastestReverse = 0.2 // m/s

	// moments is how many points of an arc are judged.
	moments = 8

	// The probes round a body that is not a circle are so many metres apart: closely where it
	// is within snug metres of touching as it turns.
	closeProbes, looseProbes, snug = 0.09, 0.22, 0.05
)

// Arc is what would happen if a control were held.
type Arc struct {
	Control robot.Motion
	Moments [moments]Moment

	// Grade is for a behaviour to fill in, from 0 to 1.
	Grade float64

	allowed             bool
	preference, overlap float64
}

// Moment is one point of an arc.
type Moment struct {
	At      geom.Point
	Heading geom.Point
	Speed   float64 // m/s of the fastest part of the body

	// Gap is from the body to the nearest obstacle, in metres. Where that is ample for the
	// speed, it may be less than the truth.
	Gap float64
}

// Middle returns the moment half way along.
func (a *Arc) Middle() *Moment { return &a.Moments[moments/2-1] }

// End returns the last moment.
func (a *Arc) End() *Moment { return &a.Moments[moments-1] }

// spread returns so many speeds each way, from -1 to 1, crowded towards 0.
func spread(step, steps int) float64 {
	share := float64(step) / float64(steps)
	return math.Copysign(math.Pow(math.Abs(share), crowding), share)
}

// lay sets the candidates' controls, up to the given speeds.
func (c *Controller) lay(limits caution) {
	limits.backwards = min(limits.backwards, fastestReverse)
	limits.turning = min(limits.turning, c.room.Turning)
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

// newSkin returns probes round a body.
func newSkin(body robot.Body, spacing float64) (probes []geom.Point) {
	for i := range body.Outline {
		probes = slices.AppendSeq(probes, body.Outline.Edge(i).Points(spacing))
		probes = probes[:len(probes)-1] // the next edge starts there
	}
	return probes
}

// roll follows every allowed arc from the present motion, within the robot's limits.
// The arcs of a column turn alike, so their headings are worked out once.
func (c *Controller) roll(s *Situation) {
	dt := s.room.Lookahead / moments
	swing, facing := c.room.Reach-c.room.HalfWidth, s.Pose.Heading()

	var speeds [rows][moments + 1]float64
	for row := range rows {
		motion := s.Velocity
		for m := range speeds[row] {
			speeds[row][m] = motion.Linear
			motion = c.model.Approach(motion, c.arcs[row*columns].Control, dt)
		}
	}

	for column := range columns {
		var chords, headings [moments]geom.Point
		var turning [moments]float64

		motion, heading := s.Velocity, facing
		turn, half := 0.0, geom.Point{X: 1}
		for m := range moments {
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
			for m := 0; m < moments && arc.allowed; m++ {
				at = at.Add(chords[m].Scale((speeds[row][m] + speeds[row][m+1]) / 2 * dt))
				speed := math.Abs(speeds[row][m+1]) + turning[m]*swing

				// The first moments of many arcs are the same, as the robot cannot change speed faster.
				if row > 0 && c.arcs[(row-1)*columns+column].allowed && speeds[row][m+1] == speeds[row-1][m+1] {
					arc.Moments[m] = c.arcs[(row-1)*columns+column].Moments[m]
					continue
				}
				arc.Moments[m] = Moment{at, headings[m], speed, c.gap(s, at, headings[m], c.room.GapFor(speed))}
			}
		}
	}
}

// gap estimates the distance from the body to the nearest obstacle. It takes no more trouble
// once it knows that to be ample.
func (c *Controller) gap(s *Situation, at, heading geom.Point, ample float64) float64 {
	// Beyond this the body's shape matters little, and a circle stands for it.
	const roomy = 0.3 // m

	centre := s.Clearance.At(at)
	switch least := centre - c.room.Reach; {
	case least > roomy || c.model.Body.Round():
		return centre - (c.room.Reach+c.room.HalfWidth)/2
	case least > ample:
		return least
	case centre < c.core:
		return centre - c.core
	case least > snug:
		return min(centre-c.core, s.Clearance.Least(at, heading, c.looseSkin))
	default:
		return min(centre-c.core, s.Clearance.Least(at, heading, c.closeSkin))
	}
}
