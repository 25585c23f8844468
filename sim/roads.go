package sim

import (
	"fmt"
	"slices"
	"sync"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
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

// Planner finds routes on the map, as a navigator would.
type Planner interface {
	Ways(from geom.Point, places []msgs.Place, avoid ...int) ([]msgs.LegEstimate, [][]geom.Point)
	Round(p geom.Point, pitch float64) geom.Point
}

// Roads is a cache of the routes on a site. Coarse worlds may share it, across goroutines.
type Roads struct {
	planner Planner
	places  []msgs.Place
	doors   []site.Door

	mutex sync.Mutex
	cache map[trip]route
}

type trip struct {
	from  geom.Point
	to    msgs.Place
	avoid string // the indices of the doors to avoid, as text; empty for none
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
func NewRoads(planner Planner, s *site.Site) *Roads {
	r := &Roads{planner: planner, doors: s.Doors, cache: map[trip]route{}}
	for i := 0; i < len(s.Places) && len(s.Places) <= fewPlaces; i++ {
		r.places = append(r.places, task.Goal(s.Places[i]))
	}
	return r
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

	places := []msgs.Place{place}
	for _, other := range r.places {
		if _, ok := r.cache[trip{start, other, key.avoid}]; !ok && other != place {
			places = append(places, other)
		}
	}
	estimates, paths := r.planner.Ways(start, places, avoid...)
	for i, to := range places {
		found := route{estimates[i], paths[i], r.crossings(paths[i])}
		if !withPath && r.places == nil {
			found.path = nil
		}
		r.cache[trip{start, to, key.avoid}] = found
	}
	return r.cache[key]
}

// doorsNamed returns the indices of some doors.
func (r *Roads) doorsNamed(names []string) (doors []int) {
	for i, door := range r.doors {
		if slices.Contains(names, door.Name) {
			doors = append(doors, i)
		}
	}
	return doors
}

func (r *Roads) crossings(path []geom.Point) (crossings []doorCrossing) {
	for i := 1; i < len(path); i++ {
		for door := range r.doors {
			if r.doors[door].Gap(geom.Segment{From: path[i-1], To: path[i]}) == 0 {
				crossings = append(crossings, doorCrossing{door, float64(i) / float64(len(path)-1)})
			}
		}
	}
	return crossings
}
