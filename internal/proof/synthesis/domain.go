package synthesis

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// domain is the planning domain: the spots at which a robot can stand between two actions, and all the
// actions.
type domain struct {
	*transition.Layout
	floor   *transition.Floor
	divided bool // a door or a lift that may shut lies on some way to a place

	spots    []spot // the layout's places, the start, and then the spots beside doors and lifts
	start    int    // the spot at which the robot starts
	actions  []action
	steps    [][]int           // each step's action, by mission and node; the next action gives the step up
	seconds  map[int][]float64 // the travel times between spots, filled in on demand
	roads    *floorplan.Roads  // to the spots, by nothing that may shut
	landings map[int][]int     // for each lift that may stop, the spots before it from the bottom up
}

type spot struct {
	msgs.Place
	at   floorplan.Position
	area int
}

// action is an action of a policy, with numbers for its names.
type action struct {
	policy.Action
	mission  int
	door     int
	from, to int // the spots on either side of a door or a lift; a goto has only to
}

// stop is the index of the action policy.Stop.
const stop = 0

func newDomain(l *transition.Layout) *domain {
	g := &domain{Layout: l, floor: l.Floors[0], start: len(l.Places), seconds: map[int][]float64{}}
	g.landings, g.divided = map[int][]int{}, slices.ContainsFunc(g.floor.Area, g.floor.BehindBarrier)
	for _, place := range l.Places {
		g.addSpot(place)
	}
	start := transition.StartOf(l.Robot)
	g.spots = append(g.spots, spot{start.Place(), start, 0})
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
		if g.Door(door).IsLift {
			g.addRides(door)
		} else {
			g.addPasses(door)
		}
	}
	for _, p := range l.Properties {
		for _, a := range p.Condition.Atoms {
			if (p.Kind == scenario.AfterEvery || p.Kind == scenario.Eventually) && a.Name == apl.At {
				g.addGoto(a.Argument)
			}
		}
	}
	for spot := 0; g.floor.Dock != transition.None && spot < len(g.spots); spot++ {
		if g.within(spot, g.floor.Dock) && g.mayStrand(spot, l.Closed) {
			g.addGoto(l.Places[g.floor.Dock].Name)
		}
	}
	return g
}

// addGoto adds the action that drives to one of the site's places, unless the domain has it.
func (g *domain) addGoto(place string) {
	goTo := action{Action: policy.Action{Kind: policy.Goto, Name: place}, to: g.Named(place)}
	if !slices.Contains(g.actions, goTo) {
		g.actions = append(g.actions, goTo)
	}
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
		g.addCrossing(policy.Pass, door, way[0], way[1])
	}
}

// addRides adds an action for each ride in a lift, between the stops at which the robot can get in and out.
func (g *domain) addRides(lift int) {
	for _, stop := range g.Site.Lift(g.Door(lift).Name).Stops {
		_, cabin := g.floor.Berth(floorplan.Cabin(&stop).Place())
		if before, found := g.floor.Before(&stop); found && g.floor.AreaAt(before) == cabin {
			g.landings[lift] = append(g.landings[lift], g.addSpot(before.Place()))
		}
	}
	for _, from := range g.landings[lift] {
		for _, to := range g.landings[lift] {
			if from != to {
				g.addCrossing(policy.Ride, lift, from, to)
			}
		}
	}
}

func (g *domain) addCrossing(kind string, door, from, to int) {
	end := g.spots[to]
	g.actions = append(g.actions, action{
		Action: policy.Action{
			Kind: kind, Name: g.Door(door).Name, To: geom.Point{X: end.X, Y: end.Y}, Floor: end.Floor,
		},
		door: door, from: from, to: to,
	})
}

// setbacks returns the spots at which the robot may be once a pass or a ride has failed. A lift that goes out
// of service on the way lets the robot out at its next stop.
func (g *domain) setbacks(a *action) []int {
	if a.Kind == policy.Pass {
		return []int{a.from}
	}
	return slices.DeleteFunc(slices.Clone(g.landings[a.door]), func(spot int) bool {
		return spot == a.to || spot < min(a.from, a.to) || spot > max(a.from, a.to)
	})
}

// crossing returns the seconds from the first spot of a pass or a ride to a spot at which it ends.
func (g *domain) crossing(a *action, end int) float64 {
	from, to, speed := g.spots[a.from].at, g.spots[end].at, g.Robot.Model.Speed.Linear
	if a.Kind == policy.Pass || end == a.from {
		return from.Distance(to.Point) / speed
	}
	lift := g.Site.Lift(a.Name)
	metres := from.Distance(lift.Stop(from.Floor).Cabin.Point) + to.Distance(lift.Stop(to.Floor).Cabin.Point)
	return metres/speed + floorplan.RideTime(lift, from.Floor, to.Floor)
}

// beside returns a spot on one side of a door, at which the robot is clear of it; or None.
func (g *domain) beside(door int, side float64) int {
	if at, found := g.floor.Beside(g.Door(door).Door, side); found {
		return g.addSpot(at.Place())
	}
	return transition.None
}

// travel returns the seconds from one spot to another spot that is within its reach. Poor floor counts
// for more, as it does in the deliberator.
func (g *domain) travel(from, to int) float64 {
	if g.roads == nil {
		var places []msgs.Place
		for _, s := range g.spots {
			places = append(places, s.Place)
		}
		g.roads = g.floor.Building.Roads(places, g.Dividers()...)
	}
	if g.seconds[from] == nil {
		for _, journey := range g.roads.From(g.spots[from].at) {
			g.seconds[from] = append(g.seconds[from], journey.Cost)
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

// mayStrand reports whether the robot could be cut off on its way from a spot to its dock, once the policy
// has ended. The navigator may then use any door that is not shut.
func (g *domain) mayStrand(spot int, shut regions.Doors) bool {
	if !g.within(spot, g.floor.Dock) {
		return true
	}
	from, dock := g.spots[spot].area, g.spots[g.floor.Dock].area
	return spot != g.floor.Dock && slices.ContainsFunc(g.floor.Stops(from, dock), func(area int) bool {
		return g.floor.Joins(from, area, shut) && !g.floor.Joins(area, dock, ^regions.Doors(0))
	})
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
