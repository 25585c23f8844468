package rosmsg

import (
	"cmp"
	"strconv"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

// LidarFrame returns the tf frame of a lidar whose driver names none: lidar, lidar2 and so on.
func LidarFrame(index int) string {
	if index == 0 {
		return "lidar"
	}
	return "lidar" + strconv.Itoa(index+1)
}

// SonarFrame returns the tf frame of a sonar whose driver names none.
func SonarFrame(index int) string { return "sonar_" + strconv.Itoa(index) }

// Odometry returns the message for the wheels' odometry.
func Odometry(read hardware.Odometry) msgs.Odometry {
	message := msgs.Odometry{
		Header:       msgs.Header{Stamp: read.Stamp, FrameID: msgs.OdomFrame},
		ChildFrameID: msgs.BaseFrame,
	}
	message.Pose.Pose = msgs.PlanarPose(read.X, read.Y, read.Yaw)
	message.Twist.Twist = msgs.PlanarTwist(read.Velocity.Linear, read.Velocity.Angular)
	return message
}

// Range returns the message for an echo of one sonar.
func Range(spec *robot.Sonar, index int, echo hardware.Echo) msgs.Range {
	return msgs.Range{
		Header:      msgs.Header{Stamp: echo.Stamp, FrameID: cmp.Or(echo.Frame, SonarFrame(index))},
		FieldOfView: float32(spec.Cone),
		MinRange:    float32(spec.MinRange),
		MaxRange:    float32(spec.MaxRange),
		Range:       float32(echo.Range),
	}
}

// Scan returns the message for a sweep of one lidar.
func Scan(spec *robot.Lidar, index int, scan hardware.Scan) msgs.LaserScan {
	return msgs.LaserScan{
		Header:         msgs.Header{Stamp: scan.Stamp - scan.Sweep, FrameID: LidarFrame(index)},
		AngleMin:       float32(scan.FirstAngle),
		AngleMax:       float32(scan.FirstAngle + scan.Step*float64(len(scan.Ranges)-1)),
		AngleIncrement: float32(scan.Step),
		TimeIncrement:  float32(scan.Sweep.Seconds() / float64(max(len(scan.Ranges), 1))),
		RangeMin:       float32(spec.MinRange),
		RangeMax:       float32(spec.MaxRange),
		Ranges:         scan.Ranges,
	}
}
