package planner

import (
	"math"
	"reflect"
	"testing"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
)

// dividedHall returns the lattice of a hall with a door across half of its width, and some places in it.
func dividedHall(places int) (*Lattice, []msgs.Place) {
	s := &site.Site{
		Bounds: geom.Box{Max: geom.Point{X: 8, Y: 6}},
		Doors: []site.Door{
			{Name: "half", Segment: geom.Segment{From: geom.Point{X: 4}, To: geom.Point{X: 4, Y: 3}}},
		},
	}
	l := NewLattice(staticmap.New(s, &robot.Model{
		Body: robot.Body{Radius: 0.2}, Lidar: &robot.Lidar{Span: 6, MaxRange: 10},
		Speed: robot.Motion{Linear: 0.5, Angular: 1}, Acceleration: robot.Motion{Linear: 1, Angular: 1},
	}))

	all := make([]msgs.Place, places)
	for i := range all {
		all[i] = msgs.Place{X: 1 + 6*float64(i)/float64(places), Y: 1 + float64(i%5), Radius: 0.3}
	}
	return l, all
}

func searchesBegun(r *Router) (count int) {
	for _, s := range r.searches {
		count += int(s.round)
	}
	return count
}

func TestLegsThatAreAskedForOneByOneShareASearchForEachStart(t *testing.T) {
	l, places := dividedHall(30)
	r := NewRouter(l)
	for i := range places {
		for _, from := range places {
			r.Routes(geom.Point{X: from.X, Y: from.Y}, places[i:i+1], nil)
		}
	}
	if got := searchesBegun(r); got != len(places) {
		t.Errorf("%d searches from %d starts", got, len(places))
	}
}

func TestARouteDoesNotDependOnWhatWasAskedBefore(t *testing.T) {
	l, places := dividedHall(maxKeptSearches)
	used := NewRouter(l)
	for i, place := range places {
		from := geom.Point{X: place.X, Y: place.Y}
		for _, avoid := range [][]int{nil, {0}} {
			goal := places[7*i%len(places):][:1]
			used.Routes(from, places[11*i%len(places):][:1], avoid)
			got, want := used.Routes(from, goal, avoid)[0], NewRouter(l).Routes(from, goal, avoid)[0]
			if !reflect.DeepEqual(got.Summary(), want.Summary()) {
				t.Fatalf("from %v avoiding %v: %+v, not %+v", from, avoid, got.Summary(), want.Summary())
			}
		}
	}
	if len(used.searches) != maxKeptSearches {
		t.Errorf("%d searches are kept", len(used.searches))
	}
}

func TestLegsToOnePlaceShareASearchThoughFewSearchesAreKept(t *testing.T) {
	l, places := dividedHall(30)
	r := NewRouter(l)
	r.capacity = minKeptSearches
	for _, from := range places[2:] {
		for _, to := range places[:2] {
			r.FromEitherEnd(geom.Point{X: from.X, Y: from.Y}, to)
		}
	}
	if got := searchesBegun(r); got > 4 {
		t.Errorf("%d searches for the legs to two places", got)
	}
}

// FromEitherEnd is sound only while this holds.
func TestTheLeastEffortBetweenTwoPlacesIsTheSameBothWays(t *testing.T) {
	l, places := dividedHall(10)
	first := l.at(geom.Point{X: places[0].X, Y: places[0].Y})
	out, back := search{lattice: l}, search{lattice: l}
	out.spreadFrom(first)
	for _, place := range places[1:] {
		other := l.at(geom.Point{X: place.X, Y: place.Y})
		back.spreadFrom(other)
		if to, from := out.visits[other].cost, back.visits[first].cost; math.Abs(float64(to-from)) > 0.01 {
			t.Errorf("the effort to %v is %g, and back %g", place, to, from)
		}
	}
}

func TestARouteThatIsFoundFromItsEndIsLikeOneFromItsStart(t *testing.T) {
	l, places := dividedHall(30)
	forward, either, goal := NewRouter(l), NewRouter(l), places[len(places)-5]
	for _, place := range places {
		from := geom.Point{X: place.X, Y: place.Y}
		got, want := either.FromEitherEnd(from, goal), forward.Routes(from, []msgs.Place{goal}, nil)[0]
		if got.Points[0].Point != from || math.Abs(got.Summary().Time/want.Summary().Time-1) > 0.05 {
			t.Errorf("from %v: %+v, not %+v", from, got.Summary(), want.Summary())
		}
	}

	inside, outside := geom.Point{X: 1, Y: 1}, msgs.Place{X: 20, Y: 1, Radius: 0.3}
	if !either.FromEitherEnd(inside, goal).Crosses(0) {
		t.Error("the straight route does not cross the door")
	}
	if either.FromEitherEnd(inside, outside) != nil || either.FromEitherEnd(geom.Point{X: 20}, goal) != nil {
		t.Error("a route leads off the map")
	}
}
