package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/milou-robot/milou/internal/lab/bench"
	"github.com/milou-robot/milou/internal/scenario"
)

// radioFlags inject faults into the messages between robots.
type radioFlags struct {
	Loss  float64       `placeholder:"SHARE" help:"Of the messages between robots that are lost, as in 0.3."`
	Delay time.Duration `placeholder:"TIME" help:"The most that one is late by, as in 500ms."`
}

func (f radioFlags) radio() (scenario.Radio, error) {
	if !(f.Loss >= 0 && f.Loss <= 1) || f.Delay < 0 || f.Delay > time.Minute {
		return scenario.Radio{}, errors.New("milou: --loss is from 0 to 1, and --delay from 0s to 1m")
	}
	return scenario.Radio{Loss: f.Loss, Delay: f.Delay}, nil
}

type swapCommand struct {
	drivingFlags
	radioFlags
}

func (c *swapCommand) Run() error {
	radio, err := c.radio()
	if err != nil {
		return c.refuse(err)
	}
	return c.run(func(b bench.Driving) (*bench.Report, error) { return b.Swap(radio) })
}

type shareCommand struct {
	mapsArgument
	drivingFlags `set:"count=3"`
	radioFlags
	Robots   int  `default:"4" help:"In the team."`
	Missions int  `default:"40" help:"In each workload."`
	Visits   bool `help:"Make each a visit to one spot, and not a delivery between two."`
}

func (c *shareCommand) Run() error {
	const maxRobots, maxMissions = 16, 1000

	radio, err := c.radio()
	if c.Robots < 2 || c.Robots > maxRobots || c.Missions < 1 || c.Missions > maxMissions {
		err = fmt.Errorf("milou: --robots is from 2 to %d, and --missions from 1 to %d", maxRobots, maxMissions)
	}
	if err != nil {
		return c.refuse(err)
	}

	work := bench.Share{Robots: c.Robots, Missions: c.Missions, Visits: c.Visits, Radio: radio}
	return c.run(func(b bench.Driving) (*bench.Report, error) { return b.Share(c.Path, work) })
}
