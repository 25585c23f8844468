package perception

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
)

const (
	// keptPings is how many readings of a sonar are compared for motion.
	keptPings = 5

	// busyFor is how long the floor counts as busy after someone is heard to come near.
	busyFor = 20 * time.Second

	// Someone has come near once motion has been heard twice within confirmedIn. Once may be chance.
	confirmedIn = 500 * time.Millisecond

	// It is surely a walker once motion has been heard sureApproaches times in such a row.
	sureApproaches = 4

	// An echo that has kept its range for standingTime, allowing for the robot's own motion, is from something
	// that stands.
	standingTime = 2 * time.Second

	// A mark is of something fixed after fewHits echoes, or manyHits on a busy floor.
	fewHits, manyHits = 6, 20
)

// ping is one reading of a sonar.
type ping struct {
	sensor         geom.Pose
	cone, distance float64 // rad and m; the distance is +Inf if nothing was heard
	stamp          time.Duration
}

// transducer is one sonar's last readings, the latest first.
type transducer struct {
	pings [keptPings]ping
	fresh bool // the latest reading has not been checked for motion

	// The sonar has heard something at standing since standingSince.
	standing      geom.Point
	standingSince time.Duration

	// The sonar last heard something that is not on the map at unexplained.
	unexplained   geom.Point
	unexplainedAt time.Duration
}

func (t *transducer) take(latest ping) {
	copy(t.pings[1:], t.pings[:])
	t.pings[0], t.fresh = latest, true
}

// hearsStanding reports whether the latest echo is from where the sonar has long heard something.
func (t *transducer) hearsStanding() bool {
	const slack = 0.1 // m

	heard := &t.pings[0]
	fits := func(p *ping) bool { return math.Abs(p.sensor.Distance(t.standing)-p.distance) < slack }
	if !fits(heard) && !fits(&t.pings[1]) && !fits(&t.pings[2]) {
		t.standing, t.standingSince = heard.sensor.Add(heard.sensor.Heading().Scale(heard.distance)), heard.stamp
	}
	return fits(heard) && heard.stamp-t.standingSince > standingTime
}

// detectEchoes looks for motion in the echoes of a cycle.
func (p *Perception) detectEchoes() {
	for i := range p.sonars {
		if t := &p.sonars[i]; t.fresh && t.pings[0].distance < trackRange {
			p.detectEcho(t)
		}
		p.sonars[i].fresh = false
	}
}

func (p *Perception) detectEcho(t *transducer) {
	heard := &t.pings[0]
	ray, echo := heard.sensor.Heading(), newArc(heard.sensor, heard.cone, heard.distance)
	standing := t.hearsStanding()
	if p.fromPeer(echo) {
		return
	}

	period := min(max(heard.stamp-t.pings[1].stamp, msgs.Cycle), msgs.EchoLife)
	d := detection{Track: Track{At: echo.along(ray, 0)}, stamp: heard.stamp}
	d.expiry = heard.stamp + period + trackTimeout

	// Either echo may have come from the edge of its cone.
	near := func(before *detection) bool {
		was := before.At.Sub(heard.sensor.Point).Unturn(ray)
		return was.X > 0 && math.Abs(was.Y) < heard.cone*was.X+personWidth/2 &&
			math.Abs(heard.distance-was.Length()) < personWidth
	}
	repeats := math.Abs(heard.distance-t.pings[1].distance) < personWidth
	stranger := p.Wary && heard.distance < staticmap.SonarMarkRange && (repeats || p.heardBeside(heard)) &&
		!p.fromMap(echo)
	if stranger {
		t.unexplained, t.unexplainedAt = d.At, heard.stamp
		d.suspect = !standing && p.isNew(echo) || p.lingers(echo, near)
	}

	// A sonar is slow to tell motion, and people hide each other. So on a busy floor any echo
	// that repeats is suspect, until it has come from one spot for long.
	busy, settled := heard.stamp < p.busyUntil, fewHits
	if busy {
		settled = manyHits
	}
	follows := busy && repeats ||
		slices.ContainsFunc(p.detections, func(before detection) bool { return near(&before) })
	if !d.suspect && (standing || !follows && t.closingSpeed(false) == 0 || p.fromFixed(echo, settled)) {
		return
	}

	mapped := p.fromMap(echo)
	speed := t.closingSpeed(mapped || p.isGlancing(heard))
	if speed > 0 && heard.distance < staticmap.SonarMarkRange && t.closingSpeed(true) > 0 {
		p.noteApproach(heard.stamp)
	}
	if !d.suspect && speed == 0 &&
		(!follows || mapped || p.nearMap(echo) || p.markedFor(echo) >= settlingTime) {
		return
	}

	if speed > 0 {
		p.fixtures.clear(heard)
	} else if !p.walkedThere(echo, near) && p.fixtures.hear(heard) {
		return
	}
	d.Velocity, d.suspect = ray.Scale(-speed), busy || d.suspect
	p.addDetection(&d, speed > 0, near)
}

