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
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/statefolder"
)

type driveCommand struct {
	Scenario string `arg:"" help:"A scenario whose robot file names a driver. Its world is ignored."`
	runFlags
}

func (*driveCommand) Help() string {
	return run.TypedHelp + `

The robot keeps its missions, its pose and its emergency stop in ~/.local/state/milou, or in milou under
$XDG_STATE_HOME. --state names another folder, and "--state none" keeps nothing.`
}

func (c *driveCommand) Run(known drivers.Set, own Program) error {
	file, err := own.readSoloScenario(c.Scenario)
	if err != nil {
		return c.refuse(err)
	}
	options := run.Options{Skills: own.Skills, Behaviours: own.Behaviours}
	if c.State == "" {
		if err := c.useDefaultState(file, &options); err != nil {
			return c.refuse(err)
		}
	}
	c.resolveState()
	file.Scenario = file.Scenario.OnRealClock(time.Now())
	ctx, signals := untilStopped()
	options.Reload = own.reloadOf(c.Scenario, file, signals, func(s *scenario.Scenario) *site.Site {
		return s.OnRealClock(time.Now()).Site
	})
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
			fmt.Fprintln(os.Stderr, run.TypedHelp)
		}
		return devices, err
	}
	options.World, options.Interrupt = world, ctx.Done()
	return c.play(filepath.Base(c.Scenario), file, options)
}

// useDefaultState has the state kept in the default folder. Every scenario on this computer shares that, so
// its missions are resumed only on the site that they were accepted for.
func (c *driveCommand) useDefaultState(file load.File, options *run.Options) (err error) {
	if c.State, err = statefolder.Default(); err != nil {
		return err
	}
	if err := os.MkdirAll(c.State, 0o700); err != nil {
		return fmt.Errorf(`the state cannot be kept: %w; give --state another folder, or none`, err)
	}
	fmt.Fprintf(os.Stderr, "The state is kept in %s.\n", c.State)

	path := c.Scenario
	if named := file.Top.Key("site"); named.IsScalar() {
		path = named.Text("a path")
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(c.Scenario), path)
		}
	}
	options.SiteName, err = filepath.Abs(path)
	return err
}

// runUntil runs a bus in real time, until done or until the context ends. lead returns how far the
// wall clock is ahead of the bus's clock.
func runUntil(ctx context.Context, b *local.Bus, lead func() time.Duration, done func() bool) {
	for ctx.Err() == nil && !done() {
		b.RunUntil(b.Now() + realtime.Step)
		b.Skip(lead().Truncate(5 * realtime.Step))
	}
}
