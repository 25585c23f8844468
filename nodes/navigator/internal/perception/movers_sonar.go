package perception

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

const (
	// pulses is how many readings of a sonar are compared for motion.
	pulses = 5

	// The floor is busy for so long after someone is heard to come near.
	busyFor = 20 * time.Second

	// A mark is of something fixed after fewHits echoes, or manyHits on a busy floor.
	fewHits, manyHits = 6, 20
)

// ping is one reading of a sonar.
type ping struct {
	sensor         geom.Pose
	cone, distance float64 // the distance is +Inf if nothing was heard
	stamp          time.Duration
}

// transducer is one sonar's last readings, the latest first.
type transducer struct {
	pings [pulses]ping
	fresh bool // the latest has not been looked at for motion
}

func (t *transducer) take(latest ping) {
	copy(t.pings[1:], t.pings[:])
	t.pings[0], t.fresh = latest, true
}

// sightEchoes looks for motion in the echoes of a cycle.
func (p *Perception) sightEchoes() {
	for i := range p.sonars {
		if t := &p.sonars[i]; t.fresh && t.pings[0].distance < moverSight {
			p.sightEcho(t)
		}
		p.sonars[i].fresh = false
	}
}

func (p *Perception) sightEcho(t *transducer) {
	heard := &t.pings[0]
	ray, echo := heard.sensor.Heading(), newArc(heard.sensor, heard.cone, heard.distance)
	if p.fromPeer(echo) {
		return
	}

	period := min(max(heard.stamp-t.pings[1].stamp, msgs.Cycle), msgs.EchoLife)
	s := sighting{Mover: Mover{At: echo.along(ray, 0)}, stamp: heard.stamp, sonar: true}
	s.middle, s.expiry = s.At, heard.stamp+period+mislaid

	// Either echo may have come from the edge of its cone.
	near := func(before *sighting) bool {
		was := before.At.Sub(heard.sensor.Point).Unturn(ray)
		return was.X > 0 && math.Abs(was.Y) < heard.cone*was.X+girth/2 &&
			math.Abs(heard.distance-was.Length()) < girth
	}
	// A sonar is slow to tell motion, and people hide each other. So where there are some, any
	// echo that repeats is suspect, until it has come from one spot for long.
	busy, settled := heard.stamp < p.busyUntil, fewHits
	if busy {
		settled = manyHits
	}
	suspect := busy && math.Abs(heard.distance-t.pings[1].distance) < girth ||
		slices.ContainsFunc(p.sightings, func(before sighting) bool { return near(&before) })
	if !suspect && t.closing(false) == 0 || p.fromFixture(echo, settled) {
		return
	}

	mapped := p.fromMap(echo)
	speed := t.closing(mapped || p.glances(heard))
	if speed > 0 && heard.distance < staticmap.SonarTrust {
		p.busyUntil = heard.stamp + busyFor
	}
	if speed > 0 || suspect && !mapped {
		s.Velocity, s.suspect = ray.Scale(-speed), busy
		p.sight(&s, speed > 0, near)
	}
}

// fromMap reports whether the map has something on an arc, which faces it enough to be heard.
func (p *Perception) fromMap(echo arc) bool {
	const back, squareness = 0.3, 0.4 // m; and the cosine of 66°

	slack := sonarSlack + sonarSlackShare*echo.radius + p.doubt
	for _, ray := range echo.rays {
		if off := p.offMap(echo.along(ray, 0)); off <= slack &&
			p.offMap(echo.along(ray, -back-slack)) > squareness*back {
			return true
		}
	}
	return false
}

// closing returns the speed at which something is coming at a sonar. It is 0 unless the range
// has fallen steadily, by more than noise and the robot's own motion. The source of an echo
// from a wall also slides along that as the robot turns.
func (t *transducer) closing(wall bool) float64 {
	const (
		noise, noiseShare = 0.025, 0.015 // m, and of the range
		slope             = 1.7          // of a wall that is heard at 60°
		between           = 2            // readings that must lie on the line
	)

	last := &t.pings[0]
	tolerance := noise + noiseShare*last.distance
	for k := pulses - 1; k > between; k-- {
		first := &t.pings[k]
		span, fall := (last.stamp - first.stamp).Seconds(), first.distance-last.distance
		if !(fall > 3*tolerance && fall < 2*briskest*span) {
			continue
		}

		move := first.sensor.MoveTo(last.sensor)
		came, least := fall-move.X, 3*tolerance+math.Abs(move.Y)*last.cone/2
		if wall {
			least += slope * (last.distance*math.Abs(move.Yaw) + math.Abs(move.Y))
		}

		steady := 0
		for _, other := range t.pings[1:k] {
			if math.Abs(other.distance-last.distance-fall*(last.stamp-other.stamp).Seconds()/span) < tolerance {
				steady++
			}
		}
		if speed := came / span; came > least && speed > slowest && speed < briskest && steady >= between {
			return speed
		}
	}
	return 0
}

// glances reports whether an echo may be from a wall that the next sonar hears more squarely.
func (p *Perception) glances(heard *ping) bool {
	const (
		beside   = 1.7 // cones
		steepest = 1.6 // times the next sonar's range to the same wall
	)

	for i := range p.sonars {
		other := &p.sonars[i].pings[0]
		if other.distance < heard.distance && steepest*other.distance > heard.distance &&
			math.Abs(geom.Wrap(other.sensor.Yaw-heard.sensor.Yaw)) < beside*heard.cone {
			return true
		}
	}
	return false
}

// fromFixture reports whether an echo may have come from where so many have.
func (p *Perception) fromFixture(echo arc, hits int) bool {
	e := p.evidence
	for _, ray := range echo.rays {
		for _, beyond := range rangeErrors {
			if c := e.cell(grid.CellAt(echo.along(ray, beyond))); c != nil && c.weight >= believed &&
				e.marks[c.mark-1].hits >= hits {
				return true
			}
		}
	}
	return false
}

// fromMover reports whether an echo may have come from something that is moving.
func (p *Perception) fromMover(echo arc) bool {
	const lately = 1500 * time.Millisecond // one who walks past keeps their range that long

	for i := range p.sightings {
		if s := &p.sightings[i]; !s.superseded && s.movedWithin(lately) {
			for _, ray := range echo.rays {
				if echo.along(ray, 0).Distance2(s.At) < girth*girth {
					return true
				}
			}
		}
	}
	return false
}
