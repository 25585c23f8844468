// Package statepublisher publishes what a robot's own drivers do not: odom → base on
// tf, the sensors' mounts on tf_static, and a URDF. It gives way to any node
// that publishes them. It knows the robot file, and no site.
package statepublisher

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

// Patience is how long the robot's own nodes are given to publish its frames, from its first odometry.
const Patience = 2 * time.Second

// Sensors knows the frames that the sensors' readings come in.
type Sensors interface {
	hardware.Sonar
	LidarFrames(lidars int) []string
}

// publisher does the job of robot_state_publisher, for a robot that has none.
type publisher struct {
	wall    bus.Port
	model   *robot.Model
	sensors Sensors
	claim   *tf.Claim

	publishMounts func(msgs.TFMessage)
	publishURDF   func(msgs.String)

	base            string        // the robot's frame; empty until there is odometry
	firstOdometryAt time.Duration // when the first odometry came

	mounts []msgs.TransformStamped        // the static transforms as last published
	urdf   string                         // the URDF as published; empty until then
	own    map[msgs.TransformStamped]bool // every static transform that has been published here

	foreignFrames map[string]bool // the frames that another node's static transforms name
	foreignURDF   bool            // another node has published a URDF
}

// Start describes a robot. The port keeps wall time.
func Start(wall bus.Port, model *robot.Model, sensors Sensors) {
	p := &publisher{
		wall: wall, model: model, sensors: sensors,
		claim:         tf.Listen(wall).Claim(wall),
		publishMounts: msgs.StaticFramesTopic.Publisher(wall),
		publishURDF:   msgs.DescriptionTopic.Publisher(wall),
		own:           map[msgs.TransformStamped]bool{},
		foreignFrames: map[string]bool{},
	}
	msgs.OdometryTopic.Subscribe(wall, p.onOdometry)
	msgs.StaticFramesTopic.Subscribe(wall, p.onStatic)
	msgs.DescriptionTopic.Subscribe(wall, p.onURDF)
	wall.Every(msgs.Cycle, p.update)
}

func (p *publisher) waiting() bool {
	return p.base == "" || (p.wall.Now()-p.firstOdometryAt).Abs() < Patience
}

func (p *publisher) onOdometry(odometry msgs.Odometry) {
	if p.base == "" {
		p.firstOdometryAt = p.wall.Now()
	}
	p.base = tf.Name(cmp.Or(odometry.ChildFrameID, msgs.BaseFrame))
	p.claim.Watch(p.base)

	pose := geom.NewPose(odometry.Pose.Pose.Planar())
	if !p.waiting() && geom.Finite(pose.X, pose.Y, pose.Yaw) {
		odometry.Header.FrameID = cmp.Or(odometry.Header.FrameID, msgs.OdomFrame)
		p.claim.Publish(odometry.Header, pose)
	}
}

func (p *publisher) onStatic(message msgs.TFMessage) {
	for _, t := range message.Transforms {
		if !p.own[t] {
			p.foreignFrames[tf.Name(t.Header.FrameID)] = true
			p.foreignFrames[tf.Name(t.ChildFrameID)] = true
		}
	}
}

// onURDF gives way to another node's URDF. If a URDF has been published here already, it publishes
// the other node's in its place, since a latched message cannot be taken back.
func (p *publisher) onURDF(message msgs.String) {
	if message.Data == p.urdf {
		return
	}
	if p.urdf != "" && !p.foreignURDF {
		p.publishURDF(message)
	}
	p.foreignURDF = true
}

func (p *publisher) update() {
	if p.waiting() {
		return
	}

	var mounts []msgs.TransformStamped
	if !p.foreignFrames[p.base] {
		mounts = p.robotFileMounts()
	}
	if slices.Equal(mounts, p.mounts) {
		return
	}

	p.mounts = mounts
	for _, mount := range mounts {
		p.own[mount] = true
	}
	p.publishMounts(msgs.TFMessage{Transforms: mounts})

	if len(mounts) > 0 {
		p.wall.Log().Info("tf_static does not describe the robot, so the mounts in its robot file are published")
	}
	if len(mounts) > 0 && !p.foreignURDF && p.urdf == "" {
		p.urdf = urdf(p.model, p.base, mounts)
		p.publishURDF(msgs.String{Data: p.urdf})
	}
}

// robotFileMounts returns the robot file's mounts, once every sensor has been heard.
func (p *publisher) robotFileMounts() (mounts []msgs.TransformStamped) {
	add := func(frame string, pose geom.Pose) {
		if frame = tf.Name(frame); frame != p.base {
			mounts = append(mounts, tf.Transform(msgs.Header{FrameID: p.base}, frame, pose))
		}
	}

	if p.model.Sonar != nil {
		echoes, err := p.sensors.Echoes()
		if err != nil {
			return nil
		}
		for i, echo := range echoes {
			add(cmp.Or(echo.Frame, rosmsg.SonarFrame(i)), p.model.Sonar.Mounts[i])
		}
	}
	lidars := p.model.Lidars()
	for i, frame := range p.sensors.LidarFrames(len(lidars)) {
		if frame == "" {
			return nil
		}
		add(frame, lidars[i].Mount)
	}
	return mounts
}
