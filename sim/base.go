package sim

import (
	"path"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	// watchdog is how long the base drives on without a command.
	watchdog = 250 * time.Millisecond

	// downtime is how far the clock jumps on at a restart, to make up for the age of the checkpoint.
	downtime = time.Second
)

// BaseConfig configures a simulated base.
type BaseConfig struct {
	Seed    uint64
	Stamped bool // cmd_vel carries TwistStamped, and not Twist
	Frames  bool // the base publishes its own transforms

	// Simulated makes time count from 0, at Speedup times the rate of the wall clock. Otherwise messages
	// are stamped with wall time. The value behind Speedup may change while the base runs.
	Simulated bool
	Speedup   *float64

	// Missions are sent to the deliberator, each at its release time.
	Missions []scenario.Mission

	// FollowsLifts is set if another robot's base runs the lifts.
	FollowsLifts bool

	// Saved is the checkpoint to resume from. It may be nil.
	Saved *Checkpoint
}

// Checkpoint is what a base needs to carry on after a restart.
type Checkpoint struct {
	Pose, Counted geom.Pose     // the true pose, and the pose by odometry
	Clock, Age    time.Duration // the simulated clock, and the scenario's time
	Released      int           // how many missions have been sent
	Floor         string
}

// Base is the simulator as a robot with a ROS 2 driver of its own. It publishes
// readings and /clock, and obeys cmd_vel.
type Base struct {
	*Simulator
	config BaseConfig
	pacer  *pacer
	cues   *Cues

	clock       time.Duration // simulated time
	commandedAt time.Duration

	publishClock    func(msgs.Clock)
	publishOdometry func(msgs.Odometry)
	publishScans    []func(msgs.LaserScan)
	publishRanges   []func(msgs.Range)
}

// Serve runs a simulated base. The port must keep wall time.
func Serve(wall bus.Port, s *scenario.Scenario, config BaseConfig) *Base {
	building := serveBuilding(wall, s, config.Seed, config.FollowsLifts)
	b := &Base{
		Simulator: newSimulator(wall, s, building, config.Seed), config: config,
		publishClock:    msgs.ClockTopic.Publisher(wall),
		publishOdometry: msgs.OdometryTopic.Publisher(wall),
	}
	if config.Frames {
		b.publishOdometry = withFrames(wall, b.model, b.publishOdometry)
	}
	for i, lidar := range b.model.Lidars() {
		b.publishScans = append(b.publishScans, msgs.LidarTopic(i, lidar.Topic).Publisher(wall))
	}
	for i := range b.sensors.echoes {
		b.publishRanges = append(b.publishRanges, msgs.RangeTopic(msgs.BaseSonarName(i)).Publisher(wall))
	}
	b.cues = NewCues(wall, config.Missions)
	if saved := config.Saved; saved != nil {
		b.put(building.floor(saved.Floor), saved.Pose)
		building.fetchCabin(b.occupant)
		b.sensors.odometer.pose = saved.Counted
		b.carries = slices.DeleteFunc(slices.Clone(b.carries), func(c scenario.Carry) bool {
			return c.At < saved.Age
		})
		b.clock = saved.Clock + downtime
		b.cues.Age, b.cues.Released = saved.Age, saved.Released
	}

	b.pacer = newPacer(wall, config.Speedup, b.step)
	b.listen(wall)
	return b
}

// Meet adds the team's other robots to the world. Each is simulated by its own Base, which publishes
// its true pose under namespace/name.
func (b *Base) Meet(mates []scenario.Robot, namespace string) {
	for _, mate := range mates {
		body := b.building.enter(mate)
		topic := PoseTopic
		topic.Name = path.Join(namespace, mate.Name, topic.Name)
		topic.Delivery = bus.Lossy
		topic.Subscribe(b.port, func(t Truth) {
			body.put(b.building.floor(t.Floor(b.building.site)), geom.NewPose(t.Pose.Planar()))
		})
	}
}

// Save returns a checkpoint.
func (b *Base) Save() Checkpoint {
	return Checkpoint{b.pose, b.sensors.odometer.pose, b.clock, b.cues.Age, b.cues.Released, b.world.site.Floor}
}

// listen subscribes to cmd_vel, and to the topics that show whether each node keeps up with the clock.
func (b *Base) listen(port bus.Port) {
	skills := b.pacer.addFollower(3 * step)
	navigator := b.pacer.addFollower(msgs.Cycle + step)
	deliberator := b.pacer.addFollower(msgs.Cycle + step)

	obey := func(twist msgs.Twist) {
		b.command = robot.Motion{Linear: twist.Linear.X, Angular: twist.Angular.Z}
		b.commandedAt = b.clock
		if !geom.Finite(b.command.Linear, b.command.Angular) {
			b.command = robot.Motion{}
		}
		skills()
	}
	if b.config.Stamped {
		msgs.StampedVelocityTopic.Subscribe(port, func(m msgs.TwistStamped) { obey(m.Twist) })
	} else {
		msgs.VelocityTopic.Subscribe(port, obey)
	}

	msgs.IntentionTopic.Subscribe(port, func(msgs.Intention) { deliberator() })
	msgs.StatusTopic.Subscribe(port, func(msgs.NavigatorStatus) { navigator() })
}

func (b *Base) step() {
	b.clock += step
	stamp := b.clock
	if !b.config.Simulated {
		stamp = b.port.Now()
	}
	if b.clock-b.commandedAt > watchdog {
		b.command = robot.Motion{}
	}

	b.advance(stamp, b.cues.Age)
	b.cues.Advance(step, !b.AtRest())

	b.sensors.count(stamp)
	b.publishOdometry(rosmsg.Odometry(b.sensors.odometry))
	if b.clock%msgs.Cycle == 0 {
		b.sense(stamp)
	}
	b.publishNewScans()
	b.publishClock(msgs.Clock{Clock: stamp})
}

func (b *Base) sense(stamp time.Duration) {
	b.measure(stamp)
	for i, publish := range b.publishRanges {
		publish(rosmsg.Range(b.model.Sonar, i, b.sensors.echoes[i]))
	}
}

// publishNewScans publishes each scan once.
func (b *Base) publishNewScans() {
	for i, l := range b.sensors.lidars {
		if l.scan.Ranges != nil {
			b.publishScans[i](rosmsg.Scan(l.Lidar, i, l.scan))
			l.scan.Ranges = nil
		}
	}
}
