package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/milou-robot/milou/internal/lab/servicebench"
	"github.com/milou-robot/milou/msgs"
)

type ordersCommand struct {
	output
	Conditions []string `name:"condition" default:"drive,sim,team" enum:"drive,sim,team" help:"${enum}"`
	Clients    int      `default:"50" help:"Each orders, and follows the events."`
	Pending    int      `default:"1000" help:"Missions that stay pending."`
	Pause      span     `default:"1s" placeholder:"TIME" help:"Between a client's orders: ${default}."`
	Length     span     `default:"20s" placeholder:"TIME" help:"Of the steady load: ${default}."`
	Seed       uint64   `default:"1" help:"Seed of the orders."`
}

func (c *ordersCommand) Run() error {
	const maxClients = 200 // each takes two of the requests that a service lets one caller have in progress

	pause, length := time.Duration(c.Pause), time.Duration(c.Length)
	switch {
	case c.Clients < 1 || c.Clients > maxClients || c.Pending < 1 || c.Pending > msgs.MaxBatch:
		return c.refuse(fmt.Errorf("milou: --clients is from 1 to %d, and --pending from 1 to %d", maxClients,
			msgs.MaxBatch))
	case len(c.Conditions) == 0:
		return c.refuse(errors.New("milou: name at least one --condition"))
	case length < time.Second || length > time.Hour || pause <= 0 || pause > length:
		return c.refuse(errors.New("milou: --length is from 1s to 1h, and --pause above 0 and at most that"))
	}
	program, err := os.Executable()
	if err != nil {
		return c.refuse(err)
	}

	bar := newProgress()
	report, err := servicebench.Orders{
		Program: program, Conditions: c.Conditions, Clients: c.Clients, Pending: c.Pending, Pause: pause,
		Length: length, Seed: c.Seed, Progress: bar.counter("conditions"),
	}.Run(untilSignalled())
	bar.finish()
	if err = c.print(report, err); err == nil && len(report.Misses) > 0 {
		return errFailure
	}
	return err
}

type killsCommand struct {
	output
	Count  int    `default:"1000" help:"Kills."`
	Robots int    `default:"1" help:"In the simulated team."`
	Seed   uint64 `default:"1" help:"Seed of the orders, and of the moments of the kills."`
	Keep   string `placeholder:"DIR" help:"Leave the state and the program's log in this new folder."`
}

func (c *killsCommand) Run() error {
	const maxKills = 2000 // a robot remembers the missions of that many

	if c.Count < 1 || c.Count > maxKills || c.Robots < 1 || c.Robots > servicebench.MaxRobots {
		return c.refuse(fmt.Errorf("milou: --count is from 1 to %d, and --robots from 1 to %d", maxKills,
			servicebench.MaxRobots))
	}
	program, err := os.Executable()
	if err != nil {
		return c.refuse(err)
	}

	bar := newProgress()
	report, err := servicebench.Kills{
		Program: program, Count: c.Count, Robots: c.Robots, Seed: c.Seed, Keep: c.Keep,
		Progress: bar.counter("kills"),
	}.Run(untilSignalled())
	bar.finish()
	if err = c.print(report, err); err == nil && len(report.Misses) > 0 {
		return errFailure
	}
	return err
}
