package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/doctor"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
)

type driveCommand struct {
	Scenario string `arg:"" help:"A scenario whose robot file names a driver. Its world is ignored."`
	runFlags
}

func (*driveCommand) Help() string {
	return `Enter latches the emergency stop, and "go" releases it. Ctrl-C stops the robot and ends the run.`
}

func (c *driveCommand) Run(known drivers.Set, own Program) error {
	file, err := readSoloScenario(c.Scenario)
	if err != nil {
		return c.refuse(err)
	}
	ctx := untilSignalled()
	robot := file.Scenario.Robot

	typed := make(chan string)
	go func() {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			typed <- lines.Text()
		}
	}()

	world := &run.Hardware{Pose: robot.Start, Typed: typed}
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

type doctorCommand struct {
	Robot string `arg:"" help:"A robot file that names a driver, or a scenario."`
	Move  bool   `help:"Also drive 0.15 m and turn up to 90°, and back, to check the wiring."`
	Clear bool   `help:"Vouch for room to move, for a robot whose sensors the driver lacks."`
	Watch span   `placeholder:"TIME" default:"3s" help:"How long to show the readings: ${default}."`
	output
}

func (c *doctorCommand) Run(known drivers.Set) error {
	file, err := load.Read(c.Robot)
	if err == nil && file.Model() == nil {
		err = fmt.Errorf("%s is not a robot file or a scenario", c.Robot)
	}
	if err != nil {
		return c.refuse(err)
	}

	ctx := untilSignalled()
	b := local.New(zap.NewNop())
	port := b.Port("doctor")
	lead := realtime.Pace(port)
	devices, err := known.Open(file.Model(), port.Now)
	if err != nil {
		return c.refuse(err)
	}

	spool := newSpool(maxLines)
	examination := doctor.Start(port, file.Model(), devices, doctor.Options{
		Watch: max(time.Duration(c.Watch), time.Second), Move: c.Move, Clear: c.Clear,
		Say: func(line string) { spool.do(func() { c.say(line) }) },
	})
	runUntil(ctx, b, lead, examination.Done)
	report, err := examination.Close()
	spool.drain()
	if err != nil {
		report.Faults = append(report.Faults, err.Error())
	}
	if !examination.Done() && (c.Move || !report.Connected) {
		report.Faults = append(report.Faults, "the examination was interrupted")
	}
	return c.printReport(report)
}

func (c *doctorCommand) printReport(report doctor.Report) (err error) {
	for _, remark := range report.Remarks {
		c.say("note: " + remark)
	}
	for _, fault := range report.Faults {
		c.say("fault: " + fault)
	}
	if c.JSON {
		err = printJSON(report)
	}

	switch {
	case len(report.Faults) > 0:
		return errFailure
	case report.Moved:
		c.say("No fault found.")
	default:
		c.say("No fault found while standing. Add --move to check the wheels.")
	}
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
