package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	driver "github.com/milou-robot/milou/hardware/gazebo"
	"github.com/milou-robot/milou/sim/gazebo"
)

type gazeboCommand struct {
	Export   exportCommand   `cmd:"" help:"Write a scenario as an SDF world, and ros_gz_bridge's file."`
	Watchdog watchdogCommand `cmd:"" help:"Stop a Gazebo robot whenever its commands cease."`
}

type exportCommand struct {
	Scenario string `arg:"" help:"A scenario file."`
	Dir      string `arg:"" help:"The folder to write to."`
}

func (c *exportCommand) Run(own Program) error {
	file, err := own.readSoloScenario(c.Scenario)
	if err != nil {
		return err
	}
	written, err := gazebo.Export(file.Scenario, c.Dir, 1)
	if err != nil {
		return err
	}

	for _, name := range written {
		fmt.Println(filepath.Join(c.Dir, name))
	}
	return nil
}

type watchdogCommand struct {
	Model     string `default:"milou" help:"The robot's name in Gazebo."`
	Partition string `help:"Gazebo's partition, if it is not that of GZ_PARTITION."`
	Attached  bool   `hidden:"" help:"End when standard input does, as the driver needs."`
}

func (c *watchdogCommand) Run() error {
	ctx, end := context.WithCancel(untilSignalled())
	defer end()
	if c.Attached {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin) // however it ends, the driver has gone
			end()
		}()
	}
	return driver.Watch(ctx, c.Partition, c.Model)
}
