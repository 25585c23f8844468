package navigator

import (
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/navfield"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

// Atlas is a site that is prepared for one model of robot. It takes a while to
// make and never changes, so navigators can share one.
type Atlas struct {
	chart   *staticmap.Chart
	lattice *planner.Lattice
}

// NewAtlas prepares a site.
func NewAtlas(s *site.Site, model *robot.Model) *Atlas {
	c := staticmap.New(s, model)
	return &Atlas{c, planner.NewLattice(c)}
}

// Reaches reports whether the map has a way from a point to a place.
func (a *Atlas) Reaches(from geom.Point, place msgs.Place) bool {
	return a.lattice.Connects(from, a.lattice.Goal(place))
}

// Divide returns the floor that can be reached from a point, as some of the site's doors divide it.
func (a *Atlas) Divide(from geom.Point, doors []int) *regions.Plan {
	return a.lattice.Divide(from, doors)
}

// SetAtlas changes to a newer map of the same site, in the same frame. The robot
// keeps its pose, its goal and what it has sensed.
func (n *Node) SetAtlas(atlas *Atlas) {
	n.open(atlas)
	n.senses.chart = atlas.chart
	n.senses.filter.Remap(&atlas.chart.Solids)
	n.senses.search = nil
	n.senses.perception.Rechart(atlas.chart)

	if p := n.pursuit; p != nil && p.state != msgs.StateArrived && !p.malformed {
		p.goal = n.lattice.Goal(p.goal.Place)
		n.plan(p, monitor.Trouble{})
		p.chance = "the map has changed"
	}
}

// open makes all that plans on an atlas.
func (n *Node) open(atlas *Atlas) {
	n.chart, n.lattice, n.memory = atlas.chart, atlas.lattice, planner.NewMemory(atlas.lattice, n.experience)
	n.planner = planner.NewPlanner(atlas.lattice)
	n.field, n.nextField = navfield.New(atlas.chart), navfield.New(atlas.chart)
	n.estimates.estimator, n.estimates.begun = planner.NewEstimator(n.memory), false
	if t := n.team; t != nil {
		t.standFast()
		t.Chart, t.scout = atlas.chart, planner.NewScout(atlas.lattice)
	}
}
