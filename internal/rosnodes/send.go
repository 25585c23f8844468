//go:build ros2

package rosnodes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/internal/errand"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/msgs"
)

// withdrawal is how long an interrupted sender waits for the next of its missions
// to be cancelled.
const withdrawal = 3 * time.Second

// Send sends missions to a deliberator and follows them, until they have all
// ended. If the context is done before that, it cancels them.
func Send(ctx context.Context, sender *errand.Sender, patience time.Duration, rosArgs []string) (err error) {
	b, err := ros2.Open(rosArgs)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Close()) }()

	n, err := b.Node(fmt.Sprint("milou_send_", os.Getpid()), false)
	if err != nil {
		return err
	}
	if err := b.CheckSettings(nil, nil); err != nil {
		return err
	}

	over, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() { b.Post(sender.Withdraw) })()

	began, progressAt, open := time.Now(), time.Now(), sender.Open()
	started, served := false, false
	n.Wall().Every(msgs.Cycle, func() {
		if ctx.Err() == nil || sender.Open() < open {
			progressAt, open = time.Now(), sender.Open()
		}
		wasServed := served
		served = n.Serves(msgs.MissionAction.Name)

		switch {
		case open == 0 || time.Since(progressAt) > withdrawal:
			end()
		case started && wasServed && !served:
			sender.Say("the deliberator has gone; waiting for it to return")
		case started:
		case served:
			started = true
			n.WhenClocked(func() { sender.Start(n) })
		case time.Since(began) > patience:
			b.Fail(fmt.Errorf("found no deliberator in namespace %s within %s; start one, or name its namespace"+
				" with --ros-args -r __ns:=/NAME", path.Dir(n.Name()), words.Span(patience)))
		}
	})
	return b.Spin(over)
}
