package perception

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

// Nothing is tracked by name, since people merge, part and hide each other. Each reading is
// compared with those just before it to see whether it shows motion. If it does not, it
// is still taken for a mover while one that did was near it lately.

const (
	// moverSight is how far off motion is looked for, in metres. From there a walker
	// needs 2 s to reach a robot that is driving at them.
	moverSight = 4.0

	// Motion is from slowest to briskest, in m/s.
	slowest, briskest = 0.3, 2.0

	// What has moved may move again for restless. It is forgotten when it has not been sensed
	// for mislaid, or for longMislaid where no sensor looks.
	restless             = 2500 * time.Millisecond
	mislaid, longMislaid = 350 * time.Millisecond, 1500 * time.Millisecond

	// girth is how far apart two sightings of one person may be, in metres.
	girth = 0.45

	// maxSightings are kept. Any more are taken for fixed things.
	maxSightings = 1024
)

// Mover is something that has been seen to move, such as a person.
type Mover struct {
	At       geom.Point // its nearest point
	Velocity geom.Point // m/s; from sonar, only the part along the line of sight
}

// sighting is one small thing in a scan, or an echo from something restless.
type sighting struct {
	Mover
	middle geom.Point
	stamp  time.Duration
	expiry time.Duration // of its use in showing motion

	// restlessUntil is 0 for a fixed thing. A sighting is superseded by a later one of the same mover.
	restlessUntil time.Duration
	superseded    bool

	sonar   bool
	suspect bool // it may be someone, though it has not been seen to move
}

func (s *sighting) mayMove(now time.Duration) bool { return s.suspect || s.restlessUntil > now }

// movedWithin reports whether motion was seen so shortly before the sighting.
func (s *sighting) movedWithin(span time.Duration) bool {
	return s.restlessUntil != 0 && s.stamp-(s.restlessUntil-restless) < span
}

// sight keeps a sighting. It takes on the restlessness of earlier ones for which near holds.
func (p *Perception) sight(s *sighting, moving bool, near func(*sighting) bool) {
	for i := range p.sightings {
		if before := &p.sightings[i]; before.mayMove(s.stamp) && before.stamp < s.stamp && near(before) {
			s.restlessUntil, before.superseded = max(s.restlessUntil, before.restlessUntil), true
		}
	}

	if moving {
		if !s.movedWithin(mislaid) {
			p.unmarkTrail(s)
		}
		s.restlessUntil = s.stamp + restless
	}
	if len(p.sightings) < maxSightings {
		p.sightings = append(p.sightings, *s)
	}
}

// unmarkTrail takes back the marks that a thing made before it was seen to move.
func (p *Perception) unmarkTrail(s *sighting) {
	const noticing = 2 * time.Second

	trail := geom.BoxAround(s.middle, s.middle.Sub(s.Velocity.Scale(mislaid.Seconds()))).Grow(girth)
	for m := range p.evidence.within(trail, trace) {
		if s.stamp-m.born < noticing {
			p.evidence.erase(m)
		}
	}
}

// current reports whether a sighting is the latest of something that may move.
func (p *Perception) current(s *sighting, now time.Duration, pose geom.Pose) bool {
	age := now - s.stamp
	return s.mayMove(now) && !s.superseded && age < longMislaid &&
		(age < mislaid || now < s.expiry || !p.chart.Model.Sees(pose.Inner(s.At).Angle()))
}

// gatherMovers ends a cycle of sightings.
func (p *Perception) gatherMovers(now time.Duration, pose geom.Pose) {
	p.movers = p.movers[:0]
	p.sightings = slices.DeleteFunc(p.sightings, func(s sighting) bool {
		if !p.current(&s, now, pose) {
			return now > s.expiry
		}

		// One who is out of sight may have stopped, or may have come on.
		at := s.At.Add(s.Velocity.Scale(min(now-s.stamp, mislaid).Seconds()))
		if at.Distance2(pose.Point) > s.At.Distance2(pose.Point) {
			at = s.At
		}
		p.movers = append(p.movers, Mover{at, s.Velocity})
		return false
	})
}

// Movers returns what is moving, or has lately. It is valid until the next update.
func (p *Perception) Movers() []Mover { return p.movers }
