package gazebo

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/gz"
)

const (
	// commandLife is how long the robot drives on without a command.
	commandLife = 250 * time.Millisecond

	watchPeriod = 25 * time.Millisecond

	// finalStopTime is how long a watchdog that ends goes on telling the robot to stop.
	finalStopTime = 300 * time.Millisecond
)

// Watch stops a model whenever its commands cease, whoever sends them, and at the
// end of the context. Gazebo's drive would hold its last velocity for ever.
func Watch(ctx context.Context, partition, model string) error {
	node, err := gz.Open(partition)
	if err != nil {
		return err
	}
	defer node.Close()

	var commands gz.Latest
	var still hardware.Velocity
	topic := gz.Topic(model, "cmd_vel")
	publish, err := node.Advertise(topic, gz.TwistType)
	if err == nil {
		err = commands.Follow(node, topic)
	}

	var drivenAt time.Time // zero while the robot is told to stand
	for ; err == nil && ctx.Err() == nil; time.Sleep(watchPeriod) {
		switch command, fresh := commands.Take(); {
		case fresh && command.Twist() == still:
			drivenAt = time.Time{}
		case fresh:
			drivenAt = time.Now()
		case !drivenAt.IsZero() && time.Since(drivenAt) > commandLife:
			err = publish(gz.Twist(still))
		}
	}

	for end := time.Now().Add(finalStopTime); err == nil && time.Now().Before(end); time.Sleep(watchPeriod) {
		err = publish(gz.Twist(still))
	}
	return err
}

// watchdog is Watch in a process of its own, which outlives the driver's process.
type watchdog struct {
	stdin io.Closer // the watchdog ends when this pipe closes
	ended chan struct{}
}

func startWatchdog(partition, model string) (*watchdog, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(program, "gazebo", "watchdog", "--attached", "--model="+model,
		"--partition="+partition)
	gz.Detach(command)

	stdin, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the watchdog: %w", err)
	}

	w := &watchdog{stdin, make(chan struct{})}
	go func() {
		_ = command.Wait() // any end but ours is a fault, which Drive reports
		close(w.ended)
	}()
	return w, nil
}

func (w *watchdog) dead() bool {
	select {
	case <-w.ended:
		return true
	default:
		return false
	}
}

func (w *watchdog) end() {
	_ = w.stdin.Close() // it is closed already if the watchdog has died
	select {
	case <-w.ended:
	case <-time.After(time.Second):
	}
}
