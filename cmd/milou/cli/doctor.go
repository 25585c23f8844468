package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/device/doctor"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/ros"
)

type doctorCommand struct {
	Robot string `arg:"" optional:"" help:"A model, robot file or scenario. With none, a ROS 2 base is asked."`
	Move  bool   `help:"Also drive 0.15 m and turn up to 90°, and back, to check wheels and lidar."`
	Clear bool   `help:"Vouch for room to move, for a robot whose sensors the driver lacks."`
	Watch span   `placeholder:"TIME" default:"3s" help:"How long to show the readings: ${default}."`
	Write string `placeholder:"FILE" help:"Write the robot file of a base that describes itself."`
	output
}

func (c *doctorCommand) Run(known drivers.Set, own Program, rosFlags rosArgs) error {
	model, err := c.model(own)
	if err != nil {
		return c.refuse(err)
	}

	spool := newSpool(maxLines)
	options := doctor.Options{
		Watch: max(time.Duration(c.Watch), time.Second), Move: c.Move, Clear: c.Clear,
		Say: func(line string) { spool.do(func() { c.say(line) }) },
	}
	var report doctor.Report
	if model == nil || drivers.Name(model) == drivers.ROS {
		report, err = ros.Examine(untilSignalled(), model, options, rosFlags)
	} else {
		report, err = examine(known, model, options)
	}
	spool.drain()
	if err != nil {
		return c.refuse(err)
	}

	if !report.Finished && (c.Move || !report.Connected) {
		report.Faults = append(report.Faults, "the examination was interrupted")
	}
	if c.Write != "" {
		if err := os.WriteFile(c.Write, []byte(report.RobotFile), 0o644); err != nil {
			return c.refuse(err)
		}
	}
	return c.printReport(report)
}

// model returns the robot that is named, or nil.
func (c *doctorCommand) model(own Program) (*robot.Model, error) {
	switch _, err := os.Stat(c.Write); {
	case c.Write != "" && c.Robot != "":
		return nil, errors.New("--write is for a base that describes itself; leave out the robot")
	case err == nil:
		return nil, fmt.Errorf("%s exists; give --write a new name", c.Write)
	case c.Robot == "":
		return nil, nil
	case !strings.ContainsAny(c.Robot, "./"):
		return load.Model(c.Robot)
	}
	file, err := load.Read(c.Robot, own.Planners...)
	if err == nil && file.Model() == nil {
		err = fmt.Errorf("%s is not a robot file or a scenario", c.Robot)
	}
	return file.Model(), err
}

// examine has the doctor examine a robot through one of the program's drivers.
func examine(known drivers.Set, model *robot.Model, options doctor.Options) (doctor.Report, error) {
	ctx := untilSignalled()
	b := local.New(zap.NewNop())
	port := b.Port("doctor")
	lead := realtime.Pace(port)
	devices, err := known.Open(model, port.Now)
	if err != nil {
		return doctor.Report{}, err
	}

	examination := doctor.Start(port, model, devices, options)
	runUntil(ctx, b, lead, examination.Done)
	report, err := examination.Close()
	if err != nil {
		report.Faults = append(report.Faults, err.Error())
	}
	return report, nil
}

func (c *doctorCommand) printReport(report doctor.Report) (err error) {
	if report.Connected {
		c.say(fmt.Sprint("odometry: ", report.Odometry))
		for _, lidar := range report.Lidars {
			c.say(lidar.String())
		}
	}
	if c.Write != "" {
		c.say("Wrote " + c.Write + ".")
	} else if report.RobotFile != "" {
		c.say(strings.TrimSpace(report.RobotFile))
	}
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
