//go:build !ros2

package ros

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/device/doctor"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/run/missionclient"
)

// Built reports whether this program was built with ROS 2.
const Built = false

var errNoROS = errors.New(`this milou was built without ROS 2. To get one with it, put the repository` +
	` in a workspace, run "colcon build", and source install/setup.bash; see docs/ros2.md`)

// Run returns an error that says how to build Milou with ROS 2.
func Run(context.Context, []string, Own, []string) error { return errNoROS }

// Send returns an error that says how to build Milou with ROS 2.
func Send(context.Context, *missionclient.Sender, time.Duration, []string) error { return errNoROS }

// Call returns an error that says how to build Milou with ROS 2.
func Call[Request, Response any](
	context.Context, bus.Service[Request, Response], Request, time.Duration, []string,
) (none Response, _ error) {
	return none, errNoROS
}

// Latest returns an error that says how to build Milou with ROS 2.
func Latest[T any](context.Context, bus.Topic[T], time.Duration, []string) (none T, _ error) {
	return none, errNoROS
}

// Watch returns an error that says how to build Milou with ROS 2.
func Watch(io.Reader, io.Writer, Guarded, []string) error { return errNoROS }

// Examine returns an error that says how to build Milou with ROS 2.
func Examine(context.Context, *robot.Model, doctor.Options, []string) (doctor.Report, error) {
	return doctor.Report{}, errNoROS
}
