package perception

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/pastscan"
)

// On lidar, each small unmapped thing has a Kalman filter of its position and velocity. A thing may show as
// several blobs, as a pair of legs does, or as none while another hides it.
const (
	// Points of a scan that follow each other within blobGap form one blob. A blob that is wider
	// than widestBlob is no person, nor two side by side. Both are in metres.
	blobGap, widestBlob = 0.15, 1.3

	// maxTargets is how many things are tracked at once.
	maxTargets = 96

	// A blob is of a target if it is within gateRadius metres of where that is expected.
	gateRadius = 0.55

	// These are standard deviations: of a measured centre in m, of a new target's velocity in m/s, and of what
	// a second adds to that.
	centreSigma, newVelocitySigma, velocityNoise = 0.08, 1.2, 0.7

	// A target that is hidden is kept for hiddenTimeout.
	hiddenTimeout = 1500 * time.Millisecond

	// One that is within closeBehind metres of the lidar, and outside its span, is kept for behindTimeout.
	// If it was last seen to stand right beside the robot, it is kept for standingTimeout.
	closeBehind, behindTimeout, standingTimeout = 1.4, 4 * time.Second, 15 * time.Second

	// One that is within closeBeside metres of the lidar all but touches the robot.
	closeBeside = 0.7

	// A target's pace fades by paceFading m/s each second.
	paceFading = 0.02

	// Someone who has stood for less than pauseMemory may walk on at any moment.
	pauseMemory = 6 * time.Second

	// A thing that has stood for personMemory is no longer taken for a person. It may be a door that swung
	// shut.
	personMemory = 30 * time.Second

	// personRadius is how far a person reaches from their centre, in metres.
	personRadius = 0.25
)

// blob is a run of unmapped points of a scan.
type blob struct {
	points          []geom.Point
	centre, nearest geom.Point
	intrudes        bool // it stands where the lidar has just seen nothing
	target          int  // the index of its target, or -1
}

// flat reports whether the blob is a board, such as a door, and so no person.
func (b *blob) flat() bool {
	const narrowest, bulge = 0.6, 0.05 // m

	chord := geom.Segment{From: b.points[0], To: b.points[len(b.points)-1]}
	return chord.Length() > narrowest &&
		!slices.ContainsFunc(b.points, func(p geom.Point) bool { return chord.Distance(p) > bulge })
}

// tracker follows the small unmapped things in a lidar's scans.
type tracker struct {
	targets []target
	blobs   []blob
}

// cutBlobs splits some points of the latest scan into blobs. Before is a scan from a moment ago.
func (k *tracker) cutBlobs(points []geom.Point, latest, before *pastscan.Scan) {
	const (
		width, depth = 0.05, 0.1 // m; more than the pose errs between scans
		convexity    = 0.35      // the share of a blob's width by which its centre lies behind its points
	)

	k.blobs = k.blobs[:0]
	for len(points) > 0 {
		end := 1
		for end < len(points) && points[end].Distance2(points[end-1]) < blobGap*blobGap {
			end++
		}
		b := blob{points: points[:end], nearest: points[0], target: -1}
		points = points[end:]

		across, intruders := b.points[0].Distance(b.points[end-1]), 0
		for i := 0; i < end && across <= widestBlob; i++ {
			point := b.points[i]
			b.centre = b.centre.Add(point.Scale(1 / float64(end)))
			if point.Distance2(latest.From) < b.nearest.Distance2(latest.From) {
				b.nearest = point
			}
			if intruders < 2 && before.SawNothing(point, width, depth) {
				intruders++
			}
		}
		b.intrudes = intruders >= min(2, end)
		b.centre = b.centre.Add(b.centre.Sub(latest.From).Unit().Scale(convexity * min(across, 2*personRadius)))
		if across <= widestBlob && !b.flat() {
			b.target = k.assign(&b, latest)
		}
		k.blobs = append(k.blobs, b)
	}
}

// assign returns the target that a blob is of, which may be a new one, or -1 if there is no room for that.
func (k *tracker) assign(b *blob, latest *pastscan.Scan) int {
	found, least := -1, gateRadius*gateRadius
	for i := range k.targets {
		if off := k.targets[i].centre.Distance2(b.centre); off < least {
			found, least = i, off
		}
	}
	if found >= 0 || len(k.targets) == maxTargets {
		return found
	}
	born := target{centre: b.centre, positionVariance: gateRadius * gateRadius, stamp: latest.Header.Stamp}
	// Two people who stood together had one target, which has gone with the one who left.
	left := func(t target) bool {
		return t.movedWithin(trackTimeout) && t.centre.Distance(b.centre) < 2*gateRadius
	}
	if b.nearest.Distance(latest.From) < 2*gateRadius && slices.ContainsFunc(k.targets, left) {
		born.stirred, born.stirredAt = true, born.stamp-pauseMemory/2
	}
	k.targets = append(k.targets, born)
	return len(k.targets) - 1
}

