package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
)

// A wall is covered with a chance of coverChance, by something about coverDepth metres deep.
const coverChance, coverDepth, coverSigma = 0.015, 0.5, 0.15

// cover is furniture that the map lacks and that hides a wall, such as a row of lockers. No number of echoes
// tells it from the wall. So a component that supposes one stays as likely as it began, until something else
// measures the position.
type cover struct {
	at, normal geom.Point // of the wall
	depth      float64    // m; 0 if there is no cover
	heardAt    int        // the number of the last sounding that it has explained

	// Once the cover has been part of the likeliest account, only walls can refute it. It is refuted when its
	// component has passed through refutedAt patches of them. That is 0 until then.
	refutedAt int
}

// coverOf returns the cover that would explain an echo from before a wall.
func coverOf(wall *target, s *sounding) cover {
	share := coverSigma * coverSigma / (wall.variance() + coverSigma*coverSigma)
	depth := coverDepth + share*(wall.innovation-coverDepth)
	return cover{at: wall.at, normal: wall.direction(), depth: depth, heardAt: s.number}
}

// adopt takes another cover in place of one that has not been heard for a while.
func (c *cover) adopt(other cover) {
	const awhile = 30 // soundings

	if c.depth == 0 || other.heardAt > c.heardAt+awhile {
		*c = other
	}
}

// hide replaces the wall of a view by the cover, if the sounding fits that better.
func (c *cover) hide(v *view, m *Map, f *Filter, s *sounding) {
	const near, facing = 0.6, 0.5 // m, and the cosine of 60°

	if c.depth == 0 || s.silent || v.wall.fit() == 1 {
		return
	}
	pose := f.Pose()
	sensor := pose.Then(s.sensor)
	ray := sensor.Heading()
	if ray.Dot(c.normal) < facing ||
		math.Abs(c.at.Sub(sensor.Add(ray.Scale(s.length))).Dot(c.normal)-c.depth) > near {
		return
	}

	// The cover sounds as the wall would from that much nearer, corners and all.
	bare, nearer := v.targets, *s
	nearer.sensor.Point = s.sensor.Add(c.normal.Scale(c.depth).Unturn(pose.Heading()))
	v.look(m, f, &nearer)
	face := v.wall
	v.targets, face.ofPose = bare, 0 // the depth has taken up the pose's error
	if face.fit() > bare.wall.fit() {
		v.wall, v.wall.covered, c.heardAt = face, true, s.number
	}
}

// upholdCover keeps some weight on a component whose cover has been believed, after a sounding. The bare wall
// fits the echoes a little better each time, which would add up to a false certainty.
func (m *mixture) upholdCover(s *sounding) {
	const least, refuting, outOfHearing = 0.05, 3, 300 // a weight, patches of wall, and soundings

	if c := m.components[0]; c.cover.heardAt == s.number && c.weight > 0.5 {
		c.cover.refutedAt = c.crossed.count + refuting
	}
	for _, c := range m.components {
		if c.crossed.count < c.cover.refutedAt && s.number < c.cover.heardAt+outOfHearing {
			c.weight = max(c.weight, least)
			return
		}
	}
}
