// Package rosbase drives any base that has a ROS 2 driver of its own. It reads
// odom, scan and a Range topic for each sonar, and writes cmd_vel. It knows no
// particular robot.
package rosbase

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

// maxStall is how long the skills' clock may stand still before the base is told to stop.
const maxStall = 300 * time.Millisecond

// Config says what the base has.
type Config struct {
	Wheels      bool     // the base has odom and cmd_vel; if not, another driver has the wheels
	Stamped     bool     // the base takes TwistStamped, and not Twist
	SonarTopics []string // in the order of the robot file's mounts
	Lidar       bool
}

// Base is the devices of a robot, as its topics show them.
type Base struct {
	Config
	port, wall bus.Port
	tree       *tf.Tree
	publish    func(msgs.Twist)
	drivenAt   time.Duration // when Drive or Lend was last called, by the wall clock

	odometry   *hardware.Odometry
	echoes     []hardware.Echo
	heard      []bool // by sonar: a reading has come
	scan       *hardware.Scan
	baseFrame  string
	lidarFrame string
}

// Start connects to a base. Both ports belong to the skills' node, and wall keeps wall time.
func Start(port, wall bus.Port, config Config) *Base {
	b := &Base{
		Config: config, port: port, wall: wall, drivenAt: wall.Now(), baseFrame: msgs.BaseFrame,
		tree:   tf.Listen(port),
		echoes: make([]hardware.Echo, len(config.SonarTopics)), heard: make([]bool, len(config.SonarTopics)),
	}

	for i, topic := range config.SonarTopics {
		msgs.RangeTopic(topic).Subscribe(port, func(reading msgs.Range) { b.onRange(i, reading) })
	}
	if config.Lidar {
		msgs.ScanTopic.Subscribe(port, b.onScan)
	}
	if config.Wheels {
		b.connectWheels(port, wall)
	}
	return b
}

func (b *Base) connectWheels(port, wall bus.Port) {
	if b.Stamped {
		publish := msgs.StampedVelocityTopic.Publisher(port)
		b.publish = func(twist msgs.Twist) {
			publish(msgs.TwistStamped{Header: msgs.Header{Stamp: port.Now(), FrameID: b.baseFrame}, Twist: twist})
		}
	} else {
		b.publish = msgs.VelocityTopic.Publisher(port)
	}

	msgs.OdometryTopic.Subscribe(port, b.onOdometry)
	wall.Every(maxStall/3, func() {
		if (wall.Now() - b.drivenAt).Abs() > maxStall {
			b.publish(msgs.Twist{})
		}
	})
}

// Complete adds the base's wheels and sensors to the devices of another driver, if there is one.
func (b *Base) Complete(devices hardware.Devices) hardware.Devices {
	if b.Wheels {
		devices.Wheels = b
	}
	if len(b.SonarTopics) > 0 {
		devices.Sonar = b
	}
	if b.Lidar {
		devices.Lidar = b
	}
	return devices
}

// Port returns the port for the skills. On it they do not publish the topics that the base does,
// so that the navigator gets those topics straight from the base.
func (b *Base) Port() bus.Port {
	muted := slices.Clone(b.SonarTopics)
	if b.Wheels {
		muted = append(muted, msgs.OdometryTopic.Name)
	}
	if b.Lidar {
		muted = append(muted, msgs.ScanTopic.Name)
	}
	return mutedPort{b.port, muted}
}

type mutedPort struct {
	bus.Port
	muted []string
}

func (p mutedPort) Advertise(topic bus.Endpoint) func(any) {
	if slices.Contains(p.muted, topic.Name) {
		return func(any) {}
	}
	return p.Port.Advertise(topic)
}

// Drive publishes a velocity.
func (b *Base) Drive(v hardware.Velocity) error {
	b.drivenAt = b.wall.Now()
	b.publish(msgs.PlanarTwist(v.Linear, v.Angular))
	return nil
}

