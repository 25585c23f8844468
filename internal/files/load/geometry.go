package load

import (
	"math"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
)

const (
	// maxCoordinate is large enough for UTM positions, in metres.
	maxCoordinate = 1e7

	// maxRadius is the radius of the largest place or obstacle, in metres.
	maxRadius = 1000

	maxCorners = 1000
)

func coordinate(v yamlfile.Value) float64 { return v.Number(-maxCoordinate, maxCoordinate) }

func pointOf(x, y yamlfile.Value) geom.Point {
	return geom.Point{X: coordinate(x), Y: coordinate(y)}
}

func point(v yamlfile.Value) geom.Point {
	items := v.Tuple("x", "y")
	return pointOf(items[0], items[1])
}

func pose(v yamlfile.Value) geom.Pose {
	items := v.Tuple("x", "y", "yaw")
	return geom.Pose{Point: pointOf(items[0], items[1]), Yaw: geom.Wrap(angle(items[2]))}
}

// angle reads radians, or degrees as in 90deg. It refuses more than a turn in
// radians, which is nearly always degrees without their unit.
func angle(v yamlfile.Value) float64 {
	const fullTurn = 6.3 // rad; allows for a rounded 2π

	if text, ok := strings.CutSuffix(v.Text("an angle"), "deg"); ok {
		degrees, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err == nil && math.Abs(degrees) <= 360 {
			return degrees * math.Pi / 180
		}
		v.Failf("an angle in degrees should be from -360deg to 360deg")
	}

	radians := coordinate(v)
	if math.Abs(radians) > fullTurn {
		v.Failf("%g radians is more than a full turn; for degrees write %gdeg", radians, radians)
	}
	return radians
}

func polygon(v yamlfile.Value) geom.Polygon {
	var corners geom.Polygon
	for _, corner := range v.List(maxCorners) {
		corners = append(corners, point(corner))
	}

	if len(corners) < 3 {
		v.Failf("a polygon needs at least 3 corners, as in [[0, 0], [1, 0], [1, 1]]")
	}
	for i := range corners {
		for j := range i {
			if corners.Edge(i).Cuts(corners.Edge(j)) {
				v.Failf("the polygon crosses itself; list its corners in order round the edge")
			}
		}
	}
	if corners.Area() == 0 {
		v.Failf("the polygon has no area; its corners lie on one line")
	}
	return corners
}
