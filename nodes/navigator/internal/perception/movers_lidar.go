package perception

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// Points of a scan that follow each other within blobGap are one thing. One that is
	// wider than widestBlob is no person, nor two side by side. Both are in metres.
	blobGap, widestBlob = 0.15, 1.3

	// glimpses is how many scans are kept to compare with. They are at least beat apart.
	glimpses = 3
	beat     = 80 * time.Millisecond
)

// glimpse is a scan, and where it was made from.
type glimpse struct {
	from, facing geom.Point
	msgs.LaserScan
}

// sawPast reports whether the rays went beyond a point by a depth, both the two next to
// it and all within a width to each side.
func (g *glimpse) sawPast(p geom.Point, width, depth float64) bool {
	spoke := p.Sub(g.from).Unturn(g.facing)
	distance, step := spoke.Length(), float64(g.AngleIncrement)
	past := geom.Wrap(spoke.Angle()-float64(g.AngleMin)-math.Pi) + math.Pi

	first, last := math.Floor((past-width/distance)/step), math.Floor((past+width/distance)/step)+1
	if !(first >= 0 && last < float64(len(g.Ranges))) {
		return false
	}
	for _, reading := range g.Ranges[int(first) : int(last)+1] {
		if !(float64(reading) > distance+depth) {
			return false
		}
	}
	return true
}

// nextBlob splits the first thing off some points of a scan.
func nextBlob(points []geom.Point) (blob, rest []geom.Point) {
	end := 1
	for end < len(points) && points[end].Distance2(points[end-1]) < blobGap*blobGap {
		end++
	}
	return points[:end], points[end:]
}

// sightBlob looks for motion in one thing of the latest scan, and reports whether it is moving.
func (p *Perception) sightBlob(blob []geom.Point, latest *glimpse) bool {
	const span = (glimpses + 1) * msgs.Cycle // over which speed is measured

	s := sighting{Mover: Mover{At: blob[0]}, stamp: latest.Header.Stamp, expiry: latest.Header.Stamp + span}
	for _, point := range blob {
		s.middle = s.middle.Add(point.Scale(1 / float64(len(blob))))
		if point.Distance2(latest.from) < s.At.Distance2(latest.from) {
			s.At = point
		}
	}
	if s.At.Distance(latest.from) > moverSight || blob[0].Distance(blob[len(blob)-1]) > widestBlob {
		return false
	}

	moving := false
	if before := p.forerunner(&s); before != nil {
		s.Velocity = s.middle.Sub(before.middle).Scale(1 / (s.stamp - before.stamp).Seconds())
		moving = s.Velocity.Length() > slowest && p.hasShifted(blob, before, latest)
	}
	if !moving {
		s.Velocity = geom.Point{}
	}

	p.sight(&s, moving, func(before *sighting) bool {
		return min(before.middle.Distance2(s.middle), before.At.Distance2(s.At)) < girth*girth
	})
	return s.movedWithin(span)
}

// forerunner returns the sighting that lies nearest to one in the oldest scan that has
// any within a brisk walk, or nil.
func (p *Perception) forerunner(s *sighting) (found *sighting) {
	for i := range p.sightings {
		before := &p.sightings[i]
		if found != nil && before.stamp != found.stamp {
			break
		}

		off, reach := before.middle.Distance2(s.middle), briskest*(s.stamp-before.stamp).Seconds()
		if off < reach*reach && !before.sonar && s.stamp < before.expiry &&
			(found == nil || off < found.middle.Distance2(s.middle)) {
			found = before
		}
	}
	return found
}

// hasShifted reports whether a thing stands where the lidar saw nothing, or has left
// where it stood. The middle of a fixed thing shifts too, as more of it comes into view.
func (p *Perception) hasShifted(blob []geom.Point, before *sighting, latest *glimpse) bool {
	const width, depth = 0.05, 0.1 // m; more than the pose errs between scans

	if latest.sawPast(before.At, width, depth) {
		return true
	}
	intruders := 0
	for _, point := range blob {
		if p.glimpses[glimpses-1].sawPast(point, width, depth) {
			intruders++
		}
	}
	return intruders >= 2
}

// keep adds a scan to those that later ones are compared with.
func (p *Perception) keep(latest *glimpse) {
	if age := latest.Header.Stamp - p.glimpses[0].Header.Stamp; age >= beat {
		copy(p.glimpses[1:], p.glimpses[:])
		p.glimpses[0] = *latest
	}
}
