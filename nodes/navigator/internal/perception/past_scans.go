package perception

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// keptScans past scans are kept to compare with. They are at least scanInterval apart.
const keptScans, scanInterval = 3, 80 * time.Millisecond

// pastScan is a scan, with the position and direction that it was made from.
type pastScan struct {
	from, facing geom.Point
	msgs.LaserScan
}

// sighting is what some rays show of a point.
type sighting int

const (
	hidden sighting = iota // a ray ended there or before, or hit the robot, or none looked that way
	failed                 // most rays had no return, and the rest went beyond
	passed                 // most rays came back from beyond, and the rest had no return
)

// sawNothing reports whether the scan had nothing at a point, as look tells it.
func (scan *pastScan) sawNothing(p geom.Point, width, depth float64) bool {
	return scan.look(p, width, depth) != hidden
}

// look says whether the rays went depth metres beyond a point: the two rays next to it, and all within width
// metres to each side.
func (scan *pastScan) look(p geom.Point, width, depth float64) sighting {
	spoke := p.Sub(scan.from).Unturn(scan.facing)
	distance, step := spoke.Length(), float64(scan.AngleIncrement)
	past := geom.Wrap(spoke.Angle()-float64(scan.AngleMin)-math.Pi) + math.Pi

	first, last := math.Floor((past-width/distance)/step), math.Floor((past+width/distance)/step)+1
	if !(first >= 0 && last < float64(len(scan.Ranges))) {
		return hidden
	}
	rays, returns := scan.Ranges[int(first):int(last)+1], 0
	for _, reading := range rays {
		if !(float64(reading) > distance+depth) {
			return hidden
		}
		if reading < scan.RangeMax {
			returns++
		}
	}
	if 2*returns <= len(rays) {
		return failed
	}
	return passed
}

// covers reports whether a point is within the scan's span.
func (scan *pastScan) covers(p geom.Point) bool {
	_, covered := scan.RayAt(p.Sub(scan.from).Unturn(scan.facing).Angle())
	return covered
}

// keepScan adds a scan to the past scans that later ones are compared with.
func (l *scanner) keepScan(latest *pastScan) {
	if age := latest.Header.Stamp - l.pastScans[0].Header.Stamp; age >= scanInterval {
		copy(l.pastScans[1:], l.pastScans[:])
		l.pastScans[0] = *latest
	}
}
