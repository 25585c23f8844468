// Package scene answers two questions about a set of solid things: what a fan
// of rays hits, and whether a body touches anything. The simulator asks them
// of the true world and the navigator of its map; a scene does not know which
// it is.
package scene

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/robot"
	"github.com/milou-robot/milou/internal/site"
)

// Scene is a set of solid things. Its methods change nothing.
type Scene struct {
	Segments []geom.Segment
	Circles  []geom.Circle

	raster *raster
}

// Of returns the walls and occupied cells of a site.
func Of(s *site.Site) Scene {
	scene := Scene{Segments: s.Walls}
	if s.Map != nil {
		scene.raster = newRaster(s.Map)
	}
	return scene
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
			body.Gap(pose.Inner(circle.Centre)) <= circle.Radius {
			return true
		}
	}
	return s.raster != nil && s.raster.meets(pose.Point, reach, meets)
}
