package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/run"
)

type driveCommand struct {
	Scenario string `arg:"" help:"A scenario whose robot file names a driver. Its world is ignored."`
	runFlags
}

func (*driveCommand) Help() string {
	return run.TypedHelp
}

func (c *driveCommand) Run(known drivers.Set, own Program) error {
	file, err := own.readSoloScenario(c.Scenario)
	if err != nil {
		return c.refuse(err)
	}
	file.Scenario = file.Scenario.OnRealClock(time.Now())
	ctx := untilSignalled()
	robot := file.Scenario.Robot

	typed := make(chan string)
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			typed <- lines.Text()
		}
	}()

	world := &run.Hardware{
		Pose: robot.Start, Floor: robot.Floor, Floors: file.Scenario.Site.FloorNames(), Typed: typed,
	}
	world.Open = func(now func() time.Duration) (hardware.Devices, error) {
		devices, err := known.Open(robot.Model, now)
		if err == nil {
			fmt.Fprintln(os.Stderr, c.Help())
		}
		return devices, err
	}
	return c.play(filepath.Base(c.Scenario), file,
		run.Options{World: world, Skills: own.Skills, Behaviours: own.Behaviours, Interrupt: ctx.Done()})
}

// runUntil runs a bus in real time, until done or until the context ends. lead returns how far the
// wall clock is ahead of the bus's clock.
func runUntil(ctx context.Context, b *local.Bus, lead func() time.Duration, done func() bool) {
	for ctx.Err() == nil && !done() {
		b.RunUntil(b.Now() + realtime.Step)
		b.Skip(lead().Truncate(5 * realtime.Step))
	}
}
