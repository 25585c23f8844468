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

// CheckOneWay returns an error if one-way zones may leave a robot without a way that the plan has. The
// landmarks are the places, the lifts and the sides of the doors. The plan is safe if the robot can get to
// and fro between any two that it joins, with every barrier shut and with any one of them open. From
// anywhere on a way, the robot can then go on to a landmark.
func (p *Plan) CheckOneWay(places []msgs.Place) error {
	if !slices.ContainsFunc(p.building.Site.Zones, isOneWay) {
		return nil
	}
	marks, err := p.landmarks(places)
	if err != nil {
		return err
	}

	for i, area := range p.Areas {
		shut := ^area.Doors
		joined := slices.DeleteFunc(slices.Clone(marks), func(m landmark) bool {
			return p.Way(i, m.area, shut) == nil
		})
		starts := joined
		if p.Way(i, 0, shut) != nil {
			starts = append(slices.Clip(joined), landmark{name: "the robot's start", at: p.start})
		}
		if err := p.checkWays(starts, joined, shut); err != nil {
			return err
		}
	}
	return nil
}

// landmarks returns some places, the cabins of the lifts that are barriers, and the sides of such doors.
func (p *Plan) landmarks(places []msgs.Place) (marks []landmark, err error) {
	add := func(name string, place msgs.Place) {
		at, area := p.Berth(place)
		marks = append(marks, landmark{name, place, at, area})
	}
	for _, place := range places {
		add(place.String(), place)
	}

	for i, barrier := range p.barriers {
		switch {
		case !slices.ContainsFunc(p.Areas, func(a regions.Area) bool { return a.Doors.Has(i) }):
		case barrier.IsLift:
			for _, stop := range p.building.Site.Lift(barrier.Name).Stops {
				add(barrier.String()+" on "+stop.Floor, Cabin(&stop).Place())
			}
		default:
			for _, side := range []float64{1, -1} {
				spot, found := p.Beside(barrier.Door, side)
				if !found {
					return nil, fmt.Errorf("%s has no room beside it from which to check the one-way zones, and %w",
						barrier, ErrOneWay)
				}
				add(spot.Place().String()+" beside "+barrier.String(), spot.Place())
			}
		}
	}
	return marks, nil
}

// checkWays checks that some shut barriers leave a way from each start to each end.
func (p *Plan) checkWays(starts, ends []landmark, shut regions.Doors) error {
	var places []msgs.Place
	for _, end := range ends {
		places = append(places, end.place)
	}
	var avoid []Barrier
	for i, barrier := range p.barriers {
		if shut.Has(i) {
			avoid = append(avoid, barrier)
		}
	}

	roads := p.building.Roads(places, avoid...)
	for _, start := range starts {
		if i := slices.IndexFunc(roads.From(start.at), func(j Journey) bool { return !j.Possible }); i >= 0 {
			return fmt.Errorf("one-way zones may leave no way from %s to %s, and %w", start.name, ends[i].name,
				ErrOneWay)
		}
	}
	return nil
}
