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

// covers reports whether a point is within the scan's span.
func (scan *pastScan) covers(p geom.Point) bool {
	past := geom.Wrap(p.Sub(scan.from).Unturn(scan.facing).Angle()-float64(scan.AngleMin)-math.Pi) + math.Pi
	return past <= float64(scan.AngleIncrement)*float64(len(scan.Ranges))
}

// keepScan adds a scan to the past scans that later ones are compared with.
func (p *Perception) keepScan(latest *pastScan) {
	if age := latest.Header.Stamp - p.pastScans[0].Header.Stamp; age >= scanInterval {
		copy(p.pastScans[1:], p.pastScans[:])
		p.pastScans[0] = *latest
	}
}
