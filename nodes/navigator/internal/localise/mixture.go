package localise

import (
	"cmp"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// The leader's mixture has up to maxComponents, and a rival's up to rivalComponents.
	maxComponents, rivalComponents = 16, 3

	// A component is dropped once it has less than negligible of the weight of the heaviest.
	negligible = 1e-5

	// A mode is the components within modeRadius metres of a point.
	modeRadius = 0.2
)

// component is one account of which echoes came from the map, with the filter that follows from it.
type component struct {
	Filter
	weight  float64
	order   order
	mapped  [maxTracks]float32 // the chance that each track is of something that the map has
	crossed crossed
	cover   cover
	spun    float64 // the chance that the wheels spun in the last window
}

// mixture is a Gaussian-sum filter, which tracks a hypothesis on sonar. One Kalman filter must decide what
// each echo came from, and among moved furniture it locks on to the wrong thing. A mixture follows each
// answer with a component of its own, until later echoes tell them apart. Components that come to the same
// pose are merged, so there is only one while the pose is sure.
//
// The heaviest component is first, and the weights add up to 1. It is empty on lidar.
type mixture struct {
	components []*component
	spare      []*component

	// byWalls takes in only the soundings that come from walls. Only its covariance is of use.
	byWalls Filter
}

// start makes a filter the only component.
func (m *mixture) start(f *Filter) {
	m.clear()
	*m.add() = component{Filter: *f, weight: 1, order: unknownOrder}
	m.byWalls = *f
}

func (m *mixture) clear() { m.keepFirst(0) }

func (m *mixture) keepFirst(count int) {
	m.spare, m.components = append(m.spare, m.components[count:]...), m.components[:count]
}

// add adds a component, which the caller must set.
func (m *mixture) add() *component {
	if len(m.spare) == 0 {
		m.spare = append(m.spare, &component{})
	}
	last := len(m.spare) - 1
	m.components, m.spare = append(m.components, m.spare[last]), m.spare[:last]
	return m.components[len(m.components)-1]
}

// branch adds a copy of a component with another weight.
func (m *mixture) branch(from *component, weight float64) *component {
	c := m.add()
	*c = *from
	c.weight = weight
	return c
}

// reduce merges the components that are alike, and keeps the heaviest few.
func (m *mixture) reduce(most int) {
	const alike = 2 // an unlikeness

	heaviestFirst := func(a, b *component) int { return cmp.Compare(b.weight, a.weight) }
	slices.SortStableFunc(m.components, heaviestFirst)

	kept, least := 1, negligible*m.components[0].weight
	for i, c := range m.components[1:] {
		if !(c.weight > least) {
			break
		}
		nearest, gap := m.components[0], math.Inf(1)
		for _, other := range m.components[:kept] {
			if d := other.unlikeness(&c.Filter); d < gap {
				nearest, gap = other, d
			}
		}
		switch {
		case gap < alike, kept == most && gap < 3*alike:
			nearest.absorb(c)
		case kept < most:
			m.components[kept], m.components[i+1] = c, m.components[kept]
			kept++
		}
	}
	m.keepFirst(kept)
	slices.SortStableFunc(m.components, heaviestFirst)

	total := 0.0
	for _, c := range m.components {
		total += c.weight
	}
	for _, c := range m.components {
		c.weight /= total
	}
}

// unlikeness is how much two estimates of the pose differ, in their means and their spreads. It is twice the
// symmetric Kullback-Leibler divergence, with the heading taken apart from the position.
func (f *Filter) unlikeness(g *Filter) float64 {
	const floor, yawFloor = 0.03, 0.012 // m and rad; smaller differences do not matter

	off := geom.Point{X: g.state[x] - f.state[x], Y: g.state[y] - f.state[y]}
	turn := geom.Wrap(g.state[yaw] - f.state[yaw])
	oneWay := func(f, g *Filter) float64 {
		a, b := f.spread().plus(floor*floor), g.spread().plus(floor*floor)
		b.add(off, 1)
		return (a.yy*b.xx+a.xx*b.yy-2*a.xy*b.xy)/(a.xx*a.yy-a.xy*a.xy) +
			(g.covariance[yaw][yaw]+yawFloor*yawFloor+turn*turn)/(f.covariance[yaw][yaw]+yawFloor*yawFloor) - 3
	}
	return oneWay(f, g) + oneWay(g, f)
}

// absorb merges another component into this one.
func (c *component) absorb(other *component) {
	c.weight += other.weight
	share := other.weight / c.weight
	c.blend(&other.Filter, share)
	if share > coverChance {
		c.cover.adopt(other.cover)
	}
	c.spun += share * (other.spun - c.spun)
	for i := range c.order {
		c.order[i] += share * (other.order[i] - c.order[i])
	}
	for i := range c.mapped {
		c.mapped[i] += float32(share) * (other.mapped[i] - c.mapped[i])
	}
}

