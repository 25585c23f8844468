// Package sim is the 2-D simulator. It holds the truth: where the robot really
// is, which doors are shut, and what stands where no map says. It offers the
// robot's devices through the hardware interfaces, and judges arrival and
// collision. No node may import it, and it knows no node.
package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/raycast"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// step is the period of the physics. At 2 m/s a robot moves 4 cm in it, far
// less than any body, so it cannot pass through a wall between two steps.
const step = 20 * time.Millisecond

// Truth is where the robot really is. Its height tells the floor.
type Truth msgs.PoseStamped

// storey is how much higher each floor is than the one before, in metres.
const storey = 3.0

func truthOf(header msgs.Header, pose geom.Pose, level int) Truth {
	return Truth{Header: header, Pose: msgs.PlanarPose(pose.X, pose.Y, pose.Yaw)}.OnLevel(level)
}

// OnLevel returns the same pose on the floor that has an index among the site's.
func (t Truth) OnLevel(level int) Truth {
	t.Pose.Position.Z = storey * float64(level)
	return t
}

// Level returns the index of the robot's floor.
func (t Truth) Level() int { return int(math.Round(t.Pose.Position.Z / storey)) }

// Floor names the robot's floor. It is empty for a site with no floors.
func (t Truth) Floor(s *site.Site) string {
	floors := s.EachFloor()
	return floors[min(max(t.Level(), 0), len(floors)-1)].Floor
}

// The simulator's topics and service. They are for observers, never for the nodes.
var (
	PoseTopic  = bus.Topic[Truth]{Name: "sim/pose", Type: "geometry_msgs/msg/PoseStamped"}
	EventTopic = bus.Topic[msgs.WorldEvent]{Name: "sim/event", Type: "milou_msgs/msg/WorldEvent"}
	WorldTopic = bus.Topic[msgs.World]{Name: "sim/world", Type: "milou_msgs/msg/World", Delivery: bus.Latched}

	MeddleService = bus.Service[msgs.MeddleRequest, msgs.MeddleResponse]{
		Name: "sim/meddle", Type: "milou_msgs/srv/Meddle",
	}
)

// Simulator is one robot in a world, which others may share.
type Simulator struct {
	port     bus.Port
	model    *robot.Model
	building *building
	sensors  *sensors
	*occupant
	scratch raycast.Scene // storage that solids reuses

	carries  []scenario.Carry // the times at which the robot is yet to be picked up and moved (kidnapped)
	spins    []scenario.Spin  // the wheel spins that have not begun
	gripsAt  time.Duration    // the age at which the wheels stop spinning
	drive    drive
	velocity robot.Motion // of the wheels
	command  robot.Motion
	touching bool         // a contact has begun, and is not over
	pushing  robot.Motion // the last velocity, if something was in its way

	publishPose  func(Truth)
	publishEvent func(msgs.WorldEvent)
	publishWorld func(msgs.World)
}

// Start puts a scenario's robot in its world, and runs them by the port's
// clock. The seed decides all noise.
func Start(port bus.Port, s *scenario.Scenario, seed uint64) *Simulator {
	return newSimulator(port, s, serveBuilding(port, s, seed, false), seed).run()
}

// Join is like Start, but puts another robot in the world of s.
func (s *Simulator) Join(port bus.Port, view *scenario.Scenario, seed uint64) *Simulator {
	return newSimulator(port, view, s.building, seed).run()
}

func (s *Simulator) run() *Simulator {
	s.port.Every(step, func() {
		now := s.port.Now()
		s.advance(now, now)
		if now%msgs.Cycle == 0 {
			s.measure(now)
		}
	})
	return s
}

func serveBuilding(port bus.Port, s *scenario.Scenario, seed uint64, followsLifts bool) *building {
	b := newBuilding(s, seed)
	b.serve(port, s.World.Radio, seed, followsLifts)
	return b
}

func newSimulator(port bus.Port, s *scenario.Scenario, b *building, seed uint64) *Simulator {
	noise := noise{rand.New(rand.NewPCG(seed, noiseStream)), s.World.Noiseless}
	simulator := &Simulator{
		port:         port,
		model:        s.Robot.Model,
		building:     b,
		sensors:      newSensors(s.Robot.Model, noise, s.Robot.Start, s.World.Sensing),
		drive:        drive{ideal: noise.off},
		spins:        s.World.Spins,
		carries:      s.World.Carries,
		occupant:     b.enter(s.Robot),
		publishPose:  PoseTopic.Publisher(port),
		publishEvent: EventTopic.Publisher(port),
		publishWorld: WorldTopic.Publisher(port),
	}
	MeddleService.Serve(port, simulator.meddle)
	return simulator
}

// Devices returns the robot's wheels and sensors.
func (s *Simulator) Devices() hardware.Devices {
	devices := hardware.Devices{Wheels: wheels{s}}
	if s.model.Sonar != nil {
		devices.Sonar = s.sensors
	}
	for i, l := range s.sensors.lidars {
		if i == 0 {
			devices.Lidar = l
		} else {
			devices.MoreLidars = append(devices.MoreLidars, l)
		}
	}
	return devices
}

// AtRest reports whether the robot is standing still.
func (s *Simulator) AtRest() bool { return s.velocity == robot.Motion{} }

// Brake stops the wheels, as a base does when its computer dies.
func (s *Simulator) Brake() { s.command = robot.Motion{} }