// update takes in the unmapped points of the latest scan.
func (k *tracker) update(points []geom.Point, latest, before *pastscan.Scan) {
	now := latest.Header.Stamp
	k.targets = slices.DeleteFunc(k.targets, func(t target) bool {
		missed := (now - t.seenAt).Abs()
		return missed > t.timeout() || missed > trackTimeout &&
			(!t.mayWalk() || latest.SawNothing(t.centre, personRadius, personRadius))
	})
	for i := range k.targets {
		t := &k.targets[i]
		t.predict(now)
		// Someone who has stepped behind the robot may stand there.
		t.behind = t.centre.Distance(latest.From) < closeBehind && !latest.Covers(t.centre)
		t.beside = t.centre.Distance(latest.From) < closeBeside
		if t.behind && now-t.seenAt > trackTimeout {
			t.velocity = geom.Point{}
		}
	}

	k.cutBlobs(points, latest, before)
	for i := range k.targets {
		k.measure(i, latest)
	}
}

// measure corrects a target by its blobs.
func (k *tracker) measure(index int, latest *pastscan.Scan) {
	const width, depth = 0.05, 0.1 // m

	t := &k.targets[index]
	var sum, nearest geom.Point
	count, intrudes := 0.0, false
	for i := range k.blobs {
		if b := &k.blobs[i]; b.target == index {
			if count == 0 || b.nearest.Distance2(latest.From) < nearest.Distance2(latest.From) {
				nearest = b.nearest
			}
			sum, count, intrudes = sum.Add(b.centre), count+1, intrudes || b.intrudes
		}
	}
	if count == 0 {
		return
	}

	// Its centre is no proof of motion: that of a fixed thing shifts too, as more of it comes into view.
	wasAt := t.centre.Add(t.nearest).Sub(t.velocity.Scale(trackTimeout.Seconds()))
	left := t.scans > keptScans && t.moved && latest.SawNothing(wasAt, width, depth)
	t.correct(sum.Scale(1 / count))
	if t.scans++; t.scans == 1 {
		t.velocityVariance = newVelocitySigma * newVelocitySigma
	}
	t.pace = max(t.velocity.Length(), t.pace-paceFading*(t.stamp-t.seenAt).Seconds())
	t.nearest, t.seenAt = nearest.Sub(t.centre), t.stamp
	t.noteMotion(intrudes || left)
}

// moving returns the target of a blob, if that is on the move.
func (k *tracker) moving(b *blob) *target {
	const stance = 6 * msgs.Cycle // a walker's foot stands about this long

	if b.target >= 0 && k.targets[b.target].movedWithin(stance) {
		return &k.targets[b.target]
	}
	return nil
}

// appendTracks adds the targets that are moving or have moved lately, as they are at a time.
func (k *tracker) appendTracks(tracks []Track, now time.Duration, robot geom.Point) []Track {
	for i := range k.targets {
		t := &k.targets[i]
		if !t.mayWalk() || (now-t.seenAt).Abs() > t.timeout() {
			continue
		}
		centre := t.centre.Add(t.velocity.Scale((now - t.stamp).Seconds()))
		at := centre.Add(robot.Sub(centre).Unit().Scale(min(personRadius, robot.Distance(centre))))
		if sensed := centre.Add(t.nearest); sensed.Distance2(robot) < at.Distance2(robot) {
			at = sensed
		}
		tracks = append(tracks, Track{
			At: at, Centre: centre, Velocity: t.velocity, Pace: t.knownPace(), Behind: t.behind,
		})
	}
	return tracks
}

// seesWalker reports whether a target is on the move that has come some way.
func (k *tracker) seesWalker() bool {
	return slices.ContainsFunc(k.targets, func(t target) bool {
		return t.walked && t.movedWithin(trackTimeout)
	})
}

// personAt reports whether something that has been seen to move is within some metres of a point.
func (k *tracker) personAt(p geom.Point, within float64) bool {
	return slices.ContainsFunc(k.targets, func(t target) bool {
		return t.stirredWithin(personMemory) && t.centre.Distance(p) < within
	})
}
