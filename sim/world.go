package sim

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
)

// world is all that is solid on one floor, as it changes with time.
type world struct {
	site      *site.Site     // gives the doors and the bounds
	walls     []geom.Segment // the true walls, which may differ from the site's
	obstacles []scenario.Obstacle
	given     int                  // how many obstacles the scenario gave; the rest are dropped boxes
	events    []scenario.DoorEvent // the door events that are still to come
	age       time.Duration
	shown     bool // the world has not changed since it was last published

	closing []bool          // by door: an event has shut it, or is waiting to
	shut    []bool          // by door
	driven  []bool          // by door: its own drive keeps it shut
	ajar    []time.Duration // by automatic door: how far its drive has opened it
	present []bool          // by obstacle
	fixed   raycast.Scene   // the walls, shut doors and obstacles

	walkers []walker
	solids  raycast.Scene // all that is fixed, and the people
	robots  []*occupant
}

// occupant is a robot's body and true pose in the world.
type occupant struct {
	name   string
	body   robot.Body
	pose   geom.Pose
	world  *world // its floor
	placed bool   // it has been moved other than by its wheels, and its sensors have yet to follow
}

// put sets a robot down on a floor.
func (o *occupant) put(w *world, pose geom.Pose) {
	if w != o.world {
		o.world.robots = slices.DeleteFunc(o.world.robots, func(other *occupant) bool { return other == o })
		o.world, w.robots = w, append(w.robots, o)
	}
	o.pose, o.placed = pose, true
}

// enter adds a robot.
func (w *world) enter(r scenario.Robot) *occupant {
	o := &occupant{name: r.Name, body: r.Model.Body, pose: r.Start, world: w}
	w.robots = append(w.robots, o)
	for i, door := range w.site.Doors {
		if w.shut[i] && o.body.Touches(o.pose, door.Segment) { // it starts in a powered door
			w.shut[i] = false
			w.gatherSolids()
		}
	}
	return o
}

// solidsFor returns all that is solid to one robot, which includes the other robots. It may build the
// result in scratch.
func (w *world) solidsFor(self *occupant, scratch *raycast.Scene) *raycast.Scene {
	if len(w.robots) == 1 && w.robots[0] == self {
		return &w.solids
	}

	segments, circles := scratch.Segments[:0], scratch.Circles[:0]
	*scratch = w.solids
	scratch.Segments = append(segments, scratch.Segments...)
	scratch.Circles = append(circles, scratch.Circles...)
	for _, o := range w.robots {
		if o != self && o.body.Round() {
			scratch.Circles = append(scratch.Circles, geom.Circle{Centre: o.pose.Point, Radius: o.body.Radius})
		}
		for i := 0; o != self && i < len(o.body.Outline); i++ {
			edge := o.body.Outline.Edge(i)
			scratch.Segments = append(scratch.Segments, geom.Segment{
				From: o.pose.FromLocal(edge.From), To: o.pose.FromLocal(edge.To),
			})
		}
	}
	return scratch
}

func newWorld(s *scenario.Scenario) *world {
	return &world{
		site:      s.Site,
		walls:     slices.Concat(s.Building().Walls, unseenCabinWalls(s.Site)),
		obstacles: slices.Clip(s.World.Obstacles),
		given:     len(s.World.Obstacles),
		events:    s.DoorEvents(),
		closing:   make([]bool, len(s.Site.Doors)),
		shut:      make([]bool, len(s.Site.Doors)),
		driven:    make([]bool, len(s.Site.Doors)),
		ajar:      make([]time.Duration, len(s.Site.Doors)),
		present:   make([]bool, len(s.World.Obstacles)),
		fixed:     s.Building().Solids(),
		walkers:   newWalkers(s.World.People),
		solids:    s.Building().Solids(),
	}
}

// shutPoweredDoors shuts the automatic doors and those of lifts, before the world begins.
func (w *world) shutPoweredDoors() {
	for i, door := range w.site.Doors {
		if door.Automatic || door.Lift != "" {
			w.driven[i], w.shut[i] = true, true
		}
	}
	if slices.Contains(w.shut, true) {
		w.gatherSolids()
	}
}

// obstructs reports whether a robot or a person is in a doorway, as a light curtain would.
func (w *world) obstructs(door geom.Segment) bool {
	const curtain = 0.1 // m to either side

	return slices.ContainsFunc(w.robots, func(o *occupant) bool {
		return door.Distance(o.pose.Point) < o.body.Reach()+curtain
	}) || slices.ContainsFunc(w.walkers, func(p walker) bool {
		return p.present && door.Distance(p.at) < p.Radius+curtain
	})
}

