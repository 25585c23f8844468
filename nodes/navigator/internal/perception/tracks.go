package perception

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// A sonar's tracks have no identity, since its echoes say little of where they came from. Each detection is
// compared with those just before it to see whether it shows motion. If it does not, it still counts as a
// track while a detection that did was near it lately. tracks_lidar.go has the lidar's tracks.

const (
	// trackRange is how far off a sonar looks for motion, in metres. From there a walker needs 2 s
	// to reach a robot that is driving at them.
	trackRange = 4.0

	// Only speeds from minTrackSpeed to maxTrackSpeed count as motion, in m/s. That covers another robot. A
	// sonar tells motion only up to maxEchoSpeed.
	minTrackSpeed, maxTrackSpeed, maxEchoSpeed = 0.3, 3.0, 2.0

	// A thing that has moved stays a track for motionMemory. It is dropped when it has not been
	// sensed for trackTimeout, or for blindTimeout where no sensor looks.
	motionMemory               = 2500 * time.Millisecond
	trackTimeout, blindTimeout = 350 * time.Millisecond, 1500 * time.Millisecond

	// personWidth is how far apart two detections of one person may be, in metres.
	personWidth = 0.45

	// maxDetections is how many detections are kept. Any more are taken for fixed things.
	maxDetections = 1024
)

// Track is something that has been seen to move, such as a person.
type Track struct {
	At       geom.Point // its nearest point
	Centre   geom.Point
	Velocity geom.Point // m/s; from sonar, only the part along the line of sight
	Pace     float64    // m/s; the fastest that it has gone lately, or 0 if that is not known
	Behind   bool       // it went out of sight close by, and may be anywhere that the sensors do not look
}

// detection is an echo from something that may move.
type detection struct {
	Track
	stamp  time.Duration
	expiry time.Duration // when the detection is too old to show motion

	movingUntil time.Duration // when it ceases to count as moving; 0 for a fixed thing
	superseded  bool          // there is a later detection of the same thing

	suspect bool // it may be a person, though it has not been seen to move
}

func (d *detection) mayMove(now time.Duration) bool { return d.suspect || d.movingUntil > now }

// movedWithin reports whether motion was seen within a span before the detection.
func (d *detection) movedWithin(span time.Duration) bool {
	return d.movingUntil != 0 && d.stamp-(d.movingUntil-motionMemory) < span
}

// addDetection keeps a detection. It inherits the motion of the earlier detections for which near holds.
func (p *Perception) addDetection(d *detection, moving bool, near func(*detection) bool) {
	for i := range p.detections {
		if before := &p.detections[i]; before.mayMove(d.stamp) && before.stamp < d.stamp && near(before) {
			d.movingUntil, before.superseded = max(d.movingUntil, before.movingUntil), true
		}
	}

	if moving {
		if !d.movedWithin(trackTimeout) {
			p.unmarkTrail(d.At, d.Velocity, d.stamp)
		}
		d.movingUntil = d.stamp + motionMemory
	}
	if len(p.detections) < maxDetections {
		p.detections = append(p.detections, *d)
	}
}

// unmarkTrail takes back the marks that a thing made before it was seen to move.
func (p *Perception) unmarkTrail(at, velocity geom.Point, now time.Duration) {
	const noticing = 2 * time.Second

	trail := geom.BoxAround(at, at.Sub(velocity.Scale(trackTimeout.Seconds()))).Grow(personWidth)
	for m := range p.obstacles.within(trail, anyEvidence) {
		if now-m.firstHit < noticing {
			p.obstacles.erase(m)
		}
	}
}

// current reports whether a detection is the latest of something that may move.
func (p *Perception) current(d *detection, now time.Duration, pose geom.Pose) bool {
	age := now - d.stamp
	return d.mayMove(now) && !d.superseded && age < blindTimeout &&
		(age < trackTimeout || now < d.expiry || !p.costmap.Model.Sees(pose.ToLocal(d.At).Angle()))
}

// updateTracks ends a cycle: it makes tracks of the current detections, and drops the expired ones.
func (p *Perception) updateTracks(now time.Duration, pose geom.Pose) {
	p.tracks = p.tracks[:0]
	for i := range p.lidars {
		p.tracks = p.lidars[i].tracker.appendTracks(p.tracks, now, pose.Point)
	}
	if len(p.lidars) > 1 { // what is behind one lidar may be before another
		p.tracks = slices.DeleteFunc(p.tracks, func(t Track) bool {
			return t.Behind && p.costmap.Model.Sees(pose.ToLocal(t.Centre).Angle())
		})
	}
	p.detections = slices.DeleteFunc(p.detections, func(d detection) bool {
		if !p.current(&d, now, pose) {
			return now > d.expiry
		}

		// A person who is out of sight may have stopped or walked on. The nearer position is assumed.
		at := d.At.Add(d.Velocity.Scale(min(now-d.stamp, trackTimeout).Seconds()))
		if at.Distance2(pose.Point) > d.At.Distance2(pose.Point) {
			at = d.At
		}
		centre := at.Add(at.Sub(pose.Point).Unit().Scale(personRadius))
		p.tracks = append(p.tracks, Track{At: at, Centre: centre, Velocity: d.Velocity})
		return false
	})
	if len(p.tracks) > 0 {
		p.peopleAt, p.sawPeople = now, true
	}
}

// SawPeopleWithin reports whether anything has been tracked within a span of time.
func (p *Perception) SawPeopleWithin(span time.Duration) bool {
	return p.sawPeople && p.obstacles.now-p.peopleAt < span
}

// SeesWalker reports whether something is surely walking about. A track alone may be a trick of the sensors.
func (p *Perception) SeesWalker() bool {
	for i := range p.lidars {
		if p.lidars[i].tracker.seesWalker() {
			return true
		}
	}
	return p.approaches >= sureApproaches && p.obstacles.now-p.approachedAt < 2*msgs.Cycle
}

// Tracks returns what is moving, or has moved lately. The result is valid until the next update.
func (p *Perception) Tracks() []Track { return p.tracks }

// PersonNear reports whether a person may be what bars the robot from a point: someone who has been seen to
// move, even if they now stand.
func (p *Perception) PersonNear(at geom.Point) bool {
	within := p.costmap.Margins.MinClearance() + 2*personRadius
	near := func(t Track) bool { return t.Centre.Distance(at) < within }
	for i := range p.lidars {
		if p.lidars[i].tracker.personAt(at, within) {
			return true
		}
	}
	return slices.ContainsFunc(p.tracks, near)
}
