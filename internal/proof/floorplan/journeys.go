package floorplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// Journey is the best way to a place. It counts each ride as RideTime does, and no other wait.
type Journey struct {
	Possible bool
	Time     float64 // s
	Cost     float64 // s, with poor floor counting for more, as it does in the deliberator
}

func (j Journey) then(next Journey) Journey {
	return Journey{j.Possible && next.Possible, j.Time + next.Time, j.Cost + next.Cost}
}

// improve replaces the journey by another, if that is better.
func (j *Journey) improve(other Journey) {
	if other.Possible && (!j.Possible || other.Cost < j.Cost) {
		*j = other
	}
}

// RideTime returns the seconds of a ride, with those for the lift to come from one end of its shaft to the
// other.
func RideTime(lift *site.Lift, from, to string) float64 {
	return (lift.Ride(lift.Stops[0].Floor, lift.Stops[len(lift.Stops)-1].Floor) + lift.Ride(from, to)).Seconds()
}

// Roads finds the journeys to some places, by ways that pass none of some barriers. It heeds one-way zones.
type Roads struct {
	building *Building
	avoid    []Barrier

	stops     []liftStop
	ends      []msgs.Place      // the cabins at the stops, and then the places
	fromCabin map[int][]Journey // the drives from each stop to the ends, filled in on demand
}

type liftStop struct {
	*site.Stop
	lift *site.Lift
}

// Roads returns the roads to some places.
func (b *Building) Roads(places []msgs.Place, avoid ...Barrier) *Roads {
	r := &Roads{building: b, avoid: avoid, fromCabin: map[int][]Journey{}}
	for i := range b.Site.Lifts {
		lift := &b.Site.Lifts[i]
		if slices.ContainsFunc(avoid, func(barrier Barrier) bool { return barrier.Name == lift.Name }) {
			continue
		}
		for j := range lift.Stops {
			if stop := &lift.Stops[j]; b.Fits(stop) {
				r.stops, r.ends = append(r.stops, liftStop{stop, lift}), append(r.ends, Cabin(stop).Place())
			}
		}
	}
	r.ends = append(r.ends, places...)
	return r
}

// From returns the journey from a position to each of the places. It is Dijkstra's search over the stops.
func (r *Roads) From(start Position) []Journey {
	best, settled := r.drives(start), make([]bool, len(r.stops))
	for {
		next := -1
		for i := range r.stops {
			if !settled[i] && best[i].Possible && (next < 0 || best[i].Cost < best[next].Cost) {
				next = i
			}
		}
		if next < 0 {
			return best[len(r.stops):]
		}
		settled[next] = true

		here := r.stops[next]
		if r.fromCabin[next] == nil {
			r.fromCabin[next] = r.drives(Cabin(here.Stop))
		}
		for i, drive := range r.fromCabin[next] {
			best[i].improve(best[next].then(drive))
		}
		for i, there := range r.stops {
			if there.lift == here.lift {
				ride := RideTime(here.lift, here.Floor, there.Floor)
				best[i].improve(best[next].then(Journey{true, ride, ride}))
			}
		}
	}
}

// drives returns the journey from a position to each end without a lift.
func (r *Roads) drives(start Position) []Journey {
	b := r.building
	var indices []int
	var places []msgs.Place
	for i, end := range r.ends {
		if b.Site.On(end.Floor) == b.Site.On(start.Floor) {
			indices, places = append(indices, i), append(places, end)
		}
	}

	doors := slices.DeleteFunc(b.doorsOn(start.Floor, r.avoid), func(door int) bool { return door < 0 })
	drives := make([]Journey, len(r.ends))
	for i, way := range b.Atlas(start.Floor).Detours(start.Point, places, doors) {
		if way.Possible {
			drives[indices[i]] = Journey{true, way.Time, way.Cost()}
		}
	}
	return drives
}

// RoundTrips returns the seconds from a base to each of some places and back, with nothing shut. They are 0
// for a place that has no way to it.
func (p *Plan) RoundTrips(base msgs.Place, places []msgs.Place) (seconds []float64) {
	b, homeward := p.building, p.building.Roads([]msgs.Place{base})
	start, _ := p.Berth(base)
	for i, out := range b.Roads(places).From(start) {
		back := out
		if out.Possible && b.Site.Directed() {
			at, _ := p.Berth(places[i])
			back = homeward.From(at)[0]
		}
		seconds = append(seconds, out.Time+back.Time)
	}
	return seconds
}

// Unreachable says why there is no way from a position to a place, even with every door open and every lift
// in service. It returns "" if there is a way. The text from names the position.
func (b *Building) Unreachable(start Position, place msgs.Place, from string) string {
	atlas, sameFloor := b.Atlas(place.Floor), b.Site.On(place.Floor) == b.Site.On(start.Floor)
	if sameFloor && !b.Site.Directed() && atlas.Reaches(start.Point, place) ||
		b.Site.Directed() && b.Roads([]msgs.Place{place}).From(start)[0].Possible {
		return ""
	}

	if sameFloor {
		return cmp.Or(b.ruledOut(start, place), "the map has no way from "+from+" to "+place.String())
	}

	if why := b.ruledOut(Position{place.Floor, geom.Point{X: place.X, Y: place.Y}}, place); why != "" {
		return why // the place itself is at fault
	}
	noWay := "no way by the lifts leads from " + from + " to " + place.String()
	if cause := b.deadEnd(start, place); cause != "" {
		return noWay + ": " + cause
	}
	return noWay
}

// ruledOut says why a floor has no way from a position to a place. It is empty for a place on another floor.
func (b *Building) ruledOut(start Position, place msgs.Place) string {
	if b.Site.On(place.Floor) != b.Site.On(start.Floor) {
		return ""
	}
	ways, _ := b.Atlas(place.Floor).Ways(start.Point, []msgs.Place{place})
	return ways[0].RuledOut
}

// deadEnd says why the drives that the robot could begin lead neither to a place nor to another lift. It is
// empty if no drive is ruled out.
func (b *Building) deadEnd(start Position, place msgs.Place) string {
	var stops []liftStop
	var cabins []msgs.Place
	for i := range b.Site.Lifts {
		for j := range b.Site.Lifts[i].Stops {
			stop := liftStop{&b.Site.Lifts[i].Stops[j], &b.Site.Lifts[i]}
			stops, cabins = append(stops, stop), append(cabins, Cabin(stop.Stop).Place())
		}
	}

	starts, journeys := []Position{start}, b.Roads(cabins).From(start)
	for i, stop := range stops {
		if journeys[i].Possible {
			starts = append(starts, Cabin(stop.Stop))
		}
	}
	why := func(end msgs.Place) (cause string) {
		for i := 0; i < len(starts) && cause == ""; i++ {
			cause = b.ruledOut(starts[i], end)
		}
		return cause
	}

	if cause := why(place); cause != "" {
		return cause
	}
	var causes []string
	for i, stop := range stops {
		if journeys[i].Possible {
			continue
		}
		if cause := why(cabins[i]); cause != "" {
			causes = append(causes, "at lift "+stop.lift.Name+", "+cause)
		}
	}
	return strings.Join(causes, "; ")
}
