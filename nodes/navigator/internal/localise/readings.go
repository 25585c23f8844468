package localise

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
)

const (
	// A sensor is relied on to find things within surestShare of its range.
	surestShare = 0.7

	// A reading may be so many standard deviations off. Beyond that it is a false echo, or
	// something that is not on the map, which can only make a reading short.
	gate, shortGate = 3, 1.5

	// minSquareness leaves out rays that graze a surface (at over 70°).
	minSquareness = 0.35
)

// A reading agrees with the map to within fitSlack metres and fitShare of its range, and
// up to maxDoubt more for the robot's uncertainty.
const fitSlack, fitShare, maxDoubt = 0.12, 0.03, 0.4

func (f *Filter) tolerance(measured float64) float64 {
	return fitSlack + fitShare*measured + min(2*(f.Uncertainty()+measured*f.YawUncertainty()), maxDoubt)
}

// compare corrects the state by how far a reading ends beyond the surface that
// its ray was expected to hit, when the robot was thought to be at castFrom.
func (f *Filter) compare(castFrom geom.Pose, sensor geom.Point, hit raycast.Hit, measured, sigma float64) {
	if !geom.Finite(measured, hit.Range) || hit.Squareness() < minSquareness {
		return
	}

	sensed, mapped := sensor.Add(hit.Ray.Scale(measured)), sensor.Add(hit.Ray.Scale(hit.Range))
	if measured < hit.Range {
		f.align(castFrom, sensed, mapped, hit.Normal, sigma, shortGate)
	} else {
		f.align(castFrom, sensed, mapped, hit.Normal, sigma, gate)
	}
}

// align corrects the state so as to bring a sensed point, as it was placed from
// castFrom, nearer to a point of the map in one direction.
func (f *Filter) align(castFrom geom.Pose, sensed, mapped, direction geom.Point, sigma, gate float64) {
	slope := vector{x: direction.X, y: direction.Y, yaw: mapped.Sub(castFrom.Point).Cross(direction)}

	now := f.Pose()
	since := vector{x: now.X - castFrom.X, y: now.Y - castFrom.Y, yaw: geom.Wrap(now.Yaw - castFrom.Yaw)}
	f.correct(mapped.Sub(sensed).Dot(direction)-slope.dot(&since), slope, sigma, gate)
}
