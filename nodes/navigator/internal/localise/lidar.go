package localise

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/planning/structure"
	"github.com/milou-robot/milou/msgs"
)

// A lidar's noise is taken as lidarSigma metres and lidarSigmaShare of the range. That
// covers the map's errors too.
const lidarSigma, lidarSigmaShare = 0.05, 0.005

const (
	// At most maxBeams beams of a scan are used, and none that ends within beamSpacing metres of
	// the last. More would only repeat them.
	maxBeams    = 72
	beamSpacing = 0.08

	// A beam is matched with a surface from minWindow to maxWindow metres before or beyond its end, as the
	// pose is more or less sure.
	minWindow, maxWindow = 0.3, 1.2

	// A beam faces a surface if the cosine of its angle of incidence is over facing.
	facing = 0.9

	// postReach is how far a beam may end from a post that it is matched with, in metres.
	postReach = 0.15
)

// stride returns how many rays of a scan one beam stands for.
func stride(scan msgs.LaserScan) int {
	returns := 0
	for _, reading := range scan.Ranges {
		if reading >= scan.RangeMin && reading < scan.RangeMax {
			returns++
		}
	}
	return returns/maxBeams + 1
}

// scanMatcher corrects a filter by a scan, by point-to-line ICP with robust weights. Each beam is matched
// with a surface near its end, whatever the map has in front of that, since furniture may be gone.
type scanMatcher struct {
	pairs []pair
	count agreement
	trail *trail // of the hypothesis that is matched; nil for a rival

	// Scratch space.
	hits []raycast.Hit
	skip []float64
}

// pair is a beam's end with the surface that may have made it.
type pair struct {
	jacobian  triple  // how the end moves towards the surface, as the pose changes
	gap       float64 // m from the end to the surface, with the pose that the filter had
	variance  float64 // m², of the gap
	outwards  bool    // a gap above 0 means that the beam is short
	furniture bool
	weight    float64
}

// match compares an anticlockwise scan with the map, for a sensor at a pose on the robot, and returns how
// many beams agree. It corrects the filter only if correct is set.
func (s *scanMatcher) match(
	m *Map, f *Filter, sensor geom.Pose, scan msgs.LaserScan, correct bool,
) agreement {
	const (
		maxRounds = 8
		annealing = 0.35 // the share of the pose's variance that each round still allows for
		recast    = 0.04 // m of change after which the beams meet other things
	)

	prior, every := f.sensorCovariance(), stride(scan)
	spread := f.Sigma() + leverArm*math.Sqrt(prior[2][2])
	var change, castWith triple
	s.pair(m, f, change, sensor, scan, every, spread)

	for round, allowed := 0, 1.0; round < maxRounds; round, allowed = round+1, allowed*annealing {
		if change.sub(castWith).size() > recast {
			castWith = change
			s.pair(m, f, change, sensor, scan, every, spread*math.Sqrt(allowed))
		}
		s.weigh(change, &prior, allowed)
		last := change
		change = s.solve(&prior)
		if spread*math.Sqrt(allowed) < lidarSigma && change.sub(last).size() < recast/4 {
			break
		}
	}

	if correct {
		s.weigh(change, &prior, 0)
		s.apply(f, change, &prior)
	}
	return s.count
}

