//go:build !ros2

package ros

import (
	"context"
	"errors"
	"time"

	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/msgs"
)

var errWithout = errors.New(`this milou was built without ROS 2. To get one with it, put the repository` +
	` in a workspace, run "colcon build", and source install/setup.bash; see docs/ros2.md`)

// Run says how to get a program that can.
func Run(context.Context, []string, Own, []string) error { return errWithout }

// Send says how to get a program that can.
func Send(context.Context, *missionclient.Sender, time.Duration, []string) error { return errWithout }

// Amend says how to get a program that can.
func Amend(context.Context, msgs.AmendRequest, time.Duration, []string) (msgs.AmendResponse, error) {
	return msgs.AmendResponse{}, errWithout
}
