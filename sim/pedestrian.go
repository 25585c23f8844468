package sim

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
)

// A person's legs are discs of legRadius metres, legSpread metres to each side. At a full stride each swings
// legSwing metres to and fro, once in strideLength metres.
const legRadius, legSpread, legSwing, strideLength = 0.06, 0.09, 0.3, 1.4

// gait is the state of a person's legs.
type gait struct {
	facing geom.Point
	phase  float64 // rad
	swing  float64 // m
}

// step takes in a step of the simulation, in which the person has moved.
func (g *gait) step(moved geom.Point) {
	const fullSpeed, easing = 1.3, 0.1 // m/s, and the share by which a step changes the swing

	length := moved.Length()
	if length > 0 {
		g.facing = g.facing.Towards(moved.Unit(), easing).Unit()
	}
	g.phase += 2 * math.Pi * length / strideLength
	g.swing += easing * (legSwing*min(1, length/step.Seconds()/fullSpeed) - g.swing)
}

// legs returns the legs of a person at a point.
func (g *gait) legs(at geom.Point) [2]geom.Circle {
	facing := g.facing
	if facing == (geom.Point{}) {
		facing = geom.Point{X: 1}
	}
	off := geom.Point{X: g.swing * math.Sin(g.phase), Y: legSpread}.Turn(facing)
	return [...]geom.Circle{{Centre: at.Add(off), Radius: legRadius}, {Centre: at.Sub(off), Radius: legRadius}}
}

// replay moves a person along a recorded track, and reports whether a contact with the robot has begun. Such
// a person does not yield, and so passes through a robot that is in the way.
func (w *walker) replay(now time.Duration, gapTo func(geom.Circle) float64) (contact bool) {
	at, present := w.Track.At(now)
	if w.present && present {
		w.gait.step(at.Sub(w.at))
	}
	w.at, w.present = at, present
	if !present {
		return false
	}

	gap := gapTo(geom.Circle{Centre: at, Radius: w.Radius})
	for _, leg := range w.gait.legs(at) {
		gap = min(gap, gapTo(leg))
	}
	return w.touch(gap)
}
