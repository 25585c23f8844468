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
	// roadPitch is how finely the start of a way is told from another, in metres.
	roadPitch = 0.4

	// maxRoads are kept. One more clears them all.
	maxRoads = 50_000

	// Up to fewPlaces of a site, the ways to all are found along with any one.
	fewPlaces = 32
)

// Planner finds ways on the map, as a navigator would.
type Planner interface {
	Ways(from geom.Point, places []msgs.Place) ([]msgs.LegEstimate, [][]geom.Point)
	Round(p geom.Point, pitch float64) geom.Point
}

// Roads keeps the ways of a site for coarse worlds, which may share it.
type Roads struct {
	planner Planner
	places  []msgs.Place
	doors   []site.Door

	mutex sync.Mutex
	kept  map[trip]road
}

type trip struct {
	from geom.Point
	to   msgs.Place
}

type road struct {
	msgs.LegEstimate
	path  []geom.Point
	gates []gate // in order
}

// gate is a door on a road, so far along it.
type gate struct {
	door  int
	share float64
}

// NewRoads returns roads of which none has been found yet.
func NewRoads(planner Planner, s *site.Site) *Roads {
	r := &Roads{planner: planner, doors: s.Doors, kept: map[trip]road{}}
	for i := 0; i < len(s.Places) && len(s.Places) <= fewPlaces; i++ {
		r.places = append(r.places, task.Goal(s.Places[i]))
	}
	return r
}

// from returns the roads from a point to some places.
func (r *Roads) from(start geom.Point, places []msgs.Place) []road {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.kept) > maxRoads {
		clear(r.kept)
	}

	roads := make([]road, len(places))
	for i, place := range places {
		var known bool
		if roads[i], known = r.kept[trip{start, place}]; !known {
			r.find(start, slices.Concat(places[i:], r.places))
			roads[i] = r.kept[trip{start, place}]
		}
	}
	return roads
}

func (r *Roads) find(start geom.Point, places []msgs.Place) {
	places = slices.DeleteFunc(places, func(p msgs.Place) bool {
		_, known := r.kept[trip{start, p}]
		return known
	})
	estimates, paths := r.planner.Ways(start, places)
	for i, place := range places {
		r.kept[trip{start, place}] = road{estimates[i], paths[i], r.gates(paths[i])}
	}
}

func (r *Roads) gates(path []geom.Point) (gates []gate) {
	for i := 1; i < len(path); i++ {
		for door := range r.doors {
			if r.doors[door].Gap(geom.Segment{From: path[i-1], To: path[i]}) == 0 {
				gates = append(gates, gate{door, float64(i) / float64(len(path)-1)})
			}
		}
	}
	return gates
}
