package navigator

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
	"github.com/milou-robot/milou/nodes/navigator/internal/mapchange"
)

// Survey works out from the map alone how well a robot could localise at a place.
type Survey struct {
	atlas  *Atlas
	viewer *localise.Viewer
	flood  *planner.Flood
}

// Survey returns a survey of the atlas's site. It is nil for a site with no map and no walls.
func (a *Atlas) Survey() *Survey {
	c := a.costmap
	if c.Blank() {
		return nil
	}
	m := localiserMap(c, mapchange.New(c.Site, nil, msgs.MapChanges{}))
	return &Survey{a, localise.NewViewer(&m, c.Model), planner.NewFlood(a.lattice)}
}

// RadiusNeeded returns the least radius, in metres, at which the robot could be sure to be at a place. It is
// 0 if the sensors measure the position there. Otherwise the robot must come by dead reckoning from the
// nearest point at which they do, which is the given metres away. That is +Inf if the robot would find none.
func (s *Survey) RadiusNeeded(place msgs.Place) (radius, fromFix float64) {
	goal := s.atlas.lattice.Goal(place)
	if !goal.Fits {
		return 0, 0
	}

	s.flood.Begin(goal.Target, &planner.Closures{}, furthestFix)
	var measured [4]bool // by axis, 45° apart; two that are at right angles will do
	pinned := func() bool { return measured[0] && measured[2] || measured[1] && measured[3] }
	toAny, budget := furthestFix, planner.Budget(math.MaxInt)
	for at, found := goal.Target, true; found && !pinned(); at, found, _ = s.flood.Next(&budget) {
		for i := range measured {
			along, _ := s.viewer.Measures(at, geom.Direction(float64(i)*math.Pi/4), false)
			if along && !measured[i] {
				measured[i] = true
				fromFix = max(fromFix, at.Distance(goal.Target))
				toAny = min(toAny, fromFix)
			}
		}
	}

	if !pinned() {
		fromFix = math.Inf(1)
	}
	if fromFix < lookoutSpacing {
		return 0, 0
	}
	// The advice must hold for a robot that has not yet learned how its wheels err. A sonar learns that slowly.
	caution := 1.5
	if s.atlas.costmap.Model.Lidar == nil {
		caution = 2
	}
	return monitor.RadiusFor(caution * localise.Drift(min(fromFix, furthestFix), toAny)), fromFix
}

// LookAlikes returns the points in other rooms from which the building looks the same as from a point.
func (s *Survey) LookAlikes(at geom.Point) []geom.Point { return s.viewer.LookAlikes(at) }

// InSight reports whether nothing on the map stands between two points.
func (s *Survey) InSight(from, to geom.Point) bool {
	return s.atlas.costmap.SolidClearance.Sees(from, to)
}