// pair does the data association, with the filter's pose changed by some amount. Spread is how far a typical
// beam may be from its surface for want of a better pose, in metres.
func (s *scanMatcher) pair(
	m *Map, f *Filter, change triple, onRobot geom.Pose, scan msgs.LaserScan, every int, spread float64,
) {
	robot := geom.NewPose(f.state[x]+change[0], f.state[y]+change[1], f.state[yaw]+change[2])
	sensor, blind := robot.Then(f.Mount(onRobot)), f.blindAxis()
	s.cast(m, sensor, scan, every, min(minWindow+3*spread, maxWindow), !f.skids())

	s.pairs, s.count = s.pairs[:0], agreement{}
	var last geom.Point
	for i := range s.hits {
		hit, measured := &s.hits[i], float64(scan.Ranges[i*every])
		end := sensor.Add(hit.Ray.Scale(measured))
		if math.IsInf(s.skip[i], 1) || end.Distance2(last) < beamSpacing*beamSpacing {
			continue
		}
		last = end

		add := func(mapped, normal geom.Point, sigma float64, furniture bool) {
			direction, slant := blind.constrain(normal)
			p := pair{
				jacobian: triple{direction.X, direction.Y, mapped.Sub(robot.Point).Cross(direction)},
				variance: sigma*sigma + slant*slant, outwards: normal.Dot(hit.Ray) > 0, furniture: furniture,
			}
			p.gap = mapped.Sub(end).Dot(normal) + p.jacobian.dot(change)
			s.pairs = append(s.pairs, p)
		}

		sigma, near := lidarSigma+lidarSigmaShare*measured, m.Structure.Nearest(end)
		agrees := near.Distance() < tolerance(measured)
		if near.Distance() > lidarSigma && m.Changes.Added(end) {
			continue
		}
		s.count.count(agrees)

		if !agrees && !f.skids() && s.trail.nearStranger(end) {
			continue
		}

		wall := near.IsWall()
		if geom.Finite(hit.Range) {
			wall = surfaceOf(m.Structure, sensor.Point, hit).IsWall()
		}
		switch {
		case !wall && f.ignoresFurniture:
		case hit.Normal != (geom.Point{}):
			if hit.Squareness() >= minSquareness && !m.gone(sensor.Point, *hit) {
				add(sensor.Add(hit.Ray.Scale(hit.Range)), hit.Normal, sigma, !wall)
			}
		case !near.MidWall && near.Distance() < postReach+spread:
			// Whether a ray hits a post turns on a hair, so its end is matched instead.
			post, size, found := m.Solids.NearestCell(end, min(postReach+spread, minWindow))
			if found && !m.Changes.Gone(post) {
				face := post.Sub(hit.Ray.Scale(size / 2))
				add(face, hit.Ray, 2*sigma, !wall)
				add(face, hit.Ray.Left(), 2*sigma, !wall)
			}
		}
	}
}

// cast finds what the map has within a window round the end of every so many rays. The window is narrower for
// a trusted pose.
func (s *scanMatcher) cast(
	m *Map, sensor geom.Pose, scan msgs.LaserScan, every int, window float64, trusted bool,
) {
	beams := (len(scan.Ranges) + every - 1) / every
	s.hits, s.skip = slices.Grow(s.hits[:0], beams)[:beams], s.skip[:0]
	furthest := 0.0
	ray := geom.Direction(sensor.Yaw + float64(scan.AngleMin))
	turn := geom.Direction(float64(scan.AngleIncrement) * float64(every))
	for reading := range slices.Chunk(scan.Ranges, every) {
		skip := math.Inf(1)
		if measured := float64(reading[0]); reading[0] >= scan.RangeMin && reading[0] < scan.RangeMax {
			// A beam that ends on a wall is from that wall, and not from a cupboard that stood before it.
			before := window
			near := m.Structure.Nearest(sensor.Add(ray.Scale(measured)))
			faced := near.MidWall && math.Abs(near.Normal().Dot(ray)) > facing
			if trusted && (near.Distance() < fitSlack || faced && near.Distance() < minWindow-structure.Pitch) {
				before = minWindow
			}
			skip, furthest = max(0, measured-before), max(furthest, measured)
		}
		s.skip, ray = append(s.skip, skip), ray.Turn(turn)
	}

	m.Solids.Cast(raycast.Fan{
		From: sensor.Point, First: sensor.Yaw + float64(scan.AngleMin),
		Step: float64(scan.AngleIncrement) * float64(every), Range: furthest + window,
		Skip: s.skip, Depth: 2 * window,
	}, s.hits)
}

// weigh gives each pair Tukey's biweight, by its gap after a change of pose. It allows for a share of the
// pose's covariance besides the noise.
func (s *scanMatcher) weigh(change triple, prior *matrix, allowed float64) {
	const cutOff, shortCutOff = 3.5, 2.5 // standard deviations

	for i := range s.pairs {
		p := &s.pairs[i]
		gap, limit := p.gap-p.jacobian.dot(change), cutOff
		if gap > 0 == p.outwards {
			limit = shortCutOff
		}
		variance := p.variance + allowed*p.jacobian.dot(prior.times(p.jacobian))
		share := max(0, 1-gap*gap/(variance*limit*limit))
		p.weight = share * share / p.variance
	}
}

