//go:build ros2

package ros

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
	"github.com/milou-robot/milou/hardware/rosbase"
	"github.com/milou-robot/milou/msgs"
)

const (
	// The skills send a heartbeat every beatPeriod. The watchdog stops the base once none has come for
	// beatLife.
	beatPeriod, beatLife = 60 * time.Millisecond, 180 * time.Millisecond

	// finalStopTime is how long a watchdog whose skills have died goes on telling the base to stop.
	finalStopTime = 500 * time.Millisecond

	// restartPause is the least time between two starts of a watchdog.
	restartPause = 2 * time.Second
)

// Watch is the watchdog's process. It stops a base whenever the heartbeats cease, and ends soon after their
// pipe closes. It writes one byte to ready once the base can hear it.
func Watch(beats io.Reader, ready io.Writer, topic string, stamped bool, rosArgs []string) (err error) {
	b, err := ros2.Open(rosArgs)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	n, err := b.BareNode("base_watchdog")
	if err != nil {
		return err
	}
	publish := rosbase.Commander(n, topic, stamped, new(msgs.BaseFrame))

	pulse := make(chan struct{})
	go func() {
		defer close(pulse)
		for buffer := make([]byte, 256); ; pulse <- struct{}{} {
			if _, err := beats.Read(buffer); err != nil {
				return
			}
		}
	}()

	const settled = 6 // beats, for the base to find this publisher in turn
	matched, silence := 0, time.NewTimer(beatLife)
	for alive := true; alive && b.Err() == nil; {
		select {
		case <-silence.C:
			publish(msgs.Twist{})
			silence.Reset(beatPeriod)
		case _, alive = <-pulse:
			silence.Reset(beatLife)
			if matched < settled && hasSubscriber(n, topic) {
				if matched++; matched == settled {
					_, _ = ready.Write([]byte{1}) // the skills may have died already
				}
			}
		}
	}

	for end := time.Now().Add(finalStopTime); time.Now().Before(end); time.Sleep(beatPeriod) {
		publish(msgs.Twist{})
	}
	return b.Err()
}

func hasSubscriber(n *ros2.Node, topic string) bool {
	_, subscribers := n.Peers(topic)
	return len(subscribers) > 0
}

// watchdog keeps a process of Watch running, and feeds it.
type watchdog struct {
	node      *ros2.Node
	child     *child // nil until the type of cmd_vel is known
	startedAt time.Time
	fault     error
}

type child struct {
	beats        *os.File
	ready, ended atomic.Bool
}

var errWatchdogStarting = errors.New("the watchdog is starting")

func startWatchdog(n *ros2.Node, commandType func() (stamped, known bool)) *watchdog {
	w := &watchdog{node: n, fault: errWatchdogStarting}
	n.Wall().Every(beatPeriod, func() {
		if w.child != nil && !w.child.ended.Load() {
			// A beat that is lost only makes the watchdog stop the base.
			_ = w.child.beats.SetWriteDeadline(time.Now().Add(beatPeriod))
			_, _ = w.child.beats.Write([]byte{1})
		} else if stamped, known := commandType(); known && time.Since(w.startedAt) > restartPause {
			w.release()
			w.startedAt = time.Now()
			if err := w.spawn(stamped); err != nil {
				w.fault = fmt.Errorf("cannot start the watchdog: %w", err)
			}
		}
	})
	return w
}

func (w *watchdog) spawn(stamped bool) error {
	program, err := os.Executable()
	topic, nameErr := w.node.Resolve(msgs.VelocityTopic.Name)
	if err = errors.Join(err, nameErr); err != nil {
		return err
	}
	command := exec.Command(program, "base-watchdog", topic, fmt.Sprint("--stamped=", stamped), "--ros-args",
		"-r", "__ns:="+path.Dir(w.node.Name()))
	command.Env = append(os.Environ(), "GOMAXPROCS=1")
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C must not reach it

	beatsIn, beats, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = beatsIn.Close() }() // the child has its own copy
	command.Stdin, command.Stderr = beatsIn, os.Stderr
	ready, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return errors.Join(err, beats.Close())
	}

	c := &child{beats: beats}
	w.child = c
	go func() {
		_, err := ready.Read(make([]byte, 1))
		c.ready.Store(err == nil)
		_ = command.Wait() // any end is a fault, until another has started
		c.ended.Store(true)
	}()
	return nil
}

// unguarded says why the base would not be stopped, or returns nil.
func (w *watchdog) unguarded() error {
	if w.child != nil && w.child.ready.Load() && !w.child.ended.Load() {
		return nil
	}
	return w.fault
}

// release lets the watchdog end.
func (w *watchdog) release() {
	if w.child != nil {
		_ = w.child.beats.Close() // it may be closed already
	}
}
