package localise

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
)

// LookAlikes returns the points, out of sight of a point, from which the map's walls look the same as from
// there. It searches the whole map for the view from the point, as a robot that was carried there would.
func (v *Viewer) LookAlikes(at geom.Point) (points []geom.Point) {
	const (
		rays, minBeams = 360, 20
		minShare       = 0.9 // of the score of the point itself
		apart          = 1.5 // m
	)

	var hits [rays]raycast.Hit
	v.m.Solids.Cast(raycast.Fan{From: at, Step: 2 * math.Pi / rays, Range: maxSilence}, hits[:])
	view := newTrail()
	for _, hit := range hits {
		if hit.Range < maxSilence {
			view.add(beam{from: at, ray: hit.Ray, length: hit.Range})
		}
	}
	if len(view.beams) < minBeams {
		return nil
	}

	here := geom.Pose{Point: at}
	s := search{origin: here, beams: view.beams}
	s.addPoints(s.beams, maxPoints, everyBeam)
	s.begin(v.m, globalScope, int(minOfBest*float64(s.coarseAtOrigin(v.m))))
	s.work(v.m, new(math.MaxInt))

	own := weighAll(v.m.Structure, s.beams, motionBetween(here, here))
	for _, c := range s.candidates {
		distinct := c.pose.Distance(at) > apart && !v.m.Clearance.Sees(at, c.pose.Point)
		for _, p := range points {
			distinct = distinct && !v.m.Clearance.Sees(p, c.pose.Point)
		}
		if distinct && c.score() >= minShare*own.score() &&
			!v.Refutes(here, c.pose, true) && !v.Refutes(c.pose, here, true) {
			points = append(points, c.pose.Point)
		}
	}
	return points
}
