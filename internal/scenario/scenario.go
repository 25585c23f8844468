// Package scenario describes a run: a site, its robots, their missions, and the
// truth about the world. Because it holds the truth, no node may import it.
package scenario

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/msgs"
)

// Scenario is everything that a simulated run depends on, but for its seed.
type Scenario struct {
	Site     *site.Site
	Robot    Robot
	Mates    []Robot // the rest of a team
	Control  meta.Settings
	Missions []Mission
	World    World
	Limit    time.Duration // of simulated time

	// GiveUpAfter is how long a goal may stay unreachable.
	GiveUpAfter time.Duration

	// For the verifier and synthesis.
	Assume     Assumptions
	Properties []Property
}

// DefaultGiveUpAfter is long enough for someone to open a door.
const DefaultGiveUpAfter = 5 * time.Minute

// Robot is one robot and where it starts.
type Robot struct {
	Name  string
	Model *robot.Model
	Start geom.Pose
	Dock  string // empty for the site's
}

// Robots returns them all.
func (s *Scenario) Robots() []Robot { return append([]Robot{s.Robot}, s.Mates...) }

// Names returns those of the robots.
func (s *Scenario) Names() (names []string) {
	for _, r := range s.Robots() {
		names = append(names, r.Name)
	}
	return names
}

// HasGoals reports whether any mission is for the rules.
func (s *Scenario) HasGoals() bool {
	return slices.ContainsFunc(s.Missions, func(m Mission) bool { return len(m.Goals) > 0 })
}

// View returns the scenario with one of its robots first, and with that one's dock and carries.
func (s *Scenario) View(index int) *Scenario {
	view, robots := *s, s.Robots()
	view.Robot = robots[index]
	view.Mates = slices.Delete(robots, index, index+1)
	view.World.Carries = slices.DeleteFunc(slices.Clone(s.World.Carries), func(c Carry) bool {
		return c.Robot != "" && c.Robot != view.Robot.Name
	})

	if view.Robot.Dock != "" {
		view.Site = s.Site.WithDock(view.Robot.Dock)
	}
	return &view
}

// Mission is a goal, and when the robot is told of it.
type Mission struct {
	msgs.MissionGoal
	Release time.Duration
	Changes []Change
}

// Change is a user's amendment of a mission.
type Change struct {
	At time.Duration
	msgs.AmendRequest
}

// Changes returns those of some missions, in order of time.
func Changes(missions []Mission) (changes []Change) {
	for _, mission := range missions {
		changes = append(changes, mission.Changes...)
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.At, b.At) })
	return changes
}

// Linked returns the names of the missions that have links, either way.
func Linked(missions []Mission) map[string]bool {
	names := map[string]bool{}
	for _, m := range missions {
		for _, other := range slices.Concat(m.Needs, m.ComesAfter) {
			names[m.Name], names[other] = true, true
		}
	}
	return names
}

// ByRelease returns missions in the order of their release.
func ByRelease(missions []Mission) []Mission {
	return slices.SortedStableFunc(slices.Values(missions), func(a, b Mission) int {
		return cmp.Compare(a.Release, b.Release)
	})
}

// World is what the robot can learn only through its sensors.
type World struct {
	Obstacles []Obstacle
	People    []Person
	Events    []Event // in order of time
	Carries   []Carry // in order of time
	Noiseless bool

	// The battery matters if the site has a reserve. Spent is the share that is gone at the start.
	Battery site.Battery
	Spent   float64

	Skills map[string]Conduct

	Radio Radio
	Kills []Kill // in order of time
}

// Radio is what becomes of the messages between robots.
type Radio struct {
	Loss, Repeat float64       // shares of them
	Delay        time.Duration // the most
	Partitions   []Partition   // in order of time
}

// Partition cuts some robots off from the rest, until the next. One of none heals the team.
type Partition struct {
	At    time.Duration
	Apart []string
}

// Kill ends a robot's nodes. Its body stays where it stops.
type Kill struct {
	At    time.Duration
	Robot string
}

// Conduct is what a simulated skill does.
type Conduct struct {
	Least, Most  time.Duration // that it takes; 0 is as the robot expects
	Fails, Hangs []int         // the calls that do so, counted from 1
}

// EveryCall stands for all the calls of a skill.
const EveryCall = 0

// Never is the time of something that does not happen.
const Never = time.Duration(math.MaxInt64)

// Obstacle is a solid thing that is not on the map: a polygon, or else a circle.
type Obstacle struct {
	Circle            geom.Circle
	Polygon           geom.Polygon
	Appears, Vanishes time.Duration
}

// Overlaps reports whether a body at a pose meets the obstacle.
func (o Obstacle) Overlaps(body robot.Body, pose geom.Pose) bool {
	if o.Polygon == nil {
		return body.Gap(pose.Inner(o.Circle.Centre)) <= o.Circle.Radius
	}
	for i := range o.Polygon {
		if body.Touches(pose, o.Polygon.Edge(i)) {
			return true
		}
	}
	return o.Polygon.Contains(pose.Point)
}

// Person is a disc that walks a path to and fro.
type Person struct {
	Path              []geom.Point
	Speed, Radius     float64
	Appears, Vanishes time.Duration

	// Distracted people do not step round the robot until they have walked into it.
	Distracted bool
}

// The usual person.
const (
	PersonSpeed  = 1.0  // m/s
	PersonRadius = 0.25 // m
)

// Carry has someone set the robot down elsewhere, which its wheels do not count.
type Carry struct {
	At time.Duration
	To geom.Pose

	Robot string // may be empty if there is only one
}

// Event opens or shuts a door.
type Event struct {
	At   time.Duration
	Door int // an index into the site's doors
	Shut bool
}
