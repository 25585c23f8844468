package floorplan

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/regions"
	"github.com/milou-robot/milou/internal/model/site"
)

// doorGaps are the gaps to try between the robot and a door, in metres. Each is more than a goto's radius.
var doorGaps = []float64{0.8, 0.6, 0.45, 0.35}

// Beside returns a position in a room on one side of a door, at which the robot is clear of it. The side is 1
// for the door's left, and -1 for its right.
func (p *Plan) Beside(door site.Door, side float64) (_ Position, found bool) {
	return p.clearOf(Position{door.Floor, door.Middle()}, door.To.Sub(door.From).Unit().Left().Scale(side))
}

// Before returns a position in a room before a lift, at which the robot is clear of its door.
func (p *Plan) Before(stop *site.Stop) (_ Position, found bool) {
	threshold := stop.Threshold()
	return p.clearOf(Position{stop.Floor, threshold.Point}, geom.Direction(threshold.Yaw).Scale(-1))
}

// clearOf returns a position in a room, in a direction from the middle of a door and in sight of it.
func (p *Plan) clearOf(middle Position, direction geom.Point) (_ Position, found bool) {
	for _, gap := range doorGaps {
		at := middle.Add(direction.Scale(p.building.Model.Body.Reach() + gap))
		spot := Position{middle.Floor, geom.Point{X: math.Round(100*at.X) / 100, Y: math.Round(100*at.Y) / 100}}
		if _, area := p.Berth(spot.Place()); area != regions.Nowhere && p.Areas[area].Doors == 0 &&
			p.Sees(middle, spot.Point) {
			return spot, true
		}
	}
	return Position{}, false
}
