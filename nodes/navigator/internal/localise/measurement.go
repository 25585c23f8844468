package localise

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
)

const (
	// A sensor is relied on to find things within reliableShare of its range.
	reliableShare = 0.7

	// A reading is rejected if it is gate standard deviations too long, or shortGate too short.
	// The short side is stricter, because anything that is not on the map makes a reading short.
	gate, shortGate = 3, 1.5

	// minSquareness leaves out rays that graze a surface (at over 70°).
	minSquareness = 0.35
)

// A reading agrees with the map to within fitSlack metres and fitShare of its range, and up
// to maxPoseSlack metres more for the robot's uncertainty.
const fitSlack, fitShare, maxPoseSlack = 0.12, 0.03, 0.4

// tolerance returns how far a reading may be from the map and still agree with it, in metres.
func (f *Filter) tolerance(measured float64) float64 {
	return fitSlack + fitShare*measured + min(2*(f.Uncertainty()+measured*f.YawUncertainty()), maxPoseSlack)
}

// correctByRay corrects the state by how far a reading ends beyond the surface that its ray
// was expected to hit. The ray was cast with the robot at castFrom.
func (f *Filter) correctByRay(
	castFrom geom.Pose, sensor geom.Point, hit raycast.Hit, measured, sigma float64,
) {
	if !geom.Finite(measured, hit.Range) || hit.Squareness() < minSquareness {
		return
	}

	sensed, mapped := sensor.Add(hit.Ray.Scale(measured)), sensor.Add(hit.Ray.Scale(hit.Range))
	if measured < hit.Range {
		f.correctByPoint(castFrom, sensed, mapped, hit.Normal, sigma, shortGate)
	} else {
		f.correctByPoint(castFrom, sensed, mapped, hit.Normal, sigma, gate)
	}
}

// correctByPoint corrects the state so as to bring a sensed point nearer to a point of the
// map, along one direction. The sensed point was placed with the robot at castFrom.
func (f *Filter) correctByPoint(
	castFrom geom.Pose, sensed, mapped, direction geom.Point, sigma, gate float64,
) {
	jacobian := vector{x: direction.X, y: direction.Y, yaw: mapped.Sub(castFrom.Point).Cross(direction)}

	now := f.Pose()
	since := vector{x: now.X - castFrom.X, y: now.Y - castFrom.Y, yaw: geom.Wrap(now.Yaw - castFrom.Yaw)}
	f.correct(mapped.Sub(sensed).Dot(direction)-jacobian.dot(&since), jacobian, sigma, gate)
}
