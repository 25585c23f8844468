package facilities

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// The sizes of the goals at a lift, and the robot's gaps from its door, in metres.
const (
	cabinRadius, spotRadius = 0.3, 0.45

	// The robot is clear of a door with clearGap between its reach and the door's line. It leaves towards a
	// point at which that is exitGap.
	clearGap, exitGap = 0.12, 0.7
)

func placeAt(stop *site.Stop, p geom.Point, radius float64) msgs.Place {
	return msgs.Place{Floor: stop.Floor, X: p.X, Y: p.Y, Radius: radius}
}

// landing returns the place before a lift's door that journeys are estimated to and from.
func landing(stop *site.Stop, reach float64) msgs.Place {
	return placeAt(stop, stop.Threshold().FromLocal(geom.Point{X: -reach - exitGap}), spotRadius)
}

// waitingSpots returns places near a lift's door at which a robot leaves the way out free, the nearest first.
// Where the map has none, it returns the landing.
func waitingSpots(floor *site.Site, stop *site.Stop, reach float64) (spots []msgs.Place) {
	const (
		maxSpots        = 4
		furthest, pitch = 4.0, 0.2 // m
		wallGap         = 0.22     // m
		mateGap         = 0.6      // m between the bodies of robots on two spots
	)

	exit, threshold := landing(stop, reach), stop.Threshold()
	before := geom.Point{X: exit.X, Y: exit.Y}
	var candidates []geom.Point
	for out := reach + wallGap + clearGap; out <= furthest; out += pitch {
		for aside := -furthest; aside <= furthest; aside += pitch {
			candidates = append(candidates, threshold.FromLocal(geom.Point{X: -out, Y: aside}))
		}
	}
	slices.SortStableFunc(candidates, func(a, b geom.Point) int {
		return cmp.Compare(a.Distance(threshold.Point), b.Distance(threshold.Point))
	})

	solids, body := floor.Solids(), robot.Body{Radius: reach + wallGap}
	for _, p := range candidates {
		crowds := func(s msgs.Place) bool { return p.Distance(geom.Point{X: s.X, Y: s.Y}) < 2*reach+mateGap }
		inDoorway := func(d site.Door) bool { return d.Lift == "" && d.Distance(p) < 2*reach+mateGap }
		if len(spots) == maxSpots || slices.ContainsFunc(spots, crowds) || !floor.Bounds.Contains(p) ||
			floor.NoStoppingAt(p, reach+wallGap) || slices.ContainsFunc(floor.Doors, inDoorway) {
			continue
		}
		_, forbidden := floor.Forbids(p)
		if !forbidden && !solids.Touches(body, geom.Pose{Point: p}) && !floor.BehindWall(p, before) &&
			(floor.Map == nil || floor.Map.StateAt(p) == grid.Free) {
			spots = append(spots, placeAt(stop, p, spotRadius))
		}
	}
	if spots == nil {
		return []msgs.Place{exit}
	}
	return spots
}
