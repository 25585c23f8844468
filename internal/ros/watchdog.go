//go:build ros2

package ros

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/milou-robot/milou/bus/ros2"
)

// restartPause is the least time between two starts of a watchdog.
const restartPause = 2 * time.Second

// watchdog keeps a process of Watch running, and feeds it.
type watchdog struct {
	node      *ros2.Node
	armed     func() bool
	child     *child // nil until its target is known
	startedAt time.Time
	fault     error
}

type child struct {
	beats        *os.File
	ready, ended atomic.Bool
}

var errWatchdogStarting = errors.New("the watchdog is starting")

// startWatchdog starts a watchdog as soon as its target is known. It stops the robot only if it was armed.
func startWatchdog(n *ros2.Node, target func() (_ Guarded, known bool), armed func() bool) *watchdog {
	w := &watchdog{node: n, armed: armed, fault: errWatchdogStarting}
	n.Wall().Every(beatPeriod, func() {
		if w.beat() {
			return
		}
		if guarded, known := target(); known && time.Since(w.startedAt) > restartPause {
			w.release()
			w.startedAt = time.Now()
			if err := w.spawn(guarded); err != nil {
				w.fault = fmt.Errorf("cannot start the watchdog: %w", err)
			}
		}
	})
	return w
}

// beat sends a heartbeat, and reports whether there is a process to take it.
func (w *watchdog) beat() bool {
	if w.child == nil || w.child.ended.Load() {
		return false
	}
	beat := disarmed
	if w.armed() {
		beat = armed
	}
	// A beat that is lost only makes the watchdog stop the robot.
	_ = w.child.beats.SetWriteDeadline(time.Now().Add(beatPeriod))
	_, _ = w.child.beats.Write([]byte{beat})
	return true
}

func (w *watchdog) spawn(target Guarded) error {
	program, err := os.Executable()
	name, nameErr := w.node.Resolve(target.Name)
	if err = errors.Join(err, nameErr); err != nil {
		return err
	}
	command := exec.Command(program, "base-watchdog", name, fmt.Sprint("--stamped=", target.Stamped),
		fmt.Sprint("--cancel=", target.Nav2), "--ros-args", "-r", "__ns:="+path.Dir(w.node.Name()))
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
