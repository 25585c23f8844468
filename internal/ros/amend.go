//go:build ros2

package ros

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// Amend asks a deliberator to change a mission, and returns its answer.
func Amend(
	ctx context.Context, request msgs.AmendRequest, timeout time.Duration, rosArgs []string,
) (response msgs.AmendResponse, err error) {
	err = asClient("amend", rosArgs, func(b *ros2.Bus, n *ros2.Node) error {
		waiting, end := context.WithTimeout(ctx, timeout)
		defer end()

		answered := false
		msgs.AmendService.Client(n)(request, func(answer msgs.AmendResponse) {
			response, answered = answer, true
			end()
		})
		if err := b.Spin(waiting); err != nil || answered {
			return err
		}
		return noDeliberator(n, timeout)
	})
	return response, err
}

// asClient opens the bus and a node for a command that talks to a deliberator, and calls use with them.
func asClient(command string, rosArgs []string, use func(*ros2.Bus, *ros2.Node) error) (err error) {
	b, err := ros2.Open(rosArgs)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Close()) }()

	n, err := b.Node(fmt.Sprintf("milou_%s_%d", command, os.Getpid()), false)
	if err != nil {
		return err
	}
	if err := b.CheckSettings(nil, nil); err != nil {
		return err
	}
	return use(b, n)
}

func noDeliberator(n *ros2.Node, timeout time.Duration) error {
	return fmt.Errorf("found no deliberator in namespace %s within %s; start one, or name its namespace"+
		" with --ros-args -r __ns:=/NAME", path.Dir(n.Name()), text.Span(timeout))
}
