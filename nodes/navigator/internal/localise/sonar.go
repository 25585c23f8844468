package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/msgs"
)

// maxShortfall is how much sooner than expected an echo may come, in metres.
// Anything can stand before a wall, but nothing is heard from behind one.
const maxShortfall = 0.4

// echoMatcher tells whether an echo agrees with the map.
type echoMatcher struct {
	verdicts []verdict // by sonar

	// Scratch space.
	hits [raycast.ConeRays]raycast.Hit
	skip [raycast.ConeRays]float64
}

// verdict is what an echo came from. It holds for a few more echoes of about the same range.
type verdict struct {
	source   source
	added    bool // it is from something that is known to be unmapped
	measured float64
	uses     int // how many more echoes it holds for
}

// match compares a valid reading with the map, for a sensor at a pose on the robot, and adds it to a count.
// It returns what the echo came from.
func (e *echoMatcher) match(
	m *Map, f *Filter, index int, onRobot geom.Pose, reading msgs.Range, count *agreement,
) source {
	if reading.Range >= reading.MaxRange {
		return unmapped
	}
	e.verdicts = append(e.verdicts, make([]verdict, max(0, index+1-len(e.verdicts)))...)
	v, measured := &e.verdicts[index], float64(max(reading.Range, reading.MinRange))
	v.uses--
	if v.uses < 0 || math.Abs(measured-v.measured) > tolerance(measured) {
		*v = e.judge(m, f, onRobot, reading)
	}
	if !v.added {
		count.count(v.source != unmapped)
	}
	return v.source
}

func (e *echoMatcher) judge(m *Map, f *Filter, onRobot geom.Pose, reading msgs.Range) verdict {
	const sideways, uses = 0.3, 3 // the sine of 17°, and echoes

	// What lies far beyond the echo does not matter, and its rays cost the most.
	sensor, measured := f.Pose().Then(f.Mount(onRobot)), float64(max(reading.Range, reading.MinRange))
	cone := raycast.Cone(sensor, float64(reading.FieldOfView), measured+maxShortfall)
	hit := e.nearest(m, cone)
	if measured > hit.Range+tolerance(measured) || m.gone(sensor.Point, hit) {
		hit = e.wallBehind(m, cone, measured, hit)
	}

	v := verdict{source: mapped, measured: measured, uses: uses}
	switch {
	case !(math.Abs(measured-max(hit.Range, float64(reading.MinRange))) < tolerance(measured)):
		v.source, v.added = unmapped, m.Changes.Added(sensor.Add(hit.Ray.Scale(measured)))
	case hit.Normal != (geom.Point{}) && math.Abs(hit.Normal.Dot(f.Pose().Heading())) < sideways:
		v.source = sideWall
	}
	return v
}

// nearest casts a cone, and returns its shortest ray.
func (e *echoMatcher) nearest(m *Map, cone raycast.Fan) raycast.Hit {
	m.Solids.Cast(cone, e.hits[:])
	nearest := len(e.hits) / 2
	for i := range e.hits {
		if e.hits[i].Range < e.hits[nearest].Range {
			nearest = i
		}
	}
	return e.hits[nearest]
}

// wallBehind looks past the nearest thing in a cone, which may be gone or too oblique to be heard, for a wall
// that faces the sonar at about the measured range. If there is none, it returns the nearest thing.
func (e *echoMatcher) wallBehind(m *Map, cone raycast.Fan, measured float64, first raycast.Hit) raycast.Hit {
	const facing = 0.97 // the cosine of 14°

	for i := range e.skip {
		e.skip[i] = max(0, measured-maxShortfall)
	}
	cone.Skip, cone.Depth = e.skip[:], 2*maxShortfall

	hit := e.nearest(m, cone)
	if geom.Finite(hit.Range) && surfaceOf(m.Structure, cone.From, &hit).MidWall && hit.Squareness() > facing {
		return hit
	}
	return first
}
