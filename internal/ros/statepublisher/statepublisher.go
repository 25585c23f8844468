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

// Patience is how long the robot is given to describe itself, from its first odometry.
const Patience = 2 * time.Second

// Sensors knows the frames that the sensors' readings come in.
type Sensors interface {
	hardware.Sonar
	LidarFrame() string
}

type describer struct {
	wall    bus.Port
	model   *robot.Model
	sensors Sensors
	claim   *tf.Claim

	publishMounts func(msgs.TFMessage)
	publishURDF   func(msgs.String)

	base    string // the robot's frame; empty until there is odometry
	heardAt time.Duration

	mounts []msgs.TransformStamped // as published
	urdf   string                  // as published
	own    map[msgs.TransformStamped]bool

	foreignFrames map[string]bool // that another node's static transforms name
	foreignURDF   bool
}

// Start describes a robot. The port keeps wall time.
func Start(wall bus.Port, model *robot.Model, sensors Sensors) {
	d := &describer{
		wall: wall, model: model, sensors: sensors,
		claim:         tf.Listen(wall).Claim(wall),
		publishMounts: msgs.StaticFramesTopic.Publisher(wall),
		publishURDF:   msgs.DescriptionTopic.Publisher(wall),
		own:           map[msgs.TransformStamped]bool{},
		foreignFrames: map[string]bool{},
	}
	msgs.OdometryTopic.Subscribe(wall, d.takeOdometry)
	msgs.StaticFramesTopic.Subscribe(wall, d.takeStatic)
	msgs.DescriptionTopic.Subscribe(wall, d.takeURDF)
	wall.Every(msgs.Cycle, d.update)
}

func (d *describer) waiting() bool { return d.base == "" || (d.wall.Now()-d.heardAt).Abs() < Patience }

func (d *describer) takeOdometry(odometry msgs.Odometry) {
	if d.base == "" {
		d.heardAt = d.wall.Now()
	}
	d.base = tf.Name(cmp.Or(odometry.ChildFrameID, msgs.BaseFrame))
	d.claim.Watch(d.base)

	pose := geom.NewPose(odometry.Pose.Pose.Planar())
	if !d.waiting() && geom.Finite(pose.X, pose.Y, pose.Yaw) {
		odometry.Header.FrameID = cmp.Or(odometry.Header.FrameID, msgs.OdomFrame)
		d.claim.Publish(odometry.Header, pose)
	}
}

func (d *describer) takeStatic(message msgs.TFMessage) {
	for _, t := range message.Transforms {
		if !d.own[t] {
			d.foreignFrames[tf.Name(t.Header.FrameID)] = true
			d.foreignFrames[tf.Name(t.ChildFrameID)] = true
		}
	}
}

// takeURDF makes another node's URDF its own, if it has published one already,
// since that cannot be taken back.
func (d *describer) takeURDF(message msgs.String) {
	if message.Data == d.urdf {
		return
	}
	if d.urdf != "" && !d.foreignURDF {
		d.publishURDF(message)
	}
	d.foreignURDF = true
}

func (d *describer) update() {
	if d.waiting() {
		return
	}

	var mounts []msgs.TransformStamped
	if !d.foreignFrames[d.base] {
		mounts = d.filedMounts()
	}
	if slices.Equal(mounts, d.mounts) {
		return
	}

	d.mounts = mounts
	for _, mount := range mounts {
		d.own[mount] = true
	}
	d.publishMounts(msgs.TFMessage{Transforms: mounts})

	if len(mounts) > 0 {
		d.wall.Log().Info("tf_static does not describe the robot, so the mounts in its robot file are published")
	}
	if len(mounts) > 0 && !d.foreignURDF && d.urdf == "" {
		d.urdf = urdf(d.model, d.base, mounts)
		d.publishURDF(msgs.String{Data: d.urdf})
	}
}

// filedMounts returns the robot file's mounts, once every sensor has been heard.
func (d *describer) filedMounts() (mounts []msgs.TransformStamped) {
	add := func(frame string, pose geom.Pose) {
		if frame = tf.Name(frame); frame != d.base {
			mounts = append(mounts, tf.Transform(msgs.Header{FrameID: d.base}, frame, pose))
		}
	}

	if d.model.Sonar != nil {
		echoes, err := d.sensors.Echoes()
		if err != nil {
			return nil
		}
		for i, echo := range echoes {
			add(cmp.Or(echo.Frame, rosmsg.SonarFrame(i)), d.model.Sonar.Mounts[i])
		}
	}
	if d.model.Lidar != nil {
		if d.sensors.LidarFrame() == "" {
			return nil
		}
		add(d.sensors.LidarFrame(), d.model.Lidar.Mount)
	}
	return mounts
}