// blend gives a filter the mean and the covariance of a mixture in which another has some share.
func (f *Filter) blend(other *Filter, share float64) {
	var off vector
	for i := range off {
		off[i] = other.state[i] - f.state[i]
	}
	off[yaw] = geom.Wrap(off[yaw])
	for i := range off {
		f.state[i] += share * off[i]
		row, theirs, apart := &f.covariance[i], &other.covariance[i], (1-share)*off[i]
		for j := range row {
			row[j] += share * (theirs[j] - row[j] + apart*off[j])
		}
	}
}

// follow sets a filter to the mode of the mixture that it is at, unless another weighs much more.
func (m *mixture) follow(f *Filter) {
	const outweighs = 2

	centre := m.components[0].Pose().Point
	if at := f.Pose().Point; outweighs*m.weightNear(at) > m.weightNear(centre) {
		centre = at
	}
	weight := 0.0
	for _, c := range m.components {
		if !c.near(centre) {
			continue
		}
		if weight == 0 {
			f.state, f.covariance = c.state, c.covariance
		} else {
			f.blend(&c.Filter, c.weight/(weight+c.weight))
		}
		weight += c.weight
	}
	m.byWalls.state = f.state
}

// near reports whether a component is part of a mode at a point.
func (c *component) near(p geom.Point) bool {
	return p.Distance2(geom.Point{X: c.state[x], Y: c.state[y]}) < modeRadius*modeRadius
}

func (m *mixture) weightNear(p geom.Point) (weight float64) {
	for _, c := range m.components {
		if c.near(p) {
			weight += c.weight
		}
	}
	return weight
}

// about returns the second moments of the position and of the heading about a pose. A light component that
// is far off counts for more than its weight, so that three standard deviations cover it.
func (m *mixture) about(pose geom.Pose) (position spread, heading float64) {
	const (
		ignored, tail = 0.001, 3 // a weight, and how many times the rest counts
		looseSigma    = 0.15     // m
	)

	for _, c := range m.components {
		off, own := c.Pose().Sub(pose.Point), c.spread()
		position.xx, position.yy = position.xx+c.weight*own.xx, position.yy+c.weight*own.yy
		position.xy += c.weight * own.xy
		weight := max(0, c.weight-ignored)
		position.add(off, max(weight, min(tail*weight, 1.0/9)))
		heading += c.weight * (c.covariance[yaw][yaw] + square(geom.Wrap(c.state[yaw]-pose.Yaw)))
	}

	// Furniture that has mostly been moved can fit by chance, so it pins the position down only so far.
	loosest, byWalls := square(looseSigma*(1-m.inPlace())), m.byWalls.spread()
	for _, axis := range [...]geom.Point{byWalls.worstAxis(), byWalls.worstAxis().Left()} {
		position.add(axis, max(0, min(byWalls.along(axis), loosest)-position.along(axis)))
	}
	return position, heading
}

// inPlace returns the share of the furniture that seems to be where the map has it.
func (m *mixture) inPlace() (share float64) {
	for _, c := range m.components {
		share += c.weight * c.order.share()
	}
	return share
}

// allowForSpin adds the components in which the robot stood while its wheels counted a window. Stood is the
// log-likelihood ratio of the sonars' ranges for that.
func (m *mixture) allowForSpin(window geom.Pose, stood float64) {
	const (
		starts, goesOn = 0.0001, 0.6 // the chances that a spin starts in a window, and lasts another

		// The test's ratio is corrected to how often each value comes with and without a spin, in simulation.
		gain, bias, limit = 1.4, -0.8, 20

		partly = 0.8 // of a window is in doubt, since a spin begins and ends within one
	)

	ratio, back := math.Exp(geom.Clamp(gain*stood+bias, -limit, limit)), window.MoveTo(geom.Pose{})
	for _, c := range m.components {
		chance := starts + c.spun*goesOn
		if weight := c.weight * chance * ratio; weight > negligible {
			spun, pose := m.branch(c, weight), c.Pose().Then(back)
			spun.state[x], spun.state[y], spun.state[yaw], spun.spun = pose.X, pose.Y, c.state[yaw]+back.Yaw, 1
			spun.slip(partly*window.X, partly*window.Yaw)
		}
		c.weight, c.spun = c.weight*(1-chance), 0
	}
}

// allowFor adds a component with some weight, in which the robot is at about a pose that odometry does not
// lead to. The standard deviations are in metres and radians.
func (m *mixture) allowFor(pose geom.Pose, sigma, yawSigma, weight float64) {
	c := m.branch(m.components[0], weight)
	c.moveTo(pose, sigma, yawSigma)
	c.spun, c.cover = 0, cover{}
	for i := range c.order {
		c.order[i] = (c.order[i] + unknownOrder[i]) / 2
	}
}
