// Package standing decides where a robot stands when it is not at work. A Parker takes an idle robot to a
// parking place, or out of the way. An Evacuator takes the robot to a refuge. Neither uses a lift. They act
// between reviews, through missions of the deliberator's own, and know no user's mission.
package standing

import (
	"cmp"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/berths"
)

const (
	// spotRadius is the goal tolerance of a spot that has no name, in metres.
	spotRadius = 0.2

	// wallGap is the space that such a spot leaves between the robot and a wall, in metres.
	wallGap = 0.2

	// approach is the space that is left free before a dock or a door, beyond a robot's width, in metres.
	approach = 0.5

	// Others can pass a robot that has free floor out to roomFor times its radius.
	roomFor = 3

	// maxPlaces and maxSpots are how many named places, and how many spots round a point, are compared.
	maxPlaces, maxSpots = 12, 8
)

// floor judges where a robot may stand on the floor that it is on.
type floor struct {
	*site.Site
	beliefs *beliefs.Beliefs
	berths  *berths.Register
}

func floorOf(register *berths.Register) floor {
	b := register.Beliefs
	return floor{b.Site.On(b.Status.Floor), b, register}
}

// nearest returns those of some named places that are on this floor, the nearest first.
func (f floor) nearest(names []string) (places []msgs.Place) {
	for _, name := range names {
		if place, here := f.Place(name); here {
			places = append(places, task.Goal(place))
		}
	}
	slices.SortStableFunc(places, func(x, y msgs.Place) int {
		return cmp.Compare(f.beliefs.DistanceTo(x), f.beliefs.DistanceTo(y))
	})
	return places
}

// closed reports whether a point is in a zone that an operator has closed.
func (f floor) closed(p geom.Point) bool {
	names := f.beliefs.Hours.Closed()
	return slices.ContainsFunc(f.Zones, func(z site.Zone) bool {
		return slices.Contains(names, z.Name) && z.Polygon.Contains(p)
	})
}

// barred reports whether a robot must not stand at a point.
func (f floor) barred(p geom.Point) bool { return f.NoStoppingAt(p, f.berths.Reach) || f.closed(p) }

// beforeDock reports whether a robot at a point, give or take some metres, is in the way at another robot's
// dock. It is if it stands near the dock, or in a narrow way to it, or at the mouth of such a way.
func (f floor) beforeDock(p geom.Point, leeway float64) bool {
	const longest, mouth = 8.0, 1.2 // m

	return slices.ContainsFunc(f.berths.OthersDocks(), func(place msgs.Place) bool {
		dock := berths.Centre(place)
		distance := p.Distance(dock)
		if !f.beliefs.OnFloorOf(place) || distance > longest || f.BehindWall(p, dock) {
			return false
		}
		if distance < 2*f.berths.Reach+approach+leeway {
			return true
		}
		along := dock.Sub(p).Scale(1 / distance)
		ahead := p.Add(along.Scale(min(mouth+leeway, distance)))
		return f.narrow(p, along) || ahead.Distance(dock) > mouth && f.narrow(ahead, along)
	})
}

// onDock reports whether a robot at a point leaves another no room at its dock.
func (f floor) onDock(p geom.Point) bool {
	return slices.ContainsFunc(f.berths.OthersDocks(), func(place msgs.Place) bool {
		dock := berths.Centre(place)
		return f.beliefs.OnFloorOf(place) && p.Distance(dock) < 2*f.berths.Reach+wallGap && !f.BehindWall(p, dock)
	})
}

// narrow reports whether no robot could pass on either side of one at a point, going in some direction.
func (f floor) narrow(p, along geom.Point) bool {
	aside := geom.Point{X: -along.Y, Y: along.X}.Scale(2*f.berths.Reach + 2*wallGap)
	passes := func(by geom.Point) bool { return f.fits(by, f.berths.Reach) && !f.BehindWall(by, p) }
	return !passes(p.Add(aside)) && !passes(p.Sub(aside))
}

// fits reports whether a disc stands on free floor.
func (f floor) fits(p geom.Point, radius float64) bool {
	if !f.Bounds.Contains(p) || f.Map != nil && f.Map.StateAt(p) != grid.Free {
		return false
	}
	solids := f.Solids()
	return !solids.Touches(robot.Body{Radius: radius}, geom.Pose{Point: p})
}

// suits reports whether a robot may be sent to stand at a point.
func (f floor) suits(p geom.Point) bool {
	reach := f.berths.Reach + spotRadius
	inDoorway := func(d site.Door) bool { return d.Distance(p) < reach+approach }
	if _, forbidden := f.Forbids(p); forbidden || !f.fits(p, f.berths.Reach+wallGap) {
		return false
	}
	return !f.NoStoppingAt(p, reach) && !f.closed(p) && !slices.ContainsFunc(f.Doors, inDoorway) &&
		f.berths.Holder(f.spot(p)) == nil
}

// roomy reports whether another robot could pass one that stands at a point.
func (f floor) roomy(p geom.Point) bool { return f.fits(p, roomFor*f.berths.Reach) }

func (f floor) spot(p geom.Point) msgs.Place {
	const centimetres = 100
	return msgs.Place{
		Floor: f.Floor, X: math.Round(p.X*centimetres) / centimetres,
		Y:      math.Round(p.Y*centimetres) / centimetres,
		Radius: spotRadius,
	}
}

// spots returns up to maxSpots spots that suit and pass a test, on rings round a point out to some metres.
// The inner rings come first.
func (f floor) spots(centre geom.Point, furthest float64, test func(geom.Point) bool) (found []msgs.Place) {
	const bearings = 16

	pitch := 2 * (f.berths.Reach + spotRadius + wallGap/2)
	for radius := pitch; radius <= max(pitch, furthest); radius += pitch / 2 {
		for i := range bearings {
			p := centre.Add(geom.Direction(2 * math.Pi * float64(i) / bearings).Scale(radius))
			crowds := func(other msgs.Place) bool { return p.Distance(berths.Centre(other)) < pitch/2 }
			if len(found) < maxSpots && !slices.ContainsFunc(found, crowds) && f.suits(p) && test(p) {
				found = append(found, f.spot(p))
			}
		}
	}
	return found
}

// clearSpots returns options that are out of the way near the robot, each with a penalty in seconds.
func (f floor) clearSpots(penalty float64) (options []option) {
	const (
		furthest = 15.0 // m
		cramped  = 30.0 // s that the robot drives further for a spot where others can pass
	)

	here := f.beliefs.Position()
	for _, roomy := range []bool{true, false} {
		for _, inSight := range []bool{true, false} { // a spot behind a wall may be far off, or outside
			test := func(p geom.Point) bool {
				return f.roomy(p) == roomy && f.BehindWall(p, here) != inSight && !f.beforeDock(p, spotRadius)
			}
			for _, spot := range f.spots(here, furthest, test) {
				options = append(options, option{place: spot, penalty: penalty})
			}
		}
		penalty += cramped
	}
	return options
}
