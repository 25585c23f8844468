// Package floorplan answers questions about a whole building for one model of robot: into which areas its
// doors and lifts divide it, and how long a journey takes. It joins the atlases of the floors by the lifts,
// and may not know what is shut or out of service now. An automatic door is an open door to it.
package floorplan

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// Building is a site as one model of robot finds it. It builds each floor's atlas when that is first needed.
// It is not safe for concurrent use.
type Building struct {
	Site  *site.Site
	Model *robot.Model

	atlases map[*site.Site]*navigator.Atlas // by floor
	twoWay  map[*site.Site]*navigator.Atlas // by floor, as if no zone were one-way
}

// Position is a point of a floor.
type Position struct {
	Floor string
	geom.Point
}

// Place returns the position as a place to go to.
func (p Position) Place() msgs.Place {
	return msgs.Place{Floor: p.Floor, X: p.X, Y: p.Y, Radius: site.DefaultRadius}
}

// New returns the building of a site for a model of robot.
func New(s *site.Site, model *robot.Model) *Building {
	return &Building{s, model, map[*site.Site]*navigator.Atlas{}, map[*site.Site]*navigator.Atlas{}}
}

// Atlas returns the atlas of a floor.
func (b *Building) Atlas(floor string) *navigator.Atlas {
	on := b.Site.On(floor)
	if b.atlases[on] == nil {
		b.atlases[on] = navigator.NewAtlas(on, b.Model)
	}
	return b.atlases[on]
}

// twoWayAtlas returns the atlas that a floor would have if none of its zones were one-way.
func (b *Building) twoWayAtlas(floor string) *navigator.Atlas {
	on := b.Site.On(floor)
	if !slices.ContainsFunc(on.Zones, isOneWay) {
		return b.Atlas(floor)
	}
	if b.twoWay[on] == nil {
		plain := on.Copy()
		plain.Zones = slices.Clone(on.Zones)
		for i := range plain.Zones {
			plain.Zones[i].OneWay = geom.Point{}
		}
		b.twoWay[on] = navigator.NewAtlas(plain, b.Model)
	}
	return b.twoWay[on]
}

func isOneWay(z site.Zone) bool { return z.OneWay != geom.Point{} }

// Cabin returns the middle of a lift's cabin at one of its stops.
func Cabin(stop *site.Stop) Position { return Position{stop.Floor, stop.Cabin.Point} }

// Fits reports whether the robot has room in a lift's cabin at one of its stops.
func (b *Building) Fits(stop *site.Stop) bool {
	return b.twoWayAtlas(stop.Floor).Reaches(stop.Cabin.Point, Cabin(stop).Place())
}

// doorsOn returns, for each of some barriers, its index among the doors of a floor. That is -1 for a lift,
// and for a door of another floor.
func (b *Building) doorsOn(floor string, barriers []Barrier) []int {
	names, doors := b.Site.On(floor).DoorNames(), make([]int, len(barriers))
	for i, barrier := range barriers {
		doors[i] = slices.Index(names, barrier.Name)
	}
	return doors
}
