package floorplan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/msgs"
)

// ErrOneWay is the cause of the errors of CheckOneWay.
var ErrOneWay = errors.New("a proof takes every way to be two-way")

// landmark is somewhere that a journey may begin, end or be cut off.
type landmark struct {
	name  string
	place msgs.Place
	at    Position
	area  int
}

// CheckOneWay returns an error if one-way zones may leave a robot without a way that the plan has. They do
// not if each door can be passed both ways, and if within each area the robot can get to and fro between the
// places, the lifts and the sides of the doors. From anywhere on a way it can then go on to one of those.
func (p *Plan) CheckOneWay(places []msgs.Place) error {
	if !slices.ContainsFunc(p.building.Site.Zones, isOneWay) {
		return nil
	}

	var marks []landmark
	for _, place := range places {
		marks = append(marks, p.landmark(place.String(), place))
	}
	for i, barrier := range p.barriers {
		if !slices.ContainsFunc(p.Areas, func(a regions.Area) bool { return a.Doors.Has(i) }) {
			continue
		}
		sides, err := p.sides(i, barrier)
		if err != nil {
			return err
		}
		marks = append(marks, sides...)
	}
	return p.checkAreas(marks)
}

func (p *Plan) landmark(name string, place msgs.Place) landmark {
	at, area := p.Berth(place)
	return landmark{name, place, at, area}
}

// sides returns the cabins of a lift, or the two sides of a door if that can be passed both ways.
func (p *Plan) sides(index int, barrier Barrier) (marks []landmark, err error) {
	if barrier.IsLift {
		for _, stop := range p.building.Site.Lift(barrier.Name).Stops {
			marks = append(marks, p.landmark(barrier.String()+" on "+stop.Floor, Cabin(&stop).Place()))
		}
		return marks, nil
	}

	for _, side := range []float64{1, -1} {
		spot, found := p.Beside(barrier.Door, side)
		if !found {
			return nil, fmt.Errorf("%s has no room beside it from which to check the one-way zones, and %w",
				barrier, ErrOneWay)
		}
		marks = append(marks, p.landmark(spot.Place().String()+" beside "+barrier.String(), spot.Place()))
	}
	return marks, p.checkToAndFro(marks, slices.Delete(slices.Clone(p.barriers), index, index+1))
}

// checkAreas checks the ways among the landmarks of each area, and the way to them from the start.
func (p *Plan) checkAreas(marks []landmark) error {
	for i, area := range p.Areas {
		within := slices.DeleteFunc(slices.Clone(marks), func(m landmark) bool { return m.area != i })
		if len(within) == 0 {
			continue
		}
		if area.Doors != 0 { // a place in a doorway is to be reached from a side of its door
			within = append(within, p.neighbours(area, marks)...)
		}
		var shut []Barrier
		for j, barrier := range p.barriers {
			if !area.Doors.Has(j) {
				shut = append(shut, barrier)
			}
		}

		if err := p.checkToAndFro(within, shut); err != nil {
			return err
		}
		if i == 0 && !p.building.Roads([]msgs.Place{within[0].place}, shut...).From(p.start)[0].Possible {
			return noWay("the robot's start", within[0].name)
		}
	}
	return nil
}

func (p *Plan) neighbours(area regions.Area, marks []landmark) []landmark {
	return slices.DeleteFunc(slices.Clone(marks), func(m landmark) bool {
		return !slices.Contains(area.Next, m.area)
	})
}

// checkToAndFro checks that there is a way from the first landmark to each other, and back.
func (p *Plan) checkToAndFro(marks []landmark, shut []Barrier) error {
	var places []msgs.Place
	for _, m := range marks {
		places = append(places, m.place)
	}
	hub, homeward := marks[0], p.building.Roads(places[:1], shut...)
	for i, out := range p.building.Roads(places, shut...).From(hub.at) {
		if !out.Possible {
			return noWay(hub.name, marks[i].name)
		}
		if !homeward.From(marks[i].at)[0].Possible {
			return noWay(marks[i].name, hub.name)
		}
	}
	return nil
}

func noWay(from, to string) error {
	return fmt.Errorf("one-way zones may leave no way from %s to %s, and %w", from, to, ErrOneWay)
}
