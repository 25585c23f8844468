package localise

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// This file is the beam model. It expects change: a reading that is short says nothing, since anything may
// have been put down, and one that passes through furniture says little. Scores are log-likelihood ratios,
// in which a patch of wall that is where the map has it counts 1.
const (
	furnitureScore = 0.6  // for a patch of furniture that is where the map has it
	passScore      = -0.4 // for a reading that passes through furniture
	crossingScore  = -2.5 // for a patch of wall that a reading passes through

	// An echo comes from anywhere on its arc, so its score is only echoShare of a lidar beam's. Silence
	// counts silenceShare, since a wall may be dark or soft.
	echoShare, silenceShare = 0.7, 0.6
)

// evidence is what some beams say of a pose.
type evidence struct {
	walls, furniture float64 // the score, in two parts

	agreement
	onWalls   float64 // how many beams agree with walls
	crossings float64 // how many patches of wall were passed through
	passes    float64 // how many beams passed through furniture

	// facing adds up the normals of the walls that beams agree with, at twice their angles.
	facing geom.Point
}

func (e evidence) score() float64 { return e.walls + e.furniture }

// share returns the share of beams that agree with the map.
func (e evidence) share() float64 { return e.agree / max(e.total, 1) }

// plus returns e with a multiple of other added.
func (e evidence) plus(other evidence, times float64) evidence {
	return evidence{
		e.walls + times*other.walls, e.furniture + times*other.furniture,
		agreement{e.agree + times*other.agree, e.total + times*other.total},
		e.onWalls + times*other.onWalls, e.crossings + times*other.crossings, e.passes + times*other.passes,
		e.facing.Add(other.facing.Scale(times)),
	}
}

// tempered returns the evidence scaled down to count for no more than some beams.
func (e evidence) tempered(beams float64) evidence {
	return evidence{}.plus(e, min(1, beams/max(e.total, 1)))
}

// contradicted reports whether more wall is missing than an open door or a long cupboard would explain.
func (e evidence) contradicted() bool {
	const minCrossings, maxShare = 5, 0.3
	return e.crossings >= minCrossings && e.crossings > maxShare*(e.agree+e.crossings)
}

// tenable reports whether the misfit of a pose can be put down to the map.
func (e evidence) tenable() bool {
	const fairShare = 0.5
	return !e.contradicted() || e.share() >= fairShare
}

// clearOfWalls reports whether next to no beam passes through a wall.
func (e evidence) clearOfWalls() bool {
	const maxShare = 0.12
	return e.crossings <= 1+maxShare*e.agree
}

// convincing reports whether a pose explains most beams, and is clear of walls.
func (e evidence) convincing() bool {
	const minAgree, minShare = 6, 0.6
	return e.agree >= minAgree && e.share() >= minShare && e.clearOfWalls()
}

// clearCut reports whether a pose explains nearly every beam. The furniture has then not moved.
func (e evidence) clearCut() bool {
	const minShare, maxMisses = 0.85, 0.06
	return e.convincing() && e.share() >= minShare && e.passes+e.crossings <= 1+maxMisses*e.total
}

// inCorner reports whether beams agree with walls that run in two directions.
func (e evidence) inCorner() bool {
	const fewest, inAll = 3, 12 // beams on the lesser wall, and on both
	return e.onWalls >= inAll && (e.onWalls-e.facing.Length())/2 >= fewest
}

// judge weighs beams for one pose. It counts each patch of wall that they pass through only once, since one
// open door lets many beams through.
type judge struct {
	crossed [48]patch // a ring buffer
	count   int
}

// weigh returns what one beam says.
func (j *judge) weigh(m *structure.Map, b *beam) (e evidence) {
	if !b.silent {
		e.total = 1
	}

	wall, passes := crossing(m, b)
	if wall < b.length {
		e.crossings = j.cross(m, b, wall)
		e.walls = crossingScore * e.crossings
		return e
	}
	if passes {
		e.passes, e.furniture = 1, passScore
	}
	if b.silent {
		return e
	}

	surface := nearestSurface(m, b)
	slack, worth := tolerance(b.length), 1.0
	if b.halfCone > 0 {
		worth = echoShare
	}
	e.agree = fuzzy.Falling(surface.Distance(), 0.6*slack, min(1.3*slack, structure.Far))
	e.onWalls = e.agree * surface.Permanence()
	e.facing = surface.Normal().Turn(surface.Normal()).Scale(e.onWalls)
	e.walls = worth * e.onWalls
	if !passes {
		e.furniture = worth * furnitureScore * (e.agree - e.onWalls)
	}
	return e
}

