// Package scenario describes a run: a site, its robots, their missions, and the ground truth about
// the world. Because it holds the ground truth, no node may import it.
package scenario

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/msgs"
)

// Scenario is everything that a simulated run depends on, except its seed.
type Scenario struct {
	Site     *site.Site
	Robot    Robot   // the only robot, or the first of a team
	Mates    []Robot // the other robots of a team
	Control  meta.Settings
	Missions []Mission
	World    World
	Limit    time.Duration // the simulated time at which the run ends

	// Starts is the date and time at which the run starts. Read it with Start, which has a default.
	Starts time.Time

	// GiveUpAfter is how long a goal may stay unreachable.
	GiveUpAfter time.Duration

	// Assume and Properties are read only by the verifier and by synthesis.
	Assume     Assumptions
	Properties []Property
}

// Robot is one robot and where it starts.
type Robot struct {
	Name  string
	Model *robot.Model
	Start geom.Pose
	Floor string   // where it starts, in a building that has floors
	Docks []string // the places where it charges; none for the site's docks
}

// Building returns the true map and walls, of each floor.
func (s *Scenario) Building() *site.Site { return cmp.Or(s.World.Building, s.Site) }

// CompareWalls sorts the drawn walls into those that the site and the true building share, those that only
// the site has, and those that only the true building has.
func (s *Scenario) CompareWalls() (kept, gone, added []geom.Segment) {
	setOf := func(walls []geom.Segment) map[geom.Segment]bool {
		set := map[geom.Segment]bool{}
		for _, wall := range walls {
			set[wall], set[geom.Segment{From: wall.To, To: wall.From}] = true, true
		}
		return set
	}
	mapped, standing := setOf(s.Site.Walls), setOf(s.Building().Walls)

	for _, wall := range s.Site.Walls {
		if standing[wall] {
			kept = append(kept, wall)
		} else {
			gone = append(gone, wall)
		}
	}
	for _, wall := range s.Building().Walls {
		if !mapped[wall] {
			added = append(added, wall)
		}
	}
	return kept, gone, added
}

// Robots returns every robot of the scenario.
func (s *Scenario) Robots() []Robot { return append([]Robot{s.Robot}, s.Mates...) }

// Names returns the name of every robot.
func (s *Scenario) Names() (names []string) {
	for _, r := range s.Robots() {
		names = append(names, r.Name)
	}
	return names
}

// HasGoals reports whether any mission has goals for the site's rules, in place of a task.
func (s *Scenario) HasGoals() bool {
	return slices.ContainsFunc(s.Missions, func(m Mission) bool { return len(m.Goals) > 0 })
}

// ForRobot returns the scenario as one robot has it: that robot comes first, the site has its dock, and
// the world has only its own carries and spins.
func (s *Scenario) ForRobot(index int) *Scenario {
	view, robots := *s, s.Robots()
	view.Robot = robots[index]
	view.Mates = slices.Delete(robots, index, index+1)
	view.World.Carries = slices.DeleteFunc(slices.Clone(s.World.Carries), func(c Carry) bool {
		return c.Robot != "" && c.Robot != view.Robot.Name
	})
	view.World.Spins = slices.DeleteFunc(slices.Clone(s.World.Spins), func(spin Spin) bool {
		return spin.Robot != "" && spin.Robot != view.Robot.Name
	})

	if docks := view.Robot.Docks; len(docks) > 0 {
		view.Site = s.Site.WithDock(docks[0], docks[1:]...)
	}
	return &view
}

// WithSite returns the scenario with a site that has been edited. The world's events follow their doors by
// name, and those of a door that is gone are dropped.
func (s *Scenario) WithSite(next *site.Site) *Scenario {
	c, doors := *s, next.DoorNames()
	c.Site, c.World.Events = next, nil
	for _, event := range s.World.Events {
		event.Door = slices.Index(doors, s.Site.Doors[event.Door].Name)
		if event.Door >= 0 {
			c.World.Events = append(c.World.Events, event)
		}
	}
	return &c
}

// CheckDocks returns an error if the site lacks a dock that the first robot names.
func (s *Scenario) CheckDocks() error {
	for _, name := range s.Robot.Docks {
		if _, known := s.Site.Place(name); !known {
			return fmt.Errorf("robot %s charges at %s, which is gone; keep that place", s.Robot.Name, name)
		}
	}
	return nil
}

// Mission is a mission's goal, with the times at which the robot is sent it and its amendments.
type Mission struct {
	msgs.MissionGoal
	Release time.Duration // since the start of the run; ReleaseAt has any time of day that it stands for
	Changes []Change
	Written []byte // the mission as JSON for load.Order: with its name, without changes or a relative release
}

// Change is a user's amendment of a mission.
type Change struct {
	At time.Duration
	msgs.AmendRequest
}

// Changes returns all the amendments of the given missions, in order of time.
func Changes(missions []Mission) (changes []Change) {
	for _, mission := range missions {
		changes = append(changes, mission.Changes...)
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.At, b.At) })
	return changes
}

// Linked returns the names of the missions at either end of a "needs" or "after" link.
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

