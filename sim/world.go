package sim

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
)

// world is all that is solid, as it changes with time.
type world struct {
	site      *site.Site
	obstacles []scenario.Obstacle
	given     int              // of those, by the scenario; the rest were put down later
	events    []scenario.Event // those still to come
	age       time.Duration
	shown     bool // as it is now

	closing []bool // by door: an event has shut it, or is waiting to
	shut    []bool // by door
	present []bool // by obstacle
	fixed   raycast.Scene

	walkers []walker
	solids  raycast.Scene // with the people
	robots  []*occupant
	bumps   []bump // of the last step
}

// occupant is a robot, as the world has it.
type occupant struct {
	name string
	body robot.Body
	pose geom.Pose
}

// enter adds a robot.
func (w *world) enter(r scenario.Robot) *occupant {
	o := &occupant{r.Name, r.Model.Body, r.Start}
	w.robots = append(w.robots, o)
	return o
}

// around returns all that is solid to one robot. It may use the room of a scene.
func (w *world) around(self *occupant, room *raycast.Scene) *raycast.Scene {
	if len(w.robots) == 1 {
		return &w.solids
	}

	segments, circles := room.Segments[:0], room.Circles[:0]
	*room = w.solids
	room.Segments, room.Circles = append(segments, room.Segments...), append(circles, room.Circles...)
	for _, o := range w.robots {
		if o != self && o.body.Round() {
			room.Circles = append(room.Circles, geom.Circle{Centre: o.pose.Point, Radius: o.body.Radius})
		}
		for i := 0; o != self && i < len(o.body.Outline); i++ {
			edge := o.body.Outline.Edge(i)
			room.Segments = append(room.Segments, geom.Segment{
				From: o.pose.Outer(edge.From), To: o.pose.Outer(edge.To),
			})
		}
	}
	return room
}

func newWorld(s *scenario.Scenario) *world {
	return &world{
		site:      s.Site,
		obstacles: slices.Clip(s.World.Obstacles),
		given:     len(s.World.Obstacles),
		events:    s.World.Events,
		closing:   make([]bool, len(s.Site.Doors)),
		shut:      make([]bool, len(s.Site.Doors)),
		present:   make([]bool, len(s.World.Obstacles)),
		fixed:     s.Site.Solids(),
		walkers:   newWalkers(s.World.People),
		solids:    s.Site.Solids(),
	}
}

// advance makes the changes that are due, and describes them. Nothing comes
// into being inside a robot: a door or an obstacle waits until it has left.
func (w *world) advance(now time.Duration) (changes []string) {
	for w.age = now; len(w.events) > 0 && w.events[0].At <= now; w.events = w.events[1:] {
		w.closing[w.events[0].Door] = w.events[0].Shut
	}

	changed := false
	for i, door := range w.site.Doors {
		inDoor := func(o *occupant) bool { return o.body.Touches(o.pose, door.Segment) }
		if w.shut[i] == w.closing[i] || w.closing[i] && slices.ContainsFunc(w.robots, inDoor) {
			continue
		}
		w.shut[i], changed = w.closing[i], true
		changes = append(changes, "door "+door.Name+either(w.shut[i], " shuts", " opens"))
	}

	for i, obstacle := range w.obstacles {
		due := obstacle.Appears <= now && now < obstacle.Vanishes
		inPlace := func(o *occupant) bool { return obstacle.Overlaps(o.body, o.pose) }
		if w.present[i] == due || due && slices.ContainsFunc(w.robots, inPlace) {
			continue
		}
		w.present[i], changed = due, true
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
	w.fixed.Segments, w.fixed.Circles = slices.Clone(w.site.Walls), nil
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

// walk has the people take a step. Each looks out for the robot that is nearest.
func (w *world) walk(now time.Duration) (bumps []bump) {
	w.solids.Circles = w.solids.Circles[:len(w.fixed.Circles)]
	for i := range w.walkers {
		person := &w.walkers[i]
		nearest := slices.MinFunc(w.robots, func(a, b *occupant) int {
			return cmp.Compare(a.pose.Distance(person.at), b.pose.Distance(person.at))
		})
		if person.walk(now, &w.fixed, nearest.body, nearest.pose) {
			bumps = append(bumps, bump{i, nearest})
		}
		if person.present {
			w.solids.Circles = append(w.solids.Circles, geom.Circle{Centre: person.at, Radius: person.Radius})
		}
	}
	return bumps
}

// Timeline is the doors and obstacles of a scenario, for another simulator to move.
type Timeline struct {
	*world
	robot *occupant
}

// NewTimeline returns one that has not begun.
func NewTimeline(s *scenario.Scenario) Timeline {
	w := newWorld(s)
	return Timeline{w, w.enter(s.Robot)}
}

// Advance makes the changes that are due with the robot at a pose, and describes them.
func (t Timeline) Advance(now time.Duration, robot geom.Pose) []string {
	t.robot.pose = robot
	return t.advance(now)
}

// Solid says whether each door is shut, and after them whether each obstacle is there.
func (t Timeline) Solid() []bool { return slices.Concat(t.shut, t.present) }
