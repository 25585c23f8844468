//go:build ros2

package ros

import (
	"context"
	"errors"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/rosbase"
	"github.com/milou-robot/milou/internal/device/doctor"
	"github.com/milou-robot/milou/internal/device/survey"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

// Examine has the doctor examine a base that has a ROS 2 driver of its own. If the robot is nil, it is first
// described from its topics.
func Examine(
	ctx context.Context, model *robot.Model, options doctor.Options, rosArgs []string,
) (report doctor.Report, err error) {
	err = asClient("doctor", rosArgs, func(b *ros2.Bus, n *ros2.Node) error {
		var described *survey.Robot
		if model == nil {
			if described, err = describe(ctx, b, n); err != nil {
				return err
			}
			if model, err = described.Model(); err != nil {
				return err
			}
		}

		aliasTopics(n, model)
		base, release := connectBase(n, model, hardware.Devices{}, baseOptions{watchdog: options.Move})
		defer release()
		examination := doctor.Start(n, model, base.Complete(hardware.Devices{}), options)
		if err := spinUntil(ctx, b, n, examination.Done); err != nil {
			return err
		}
		report, err = examination.Close()
		if described != nil {
			report.Remarks = append(report.Remarks, described.Remarks...)
			report.RobotFile = described.File(report.Lidars[0].Yaw)
		}
		return err
	})
	return report, err
}

func describe(ctx context.Context, b *ros2.Bus, n *ros2.Node) (*survey.Robot, error) {
	const patience = 10 * time.Second

	aliasTopics(n, &robot.Model{Base: robot.Clearpath})
	found, began := survey.Start(n), n.Now()
	err := spinUntil(ctx, b, n, func() bool { return found.Missing() == nil || n.Now()-began > patience })
	if err = errors.Join(err, found.Missing()); err != nil {
		return nil, err
	}

	published := func(topic string) bool {
		types, _ := n.Peers(topic)
		return len(types) > 0
	}
	switch {
	case published(rosbase.DockTopic.Name):
		return found.Robot(robot.Create3)
	case published(clearpathTopics[msgs.OdometryTopic.Name]):
		return found.Robot(robot.Clearpath)
	default:
		return found.Robot("")
	}
}

func spinUntil(ctx context.Context, b *ros2.Bus, n *ros2.Node, done func() bool) error {
	spinning, end := context.WithCancel(ctx)
	defer end()
	n.Every(msgs.Cycle, func() {
		if spinning.Err() == nil && done() {
			end()
		}
	})
	return b.Spin(spinning)
}