// World is the ground truth, which the robot can learn only through its sensors.
type World struct {
	// Building holds only the true map, walls and bounds. It is nil if they are as the site says.
	Building *site.Site

	Obstacles []Obstacle
	People    []Person
	Events    []DoorEvent              // in order of time
	Carries   []Carry                  // in order of time
	Spins     []Spin                   // in order of time
	Lifts     map[string]SimulatedLift // by the lift's name
	Noiseless bool
	Sensing   Sensing

	// Battery is the simulated battery. It is used only if the site has a reserve.
	Battery    site.Battery
	Discharged float64 // the share of a full charge that is gone at the start

	Skills map[string]SimulatedSkill // by the skill's name
	Staff  map[string]Staff          // by the name of their place

	Operations []Operation // in order of time
	Clock      WrongClock

	Radio Radio
	Kills []Kill // in order of time
}

// Sensing is what goes wrong with a robot's odometry and scans, beyond their noise.
type Sensing struct {
	Delay     time.Duration // how much later than usual both arrive
	BaseClock time.Duration // how far the odometry's stamps are ahead
	LostScans float64       // the share that never arrives

	// Dark holds the boxes in which a surface returns a ray only from near by, and square on.
	Dark []geom.Box

	// No ray has a return from BlindFrom until BlindUntil.
	BlindFrom, BlindUntil time.Duration
}

// Radio is the fault model of the messages between robots.
type Radio struct {
	Loss, Repeat float64       // the shares of messages that are lost, and that are delivered twice
	Delay        time.Duration // the longest that a message is delayed
	Partitions   []Partition   // in order of time
}

// Partition is a network partition. It cuts some robots off from the rest, until the next partition.
type Partition struct {
	At     time.Duration
	CutOff []string // the robots that are cut off; with none, the network is whole again
}

// Kill is the crash of a robot's nodes. The robot's body stays where it stops.
type Kill struct {
	At    time.Duration
	Robot string
}

// SimulatedSkill is how a simulated skill behaves: how long a call takes, and which calls go wrong.
type SimulatedSkill struct {
	MinTakes, MaxTakes time.Duration // the range of a call's duration; 0 for as long as the robot expects
	Fails, Hangs       []int         // the calls that fail, and those that never end, counted from 1
}

// Staff is how the people at a place answer prompts. With the zero value, each prompt gets the expected
// answer in the expected time.
type Staff struct {
	Takes   time.Duration
	Ignores []int  // the prompts that get no answer, counted from 1
	Answers string // the answer to give to each prompt that has it
}

// The kinds of Operation.
const (
	Stop  = "stop"  // the emergency stop
	Pause = "pause" // of a robot
	Clear = "clear" // a load is taken off by hand

	Mode    = "mode"    // of the team
	Closure = "closure" // a zone, a door or a lift is closed to the team
	Reopen  = "reopen"  // a closure ends
)

// Operation is something that an operator does.
type Operation struct {
	At      time.Duration
	Kind    string
	Robot   string // empty for every robot
	On      bool   // the stop or the pause begins, and does not end
	Mission string // the mission whose load is cleared

	Name  string        // the mode, or what is closed or reopened
	Lasts time.Duration // of a closure; 0 is until it is reopened
}

// EvacuatesAt reports whether the last mode that the scenario has ordered, at an age, is an evacuation.
func (s *Scenario) EvacuatesAt(age time.Duration) (evacuates bool) {
	for _, o := range s.World.Operations {
		if o.Kind == Mode && o.At <= age {
			evacuates = o.Name == msgs.ModeEvacuate
		}
	}
	return evacuates
}

// EveryCall stands for all the calls of a skill, or all the prompts at a place.
const EveryCall = 0

// Never is the time of something that does not happen.
const Never = time.Duration(math.MaxInt64)

// Obstacle is a solid thing that is not on the map: a polygon, or else a circle.
type Obstacle struct {
	Floor             string
	Circle            geom.Circle
	Polygon           geom.Polygon
	Appears, Vanishes time.Duration

	// Berth is how far off every robot must be before the obstacle appears, in metres.
	Berth float64
}

// Overlaps reports whether a robot's body at a pose touches the obstacle.
func (o Obstacle) Overlaps(body robot.Body, pose geom.Pose) bool {
	if o.Polygon == nil {
		return body.Gap(pose.ToLocal(o.Circle.Centre)) <= o.Circle.Radius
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
	Floor             string
	Path              []geom.Point
	Speed, Radius     float64 // m/s and m
	Appears, Vanishes time.Duration

	// Distracted people do not step round the robot until they have walked into it.
	Distracted bool

	// Track takes the place of Path, Speed and the times, for a recorded person. Such a person never yields,
	// and sensors see a pair of swinging legs in place of the disc.
	Track Track

	// Berth is how far from every robot the person must be to appear, in metres. It may be 0.
	Berth float64
}

// The default speed and radius of a person.
const (
	PersonSpeed  = 1.0  // m/s
	PersonRadius = 0.25 // m
)

// Carry is a kidnapping: someone sets the robot down elsewhere, and its odometry does not show it.
type Carry struct {
	At    time.Duration
	To    geom.Pose
	Floor string

	Robot string // may be empty if the scenario has one robot
}

// Spin is wheel spin: for a while the wheels turn and count, and the robot stays where it is.
type Spin struct {
	At, Lasts time.Duration

	Robot string // may be empty if the scenario has one robot
}

// DoorEvent opens or shuts a door.
type DoorEvent struct {
	At   time.Duration
	Door int // an index into the site's doors
	Shut bool
}
