package facilities

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/staticmap"
)

const (
	// The robot stops doorGap metres short of an automatic door that has yet to open.
	doorGap = 0.5

	// doorPatience is how long a door may take to open, before it counts as shut.
	doorPatience = 10 * time.Second

	// doorLinger is how long a door stays claimed while the robot plans again.
	doorLinger = 2 * time.Second

	// A blocked robot goes on asking for a door that has not opened, within doorSight metres.
	doorSight = 4.0
)

// Doors asks for the automatic doors on a robot's route. It believes no word that a door is open: that is for
// the sensors to tell.
type Doors struct {
	Requests *Requests
	needed   []neededDoor
}

type neededDoor struct {
	site.Door
	at time.Duration // when it was last ahead
}

// StandOff returns how far short of a shut automatic door a robot's centre stops, in metres.
func StandOff(c *staticmap.Costmap) float64 { return c.Margins.Reach + doorGap }

// Ahead claims the doors that a robot at a point of a route will reach before they could open.
func (d *Doors) Ahead(c *staticmap.Costmap, route *planner.Route, index int, now time.Duration) {
	const spare = 1500 * time.Millisecond // for a lost request, and for the sensors to see the door open

	speed := c.Model.Speed.Linear
	lead := StandOff(c) + speed*(site.DoorTime+spare).Seconds() + speed*speed/c.Model.Acceleration.Linear
	for _, crossing := range route.Doors {
		door := c.Site.Doors[crossing.Door]
		if door.Automatic && crossing.Index >= index &&
			route.Points[index].Distance-route.Points[crossing.Index].Distance <= lead {
			d.needed = slices.DeleteFunc(d.needed, func(n neededDoor) bool { return n.Name == door.Name })
			d.needed = append(d.needed, neededDoor{door, now})
		}
	}
}

// Hold renews the claims that are still needed by a robot at a point. It is called every cycle.
func (d *Doors) Hold(at geom.Point, reach float64, blocked bool, now time.Duration) {
	d.needed = slices.DeleteFunc(d.needed, func(n neededDoor) bool {
		distance := n.Distance(at)
		return (now-n.at).Abs() > doorLinger && distance > reach+clearGap && (!blocked || distance > doorSight)
	})
	for _, door := range d.needed {
		d.Requests.Claim(door.Name, "", now)
	}
}

// Excused reports whether it is no fault that a door is shut: it is a lift's, or is automatic and has not had
// its time to open.
func (d *Doors) Excused(door *site.Door, now time.Duration) bool {
	if !door.Automatic {
		return door.Lift != ""
	}
	claimed, _ := d.Requests.ClaimedFor(door.Name, now)
	return claimed < doorPatience
}
