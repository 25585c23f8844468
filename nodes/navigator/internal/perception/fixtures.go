package perception

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

const (
	// A spot is a fixture once it has given fixtureEchoes echoes that showed no motion. It is forgotten
	// fixtureLife after its last.
	fixtureEchoes, fixtureLife = 12, 15 * time.Second

	maxFixtures = 128
)

// fixtures are the spots that a sonar keeps taking for people, though nothing moves there. A smooth or thin
// thing is heard only now and then, so its marks never settle, and each of its echoes seems new.
type fixtures []fixture

type fixture struct {
	at     geom.Point
	echoes int
	stamp  time.Duration
}

// explains reports whether an echo may have come from the spot.
func (f *fixture) explains(heard *ping) bool {
	const slack = 0.08 // m

	if math.Abs(heard.sensor.Distance(f.at)-heard.distance) > slack {
		return false
	}
	at := heard.sensor.ToLocal(f.at)
	return at.X > 0 && math.Abs(at.Y) < heard.cone*at.X
}

// hear takes in an echo that shows no motion, and reports whether it is from a fixture.
func (f *fixtures) hear(heard *ping) bool {
	*f = slices.DeleteFunc(*f, func(old fixture) bool { return (heard.stamp - old.stamp).Abs() > fixtureLife })
	for i := range *f {
		if spot := &(*f)[i]; spot.explains(heard) {
			spot.echoes, spot.stamp = spot.echoes+1, heard.stamp
			return spot.echoes > fixtureEchoes
		}
	}
	if len(*f) < maxFixtures {
		*f = append(*f, fixture{heard.sensor.FromLocal(geom.Point{X: heard.distance}), 1, heard.stamp})
	}
	return false
}

// clear forgets the spots from which something has been heard to move.
func (f *fixtures) clear(heard *ping) {
	*f = slices.DeleteFunc(*f, func(spot fixture) bool { return spot.explains(heard) })
}
