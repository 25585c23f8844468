package localise

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/nodes/navigator/internal/pastscan"
)

// passersBy tells which of a lidar's beams end on something that moves. People end beams in ever new
// patches, and walls do not. So their beams would soon outnumber all others, and make a right pose seem to
// fit nothing.
type passersBy struct {
	older, newer pastscan.Scan
}

// take takes in a scan.
func (p *passersBy) take(scan pastscan.Scan) {
	const stride = 600 * time.Millisecond // in which a walker moves both feet

	if (scan.Header.Stamp - p.newer.Header.Stamp).Abs() >= stride {
		p.older, p.newer = p.newer, scan
	}
}

// at reports whether the lidar has just seen through a point. What is there has then moved there.
func (p *passersBy) at(point geom.Point) bool {
	const width, depth = 0.05, 0.3 // m

	return p.older.SawNothing(point, width, depth)
}
