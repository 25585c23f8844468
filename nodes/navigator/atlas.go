package navigator

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/mapchange"
)

// Atlas is the static costmap and planner graph of a site, for one model of robot. It takes
// a while to build and never changes, so navigators can share one. The methods of a building's atlas are
// about its first floor.
type Atlas struct {
	site   *site.Site
	floors []*Atlas // none unless the site has floors

	costmap *staticmap.Costmap
	lattice *planner.Lattice
}

// NewAtlas builds the atlas of a site for a model of robot.
func NewAtlas(s *site.Site, model *robot.Model) *Atlas {
	a := &Atlas{site: s}
	for _, floor := range s.Floors {
		a.floors = append(a.floors, NewAtlas(floor, model))
	}
	if len(a.floors) > 0 {
		a.costmap, a.lattice = a.floors[0].costmap, a.floors[0].lattice
		return a
	}
	a.costmap = staticmap.New(s, model)
	a.lattice = planner.NewLattice(a.costmap)
	return a
}

// On returns the atlas of one floor, as site.On does its site.
func (a *Atlas) On(floor string) *Atlas {
	if len(a.floors) == 0 {
		return a
	}
	return a.floors[a.site.Level(floor)]
}

// RoutesOn implements sim.Planner.
func (a *Atlas) RoutesOn(floor string) *planner.Lattice { return a.On(floor).lattice }

// NewRouter returns a router on the atlas, for a caller that asks about the same starts again and again.
func (a *Atlas) NewRouter() *planner.Router { return planner.NewRouter(a.lattice) }

// Reaches reports whether the map has a way from a point to a place.
func (a *Atlas) Reaches(from geom.Point, place msgs.Place) bool {
	return a.lattice.Connects(from, a.lattice.Goal(place))
}

// Divide cuts the floor that can be reached from a point into areas, at some of the site's doors. The
// plan's swerves are those of the routes on directed, which is this atlas with any one-way zones.
func (a *Atlas) Divide(from geom.Point, doors []int, directed *Atlas) *regions.Plan {
	return a.lattice.Divide(from, doors, directed.lattice)
}

// Ways returns what a navigator would estimate for going from a point to some places with
// every door open but those to avoid, and the points of each route.
func (a *Atlas) Ways(from geom.Point, places []msgs.Place, avoid ...int) ([]msgs.LegEstimate,
	[][]geom.Point) {
	return a.NewRouter().Ways(from, places, avoid)
}

// Detours returns the way from a point to each place that passes none of the doors to avoid.
func (a *Atlas) Detours(from geom.Point, places []msgs.Place, avoid []int) (ways []msgs.WaySummary) {
	for _, r := range a.NewRouter().Routes(from, places, avoid) {
		ways = append(ways, r.Summary())
	}
	return ways
}

// Atlas returns the atlas that the navigator has now.
func (n *Node) Atlas() *Atlas { return n.atlas }

// SetAtlas changes to a newer map of the same site, in the same frame. The robot
// keeps its pose, its goal and what it has sensed.
func (n *Node) SetAtlas(atlas *Atlas) {
	n.changes = n.learned.latest()
	n.openMap(atlas.On(n.costmap.Site.Floor))

	if g := n.active; g != nil && g.state != msgs.StateArrived && !g.malformed {
		g.errand = n.lattice.Goal(g.errand.Place)
		g.goal, g.looking, g.inspection, g.aside = g.errand, false, inspection{}, standingClear{}
		n.plan(g, monitor.Trouble{})
		g.replanReason = "the map has changed"
		if !g.passing.coasting {
			n.planOnward(g)
		}
	}
}

// openMap has the robot localise, perceive and plan on the atlas of its floor.
func (n *Node) openMap(atlas *Atlas) {
	s := n.sensors
	n.learned.kept, s.costmap = n.changes, atlas.costmap.Fork()
	s.changes = mapchange.New(s.costmap.Site, s.costmap.Structure, n.learned.kept)
	s.belief.SetMap(localiserMap(s.costmap, s.changes))
	s.perception.SetCostmap(s.costmap)
	n.useAtlas(atlas, s.costmap)
}

// useAtlas builds everything that plans on an atlas, given a fork of its costmap.
func (n *Node) useAtlas(atlas *Atlas, fork *staticmap.Costmap) {
	n.atlas = atlas
	n.costmap, n.lattice = fork, atlas.lattice.Fork(fork)
	n.memory = planner.NewMemory(n.lattice, n.experience)
	n.planner, n.prospect, n.onwardPlanner, n.inquiry = planner.NewPlanner(n.lattice), nil, nil, inquiry{}
	n.learned.start(n.sensors, n.memory)
	n.field = n.newLocalField()
	n.sightings.Memory, n.memory.Admitted = n.memory, n.building.admitted
	n.estimates.Use(fork.Site, n.memory)
	if t := n.team; t != nil {
		t.holdPosition()
		t.SetCostmap(fork)
		t.planner = planner.NewTrafficPlanner(n.lattice)
	}
}
