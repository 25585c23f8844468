package sim

import (
	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

// withFrames publishes a robot's mounts on tf_static. It returns a function that publishes odometry as
// another does, and on tf too, as a real base's drivers do.
func withFrames(port bus.Port, model *robot.Model, publish func(msgs.Odometry)) func(msgs.Odometry) {
	base := msgs.Header{FrameID: msgs.BaseFrame}
	mounts := []msgs.TransformStamped{tf.Transform(base, "base_footprint", geom.Pose{})}
	for i, lidar := range model.Lidars() {
		mounts = append(mounts, tf.Transform(base, rosmsg.LidarFrame(i), lidar.Mount))
	}
	for i := range model.Sonars() {
		mounts = append(mounts, tf.Transform(base, rosmsg.SonarFrame(i), model.Sonar.Mounts[i]))
	}
	msgs.StaticFramesTopic.Publisher(port)(msgs.TFMessage{Transforms: mounts})

	frames := msgs.FramesTopic.Publisher(port)
	return func(odometry msgs.Odometry) {
		publish(odometry)
		counted := tf.Transform(odometry.Header, msgs.BaseFrame, geom.NewPose(odometry.Pose.Pose.Planar()))
		frames(msgs.TFMessage{Transforms: []msgs.TransformStamped{counted}})
	}
}
