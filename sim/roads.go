package sim

import (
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

	// fewPlaces is the most places that a site may have for each search to find the routes to all of them.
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
	from geom.Point
	to   msgs.Place
}

// route is a planned path, with its estimate.
type route struct {
	msgs.LegEstimate
	path      []geom.Point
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

// from returns the route from a point to each of the places.
func (r *Roads) from(start geom.Point, places []msgs.Place) []route {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.cache) > maxRoads {
		clear(r.cache)
	}

	roads := make([]route, len(places))
	for i, place := range places {
		var known bool
		roads[i], known = r.cache[trip{start, place}]
		if !known {
			r.find(start, slices.Concat(places[i:], r.places))
			roads[i] = r.cache[trip{start, place}]
		}
	}
	return roads
}

// avoiding returns the route from a point to a place that passes none of the named doors.
func (r *Roads) avoiding(start geom.Point, place msgs.Place, names []string) route {
	var doors []int
	for i, door := range r.doors {
		if slices.Contains(names, door.Name) {
			doors = append(doors, i)
		}
	}
	if doors == nil {
		return r.from(start, []msgs.Place{place})[0]
	}
	estimates, paths := r.planner.Ways(start, []msgs.Place{place}, doors...)
	return route{estimates[0], paths[0], r.crossings(paths[0])}
}

func (r *Roads) find(start geom.Point, places []msgs.Place) {
	places = slices.DeleteFunc(places, func(p msgs.Place) bool {
		_, known := r.cache[trip{start, p}]
		return known
	})
	estimates, paths := r.planner.Ways(start, places)
	for i, place := range places {
		r.cache[trip{start, place}] = route{estimates[i], paths[i], r.crossings(paths[i])}
	}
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