// cross returns how many new patches of wall a beam passes through, some metres along it. A sonar's cone may
// cover several.
func (j *judge) cross(m *structure.Map, b *beam, distance float64) (count float64) {
	middle, side := b.from.Add(b.ray.Scale(distance)), int(0.8*distance*b.halfCone/patchSide)
	for i := -side; i <= side; i++ {
		at := middle.Add(b.ray.Left().Scale(float64(i) * patchSide))
		if s := m.Nearest(at); i != 0 && !(s.IsWall() && s.Distance() < patchSide/2) {
			continue
		}
		if !slices.Contains(j.crossed[:min(j.count, len(j.crossed))], patchAt(at)) {
			j.crossed[j.count%len(j.crossed)] = patchAt(at)
			j.count++
			count++
		}
	}
	if b.silent {
		return silenceShare * count
	}
	return count
}

// nearestSurface returns the mapped surface that is nearest to a beam's end or to its arc. A wall echoes
// only from the point that would reach it first, and only if it is not too oblique.
func nearestSurface(m *structure.Map, b *beam) structure.Surface {
	const audible = 0.55 // the cosine of 57°

	if b.halfCone == 0 {
		return m.Nearest(b.end())
	}

	nearest := structure.NoSurface
	for _, share := range [...]float64{0, -0.8, 0.8} {
		point := b.from.Add(b.at(share * b.halfCone).Scale(b.length))
		s := m.Nearest(point)
		if s.MidWall {
			towards := s.Normal().Unturn(b.ray)
			ray := b.at(geom.Clamp(towards.Y/towards.X, -b.halfCone, b.halfCone))
			if math.Abs(ray.Dot(s.Normal())) < audible {
				continue
			}
			point = b.from.Add(ray.Scale(b.length))
			s = m.Nearest(point)
		}
		if s.Distance() < nearest.Distance() {
			nearest = s
		}
	}
	return nearest
}

// crossing returns the metres to a wall that a beam passes through, or else +Inf and whether it passes
// through furniture. A beam that only clips something does not count, so the lines on both sides must meet
// it.
func crossing(m *structure.Map, b *beam) (toWall float64, passes bool) {
	const (
		aside, short = 0.15, 0.35 // m
		maxSlant     = 1.0        // m along the beam between the meetings of its two sides
		surelyHeard  = 0.9        // the cosine of 26°; a surface that is more oblique may give no return
	)

	side, length := b.ray.Left().Scale(aside), b.length*(1-fitShare)-short
	wall, furniture := m.Follow(b.from.Add(side), b.ray, length)
	sensed := func(met structure.Meeting) bool {
		return met.Range < length && (b.halfCone == 0 && !b.silent ||
			math.Abs(met.Normal().Dot(b.ray)) >= surelyHeard)
	}
	otherSide := func(met structure.Meeting) (wall, furniture structure.Meeting) {
		first := max(0, met.Range-maxSlant)
		return m.Follow(b.from.Sub(side).Add(b.ray.Scale(first)), b.ray, min(met.Range+maxSlant, length)-first)
	}

	if sensed(wall) {
		if other, _ := otherSide(wall); other.Range < length {
			return wall.Range, false
		}
	}
	if sensed(furniture) {
		otherWall, other := otherSide(furniture)
		passes = min(otherWall.Range, other.Range) < length
	}
	return math.Inf(1), passes
}

// weighAll returns what some beams say, once they are moved.
func weighAll(m *structure.Map, beams []beam, by motion) (sum evidence) {
	var j judge
	for _, b := range beams {
		b = by.beam(b)
		sum = sum.plus(j.weigh(m, &b), 1)
	}
	return sum
}
