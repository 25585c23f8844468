package intake

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// Straighten returns a clean scan as it would have been from the middle of its sweep. Between its first ray
// and its last, the lidar moved by a step in its own frame. A bearing that no return comes to has a failed
// ray.
func Straighten(scan msgs.LaserScan, step geom.Point) msgs.LaserScan {
	given, rays := scan, float64(len(scan.Ranges))
	scan.Ranges = slices.Clone(given.Ranges)
	for i := range scan.Ranges {
		if given.Returns(i) {
			scan.Ranges[i] = float32(math.Inf(1))
		}
	}
	for i := range given.Ranges {
		if !given.Returns(i) {
			continue
		}
		at := point(given, i, 0).Add(step.Scale(float64(i)/rays - 0.5))
		if j, covered := scan.RayAt(at.Angle()); covered && float64(scan.Ranges[j]) > at.Length() {
			scan.Ranges[j] = min(max(float32(at.Length()), scan.RangeMin), scan.RangeMax)
		}
	}
	return scan
}
