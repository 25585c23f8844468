// Package raycast does ray casting and collision checking in a set of solid things: it says what a fan of
// rays hits, and whether a footprint touches anything. The simulator asks about the true world, and the
// navigator about its map; a scene does not know which it is.
package raycast

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
)

// Scene is a set of solid things. Its methods change nothing.
type Scene struct {
	Segments []geom.Segment
	Circles  []geom.Circle

	raster *raster
}

// New returns a scene of walls, and of a map's occupied cells if there is a map.
func New(occupancy *grid.Occupancy, walls []geom.Segment) Scene {
	scene := Scene{Segments: walls}
	if occupancy != nil {
		scene.raster = newRaster(occupancy)
	}
	return scene
}

// NearestCell returns the centre of the nearest occupied cell that is on a surface, if there is one within
// reach metres of a point. It also returns the side of a cell, in metres.
func (s *Scene) NearestCell(near geom.Point, reach float64) (centre geom.Point, size float64, found bool) {
	if s.raster == nil {
		return centre, 0, false
	}
	for x, y := range s.raster.occupiedNear(near, reach) {
		middle := s.raster.Corner(x, y).Towards(s.raster.Corner(x+1, y+1), 0.5)
		if distance := middle.Distance(near); distance < reach && s.raster.onSurface(x, y) {
			centre, reach, found = middle, distance, true
		}
	}
	return centre, s.raster.Resolution, found
}

// Touches reports whether a body at a pose meets anything solid.
func (s *Scene) Touches(body robot.Body, pose geom.Pose) bool {
	reach := body.Reach()
	meets := func(segment geom.Segment) bool {
		return segment.Distance(pose.Point) <= reach && body.Touches(pose, segment)
	}

	for _, segment := range s.Segments {
		if meets(segment) {
			return true
		}
	}
	for _, circle := range s.Circles {
		if circle.Centre.Distance(pose.Point) <= reach+circle.Radius &&
			body.Gap(pose.ToLocal(circle.Centre)) <= circle.Radius {
			return true
		}
	}
	if s.raster == nil {
		return false
	}

	r := s.raster
	for x, y := range r.occupiedNear(pose.Point, reach) {
		cell := geom.Polygon{r.Corner(x, y), r.Corner(x+1, y), r.Corner(x+1, y+1), r.Corner(x, y+1)}
		for i := range cell {
			if meets(cell.Edge(i)) {
				return true
			}
		}
	}
	return r.StateAt(pose.Point) == grid.Occupied
}
