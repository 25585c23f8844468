//go:build ros2

package ros2

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/milou-robot/milou/bus/ros2/internal/rcl"
)

// flushTimeout is how long Close waits for the last messages to be acknowledged.
const flushTimeout = 300 * time.Millisecond

// batchTime is how long messages may wait for a timer that is due anyway. Waking costs more than most
// messages do.
const batchTime = 20 * time.Millisecond

// Bus is a process's connection to ROS 2.
type Bus struct {
	context  *rcl.Context
	settings []setting
	nodes    []*Node
	wall     clock
	err      error // the first failure, which ends Spin

	mutex  sync.Mutex
	posted []func()
}

// Open joins the ROS 2 graph. The arguments are those from "--ros-args" on.
func Open(args []string) (*Bus, error) {
	settings, err := parseSettings(args)
	if err != nil {
		return nil, err
	}
	context, err := rcl.Init(args)
	if err != nil {
		return nil, err
	}
	return &Bus{context: context, settings: settings}, nil
}

// Installed reports whether ROS 2 has a message type, as in "std_msgs/msg/String".
func Installed(messageType string) bool { return rcl.Installed(messageType) }

// Fail makes Spin return an error, unless err is nil. The bus calls it for what goes wrong in a
// method of a port, which has no error to return.
func (b *Bus) Fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// Err returns the first failure, or nil.
func (b *Bus) Err() error { return b.err }

// Post has Spin call a function. It is the one method that any goroutine may call.
func (b *Bus) Post(call func()) {
	b.mutex.Lock()
	b.posted = append(b.posted, call)
	b.mutex.Unlock()
	b.context.Wake()
}

// Spin runs the nodes until the context is done or something fails.
func (b *Bus) Spin(ctx context.Context) error {
	defer context.AfterFunc(ctx, b.context.Wake)()

	for b.err == nil && ctx.Err() == nil {
		pause := b.wall.untilDue()
		simulated := false
		for _, n := range b.nodes {
			pause, simulated = min(pause, n.clock.untilDue()), simulated || n.clock.simulated
		}
		if pause <= batchTime && !simulated && !b.context.Rung() {
			time.Sleep(pause)
			pause = 0
		}
		b.Fail(b.context.Wait(pause))

		for _, n := range b.nodes {
			n.spinOnce()
		}
		b.wall.fire()
		b.runPosted()
	}
	return b.err
}

func (b *Bus) runPosted() {
	b.mutex.Lock()
	posted := b.posted
	b.posted = nil
	b.mutex.Unlock()

	for _, call := range posted {
		call()
	}
}

// Close lets the last messages out, and leaves the graph.
func (b *Bus) Close() error {
	b.context.Flush(flushTimeout)
	b.Fail(errors.New("the bus is closed"))
	return b.context.Close()
}