// noteApproach takes in that something was heard to come nearer.
func (p *Perception) noteApproach(stamp time.Duration) {
	switch since := stamp - p.approachedAt; {
	case since >= confirmedIn || since < 0:
		p.approaches = 1
	case since > 0:
		p.approaches, p.busyUntil = p.approaches+1, stamp+busyFor
	}
	p.approachedAt = stamp
}

// nearMap reports whether an echo is put down to the map. It then leaves no mark, which could show it to be
// fixed.
func (p *Perception) nearMap(echo arc) bool {
	_, off := p.nearestToMap(echo)
	return off <= sonarSlack+sonarSlackShare*echo.radius+p.poseSlack
}

// fromMap reports whether the map has something on an arc, which faces it enough to be heard.
func (p *Perception) fromMap(echo arc) bool {
	const back, squareness = 0.3, 0.4 // m; and the cosine of 66°

	slack := sonarSlack + sonarSlackShare*echo.radius + p.poseSlack
	for _, ray := range echo.rays {
		if off := p.offMap(echo.along(ray, 0)); off <= slack &&
			p.offMap(echo.along(ray, -back-slack)) > squareness*back {
			return true
		}
	}
	return false
}

// closingSpeed returns the speed at which something is coming at a sonar, in m/s. It is 0
// unless the range has fallen steadily, by more than noise and the robot's own motion explain.
// If wall is set, it also allows for the echo's source sliding along a wall as the robot turns.
func (t *transducer) closingSpeed(wall bool) float64 {
	const (
		noise, noiseShare = 0.025, 0.015 // m, and of the range
		slope             = 1.7          // the tangent of 60°, the widest angle at which a wall is heard
		between           = 2            // readings that must lie on the line
	)

	last := &t.pings[0]
	tolerance := noise + noiseShare*last.distance
	for k := keptPings - 1; k > between; k-- {
		first := &t.pings[k]
		span, fall := (last.stamp - first.stamp).Seconds(), first.distance-last.distance
		if !(fall > 3*tolerance && fall < 2*maxEchoSpeed*span) {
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
		speed := came / span
		if came > least && speed > minTrackSpeed && speed < maxEchoSpeed && steady >= between {
			return speed
		}
	}
	return 0
}

// isGlancing reports whether an echo may be from a wall that the next sonar hears more squarely.
func (p *Perception) isGlancing(heard *ping) bool {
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

// fromFixed reports whether an echo may have come from a mark that has the given number of hits.
func (p *Perception) fromFixed(echo arc, hits int) bool {
	o := p.obstacles
	for _, ray := range echo.rays {
		for _, beyond := range rangeErrors {
			if c := o.cell(grid.CellAt(echo.along(ray, beyond))); c != nil && c.weight >= obstacleEvidence &&
				o.marks[c.mark-1].hits >= hits {
				return true
			}
		}
	}
	return false
}

// fromTrack reports whether an echo may have come from something that is moving.
func (p *Perception) fromTrack(echo arc) bool {
	const lately = 1500 * time.Millisecond // a person who walks past keeps their range that long

	for i := range p.detections {
		if d := &p.detections[i]; !d.superseded && d.movedWithin(lately) {
			for _, ray := range echo.rays {
				if echo.along(ray, 0).Distance2(d.At) < personWidth*personWidth {
					return true
				}
			}
		}
	}
	return false
}

// FromWalker reports whether a reading of a sonar at a pose may be from someone who is walking about.
func (p *Perception) FromWalker(sensor geom.Pose, reading msgs.Range) bool {
	return p.Wary && reading.Range >= reading.MinRange && reading.Range < trackRange &&
		p.fromTrack(newArc(sensor, float64(reading.FieldOfView), float64(reading.Range)))
}
