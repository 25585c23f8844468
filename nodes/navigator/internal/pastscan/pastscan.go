// Package pastscan tells what a scan showed of a point, so that later scans can be compared with it.
package pastscan

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// Scan is a scan, with the position and direction that it was made from.
type Scan struct {
	From, Facing geom.Point
	msgs.LaserScan
}

// Sighting is what some rays show of a point.
type Sighting int

// The sightings.
const (
	Hidden Sighting = iota // a ray ended there or before, or hit the robot, or none looked that way
	Failed                 // most rays had no return, and the rest went beyond
	Passed                 // most rays came back from beyond, and the rest had no return
)

// SawNothing reports whether the scan had nothing at a point, as Look tells it.
func (scan *Scan) SawNothing(p geom.Point, width, depth float64) bool {
	return scan.Look(p, width, depth) != Hidden
}

// Look says whether the rays went depth metres beyond a point: the two rays next to it, and all within width
// metres to each side.
func (scan *Scan) Look(p geom.Point, width, depth float64) Sighting {
	spoke := p.Sub(scan.From).Unturn(scan.Facing)
	distance, step := spoke.Length(), float64(scan.AngleIncrement)
	past := geom.Wrap(spoke.Angle()-float64(scan.AngleMin)-math.Pi) + math.Pi

	first, last := math.Floor((past-width/distance)/step), math.Floor((past+width/distance)/step)+1
	if !(first >= 0 && last < float64(len(scan.Ranges))) {
		return Hidden
	}
	rays, returns := scan.Ranges[int(first):int(last)+1], 0
	for _, reading := range rays {
		if !(float64(reading) > distance+depth) {
			return Hidden
		}
		if reading < scan.RangeMax {
			returns++
		}
	}
	if 2*returns <= len(rays) {
		return Failed
	}
	return Passed
}

// Covers reports whether a point is within the scan's span.
func (scan *Scan) Covers(p geom.Point) bool {
	_, covered := scan.RayAt(p.Sub(scan.From).Unturn(scan.Facing).Angle())
	return covered
}
