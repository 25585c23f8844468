package sim

import (
	"math"
	"math/rand/v2"

	"github.com/milou-robot/milou/internal/geom"
)

// noiseStream keeps the simulator's draws apart from others with the same seed.
const noiseStream = 1

// noise is the source of a simulated robot's sensor and odometry errors.
type noise struct {
	source *rand.Rand
	off    bool
}

// normal draws from a normal distribution about 0, cut off at three sigma.
func (n noise) normal(sigma float64) float64 {
	if n.off {
		return 0
	}
	return sigma * geom.Clamp(n.source.NormFloat64(), -3, 3)
}

func (n noise) chance(p float64) bool { return !n.off && n.source.Float64() < p }

func (n noise) uniform(low, high float64) float64 { return low + (high-low)*n.source.Float64() }

// The errors of odometry, as standard deviations.
const (
	// scaleError is the relative error in the wheels' size, and in their spacing. Each is drawn once a
	// run, and causes a drift in proportion to the distance or the turn.
	scaleError = 0.02

	// veerError is the drift of heading, in rad/m, from wheels of unequal size. It is drawn once a run.
	veerError = 0.002

	// slip is the random-walk error, in m or rad after a metre or a radian of motion.
	slip = 0.005
)

// odometer adds up motion as imperfect wheels report it.
type odometer struct {
	noise                    noise
	distanceScale, turnScale float64
	veer                     float64
	pose                     geom.Pose
}

func newOdometer(n noise) odometer {
	return odometer{
		noise:         n,
		distanceScale: 1 + n.normal(scaleError),
		turnScale:     1 + n.normal(scaleError),
		veer:          n.normal(veerError),
	}
}

func (o *odometer) roll(distance, turn float64) {
	slipped := o.noise.normal(slip * math.Sqrt(math.Abs(distance)))
	skewed := o.noise.normal(slip * math.Sqrt(math.Abs(distance)+math.Abs(turn)))
	o.pose = o.pose.Roll(
		distance*o.distanceScale+slipped,
		turn*o.turnScale+distance*o.veer+skewed)
}
