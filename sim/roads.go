package sim

import (
	"fmt"
	"sync"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

const (
	// roadPitch is the spacing, in metres, of the grid to which the start of a route is rounded.
	roadPitch = 0.4

	// maxRoads is how many routes the cache holds. It is cleared when it has more.
	maxRoads = 50_000

	// fewPlaces is the most places that a site may have for each search to find the routes to all of them,
	// and for the cache to keep the path of every route.
	fewPlaces = 32
)

// Planner holds the graph of each floor, as a navigator would.
type Planner interface {
	RoutesOn(floor string) *planner.Lattice
}

// Roads is a cache of the routes on a site. Coarse worlds may share it, across goroutines.
type Roads struct {
	site   *site.Site
	floors []*Roads // none unless the site has floors

	lattice *planner.Lattice
	places  []msgs.Place

	mutex  sync.Mutex
	router *planner.Router
	cache  map[trip]route

	oneRun bool // see ServeOneRun
}

type trip struct {
	from  geom.Point
	to    msgs.Place
	avoid string // the numbers of the doors and zones to avoid, as text; empty for none
}

// route is a planned path, with its estimate.
type route struct {
	msgs.LegEstimate
	path      []geom.Point   // nil if only the estimate has been asked for
	crossings []doorCrossing // in order along the path
}

// doorCrossing is a door on a route.
type doorCrossing struct {
	door  int     // the door's index in the site
	share float64 // how far along the route the door is, from 0 to 1
}

// NewRoads returns an empty cache.
func NewRoads(p Planner, s *site.Site) *Roads {
	r := &Roads{site: s, lattice: p.RoutesOn(s.Floor), cache: map[trip]route{}}
	r.router = planner.NewRouter(r.lattice)
	for _, floor := range s.Floors {
		r.floors = append(r.floors, NewRoads(p, floor))
	}
	for i := 0; i < len(s.Places) && len(s.Places) <= fewPlaces; i++ {
		r.places = append(r.places, task.Goal(s.Places[i]))
	}
	return r
}

// ServeOneRun says that the roads will not be shared between runs. On a site with many places they then
// search from either end of a leg, which spares most searches on a large floor. An estimate then depends a
// little on the order of the requests, which is fixed only within one run.
func (r *Roads) ServeOneRun() {
	r.oneRun = true
	for _, floor := range r.floors {
		floor.oneRun = true
	}
}

func (r *Roads) on(floor string) *Roads {
	if len(r.floors) == 0 {
		return r
	}
	return r.floors[r.site.Level(floor)]
}

// estimate returns the route from a point to a place that passes none of the doors to avoid. The route may
// lack its path, as few of the routes that are estimated are ever driven.
func (r *Roads) estimate(start geom.Point, place msgs.Place, avoid []int) route {
	return r.lookUp(start, place, avoid, false)
}

// plan is like estimate, but a route that is possible has its path.
func (r *Roads) plan(start geom.Point, place msgs.Place, avoid []int) route {
	return r.lookUp(start, place, avoid, true)
}

func (r *Roads) lookUp(start geom.Point, place msgs.Place, avoid []int, withPath bool) route {
	key := trip{from: start, to: place}
	if len(avoid) > 0 {
		key.avoid = fmt.Sprint(avoid)
	}

	r.mutex.Lock()
	defer r.mutex.Unlock()
	known, ok := r.cache[key]
	if ok && (!withPath || known.path != nil || !known.Direct.Possible) {
		return known
	}
	if len(r.cache) > maxRoads {
		clear(r.cache)
	}

	if r.oneRun && r.places == nil && len(avoid) == 0 && !withPath {
		found := r.describe(start, place, r.router.FromEitherEnd(start, place))
		r.cache[key] = found
		return found
	}

	places := []msgs.Place{place}
	for _, other := range r.places {
		if _, ok := r.cache[trip{start, other, key.avoid}]; !ok && other != place {
			places = append(places, other)
		}
	}
	for i, planned := range r.router.Routes(start, places, avoid) {
		found := r.describe(start, places[i], planned)
		if withPath || r.places != nil {
			found.path = planned.Positions()
		}
		r.cache[trip{start, places[i], key.avoid}] = found
	}
	return r.cache[key]
}

// describe returns the estimate and the doors of a planner's route, which is nil if there is no way.
func (r *Roads) describe(start geom.Point, place msgs.Place, planned *planner.Route) route {
	found := route{LegEstimate: r.router.Estimate(start, place, planned)}
	if planned == nil {
		return found
	}
	for _, c := range planned.Doors {
		share := float64(c.Index) / float64(len(planned.Points)-1)
		found.crossings = append(found.crossings, doorCrossing{c.Door, share})
	}
	return found
}
