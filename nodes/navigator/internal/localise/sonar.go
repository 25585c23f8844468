package localise

import (
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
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

// maxShortfall is how much sooner than expected an echo may come, in metres.
// Anything can stand before a wall, but nothing is heard from behind one.
const maxShortfall = 0.4

// echoMatcher corrects one filter by sonar.
type echoMatcher struct {
	// outliers holds the range at which each sonar last heard something unmapped, in metres, or 0.
	outliers []float64

	// onFurniture counts the latest echoes that reached mapped furniture, and those that found it in place.
	onFurniture agreement

	source source // of the latest echo

	// Scratch space.
	hits [raycast.ConeRays]raycast.Hit
	skip [raycast.ConeRays]float64
}

// match compares a valid reading with the map, for a sensor at a pose on the map, and adds it to a count.
// It corrects the filter only if correct is set.
func (e *echoMatcher) match(
	m *Map, f *Filter, index int, sensor geom.Pose, reading msgs.Range, correct bool, count *agreement,
) {
	const sideways = 0.3 // the sine of 17°

	measured := float64(max(reading.Range, reading.MinRange))
	e.source = unmapped
	if reading.Range >= reading.MaxRange {
		e.isOutlier(index, 0, 0)
		return
	}

	// What lies far beyond the echo does not matter, and its rays cost the most.
	cone := raycast.Cone(sensor, float64(reading.FieldOfView), measured+maxShortfall)
	nearest := e.nearest(m, cone)
	hit := e.hits[nearest]
	if correct {
		e.watchFurniture(m, f, sensor.Point, hit, measured)
	}
	if measured > hit.Range+tolerance(measured) || m.gone(sensor.Point, hit) {
		nearest, hit = e.wallBehind(m, cone, measured, nearest)
	}

	agrees := math.Abs(measured-max(hit.Range, float64(reading.MinRange))) < tolerance(measured)
	if agrees {
		e.source = mapped
		if hit.Normal != (geom.Point{}) && math.Abs(hit.Normal.Dot(f.Pose().Heading())) < sideways {
			e.source = sideWall
		}
	}
	known := !agrees && m.Changes.Added(sensor.Add(hit.Ray.Scale(measured)))
	if !known {
		count.count(agrees)
	}
	if !e.isOutlier(index, measured, hit.Range) && correct && !known && !m.gone(sensor.Point, hit) {
		correctByEcho(m, f, sensor, reading, hit, nearest == 0 || nearest == len(e.hits)-1)
	}
}

// watchFurniture judges how much of the furniture has been moved, by whether echoes come from exactly where
// the map has it. Sonar cannot tell one thing from another, so it is misled by furniture unless most is in
// place.
func (e *echoMatcher) watchFurniture(m *Map, f *Filter, from geom.Point, hit raycast.Hit, measured float64) {
	const (
		audible = 0.8       // the cosine of 37°
		weight  = 1.0 / 300 // of one echo in the moving average
	)

	if !(hit.Range < measured+maxShortfall) || hit.Squareness() < audible || m.gone(from, hit) {
		return
	}
	if s := m.Structure.Nearest(from.Add(hit.Ray.Scale(hit.Range))); s.IsWall() && !s.Crowded {
		return
	}
	exact := math.Abs(measured-hit.Range) < 2*sonarSigma+sonarSigmaShare*measured+min(f.Sigma(), sonarSigma*2)
	e.onFurniture.blend(agreement{fuzzy.Crisp(exact), 1}, weight)
}

// disorder is the truth that no more echoes find furniture in place than would by chance.
func (e *echoMatcher) disorder() float64 {
	const (
		byChance, inOrder = 0.5, 0.75 // shares of the echoes
		prior             = 0.05      // the weight of byChance at the start
	)
	return fuzzy.Falling((e.onFurniture.agree+prior*byChance)/(e.onFurniture.total+prior), byChance, inOrder)
}

// nearest casts a cone, and returns the index of its shortest ray.
func (e *echoMatcher) nearest(m *Map, cone raycast.Fan) int {
	m.Solids.Cast(cone, e.hits[:])
	nearest := len(e.hits) / 2
	for i := range e.hits {
		if e.hits[i].Range < e.hits[nearest].Range {
			nearest = i
		}
	}
	return nearest
}

// wallBehind looks past the nearest thing in a cone, which may be gone or too oblique to be heard, for a wall
// that faces the sonar at about the measured range. If there is none, it returns the nearest thing.
func (e *echoMatcher) wallBehind(m *Map, cone raycast.Fan, measured float64, nearest int) (int, raycast.Hit) {
	const facing = 0.97 // the cosine of 14°

	first := e.hits[nearest]
	for i := range e.skip {
		e.skip[i] = max(0, measured-maxShortfall)
	}
	cone.Skip, cone.Depth = e.skip[:], 2*maxShortfall

	behind := e.nearest(m, cone)
	hit := e.hits[behind]
	if geom.Finite(hit.Range) && surfaceOf(m.Structure, cone.From, &hit).MidWall && hit.Squareness() > facing {
		return behind, hit
	}
	return nearest, first
}

// isOutlier reports whether an echo is from something that is not on the map. An echo that comes far
// too soon is an outlier. So is one that comes a little too soon, from the range at which this sonar or
// its neighbour has just heard an outlier: a box looks like the wall behind it only from some sides.
func (e *echoMatcher) isOutlier(index int, measured, expected float64) bool {
	const sameRange = 0.2 // m

	e.outliers = append(e.outliers, make([]float64, max(0, index+1-len(e.outliers)))...)
	count := len(e.outliers)

	outlier := measured < expected-maxShortfall
	for i := index - 1; i <= index+1 && measured < expected-sonarSigma-sonarSigmaShare*measured; i++ {
		last := e.outliers[(i+count)%count]
		outlier = outlier || last > 0 && math.Abs(last-measured) < sameRange
	}

	e.outliers[index] = 0
	if outlier {
		e.outliers[index] = measured
	}
	return outlier
}

// correctByEcho corrects the pose by an echo from a hit, which may be on the edge of the cone.
func correctByEcho(m *Map, f *Filter, sensor geom.Pose, reading msgs.Range, hit raycast.Hit, onEdge bool) {
	measured := float64(reading.Range)

	// "Too close" says something only if the map expected otherwise.
	if blind := float64(reading.MinRange); measured < blind {
		if hit.Range <= blind {
			return
		}
		measured = blind
	}

	surface := surfaceOf(m.Structure, sensor.Point, &hit)
	loose := !surface.IsWall() || surface.Crowded
	sigma, lever := sonarSigma+sonarSigmaShare*measured, sensor.Sub(f.Pose().Point)
	switch {
	case hit.Squareness() < minSquareness, f.ignoresFurniture && loose:
		return
	case onEdge && hit.Normal == (geom.Point{}):
		return // a corner on the cone's edge may or may not be heard
	case onEdge:
		sigma = math.Hypot(sigma, measured*coneSigma*hit.Normal.Cross(hit.Ray))
		lever = lever.Add(hit.Ray.Scale(hit.Range)) // only at the edge does turning change the range
	case !surface.MidWall:
		hit.Normal = hit.Ray
	}

	looseness := max(1-surface.Permanence(), fuzzy.Crisp(loose))
	sigma *= 1 + 2*f.disorder*looseness
	direction, slant := f.blindAxis().constrain(hit.Normal)
	innovation, limit := (hit.Range-measured)*hit.Ray.Dot(hit.Normal), float64(gate)
	if measured < hit.Range {
		limit = shortGate
	}
	if surface.MidWall && !onEdge && -innovation > gate*(sigma+f.SigmaAlong(direction)) {
		// Nothing is heard from behind a wall. So the filter has taken something that stands before it for
		// the wall.
		f.widen(geom.Pose{Point: direction.Scale(sonarSigma)})
	}
	f.correct(innovation, direction, lever, looseness, math.Sqrt(sigma*sigma+slant*slant), limit)
}
