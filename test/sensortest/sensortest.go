// Package sensortest makes lidar scans and sonar echoes of a small true world. Only tests may import it.
package sensortest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// World is the truth that the sensors measure.
type World struct {
	Solids raycast.Scene
	Robot  geom.Pose
	Noise  float64 // m; the standard deviation of a range

	random *rand.Rand // seeded alike in every test
}

// Scan returns a scan of 360 rays, out to 6 m, from the robot's centre.
func (w *World) Scan() msgs.LaserScan {
	const step, reach = math.Pi / 180, 6

	var hits [360]raycast.Hit
	w.Solids.Cast(raycast.Fan{From: w.Robot.Point, First: w.Robot.Yaw - math.Pi, Step: step, Range: reach},
		hits[:])

	scan := msgs.LaserScan{AngleMin: -math.Pi, AngleIncrement: step, RangeMin: 0.15, RangeMax: reach}
	for _, hit := range hits {
		scan.Ranges = append(scan.Ranges, w.measure(hit.Range))
	}
	return scan
}

// Echo returns the nearest thing in the 25° cone of a sonar on the robot, out to 6.5 m.
func (w *World) Echo(mount geom.Pose) msgs.Range {
	const cone, reach = 25 * math.Pi / 180, 6.5

	var hits [raycast.ConeRays]raycast.Hit
	w.Solids.Cast(raycast.Cone(w.Robot.Then(mount), cone, reach), hits[:])

	nearest := math.Inf(1)
	for _, hit := range hits {
		nearest = min(nearest, hit.Range)
	}
	return msgs.Range{FieldOfView: cone, MinRange: 0.15, MaxRange: reach, Range: w.measure(nearest)}
}

func (w *World) measure(distance float64) float32 {
	if w.random == nil {
		w.random = rand.New(rand.NewPCG(0, 0))
	}
	return float32(distance + w.Noise*w.random.NormFloat64())
}

// Error says how far an estimate is from the robot's true pose, to a precision in metres and radians.
func (w *World) Error(estimate geom.Pose, precision float64) string {
	off := w.Robot.MoveTo(estimate)
	if max(off.Length(), math.Abs(off.Yaw)) < precision {
		return fmt.Sprintf("within %g of the truth", precision)
	}
	round := func(x float64) float64 { return precision * math.Round(x/precision) }
	return fmt.Sprintf("%.4g m and %.4g rad from the truth", round(off.Length()), round(math.Abs(off.Yaw)))
}

// ParseSite returns a site of walls. Each line of the text is a chain of corners, as in "0,0 4,0 4,3".
func ParseSite(text string) (*site.Site, error) {
	var s site.Site
	var corners []geom.Point
	for line := range strings.Lines(text) {
		for i, corner := range strings.Fields(line) {
			xText, yText, _ := strings.Cut(corner, ",")
			x, xErr := strconv.ParseFloat(xText, 64)
			y, yErr := strconv.ParseFloat(yText, 64)
			if xErr != nil || yErr != nil {
				return nil, fmt.Errorf("%q is not a corner such as 4,3", corner)
			}

			point := geom.Point{X: x, Y: y}
			if i > 0 {
				s.Walls = append(s.Walls, geom.Segment{From: corners[len(corners)-1], To: point})
			}
			corners = append(corners, point)
		}
	}
	if len(corners) > 0 {
		s.Bounds = geom.BoxAround(corners...)
	}
	return &s, nil
}
