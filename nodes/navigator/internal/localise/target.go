package localise

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/planning/structure"
)

// A wall of an occupancy map, a wall that is drawn as a line, and furniture that is in place are out of true
// by these standard deviations, in metres. The map's warp comes on top.
const scannedSigma, drawnSigma, furnitureSigma = 0.03, 0.01, 0.04

// coneSigma is how unsharp the edge of a sonar's cone is, in radians.
const coneSigma = 0.06

// target is a mapped surface in a sonar's cone, as one component expects it.
type target struct {
	heard float64 // the chance that it returns an echo, if it is in place; 0 if there is no such surface

	flat    bool // it is the middle of a wall, and square to the sonar
	covered bool // it stands for the face of a cover

	at              geom.Point
	innovation      float64 // m that it lies beyond the echo
	jacobian, cross vector
	ofPose          float64 // m²; the variance of the innovation that comes from the pose
	noise           float64 // m²; that from the echoes
	bias            float64 // m²; that which all echoes from this part of the surface share
}

func (t *target) variance() float64 { return t.ofPose + t.noise + t.bias }

// direction returns the unit vector along which the target measures the position.
func (t *target) direction() geom.Point { return geom.Point{X: t.jacobian[x], Y: t.jacobian[y]} }

// density returns the probability density of the echo's range, for a surface that is out of place by a
// further standard deviation.
func (t *target) density(displaced float64) float64 {
	if t.heard == 0 {
		return 0
	}
	variance := t.variance() + displaced*displaced
	return t.heard * math.Exp(-t.innovation*t.innovation/(2*variance)) / math.Sqrt(2*math.Pi*variance)
}

// fit is the truth that the echo is from the surface, given that the last of its track was.
func (t *target) fit() float64 {
	const flat = 2.5 // the fit is perfect within 1.35 standard deviations

	if t.heard == 0 {
		return 0
	}
	return min(1, flat*math.Exp(-t.innovation*t.innovation/(2*t.variance())))
}

// blocks returns the chance that the surface, if it is in place, would have echoed sooner than the sonar
// heard anything.
func (t *target) blocks() float64 {
	if t.heard == 0 {
		return 0
	}
	return t.heard * math.Erfc(t.innovation/math.Sqrt(2*t.variance())) / 2
}

// targets is what the map has in a sonar's cone, from one pose.
type targets struct {
	wall, furniture target
	passed          float64 // the chance that furniture well short of the echo would have been heard
}

// view finds the targets of a sounding.
type view struct {
	targets

	// Scratch space.
	hits [raycast.ConeRays]raycast.Hit
	skip [raycast.ConeRays]float64
}

// look finds the wall and the furniture that a sounding could have come from.
func (v *view) look(m *Map, f *Filter, s *sounding) {
	const near, slack, widest = 0.12, 0.3, 1.5 // m

	sensor := f.Pose().Then(f.Mount(s.sensor))
	window := min(slack+3*f.SigmaAlong(sensor.Heading()), widest)
	cone := raycast.Cone(sensor, s.cone, s.length+max(window, coverDepth+2*coverSigma))
	if s.silent {
		cone.Range = s.length
	}

	// Furniture may be gone, so the rays that meet some are cast on: to the window, and then to the echo.
	var wall, furniture, passed nearestHit
	for layer, onTo := range [...]float64{s.length - window, s.length - near, 0, 0} {
		m.Solids.Cast(cone, v.hits[:])
		hidden := false
		for i := range v.hits {
			hit := &v.hits[i]
			switch {
			case !geom.Finite(hit.Range) && layer == 1 && v.skip[i] < onTo: // it may have begun inside something
				v.skip[i], hidden = onTo, true
				continue
			case !geom.Finite(hit.Range):
				v.skip[i] = math.Inf(1)
				continue
			}
			if surface := surfaceOf(m.Structure, sensor.Point, hit); surface.IsWall() {
				wall.offer(hit, i, surface.MidWall)
				v.skip[i] = math.Inf(1)
				continue
			}

			v.skip[i], hidden = max(hit.Range+structure.Pitch, onTo), true
			switch {
			case m.gone(sensor.Point, *hit):
			case hit.Range < s.length-window:
				passed.offer(hit, i, false)
			default:
				furniture.offer(hit, i, false)
			}
		}
		if !hidden || wall.rays > raycast.ConeRays/2 {
			break
		}
		cone.Skip, cone.Depth = v.skip[:], 2*window
	}

	wallSigma := scannedSigma
	if m.Structure.Drawn() {
		wallSigma = drawnSigma
	}
	v.passed = passed.heard()
	v.wall.aim(f, s, sensor, &wall, wallSigma)
	v.furniture.aim(f, s, sensor, &furniture, furnitureSigma)
}

// nearestHit is the nearest audible hit of one kind in a cone.
type nearestHit struct {
	raycast.Hit
	rays         int // how many are audible
	onEdge, flat bool
}

// A smooth surface is surely heard from surelyAudible, and never below inaudible. They are the cosines of
// 25° and 50°.
const inaudible, surelyAudible = 0.64, 0.9

func (n *nearestHit) offer(hit *raycast.Hit, ray int, flat bool) {
	if hit.Squareness() <= inaudible {
		return
	}
	if n.rays == 0 || hit.Range < n.Range {
		n.Hit, n.onEdge, n.flat = *hit, ray == 0 || ray == raycast.ConeRays-1, flat
	}
	n.rays++
}

// heard returns the chance that the hit returns an echo. A thing that few rays meet may lie outside the cone.
func (n *nearestHit) heard() float64 {
	if n.rays == 0 {
		return 0
	}
	return fuzzy.Rising(n.Squareness(), inaudible, surelyAudible) * min(1, 0.4+0.12*float64(n.rays))
}

// aim makes a hit the target of a sounding. Sigma is how far such a surface may be from where the map has it.
func (t *target) aim(f *Filter, s *sounding, sensor geom.Pose, hit *nearestHit, sigma float64) {
	t.heard, t.flat, t.covered = hit.heard(), hit.flat && hit.Squareness() > surelyAudible, false
	if t.heard == 0 {
		return
	}

	normal, lever := hit.Normal, sensor.Sub(f.Pose().Point)
	t.noise, t.bias = square(echoNoise(s.length))/s.pings, sigma*sigma+square(sonarScaleSigma*s.length)
	switch {
	case hit.onEdge && normal == (geom.Point{}):
		normal, t.bias = hit.Ray, 4*t.bias // the thing may come nearer just outside the cone
	case hit.onEdge:
		t.bias += square(s.length * coneSigma * normal.Cross(hit.Ray))
		lever = lever.Add(hit.Ray.Scale(hit.Range)) // only at the edge does turning change the range
	case !hit.flat:
		normal = hit.Ray
	}
	normal = normal.Scale(math.Copysign(1, normal.Dot(hit.Ray)))

	direction, slant := f.blindAxis().constrain(normal)
	turning := lever.Cross(direction)
	t.jacobian = vector{x: direction.X, y: direction.Y, yaw: turning, mountYaw: turning}
	t.at = sensor.Add(hit.Ray.Scale(hit.Range))
	t.cross, t.ofPose = f.project(&t.jacobian)
	t.innovation, t.bias = (hit.Range-s.length)*hit.Ray.Dot(normal), t.bias+slant*slant
}
