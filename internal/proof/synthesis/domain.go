package synthesis

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// domain is the planning domain: the spots at which a robot can stand between two actions, and all the
// actions.
type domain struct {
	*transition.Layout
	floor *transition.Floor

	spots   []spot // the layout's places, the start, and then the spots beside doors
	start   int    // the spot at which the robot starts
	actions []action
	steps   [][]int           // each step's action, by mission and node; the next action gives the step up
	seconds map[int][]float64 // the travel times between spots, filled in on demand
}

type spot struct {
	msgs.Place
	at   geom.Point
	area int
}

// action is an action of a policy, with numbers for its names.
type action struct {
	policy.Action
	mission  int
	door     int
	from, to int // the spots on either side of a door; a goto has only to
}

// stop is the index of the action policy.Stop.
const stop = 0

func newDomain(l *transition.Layout) *domain {
	g := &domain{Layout: l, floor: l.Floors[0], start: len(l.Places), seconds: map[int][]float64{}}
	for _, place := range l.Places {
		g.addSpot(place)
	}
	start := l.Robot.Start.Point
	g.spots = append(g.spots, spot{msgs.Place{X: start.X, Y: start.Y, Radius: site.DefaultRadius}, start, 0})
	g.actions = []action{{Action: policy.Action{Kind: policy.Stop}}}

	for i, e := range l.Errands {
		g.steps = append(g.steps, nil)
		for node := range e.Tree.Nodes {
			g.steps[i] = append(g.steps[i], len(g.actions))
			for _, kind := range []string{policy.Step, policy.GiveUp} {
				a := policy.Action{Kind: kind, Name: e.Tree.Describe(node), Mission: e.Name, Node: node}
				g.actions = append(g.actions, action{Action: a, mission: i})
			}
		}
	}
	for door := range (l.MayClose &^ l.Closed).All {
		g.addPasses(door)
	}
	for _, p := range l.Properties {
		for _, a := range p.Condition.Atoms {
			goTo := action{Action: policy.Action{Kind: policy.Goto, Name: a.Argument}}
			if p.Kind != scenario.AfterEvery && p.Kind != scenario.Eventually || a.Name != apl.At {
				continue
			}
			goTo.to = l.Named(a.Argument)
			if !slices.Contains(g.actions, goTo) {
				g.actions = append(g.actions, goTo)
			}
		}
	}
	return g
}

func (g *domain) addSpot(place msgs.Place) int {
	at, area := g.floor.Berth(place)
	g.spots = append(g.spots, spot{place, at, area})
	return len(g.spots) - 1
}

// addPasses adds an action for each way through a door, if the door has room on both sides and joins two
// areas by itself.
func (g *domain) addPasses(door int) {
	near, far := g.beside(door, 1), g.beside(door, -1)
	if near == transition.None || far == transition.None {
		return
	}
	if a, b := g.spots[near].area, g.spots[far].area; a != b && !g.floor.Joins(a, b, ^regions.Doors(1<<door)) {
		return
	}

	for _, way := range [][2]int{{near, far}, {far, near}} {
		to := g.spots[way[1]]
		g.actions = append(g.actions, action{
			Action: policy.Action{Kind: policy.Pass, Name: g.Door(door).Name, To: geom.Point{X: to.X, Y: to.Y}},
			door:   door, from: way[0], to: way[1],
		})
	}
}

// beside returns a spot on one side of a door, at which the robot is clear of it; or None.
func (g *domain) beside(door int, side float64) int {
	d, reach := g.Door(door), g.Robot.Model.Body.Reach()
	for _, gap := range []float64{0.8, 0.6, 0.45, 0.35} { // m; each is more than a goto's radius
		p := d.Middle().Add(d.To.Sub(d.From).Unit().Left().Scale(side * (reach + gap)))
		p = geom.Point{X: math.Round(100*p.X) / 100, Y: math.Round(100*p.Y) / 100}
		place := msgs.Place{X: p.X, Y: p.Y, Radius: site.DefaultRadius}

		if _, area := g.floor.Berth(place); area != regions.Nowhere && g.floor.Areas[area].Doors == 0 &&
			g.floor.Sees(d.Middle(), p) {
			return g.addSpot(place)
		}
	}
	return transition.None
}

// travel returns the seconds from one spot to another spot that is within its reach. Poor floor counts
// for more, as it does in the deliberator.
func (g *domain) travel(from, to int) float64 {
	if g.seconds[from] == nil {
		var places []msgs.Place
		for _, s := range g.spots {
			places = append(places, s.Place)
		}
		for _, way := range g.floor.Atlas.Detours(g.spots[from].at, places, g.Doors[:g.Dividing]) {
			cost := 0.0
			if way.Possible {
				cost = way.Cost()
			}
			g.seconds[from] = append(g.seconds[from], cost)
		}
	}
	if from == to {
		return 0
	}
	return g.seconds[from][to]
}

// within reports whether the robot can get from one spot to another through no door that may shut.
func (g *domain) within(from, to int) bool {
	return g.floor.Joins(g.spots[from].area, g.spots[to].area, ^regions.Doors(0))
}

// failsIfShut reports whether a mission fails because some shut doors cut its places off from the start.
func (g *domain) failsIfShut(e *transition.Errand, shut regions.Doors) bool {
	work := transition.Work{Progress: e.Tree.Start()}
	for node, place := range e.Place {
		if place != transition.None && !g.floor.Joins(0, g.spots[place].area, shut) &&
			slices.Contains(e.Tree.Remaining(work.Progress), node) {
			e.Finish(&work, node, false)
		}
	}
	return e.Status(&work) == transition.Failed
}
