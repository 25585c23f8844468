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

	// postReach is how far a beam may end from what it is matched with, in metres.
	postReach = 0.3

	// mostShortfall is how much sooner than expected an echo may come, in metres.
	// Anything can stand before a wall, but nothing is heard from behind one.
	mostShortfall = 0.4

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

	if measured < hit.Range-mostShortfall {
		return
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
	returns := 0
	for _, reading := range scan.Ranges {
		if reading >= scan.RangeMin && reading < scan.RangeMax {
			returns++
		}
	}

	stride := returns/mostBeams + 1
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
		reading := scan.Ranges[i*stride]
		if !(reading >= scan.RangeMin && reading < scan.RangeMax) {
			continue
		}

		measured := float64(reading)
		sigma := lidarSigma + lidarSigmaShare*measured
		end := sensor.Add(hit.Ray.Scale(measured))
		if hit.Normal != (geom.Point{}) && math.Abs(measured-hit.Range) < postReach {
			f.compare(castFrom, sensor.Point, hit, measured, sigma)
		} else if post, size, ok := f.solids.Post(end, postReach); ok {
			// Whether a ray hits a post turns on a hair, so its end is matched instead.
			face := post.Sub(hit.Ray.Scale(size / 2))
			f.align(castFrom, end, face, hit.Ray, 2*sigma)
			f.align(castFrom, end, face, hit.Ray.Left(), 2*sigma)
		}
	}
}

// compare corrects the state by how far a reading ends beyond the surface that
// its ray was expected to hit, when the robot was thought to be at castFrom.
func (f *Filter) compare(castFrom geom.Pose, sensor geom.Point, hit scene.Hit, measured, sigma float64) {
	if !geom.Finite(measured, hit.Range) || hit.Squareness() < leastSquareness {
		return
	}

	sensed, mapped := sensor.Add(hit.Ray.Scale(measured)), sensor.Add(hit.Ray.Scale(hit.Range))
	f.align(castFrom, sensed, mapped, hit.Normal, sigma)
}

// align corrects the state so as to bring a sensed point, as it was placed from
// castFrom, nearer to a point of the map in one direction.
func (f *Filter) align(castFrom geom.Pose, sensed, mapped, direction geom.Point, sigma float64) {
	slope := vector{x: direction.X, y: direction.Y, yaw: mapped.Sub(castFrom.Point).Cross(direction)}

	now := f.Pose()
	since := vector{x: now.X - castFrom.X, y: now.Y - castFrom.Y, yaw: geom.Wrap(now.Yaw - castFrom.Yaw)}
	f.correct(mapped.Sub(sensed).Dot(direction)-slope.dot(&since), slope, sigma)
}
