package rolling

import (
	"math"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A replay draws at most maxRays of a scan, and no finer than rangeStep, in m. That is a power of two,
	// which leaves most bits of a range zero.
	maxRays   = 240
	rangeStep = 1.0 / 64

	// waypointGap is the least distance between the points of a route that are kept, in m.
	waypointGap = 0.2
)

// reduced returns a message without the detail that no replay shows. It does not change the original.
func reduced(m local.Message) local.Message {
	switch b := m.Body.(type) {
	case msgs.NavigatorStatus:
		b.Alternatives, b.Opportunities = nil, nil
		m.Body = b
	case msgs.BPlan:
		b.Rules = nil
		m.Body = b
	case msgs.Range:
		m.Body = msgs.Range{Range: roundRange(b.Range)}
	case msgs.LaserScan:
		m.Body = reduceScan(b)
	case msgs.Path:
		m.Body = reducePath(b)
	}
	return m
}

func roundRange(r float32) float32 { return float32(math.Round(float64(r)/rangeStep) * rangeStep) }

func reduceScan(scan msgs.LaserScan) msgs.LaserScan {
	all := scan.Ranges
	stride := max(1, (len(all)+maxRays-1)/maxRays)
	scan.Ranges = nil
	scan.AngleIncrement *= float32(stride)
	for i := 0; i < len(all); i += stride {
		r := all[i]
		if r >= scan.RangeMin && r <= scan.RangeMax { // rounding must not make a ray valid, or invalid
			r = min(max(roundRange(r), scan.RangeMin), scan.RangeMax)
		}
		scan.Ranges = append(scan.Ranges, r)
	}
	return scan
}

func reducePath(path msgs.Path) (sparse msgs.Path) {
	var last msgs.PoseStamped
	for i, pose := range path.Poses {
		at, from := pose.Pose.Position, &last.Pose.Position
		if i == 0 || i == len(path.Poses)-1 || math.Hypot(at.X-from.X, at.Y-from.Y) >= waypointGap {
			from.X, from.Y = float64(roundRange(float32(at.X))), float64(roundRange(float32(at.Y)))
			sparse.Poses = append(sparse.Poses, last)
		}
	}
	return sparse
}
