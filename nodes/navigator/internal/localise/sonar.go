package localise

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/msgs"
)

// A sonar's noise is taken as these standard deviations. They are above the sensor's own
// because they cover the map's errors too, which repeat from reading to reading.
const (
	sonarSigma      = 0.03 // m
	sonarSigmaShare = 0.02 // of the range
	coneSigma       = 0.04 // rad; where a cone ends is not sharp
)

const (
	// maxShortfall is how much sooner than expected an echo may come, in metres.
	// Anything can stand before a wall, but nothing is heard from behind one.
	maxShortfall = 0.4

	// The outer edgeRays rays on each side of a cone may be outside it, by a small error of heading.
	edgeRays = 2
)

// echoMisfit compares an echo with the map's hits in its cone. It returns the metres from the echo to
// the nearest hit that may have made it, and the metres past the nearest hit that must have answered.
func echoMisfit(reading msgs.Range, hits []raycast.Hit) (off, past float64) {
	const surelyHeard = 0.92 // the cosine of 23°

	surest, least := math.Inf(1), float64(reading.MinRange)
	for _, hit := range hits[edgeRays : len(hits)-edgeRays] {
		if hit.Normal != (geom.Point{}) && hit.Squareness() >= surelyHeard {
			surest = min(surest, hit.Range)
		}
	}

	measured, off := max(float64(reading.Range), least), math.Inf(1)
	for _, hit := range hits {
		if hit.Range <= surest && geom.Finite(hit.Range) {
			off = min(off, math.Abs(measured-max(hit.Range, least)))
		}
	}
	if surest > reliableShare*float64(reading.MaxRange) {
		return off, 0
	}
	return off, measured - surest
}

// missesEdge reports whether the map has a post or a corner that should have answered sooner
// than the echo, by more than the given metres.
func missesEdge(reading msgs.Range, hits []raycast.Hit, by float64) bool {
	within := min(float64(reading.Range)-by, reliableShare*float64(reading.MaxRange))
	return slices.ContainsFunc(hits[edgeRays:len(hits)-edgeRays], func(hit raycast.Hit) bool {
		return hit.Normal == geom.Point{} && hit.Range < within
	})
}

// Echo compares a valid sonar reading with the map, for a sensor at the given pose on the
// map, and returns how well it fits. It corrects the pose only if correct is set.
func (f *Filter) Echo(index int, sensor geom.Pose, reading msgs.Range, correct bool) (tally Tally) {
	measured := float64(min(max(reading.Range, reading.MinRange), reading.MaxRange))
	heard, tolerance := reading.Range < reading.MaxRange, f.tolerance(measured)

	// What lies far beyond the echo does not matter, and its rays cost the most.
	reach := reliableShare * float64(reading.MaxRange)
	if heard {
		reach = min(measured+max(tolerance, maxShortfall), float64(reading.MaxRange))
	}
	var hits [raycast.ConeRays]raycast.Hit
	f.solids.Cast(raycast.Cone(sensor, float64(reading.FieldOfView), reach), hits[:])

	switch off, past := echoMisfit(reading, hits[:]); {
	case past > 0 && !(heard && off < tolerance):
		tally.Beyond++
	case missesEdge(reading, hits[:], tolerance):
		tally.Unseen++
	case heard && off < tolerance:
		tally.Agree++
	case heard:
		tally.Short++
	}

	nearest := 0
	for i, hit := range hits {
		if hit.Range < hits[nearest].Range {
			nearest = i
		}
	}
	if !f.isOutlier(index, reading, hits[nearest].Range) && correct && heard {
		f.correctByEcho(sensor, reading, hits[nearest], nearest == 0 || nearest == len(hits)-1)
	}
	return tally
}

// isOutlier reports whether an echo is from something that is not on the map. An echo that comes far
// too soon is an outlier. So is one that comes a little too soon, from the range at which this sonar or
// its neighbour has just heard an outlier: a box looks like the wall behind it only from some sides.
func (f *Filter) isOutlier(index int, reading msgs.Range, expected float64) bool {
	const sameRange = 0.2 // m

	f.outliers = append(f.outliers, make([]float64, max(0, index+1-len(f.outliers)))...)
	measured, count := float64(max(reading.Range, reading.MinRange)), len(f.outliers)

	outlier := measured < expected-maxShortfall
	for i := index - 1; i <= index+1 && measured < expected-sonarSigma-sonarSigmaShare*measured; i++ {
		last := f.outliers[(i+count)%count]
		outlier = outlier || last > 0 && math.Abs(last-measured) < sameRange
	}

	f.outliers[index] = 0
	if outlier && reading.Range < reading.MaxRange {
		f.outliers[index] = measured
	}
	return outlier
}

// correctByEcho corrects the pose by an echo from a hit, which may be on the edge of the cone.
func (f *Filter) correctByEcho(sensor geom.Pose, reading msgs.Range, hit raycast.Hit, onEdge bool) {
	measured := float64(reading.Range)

	// "Too close" says something only if the map expected otherwise.
	if least := float64(reading.MinRange); measured < least {
		if hit.Range <= least {
			return
		}
		measured = least
	}

	sigma := sonarSigma + sonarSigmaShare*measured
	if onEdge {
		if hit.Normal == (geom.Point{}) {
			return // a corner on the cone's edge may or may not be heard
		}
		sigma = math.Hypot(sigma, measured*coneSigma*hit.Normal.Cross(hit.Ray))
	} else {
		hit.Normal = hit.Ray // within the cone, turning changes nothing
	}
	f.correctByRay(f.Pose(), sensor.Point, hit, measured, sigma)
}
