package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// viewRays is how many rays stand for what the robot would sense at a point, if it turned.
const viewRays = 64

// Viewer works out from the map what the robot would sense at a point.
type Viewer struct {
	m          *Map
	reach      float64 // m within which the robot's sensors measure well
	refuting   float64 // m within which they show a wall to be missing
	squareness float64 // the least Hit.Squareness at which they sense a wall

	hits, others [viewRays]raycast.Hit
}

// NewViewer returns a viewer for a robot.
func NewViewer(m *Map, model *robot.Model) *Viewer {
	const clearEcho, maxBeam, surelyHeard = 3.0, 15.0, 0.92

	if model.Lidar != nil {
		reach := min(reliableShare*model.Lidar.MaxRange, maxBeam)
		return &Viewer{m: m, reach: reach, refuting: reach, squareness: minSquareness}
	}
	reach := min(reliableShare*model.Sonar.MaxRange, maxEcho)
	return &Viewer{m: m, reach: reach, refuting: min(reach, clearEcho), squareness: surelyHeard}
}

// Viewer returns a viewer of the belief's map.
func (b *Belief) Viewer(model *robot.Model) *Viewer { return NewViewer(&b.m, model) }

func (v *Viewer) cast(from geom.Pose, reach float64, hits []raycast.Hit) {
	fan := raycast.Fan{From: from.Point, First: from.Yaw, Step: 2 * math.Pi / viewRays, Range: reach}
	v.m.Solids.Cast(fan, hits)
}

// sensed reports whether the robot would sense a hit, and returns its surface.
func (v *Viewer) sensed(from geom.Point, hit *raycast.Hit) (structure.Surface, bool) {
	if !(hit.Range < v.reach) || v.m.gone(from, *hit) {
		return structure.Surface{}, false
	}
	surface := surfaceOf(v.m.Structure, from, hit)
	return surface, hit.Squareness() >= v.squareness
}

// minRays is how many rays of a view must show something for the robot to rely on it.
const minRays = 2

// Measures reports whether the robot would measure its position along an axis at a point, and whether it
// would in every direction. Furniture counts only if wallsOnly is not set.
func (v *Viewer) Measures(at, axis geom.Point, wallsOnly bool) (along, wholly bool) {
	const facing = 0.85 // the cosine of 32°

	v.cast(geom.Pose{Point: at}, v.reach, v.hits[:])
	var information spread
	rays := 0
	for i := range v.hits {
		hit := &v.hits[i]
		surface, sensed := v.sensed(at, hit)
		if !sensed || wallsOnly && !surface.IsWall() {
			continue
		}
		normal := hit.Normal
		if normal == (geom.Point{}) && !wallsOnly {
			normal = hit.Ray
		}
		information.add(normal, 1)
		if math.Abs(normal.Dot(axis)) > facing {
			rays++
		}
	}
	wholly = information.minor() >= facing*minRays
	return wholly || rays >= minRays, wholly
}

// Refutes reports whether readings would pass through what the map has, if the robot were at one pose and
// took itself to be at another. Furniture counts only if wallsOnly is not set.
func (v *Viewer) Refutes(truth, supposed geom.Pose, wallsOnly bool) bool {
	const apart, minLength = 0.6, 0.9 // m between two ranges, and m of wall

	reach := min(v.refuting, maxSilence-2*apart)
	v.cast(supposed, reach, v.hits[:])
	v.cast(truth, reach+apart, v.others[:])
	rays, length := 0, 0.0
	for i := range v.hits {
		hit := &v.hits[i]
		surface, sensed := v.sensed(supposed.Point, hit)
		if sensed && (surface.IsWall() || !wallsOnly) && v.others[i].Range-hit.Range > apart {
			rays, length = rays+1, length+hit.Range*2*math.Pi/viewRays
		}
	}
	return rays >= minRays && length >= minLength
}

// Drift returns the standard deviation of a position, in metres, that was last measured in one direction some
// metres back, and in any direction blind metres back. It is for a robot that knows its wheels.
func Drift(back, blind float64) float64 {
	const (
		atFix      = 0.025 // m
		scaleSigma = 0.004
		yawSigma   = 0.008 // rad
		noiseScale = 1.5
	)

	variance := func(metres float64) float64 {
		warp := 2 * initialSigma[warpX] * initialSigma[warpX] * -math.Expm1(-metres/warpLength)
		return atFix*atFix + warp + noiseScale*sigmaPerMetre[x]*sigmaPerMetre[x]*metres
	}
	along := variance(back) + square(scaleSigma*back)
	aside := variance(blind) + square(yawSigma*blind) +
		noiseScale*sigmaPerMetre[yaw]*sigmaPerMetre[yaw]*blind*blind*blind/3
	return math.Sqrt(max(along, aside))
}

// TrustsFurniture reports whether the furniture round the robot seems to be in place.
func (b *Belief) TrustsFurniture() bool {
	const slight, enough = 0.5, orderlyShare

	if b.hasLidar {
		return b.Leader().disorder < slight
	}
	return b.hypotheses[0].mixture.inPlace() > enough
}