func (s *Simulator) solids() *raycast.Scene { return s.world.solidsFor(s.occupant, &s.scratch) }

// advance moves the robot on by a step, to the given age of its scenario. The first robot of a world
// also moves the doors, obstacles and people on.
func (s *Simulator) advance(stamp, age time.Duration) {
	header := msgs.Header{Stamp: stamp, FrameID: msgs.MapFrame}

	first := s.occupant == s.building.first
	if first {
		s.advanceWorld(header, age)
	}
	for ; len(s.carries) > 0 && s.carries[0].At <= age; s.carries = s.carries[1:] {
		floor := s.building.floor(s.carries[0].Floor)
		if floor.solidsFor(s.occupant, &s.scratch).Touches(s.model.Body, s.carries[0].To) {
			break // until the place is clear
		}
		s.put(floor, s.carries[0].To)
		s.building.fetchCabin(s.occupant)
		s.velocity = robot.Motion{} // it is set down at rest
		s.publishEvent(msgs.WorldEvent{Header: header, Text: "the robot is carried to " + s.where()})
	}
	if s.placed {
		s.sensors.placeAt(s.pose)
		s.placed = false
	}
	for ; len(s.spins) > 0 && s.spins[0].At <= age; s.spins = s.spins[1:] {
		s.gripsAt = max(s.gripsAt, s.spins[0].At+s.spins[0].Lasts)
		if age < s.gripsAt {
			s.publishEvent(msgs.WorldEvent{Header: header, Text: "the wheels spin at " + s.where()})
		}
	}

	if first {
		s.building.walk(age)
	}
	for _, b := range s.building.bumps {
		if b.robot == s.occupant {
			s.publishEvent(s.bumped(header, b.person))
		}
	}
	if s.move(age < s.gripsAt) {
		s.publishEvent(msgs.WorldEvent{Header: header, Collision: true, Text: "collision at " + s.where()})
	}
	s.sensors.follow(s.pose, s.velocity)
	s.sensors.step(stamp, s.solids)
}

// advanceWorld moves the doors and obstacles on, and publishes an event for each change.
func (s *Simulator) advanceWorld(header msgs.Header, age time.Duration) {
	for _, change := range s.building.advance(age) {
		s.publishEvent(msgs.WorldEvent{Header: header, Text: change})
	}
}

// bumped returns the event for a person who has walked into the robot. It counts as a collision only if
// the robot was moving towards the person.
func (s *Simulator) bumped(header msgs.Header, person int) msgs.WorldEvent {
	text := fmt.Sprintf("person %d walks into the robot at %s", person+1, s.where())
	if !closesOn(s.model.Body, s.velocity, s.pose.ToLocal(s.world.walkers[person].at)) {
		return msgs.WorldEvent{Header: header, Bump: true, Text: text}
	}
	s.touching, s.velocity = true, robot.Motion{}
	return msgs.WorldEvent{
		Header: header, Collision: true, Text: "collision: " + text + " as it moves towards them",
	}
}

func (s *Simulator) where() string {
	floor := s.world.site.Floor
	return fmt.Sprintf("(%.2f, %.2f)", s.pose.X, s.pose.Y) + either(floor == "", "", " on "+floor)
}

// measure reads the sensors, and publishes the truth.
func (s *Simulator) measure(stamp time.Duration) {
	s.sensors.measure(stamp, s.solids())
	header := msgs.Header{Stamp: stamp, FrameID: msgs.MapFrame}
	s.publishPose(truthOf(header, s.pose, s.building.site.Level(s.world.site.Floor)))
	if s.occupant == s.building.first {
		s.showWorld(header)
	}
}

// Unmapped returns what is solid now and on no map: shut doors, obstacles and people.
func (s *Simulator) Unmapped() ([]geom.Segment, []geom.Circle) {
	return s.world.solids.Segments[len(s.world.walls):], slices.Clone(s.world.solids.Circles)
}

// move advances the robot by one step, and reports whether a contact began. A
// robot that meets something stops dead.
func (s *Simulator) move(spinning bool) (collided bool) {
	dt := step.Seconds()
	before := s.velocity
	s.velocity = s.model.Approach(before, s.drive.obey(s.command), dt)
	s.pushing = robot.Motion{}
	if before == (robot.Motion{}) && s.velocity == before {
		return false
	}

	distance := (before.Linear + s.velocity.Linear) / 2 * dt
	turn := (before.Angular + s.velocity.Angular) / 2 * dt
	if spinning {
		s.sensors.odometer.roll(distance, turn)
		return false
	}

	next := s.pose.Roll(distance, turn)
	if s.solids().Touches(s.model.Body, next) {
		collided = !s.touching
		s.touching = true
		s.pushing, s.velocity = s.velocity, robot.Motion{}
		return collided
	}

	// A contact is over once the robot has got going again, not at each
	// twitch against the same thing.
	s.touching = s.touching && max(before.Linear, -before.Linear) < s.model.Speed.Linear/4
	s.pose = next
	s.sensors.odometer.roll(distance, turn)
	return false
}

// wheels is the simulated drive.
type wheels struct{ sim *Simulator }

func (w wheels) Drive(v hardware.Velocity) error {
	w.sim.command = robot.Motion(v)
	return nil
}

func (w wheels) Odometry() (hardware.Odometry, error) { return w.sim.sensors.odometry, nil }
