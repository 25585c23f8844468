//go:build ros2

package ros

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/text"
)

// Call makes one request of a deliberator, and returns its response.
func Call[Request, Response any](
	ctx context.Context, service bus.Service[Request, Response], request Request, timeout time.Duration,
	rosArgs []string,
) (Response, error) {
	return await(ctx, service.Name, timeout, rosArgs, func(port bus.Port, got func(Response)) {
		service.Client(port)(request, got)
	})
}

// Latest returns the present message of one of a deliberator's latched topics.
func Latest[T any](
	ctx context.Context, topic bus.Topic[T], timeout time.Duration, rosArgs []string,
) (T, error) {
	return await(ctx, topic.Name, timeout, rosArgs, topic.Subscribe)
}

// await returns the first message that ask gets from a deliberator.
func await[T any](
	ctx context.Context, name string, timeout time.Duration, rosArgs []string, ask func(bus.Port, func(T)),
) (first T, err error) {
	err = asClient(name, rosArgs, func(b *ros2.Bus, n *ros2.Node) error {
		waiting, end := context.WithTimeout(ctx, timeout)
		defer end()

		answered := false
		ask(n, func(message T) {
			first, answered = message, true
			end()
		})
		if err := b.Spin(waiting); err != nil || answered {
			return err
		}
		return noDeliberator(n, timeout)
	})
	return first, err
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
