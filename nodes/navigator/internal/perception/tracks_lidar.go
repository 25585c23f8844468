package perception

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// Points of a scan that follow each other within blobGap form one blob. A blob that is wider
	// than widestBlob is no person, nor two side by side. Both are in metres.
	blobGap, widestBlob = 0.15, 1.3

	// keptScans past scans are kept to compare with. They are at least scanInterval apart.
	keptScans    = 3
	scanInterval = 80 * time.Millisecond
)

// pastScan is a scan, with the position and direction that it was made from.
type pastScan struct {
	from, facing geom.Point
	msgs.LaserScan
}

// sawPast reports whether the rays went depth metres beyond a point: the two rays next to
// it, and all within width metres to each side.
func (scan *pastScan) sawPast(p geom.Point, width, depth float64) bool {
	spoke := p.Sub(scan.from).Unturn(scan.facing)
	distance, step := spoke.Length(), float64(scan.AngleIncrement)
	past := geom.Wrap(spoke.Angle()-float64(scan.AngleMin)-math.Pi) + math.Pi

	first, last := math.Floor((past-width/distance)/step), math.Floor((past+width/distance)/step)+1
	if !(first >= 0 && last < float64(len(scan.Ranges))) {
		return false
	}
	for _, reading := range scan.Ranges[int(first) : int(last)+1] {
		if !(float64(reading) > distance+depth) {
			return false
		}
	}
	return true
}

// nextBlob splits the first blob off some points of a scan.
func nextBlob(points []geom.Point) (blob, rest []geom.Point) {
	end := 1
	for end < len(points) && points[end].Distance2(points[end-1]) < blobGap*blobGap {
		end++
	}
	return points[:end], points[end:]
}

// detectBlob looks for motion in one blob of the latest scan, and reports whether it is moving.
func (p *Perception) detectBlob(blob []geom.Point, latest *pastScan) bool {
	const span = (keptScans + 1) * msgs.Cycle // the time over which speed is measured

	d := detection{Track: Track{At: blob[0]}, stamp: latest.Header.Stamp, expiry: latest.Header.Stamp + span}
	for _, point := range blob {
		d.middle = d.middle.Add(point.Scale(1 / float64(len(blob))))
		if point.Distance2(latest.from) < d.At.Distance2(latest.from) {
			d.At = point
		}
	}
	if d.At.Distance(latest.from) > trackRange || blob[0].Distance(blob[len(blob)-1]) > widestBlob {
		return false
	}

	moving := false
	if before := p.predecessor(&d); before != nil {
		d.Velocity = d.middle.Sub(before.middle).Scale(1 / (d.stamp - before.stamp).Seconds())
		moving = d.Velocity.Length() > minTrackSpeed && p.hasShifted(blob, before, latest)
	}
	if !moving {
		d.Velocity = geom.Point{}
	}

	p.addDetection(&d, moving, func(before *detection) bool {
		return min(before.middle.Distance2(d.middle), before.At.Distance2(d.At)) < personWidth*personWidth
	})
	return d.movedWithin(span)
}

// predecessor returns the earlier detection of the same thing, or nil. It is the nearest
// detection in the oldest scan that has any within a brisk walk.
func (p *Perception) predecessor(d *detection) (found *detection) {
	for i := range p.detections {
		before := &p.detections[i]
		if found != nil && before.stamp != found.stamp {
			break
		}

		off, reach := before.middle.Distance2(d.middle), maxTrackSpeed*(d.stamp-before.stamp).Seconds()
		if off < reach*reach && !before.sonar && d.stamp < before.expiry &&
			(found == nil || off < found.middle.Distance2(d.middle)) {
			found = before
		}
	}
	return found
}

// hasShifted reports whether a blob stands where the lidar saw nothing, or has left where it
// stood. Its middle is no proof: that of a fixed thing shifts too, as more of it comes into view.
func (p *Perception) hasShifted(blob []geom.Point, before *detection, latest *pastScan) bool {
	const width, depth = 0.05, 0.1 // m; more than the pose errs between scans

	if latest.sawPast(before.At, width, depth) {
		return true
	}
	intruders := 0
	for _, point := range blob {
		if p.pastScans[keptScans-1].sawPast(point, width, depth) {
			intruders++
		}
	}
	return intruders >= 2
}

// keepScan adds a scan to the past scans that later ones are compared with.
func (p *Perception) keepScan(latest *pastScan) {
	if age := latest.Header.Stamp - p.pastScans[0].Header.Stamp; age >= scanInterval {
		copy(p.pastScans[1:], p.pastScans[:])
		p.pastScans[0] = *latest
	}
}