// Lend leaves cmd_vel to others. The base is still stopped if the skills' clock stalls.
func (b *Base) Lend() error {
	b.drivenAt = b.wall.Now()
	return nil
}

func (b *Base) onOdometry(message msgs.Odometry) {
	x, y, yaw := message.Pose.Pose.Planar()
	twist := message.Twist.Twist
	b.odometry = &hardware.Odometry{
		Stamp: message.Header.Stamp, X: x, Y: y, Yaw: yaw,
		Velocity: hardware.Velocity{Linear: twist.Linear.X, Angular: twist.Angular.Z},
	}
	if message.ChildFrameID != "" {
		b.baseFrame = message.ChildFrameID
	}
}

// Odometry returns the latest message on odom.
func (b *Base) Odometry() (hardware.Odometry, error) {
	if b.odometry == nil {
		return hardware.Odometry{}, errors.New("nothing has come on odom")
	}
	return *b.odometry, nil
}

// onRange stores a sonar's reading, coded as REP 117 asks, which not every driver does.
func (b *Base) onRange(index int, reading msgs.Range) {
	echo := hardware.Echo{
		Stamp: reading.Header.Stamp, Range: float64(reading.Range), Frame: reading.Header.FrameID,
	}
	switch {
	case reading.Range < reading.MinRange:
		echo.Range = math.Inf(-1)
	case reading.MaxRange > 0 && reading.Range >= reading.MaxRange:
		echo.Range = math.Inf(1)
	}
	echo.Mount, _ = b.mount(echo.Frame)
	b.echoes[index], b.heard[index] = echo, true
}

// Echoes returns the latest reading on each sonar's topic. A frame that several sonars share
// cannot say where each is, so it is left out.
func (b *Base) Echoes() ([]hardware.Echo, error) {
	if silent := slices.Index(b.heard, false); silent >= 0 {
		return nil, fmt.Errorf("nothing has come on %s", b.SonarTopics[silent])
	}

	users := map[string]int{}
	for _, echo := range b.echoes {
		users[echo.Frame]++
	}
	echoes := slices.Clone(b.echoes)
	for i := range echoes {
		if users[echoes[i].Frame] > 1 {
			echoes[i].Frame, echoes[i].Mount = "", nil
		}
	}
	return echoes, nil
}

// mount returns where tf has a sensor's frame, or nil.
func (b *Base) mount(frame string) (_ *hardware.Mount, upsideDown bool) {
	at, connected := b.tree.Find(frame, b.baseFrame)
	if !connected || tf.Name(frame) == tf.Name(b.baseFrame) {
		return nil, false
	}
	return &hardware.Mount{X: at.X, Y: at.Y, Yaw: at.Yaw}, at.UpsideDown
}

func (b *Base) onScan(message msgs.LaserScan) {
	b.lidarFrame = message.Header.FrameID
	if message.Sees() {
		mount, upsideDown := b.mount(b.lidarFrame)
		message = message.Anticlockwise(upsideDown)
		b.scan = &hardware.Scan{
			Stamp: message.End(b.port.Now()), Mount: mount,
			FirstAngle: float64(message.AngleMin), Step: float64(message.AngleIncrement), Ranges: message.Ranges,
		}
		if message.TimeIncrement > 0 {
			b.scan.Sweep = b.scan.Stamp - message.Header.Stamp
		}
	}
}

// Scan returns the latest message on scan that had a valid range.
func (b *Base) Scan() (hardware.Scan, error) {
	if b.scan == nil {
		return hardware.Scan{}, errors.New("no valid range has come on scan")
	}
	return *b.scan, nil
}

// LidarFrame returns the frame of the latest scan. If the lidar belongs to another driver, it
// returns the frame in which the skills publish the scans.
func (b *Base) LidarFrame() string {
	if !b.Lidar {
		return rosmsg.LidarFrame
	}
	return b.lidarFrame
}
