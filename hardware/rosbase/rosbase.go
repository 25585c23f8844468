// Package rosbase drives any base that has a ROS 2 driver of its own. It reads
// odom, the scans and a Range topic for each sonar, and writes cmd_vel. Of particular robots it
// knows only the hazards and the dock of a Create 3.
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
	SonarTopics []string // in the order of the robot file's mounts
	ScanTopics  []string // of the lidars that no other driver has, in the order of the robot file
	Create3     bool     // the base may have a Create 3's hazard_detection and dock_status

	// Stamped says whether the base takes TwistStamped and not Twist, once that is known. Until then nothing is
	// published on cmd_vel.
	Stamped func() (stamped, known bool)

	// Unguarded, if not nil, says why nothing would stop the base if this process died. The base is then told
	// to stand.
	Unguarded func() error
}

// Base is the devices of a robot, as its topics show them.
type Base struct {
	Config
	port, wall bus.Port
	tree       *tf.Tree
	publish    func(msgs.Twist) // nil until the type of cmd_vel is known
	drivenAt   time.Duration    // when Drive or Lend was last called, by the wall clock

	odometry  *hardware.Odometry
	echoes    []hardware.Echo
	heard     []bool // by sonar: a reading has come
	lidars    []*lidar
	create3   *create3 // nil for another base
	baseFrame string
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
	for _, topic := range config.ScanTopics {
		l := &lidar{base: b, topic: topic}
		b.lidars = append(b.lidars, l)
		msgs.LidarTopic(0, topic).Subscribe(port, l.onScan)
	}
	if config.Create3 {
		b.create3 = listenToCreate3(port)
	}
	if config.Wheels {
		msgs.OdometryTopic.Subscribe(port, b.onOdometry)
		b.watchWheels()
		wall.Every(maxStall/3, b.watchWheels)
	}
	return b
}

// watchWheels connects cmd_vel as soon as its type is known, and stops the base if the skills' clock stalls.
func (b *Base) watchWheels() {
	if b.publish == nil {
		stamped, known := b.Stamped()
		if !known {
			return
		}
		b.publish = Commander(b.port, msgs.VelocityTopic.Name, stamped, &b.baseFrame)
	}
	if (b.wall.Now() - b.drivenAt).Abs() > maxStall {
		b.publish(msgs.Twist{})
	}
}

// Commander returns the function that publishes a velocity on a topic, with or without a stamp and a frame.
func Commander(port bus.Port, name string, stamped bool, frame *string) func(msgs.Twist) {
	plain, withStamp := msgs.VelocityTopic, msgs.StampedVelocityTopic
	plain.Name, withStamp.Name = name, name
	if !stamped {
		return plain.Publisher(port)
	}
	publish := withStamp.Publisher(port)
	return func(twist msgs.Twist) {
		publish(msgs.TwistStamped{Header: msgs.Header{Stamp: port.Now(), FrameID: *frame}, Twist: twist})
	}
}

// Complete adds the base's wheels and sensors to the devices of another driver, if there is one.
func (b *Base) Complete(devices hardware.Devices) hardware.Devices {
	if b.Wheels {
		devices.Wheels = b
	}
	if len(b.SonarTopics) > 0 {
		devices.Sonar = b
	}
	for _, l := range b.lidars {
		if devices.Lidar == nil {
			devices.Lidar = l
		} else {
			devices.MoreLidars = append(devices.MoreLidars, l)
		}
	}
	if b.create3 != nil {
		devices.Bumpers, devices.Dock = b.create3, b.create3
	}
	return devices
}

// Port returns the port for the skills. On it they do not publish the topics that the base does,
// so that the navigator gets those topics straight from the base.
func (b *Base) Port() bus.Port {
	muted := slices.Concat(b.SonarTopics, b.ScanTopics)
	if b.Wheels {
		muted = append(muted, msgs.OdometryTopic.Name)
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
	if b.publish == nil {
		return errors.New("nothing subscribes to cmd_vel")
	}
	err := b.Lend()
	if err != nil {
		v = hardware.Velocity{}
	}
	b.publish(msgs.PlanarTwist(v.Linear, v.Angular))
	return err
}

// Lend leaves cmd_vel to others. The base is still stopped if the skills' clock stalls.
func (b *Base) Lend() error {
	b.drivenAt = b.wall.Now()
	if b.Unguarded == nil {
		return nil
	}
	return b.Unguarded()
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

// LidarFrames returns the frame of each lidar's scans, which is empty until one has come. Some lidars may
// belong to another driver, and have the frames in which the skills publish their scans.
func (b *Base) LidarFrames(lidars int) (frames []string) {
	for i := range lidars - len(b.lidars) {
		frames = append(frames, rosmsg.LidarFrame(i))
	}
	for _, l := range b.lidars {
		frames = append(frames, l.frame)
	}
	return frames
}
