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

	// downtime is how far the clock goes on over a restart, which makes up for
	// the age of the checkpoint.
	downtime = time.Second
)

// BaseConfig is what a simulated base is told.
type BaseConfig struct {
	Seed    uint64
	Stamped bool // it takes TwistStamped, and not Twist

	// Simulated has time count from 0, at Speedup times the wall clock's rate.
	// Otherwise it is the wall clock's. Speedup may change between calls.
	Simulated bool
	Speedup   *float64

	// Missions are sent, each at its release.
	Missions []scenario.Mission

	// Saved is where to carry on from. It may be nil.
	Saved *Checkpoint
}

// Checkpoint is what a base needs to carry on after a restart.
type Checkpoint struct {
	Pose, Counted geom.Pose
	Clock, Age    time.Duration
	Released      int
}

// Base is the simulator as a robot with a ROS 2 driver of its own. It publishes
// readings and /clock, and obeys cmd_vel.
type Base struct {
	*Simulator
	config BaseConfig
	pace   *pace
	cues   *Cues

	clock       time.Duration // simulated
	commandedAt time.Duration

	publishClock    func(msgs.Clock)
	publishOdometry func(msgs.Odometry)
	publishScan     func(msgs.LaserScan)
	publishRanges   []func(msgs.Range)
}

// Serve runs a base. The port keeps wall time.
func Serve(wall bus.Port, s *scenario.Scenario, config BaseConfig) *Base {
	b := &Base{
		Simulator: newSimulator(wall, s, newWorld(s), config.Seed), config: config,
		publishClock:    msgs.ClockTopic.Publisher(wall),
		publishOdometry: msgs.OdometryTopic.Publisher(wall),
	}
	if b.model.Lidar != nil {
		b.publishScan = msgs.ScanTopic.Publisher(wall)
	}
	for i := range b.sensors.echoes {
		b.publishRanges = append(b.publishRanges, msgs.RangeTopic(msgs.BaseSonarName(i)).Publisher(wall))
	}
	b.cues = NewCues(wall, config.Missions)
	if saved := config.Saved; saved != nil {
		b.pose, b.sensors.odometer.pose = saved.Pose, saved.Counted
		b.carries = slices.DeleteFunc(slices.Clone(b.carries), func(c scenario.Carry) bool {
			return c.At < saved.Age
		})
		b.clock, b.cues.Age, b.cues.Released = saved.Clock+downtime, saved.Age, saved.Released
	}

	b.pace = newPace(wall, config.Speedup, b.step)
	b.listen(wall)
	return b
}

// Meet puts other robots in the world. Each has a base of its own, under its name in a namespace.
func (b *Base) Meet(mates []scenario.Robot, namespace string) {
	for _, mate := range mates {
		body, topic := b.world.enter(mate), PoseTopic
		topic.Name, topic.Delivery = path.Join(namespace, mate.Name, topic.Name), bus.Lossy
		topic.Subscribe(b.port, func(t Truth) { body.pose = geom.NewPose(t.Pose.Planar()) })
	}
}

// Save returns a checkpoint.
func (b *Base) Save() Checkpoint {
	return Checkpoint{b.pose, b.sensors.odometer.pose, b.clock, b.cues.Age, b.cues.Released}
}

func (b *Base) listen(port bus.Port) {
	skills, navigator := b.pace.follower(3*step), b.pace.follower(msgs.Cycle+step)
	deliberator := b.pace.follower(msgs.Cycle + step)

	obey := func(twist msgs.Twist) {
		b.command, b.commandedAt = robot.Motion{Linear: twist.Linear.X, Angular: twist.Angular.Z}, b.clock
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

	b.sensors.count(stamp, b.velocity)
	b.publishOdometry(rosmsg.Odometry(b.sensors.odometry))
	if b.clock%msgs.Cycle == 0 {
		b.sense(stamp)
	}
	b.publishClock(msgs.Clock{Clock: stamp})
}

func (b *Base) sense(stamp time.Duration) {
	b.measure(stamp)
	for i, publish := range b.publishRanges {
		publish(rosmsg.Range(b.model.Sonar, i, b.sensors.echoes[i]))
	}
	if b.publishScan != nil {
		b.publishScan(rosmsg.Scan(b.model.Lidar, b.sensors.scan))
	}
}
