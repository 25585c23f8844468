package localise

import (
	"math"
	"math/rand/v2"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// A cloud has minParticles while it is tight, and up to maxParticles as it spreads.
const minParticles, maxParticles = 300, 1000

// particle is one sample of the pose, and of how the odometry errs.
type particle struct {
	at, facing                         geom.Point
	distanceScale, turnScale, yawDrift float64
	weight                             float64
	spun                               bool // the wheels spun in the last window
}

// cloud is a particle filter (Monte Carlo localisation) for a robot that has only sonar. A Kalman filter must
// decide what each echo came from, and among moved furniture it can lock on to the wrong thing. The cloud
// decides nothing. It is coarser, and seldom misled for good. cloud_motion.go moves it, and cloud_echoes.go
// weighs it.
type cloud struct {
	particles []particle
	all       cluster // of all the particles
	order     order

	random *rand.PCG // seeded alike in every run
	spare  []particle
	bins   *bins
}

// cluster is the weighted mean of some particles, with their total weight.
type cluster struct {
	particle
	spread spread // about the mean
}

// scatter spreads the particles as a filter's estimate is spread.
func (c *cloud) scatter(f *Filter) {
	if c.random == nil {
		c.random, c.bins = rand.NewPCG(1, 1), newBins()
		c.particles, c.spare = make([]particle, maxParticles), make([]particle, maxParticles)
	}
	draw := func(i int) float64 { return f.state[i] + math.Sqrt(f.covariance[i][i])*c.normal() }
	c.particles = c.particles[:maxParticles/2]
	for i := range c.particles {
		c.particles[i] = particle{
			at: geom.Point{X: draw(x), Y: draw(y)}, facing: geom.Direction(draw(yaw)),
			distanceScale: draw(distanceScale), turnScale: draw(turnScale), yawDrift: draw(yawDrift), weight: 1,
		}
	}
	c.normalise()
}

// noise returns three numbers that are uniform with a mean of 0 and a variance of 1, and one from 0 to 1.
// They take one draw, and their sums over a few steps are as good as Gaussian.
func (c *cloud) noise() (first, second, third, share float64) {
	const scale = 3.4641016 / (1 << 16) // 16 bits span √12

	bits := c.random.Uint64()
	return float64(int16(bits)) * scale, float64(int16(bits>>16)) * scale, float64(int16(bits>>32)) * scale,
		float64(bits>>48) / (1 << 16)
}

// normal returns a number that is about normally distributed.
func (c *cloud) normal() float64 {
	const root3 = 1.7320508

	first, second, third, _ := c.noise()
	return (first + second + third) / root3
}

// update takes in a stretch of the robot's way.
func (c *cloud) update(m *structure.Map, s *stretch) {
	const tight, wide = 0.06, 0.25 // m

	need := max(s.leapt, fuzzy.Rising(math.Sqrt(c.all.spread.major()), tight, wide))
	c.resample(minParticles + int(need*(maxParticles-minParticles)))
	c.drive(s)
	c.weigh(m, s)
	c.normalise()
}

func (c *cloud) normalise() {
	c.all = c.clusterAt(c.particles[0].at, math.Inf(1))
	per := 1 / c.all.weight
	for i := range c.particles {
		c.particles[i].weight *= per
	}
	c.all.weight = 1
}

// clusterAt returns the cluster of the particles within some metres of a point.
func (c *cloud) clusterAt(centre geom.Point, radius float64) (k cluster) {
	for i := range c.particles {
		p := &c.particles[i]
		if off, w := p.at.Sub(centre), p.weight; off.Dot(off) < radius*radius {
			k.weight, k.at, k.facing = k.weight+w, k.at.Add(off.Scale(w)), k.facing.Add(p.facing.Scale(w))
			k.distanceScale, k.turnScale = k.distanceScale+w*p.distanceScale, k.turnScale+w*p.turnScale
			k.yawDrift += w * p.yawDrift
			k.spread.add(off, w)
		}
	}
	if k.weight == 0 {
		return cluster{particle: particle{at: centre}}
	}

	per := 1 / k.weight
	k.at, k.facing, k.spread = k.at.Scale(per), k.facing.Scale(per), k.spread.scale(per)
	k.distanceScale, k.turnScale, k.yawDrift = k.distanceScale*per, k.turnScale*per, k.yawDrift*per
	k.spread.add(k.at, -1)
	k.at = centre.Add(k.at)
	return k
}

// modeFrom returns the cluster within some metres of a point, unless another weighs much more.
func (c *cloud) modeFrom(at geom.Point, radius float64) cluster {
	const outweighs = 2

	mode := c.clusterAt(at, radius)
	if mode.weight*(1+outweighs) >= 1 {
		return mode
	}
	heaviest := &c.particles[0]
	for i := range c.particles {
		if c.particles[i].weight > heaviest.weight {
			heaviest = &c.particles[i]
		}
	}
	for _, from := range [...]geom.Point{c.all.at, heaviest.at} {
		other := c.clusterAt(c.clusterAt(from, radius).at, radius)
		if other.weight > outweighs*mode.weight {
			mode = other
		}
	}
	return mode
}

// resample draws the particles afresh once their weights have become uneven, or their number is far from what
// is wanted. It draws by the square roots of the weights, so that unlikely poses keep a few. The errors of
// the odometry are jittered after Liu and West.
func (c *cloud) resample(wanted int) {
	const even, shrink, jitter = 0.7, 0.95, 0.31

	count, roots := float64(len(c.particles)), 0.0
	for i := range c.particles {
		roots += math.Sqrt(c.particles[i].weight)
	}
	if roots*roots > even*count && math.Abs(float64(wanted)-count) < count/3 {
		return
	}

	mean := [...]float64{c.all.distanceScale, c.all.turnScale, c.all.yawDrift}
	var sigma [3]float64
	for i := range c.particles {
		p := &c.particles[i]
		for k, v := range [...]float64{p.distanceScale, p.turnScale, p.yawDrift} {
			sigma[k] += p.weight * (v - mean[k]) * (v - mean[k])
		}
	}
	for k, floor := range [...]float64{0.004, 0.006, 0.001} {
		sigma[k] = jitter * max(floor, math.Sqrt(sigma[k]))
	}

	_, _, _, start := c.noise()
	step, from, root, reached := roots/float64(wanted), -1, 0.0, 0.0
	c.spare = c.spare[:wanted]
	for i := range c.spare {
		for reached <= step*(start+float64(i)) && from+1 < len(c.particles) {
			from++
			root = math.Sqrt(c.particles[from].weight)
			reached += root
		}
		p := &c.spare[i]
		*p = c.particles[from]
		p.weight = root * step

		first, second, third, _ := c.noise()
		p.distanceScale = mean[0] + shrink*(p.distanceScale-mean[0]) + sigma[0]*first
		p.turnScale = mean[1] + shrink*(p.turnScale-mean[1]) + sigma[1]*second
		p.yawDrift = mean[2] + shrink*(p.yawDrift-mean[2]) + sigma[2]*third
	}
	c.particles, c.spare = c.spare, c.particles
}

// seed raises the weight of the particles round a pose to a share of the whole.
func (c *cloud) seed(pose geom.Pose, share float64) {
	const count, sigma, yawSigma = 40, 0.07, 0.03

	missing := share - c.clusterAt(pose.Point, 3*sigma).weight
	if missing <= 0 {
		return
	}
	if len(c.particles) > maxParticles-count {
		c.resample(maxParticles / 2)
	}

	kept := len(c.particles)
	for range count {
		dx, dy, dyaw, which := c.noise()
		p := c.particles[int(which*float64(kept))]
		p.at, p.facing = pose.Add(geom.Point{X: dx, Y: dy}.Scale(sigma)), geom.Direction(pose.Yaw+yawSigma*dyaw)
		p.weight, p.spun = missing/(1-missing)/count, false
		c.particles = append(c.particles, p)
	}
	c.normalise()
}
