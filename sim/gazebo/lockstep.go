package gazebo

import (
	"context"
	"crypto/rand"
	"os"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	driver "github.com/milou-robot/milou/hardware/gazebo"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/device/gz"
	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	// startTimeout is how long Gazebo may take to load a world and render its first scan.
	startTimeout = 3 * time.Minute

	// stepTimeout is how long Gazebo may take over a cycle.
	stepTimeout = 30 * time.Second

	// maxSpeedup is a speed-up that no computer reaches. Gazebo's own value for no limit is 0, with which
	// a paused Gazebo spins.
	maxSpeedup = 100
)

// LockStep is a private Gazebo for nodes on the in-process bus. Gazebo stays paused, and is stepped one
// cycle at a time. So a slow computer changes nothing, and the robot cannot drive on without the nodes.
type LockStep struct {
	ctx      context.Context
	scenario *scenario.Scenario
	options  Options

	simulation *simulation // nil until Start
	robot      *driver.Robot
	time       time.Duration // Gazebo's simulated time
	err        error
}

// NewLockStep returns a world that has not started. It gives up any waiting once
// the context is done.
func NewLockStep(ctx context.Context, s *scenario.Scenario, options Options) *LockStep {
	options.Speedup = maxSpeedup
	return &LockStep{ctx: ctx, scenario: s, options: options}
}

// Start starts Gazebo, and returns the robot's devices.
func (l *LockStep) Start(port bus.Port) (_ hardware.Devices, err error) {
	// No other program is to see this Gazebo, nor is it to listen on the network.
	partition := "milou-" + rand.Text()
	if err := os.Setenv("GZ_IP", "127.0.0.1"); err != nil {
		return hardware.Devices{}, err
	}
	if l.simulation, err = newSimulation(port, l.scenario, l.options, partition, true); err != nil {
		return hardware.Devices{}, err
	}

	config := drivers.Describe(l.scenario.Robot.Model)
	config.Now = port.Now
	if l.robot, err = driver.Connect(partition, driver.Model, config); err != nil {
		return hardware.Devices{}, err
	}
	if err := l.warmUp(); err != nil {
		_ = l.robot.Close() // it never fails
		return hardware.Devices{}, err
	}

	if l.options.Window {
		realtime.Pace(port)
	}
	port.Every(msgs.Cycle, func() {
		if l.err == nil {
			l.err = l.cycle(port.Now())
		}
	})
	return l.robot.Devices(), nil
}

// warmUp steps until every sensor has begun to report.
func (l *LockStep) warmUp() error {
	const pause = 50 * time.Millisecond

	if err := l.await(startTimeout, func() bool { return l.simulation.clock.Peek() != nil }); err != nil {
		return err
	}
	var err error
	waited := l.await(startTimeout, func() bool {
		if err = l.step(); err == nil {
			time.Sleep(pause)
		}
		return err != nil || l.reported()
	})
	l.simulation.removeFilesEarly()

	if waited != nil {
		return waited
	}
	return err
}

func (l *LockStep) step() error {
	l.time += msgs.Cycle
	steps := gz.Steps(int(msgs.Cycle / physicsStep))
	if err := l.simulation.request("control", gz.ControlType, steps); err != nil {
		return l.simulation.errorWithLog(err.Error())
	}
	return l.await(startTimeout, func() bool { return l.simulation.clock.Peek().Clock() >= l.time })
}

// reported reports whether the readings of the last cycle have arrived.
func (l *LockStep) reported() bool {
	return l.robot.Reported() > l.time-msgs.Cycle/4 && l.simulation.pose.Peek().Stamp() >= l.time
}

func (l *LockStep) cycle(now time.Duration) error {
	if err := l.step(); err != nil {
		return err
	}
	if err := l.await(stepTimeout, l.reported); err != nil {
		return err
	}
	return l.simulation.play(now, now)
}

func (l *LockStep) await(timeout time.Duration, done func() bool) error {
	const poll = 200 * time.Microsecond

	for deadline := time.Now().Add(timeout); !done(); time.Sleep(poll) {
		if err := l.simulation.alive(); err != nil {
			return err
		}
		if l.ctx.Err() != nil {
			return l.ctx.Err()
		}
		if time.Now().After(deadline) {
			return l.simulation.errorWithLog("Gazebo has stopped answering")
		}
	}
	return nil
}

// Lead implements run.World. Gazebo is never ahead of the bus's clock, so it returns 0 and any error
// that has occurred.
func (l *LockStep) Lead() (time.Duration, error) { return 0, l.err }

// AtRest reports whether the robot is standing still.
func (l *LockStep) AtRest() bool { return !l.simulation.moving }

// Close ends Gazebo, and removes its files.
func (l *LockStep) Close() {
	if l.simulation != nil {
		l.simulation.close()
	}
}