// unmeasured returns a direction in which the last scan that was matched did not measure the position, or
// zero.
func (s *scanMatcher) unmeasured() geom.Point {
	const enough = 1 / (0.2 * 0.2) // the inverse of a variance

	var information spread
	for i := range s.pairs {
		information.add(geom.Point{X: s.pairs[i].jacobian[0], Y: s.pairs[i].jacobian[1]}, s.pairs[i].weight)
	}
	if information.minor() > enough {
		return geom.Point{}
	}
	return information.worstAxis().Left()
}

// furnitureWeight is what a beam on furniture counts for beside one on a wall.
const furnitureWeight = 0.3

// normalEquations sums up the pairs, with one weight for those on walls and another for those on furniture.
func (s *scanMatcher) normalEquations(walls, furniture float64) (information matrix, pull triple) {
	for i := range s.pairs {
		p := &s.pairs[i]
		weight := p.weight * walls
		if p.furniture {
			weight = p.weight * furniture
		}
		for j, slope := range p.jacobian {
			pull[j] += weight * slope * p.gap
			for k := range j + 1 {
				information[j][k] += weight * slope * p.jacobian[k]
			}
		}
	}
	return information, pull
}

// solve returns the change of pose that best closes the gaps. The prior only steadies it, and so counts for
// little: the wheels may have slipped.
func (s *scanMatcher) solve(prior *matrix) triple {
	const slipSigma = 0.05 // m

	information, pull := s.normalEquations(1, furnitureWeight)
	for i, slip := range (triple{slipSigma, slipSigma, slipSigma / leverArm}) {
		information[i][i] += 1 / (2*prior[i][i] + slip*slip)
	}
	root := information.cholesky()
	return root.backSubstitute(root.forwardSubstitute(pull))
}

// apply updates the filter. The pairs on walls, and those on furniture, are each reduced to three
// independent measurements of unit variance.
func (s *scanMatcher) apply(f *Filter, change triple, prior *matrix) {
	s.allowForSlip(f, change, prior)
	before, priorVariance := f.state, f.covariance[yaw][yaw]
	before[shiftX], before[shiftY] = 0, 0

	for loose, weights := range [...][2]float64{{1, 0}, {0, furnitureWeight}} {
		information, pull := s.normalEquations(weights[0], weights[1])
		root := information.cholesky()
		for k, measured := range root.forwardSubstitute(pull) {
			jacobian := vector{
				x: root[0][k], y: root[1][k], yaw: root[2][k], mountYaw: root[2][k],
				shiftX: float64(loose) * root[0][k], shiftY: float64(loose) * root[1][k],
			}
			cross, variance := f.project(&jacobian)
			f.update(measured-jacobian.dot(&f.state)+jacobian.dot(&before), &cross, variance+1)
		}
	}
	f.adaptNoise(before[yaw], priorVariance)
}

// allowForSlip widens the filter's uncertainty if the walls call for a change of pose that the odometry
// rules out. The wheels have then spun or skidded, which says nothing of their size.
func (s *scanMatcher) allowForSlip(f *Filter, change triple, prior *matrix) {
	const surprising = 6 // a squared Mahalanobis distance

	// Along the change, its length is 1. These are the inverse variances of that length.
	information, _ := s.normalEquations(1, 0)
	byWalls, priorRoot := information.cholesky().transposedTimes(change), prior.cholesky()
	byWheels := priorRoot.forwardSubstitute(change)
	if 1/byWalls.dot(byWalls)+1/byWheels.dot(byWheels) < 1.0/surprising {
		f.widen(geom.NewPose(change[0], change[1], change[2]))
	}
}

// sensorCovariance returns the covariance of the position and of the heading of the sensors.
func (f *Filter) sensorCovariance() (m matrix) {
	c := &f.covariance
	for i := range m {
		m[i] = triple{c[i][x], c[i][y], c[i][yaw] + c[i][mountYaw]}
	}
	m[2] = triple{m[0][2], m[1][2], m[2][2] + c[mountYaw][yaw] + c[mountYaw][mountYaw]}
	return m
}
