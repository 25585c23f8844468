package locate

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/scene"
	"github.com/milou-robot/milou/msgs"
)

// The noise to assume, as standard deviations. It is above that of the sensors
// because it covers the map's errors too, which repeat from reading to reading.
const (
	sonarSigma      = 0.03 // m
	sonarSigmaShare = 0.02 // of the range
	coneSigma       = 0.04 // rad; where a cone ends is not sharp
	lidarSigma      = 0.05 // m
	lidarSigmaShare = 0.005
)

const (
	// mostBeams of a scan are used; more would only repeat them.
	mostBeams = 72

	// leastSquareness leaves out rays that graze a surface (at over 70°).
	leastSquareness = 0.35
)

// Echo takes in a sonar reading from a sensor at the given pose on the map.
func (f *Filter) Echo(sensor geom.Pose, reading msgs.Range) {
	measured := float64(reading.Range)
	if math.IsNaN(measured) || math.IsInf(measured, 1) {
		return
	}

	var hits [scene.ConeRays]scene.Hit
	f.solids.Cast(scene.Cone(sensor, float64(reading.FieldOfView), float64(reading.MaxRange)), hits[:])

	nearest := 0
	for i, hit := range hits {
		if hit.Range < hits[nearest].Range {
			nearest = i
		}
	}
	hit := hits[nearest]

	// "Too close" says something only if the map expected otherwise.
	if least := float64(reading.MinRange); measured < least {
		if hit.Range <= least {
			return
		}
		measured = least
	}

	sigma := sonarSigma + sonarSigmaShare*measured
	if nearest == 0 || nearest == len(hits)-1 {
		if hit.Normal == (geom.Point{}) {
			return // a corner on the cone's edge may or may not be heard
		}
		sigma = math.Hypot(sigma, measured*coneSigma*hit.Normal.Cross(hit.Ray))
	} else {
		hit.Normal = hit.Ray // within the cone, turning changes nothing
	}
	f.compare(f.Pose(), sensor.Point, hit, measured, sigma)
}

// Scan takes in a lidar scan from a sensor at the given pose on the map.
func (f *Filter) Scan(sensor geom.Pose, scan msgs.LaserScan) {
	stride := (len(scan.Ranges) + mostBeams - 1) / mostBeams
	beams := (len(scan.Ranges) + stride - 1) / stride
	f.hits = slices.Grow(f.hits[:0], beams)[:beams]

	f.solids.Cast(scene.Fan{
		From:  sensor.Point,
		First: sensor.Yaw + float64(scan.AngleMin),
		Step:  float64(scan.AngleIncrement) * float64(stride),
		Range: float64(scan.RangeMax),
	}, f.hits)

	castFrom := f.Pose()
	for i, hit := range f.hits {
		measured := float64(scan.Ranges[i*stride])
		sigma := lidarSigma + lidarSigmaShare*measured
		if hit.Normal == (geom.Point{}) {
			hit.Normal, sigma = hit.Ray, 2*sigma // which way a rough spot faces is a guess
		}
		f.compare(castFrom, sensor.Point, hit, measured, sigma)
	}
}

// compare corrects the state by how far a reading ends beyond the surface that
// its ray was expected to hit, when the robot was thought to be at castFrom.
func (f *Filter) compare(castFrom geom.Pose, sensor geom.Point, hit scene.Hit, measured, sigma float64) {
	if !geom.Finite(measured, hit.Range) || hit.Squareness() < leastSquareness {
		return
	}

	inwards := hit.Normal
	if inwards.Dot(hit.Ray) < 0 {
		inwards = inwards.Scale(-1)
	}
	arm := sensor.Add(hit.Ray.Scale(hit.Range)).Sub(castFrom.Point)
	slope := vector{x: -inwards.X, y: -inwards.Y, yaw: -arm.Cross(inwards)}

	now := f.Pose()
	since := vector{x: now.X - castFrom.X, y: now.Y - castFrom.Y, yaw: geom.Wrap(now.Yaw - castFrom.Yaw)}
	f.correct((measured-hit.Range)*hit.Squareness()-slope.dot(&since), slope, sigma)
}