// advance makes the changes that are due, and describes them. Nothing comes
// into being inside a robot: a door or an obstacle waits until it has left.
func (w *world) advance(now time.Duration) (changes []string) {
	w.age = now
	for ; len(w.events) > 0 && w.events[0].At <= now; w.events = w.events[1:] {
		w.closing[w.events[0].Door] = w.events[0].Shut
	}

	changed := false
	for i, door := range w.site.Doors {
		inDoor := func(o *occupant) bool { return o.body.Touches(o.pose, door.Segment) }
		shut := w.closing[i] || w.driven[i]
		if w.shut[i] == shut || shut && slices.ContainsFunc(w.robots, inDoor) {
			continue
		}
		w.shut[i], changed = shut, true
		name := either(door.Lift == "", "door ", "lift ") + door.Name
		changes = append(changes, name+either(shut, " shuts", " opens"))
	}

	for i, obstacle := range w.obstacles {
		due := obstacle.Appears <= now && now < obstacle.Vanishes
		inPlace := func(o *occupant) bool {
			return obstacle.Overlaps(o.body, o.pose) ||
				obstacle.Berth > 0 && obstacle.Overlaps(robot.Body{Radius: o.body.Reach() + obstacle.Berth}, o.pose)
		}
		if w.present[i] == due || due && slices.ContainsFunc(w.robots, inPlace) {
			continue
		}
		w.present[i] = due
		changed = true
		if now > 0 {
			changes = append(changes, fmt.Sprint("obstacle ", i+1, either(due, " appears", " vanishes")))
		}
	}

	if changed {
		w.gatherSolids()
		w.shown = false
	}
	return changes
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (w *world) gatherSolids() {
	w.fixed.Segments, w.fixed.Circles = slices.Clone(w.walls), nil
	for i, door := range w.site.Doors {
		if w.shut[i] {
			w.fixed.Segments = append(w.fixed.Segments, door.Segment)
		}
	}

	for i, obstacle := range w.obstacles {
		if !w.present[i] {
			continue
		}
		if obstacle.Polygon == nil {
			w.fixed.Circles = append(w.fixed.Circles, obstacle.Circle)
		}
		w.fixed.Segments = append(w.fixed.Segments, obstacle.Polygon.Edges()...)
	}
	w.solids.Segments, w.solids.Circles = w.fixed.Segments, slices.Clone(w.fixed.Circles)
}

// bump is a person who has walked into a robot.
type bump struct {
	person int
	robot  *occupant
}

// nearestRobot returns the robot whose body is nearest to a point, and the gap to it.
func (w *world) nearestRobot(p geom.Point) (nearest *occupant, least float64) {
	least = math.Inf(1)
	for _, o := range w.robots {
		if gap := o.body.Gap(o.pose.ToLocal(p)); gap < least {
			nearest, least = o, gap
		}
	}
	return nearest, least
}

// walk moves each person by a step.
func (w *world) walk(now time.Duration) (bumps []bump) {
	gapTo := func(c geom.Circle) float64 {
		_, gap := w.nearestRobot(c.Centre)
		return gap - c.Radius
	}
	w.solids.Circles = w.solids.Circles[:len(w.fixed.Circles)]
	for i := range w.walkers {
		person := &w.walkers[i]
		if !person.present && person.Track == nil && (now < person.Appears || now >= person.Vanishes) {
			continue
		}
		if person.walk(now, &w.fixed, gapTo) {
			nearest, _ := w.nearestRobot(person.at)
			bumps = append(bumps, bump{i, nearest})
		}
		w.solids.Circles = person.appendSolids(w.solids.Circles)
	}
	return bumps
}

// Timeline is the doors and obstacles of a scenario, for another simulator to move.
type Timeline struct {
	*world
	robot *occupant
}

// NewTimeline returns a scenario's timeline, before its first event.
func NewTimeline(s *scenario.Scenario) Timeline {
	w := newWorld(s)
	return Timeline{w, w.enter(s.Robot)}
}

// Advance makes the changes that are due with the robot at a pose, and describes them.
func (t Timeline) Advance(now time.Duration, robot geom.Pose) []string {
	t.robot.pose = robot
	return t.advance(now)
}

// Solid reports whether each door is shut, followed by whether each obstacle is present.
func (t Timeline) Solid() []bool { return slices.Concat(t.shut, t.present) }
