//go:build ros2

package ros

import (
	"context"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/msgs"
)

// Built reports whether this program was built with ROS 2.
const Built = true

// cancelTimeout is how long an interrupted sender waits for the next of its missions
// to be cancelled.
const cancelTimeout = 3 * time.Second

// Send sends missions to a deliberator and follows them, until they have all
// ended. If the context is done before that, it cancels them.
func Send(ctx context.Context, sender *missionclient.Sender, timeout time.Duration, rosArgs []string) error {
	return asClient("send", rosArgs, func(b *ros2.Bus, n *ros2.Node) error {
		return send(ctx, b, n, sender, timeout)
	})
}

func send(
	ctx context.Context, b *ros2.Bus, n *ros2.Node, sender *missionclient.Sender, timeout time.Duration,
) error {
	over, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() { b.Post(sender.Withdraw) })()

	began, progressAt := time.Now(), time.Now()
	open := sender.Open()
	started, served := false, false
	n.Wall().Every(msgs.Cycle, func() {
		if ctx.Err() == nil || sender.Open() < open {
			progressAt, open = time.Now(), sender.Open()
		}
		wasServed := served
		served = n.Serves(msgs.MissionAction.Name)

		switch {
		case open == 0 || time.Since(progressAt) > cancelTimeout:
			end()
		case started && wasServed && !served:
			sender.Say("the deliberator has gone; waiting for it to return")
		case started:
		case served:
			started = true
			n.WhenClocked(func() { sender.Start(missionclient.Over(n)) })
		case time.Since(began) > timeout:
			b.Fail(noDeliberator(n, timeout))
		}
	})
	return b.Spin(over)
}
