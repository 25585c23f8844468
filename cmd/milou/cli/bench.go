package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/lab/bench"
)

// maxRuns limits each flag that counts seeded runs.
const maxRuns = 10_000

type benchCommand struct {
	Errands   errandsCommand   `cmd:"" help:"Drive random errands on changed ROS maps, among clutter."`
	Changed   changedCommand   `cmd:"" help:"Drive errands in buildings that differ from their maps."`
	Barn      barnCommand      `cmd:"" set:"models=jackal" help:"Drive through BARN's worlds with no map."`
	Doors     doorsCommand     `cmd:"" set:"count=100" help:"Cross narrow doors from all angles."`
	People    peopleCommand    `cmd:"" set:"count=50" help:"Drive among people, in corridors and halls."`
	Crowds    crowdsCommand    `cmd:"" set:"models=turtlebot4,jackal" help:"Cross a recorded crowd."`
	Quirks    quirksCommand    `cmd:"" set:"models=turtlebot4,turtlebot3_burger" help:"Try cheap lidars."`
	Courses   coursesCommand   `cmd:"" set:"models=turtlebot4" help:"Write errands for another stack."`
	Soak      soakCommand      `cmd:"" help:"Run errands for hours among people, with no rescue."`
	Endurance enduranceCommand `cmd:"" help:"Drive far on one changed ROS map, with no reset."`
	Lost      lostCommand      `cmd:"" set:"count=2" help:"Move the robot without telling it, on ROS maps."`
	Adequacy  adequacyCommand  `cmd:"" set:"count=200" help:"Find how well adequacy foretells trouble."`
	Speed     speedCommand     `cmd:"" set:"count=3" help:"Time the control cycle and the simulator."`
	Routes    routesCommand    `cmd:"" set:"models=nomad200" help:"Time long routes."`
	Localise  localiseCommand  `cmd:"" help:"Localise on a real lidar's log, with drift added."`
	Sonar     sonarCommand     `cmd:"" set:"models=nomad200,p3dx" help:"Check sonar against a real log."`
	Swap      swapCommand      `cmd:"" set:"count=100" help:"Have two robots swap rooms through one door."`
	Share     shareCommand     `cmd:"" set:"models=nomad200" help:"Compare a team with one robot, on ROS maps."`
	Building  buildingCommand  `cmd:"" set:"models=jackal" help:"Deliver between floors, through faults."`

	Missions missionsCommand `cmd:"" help:"Compare strategies under more missions than a robot can serve."`
	Overload overloadCommand `cmd:"" help:"Compare the whole stack with the best order, found by brute force."`
	OPTW     optwCommand     `cmd:"" name:"optw" help:"Run the scheduler on orienteering with time windows."`
	PDPTW    pdptwCommand    `cmd:"" name:"pdptw" help:"Have a team share out pick-ups and deliveries."`

	Meta       metaCommand       `cmd:"" set:"runs=400" help:"Compare strategies of meta-level control."`
	Reconsider reconsiderCommand `cmd:"" set:"runs=60" help:"Compare when to think again."`
	Faults     faultsCommand     `cmd:"" set:"runs=1000" help:"Try a team with losses and a death."`
	Scale      scaleCommand      `cmd:"" set:"runs=3" help:"Give messages and CPU by a team's size."`

	Verify benchVerifyCommand `cmd:"" help:"Time the verifier, and weigh its states."`

	Viewers   viewersCommand   `cmd:"" help:"Time the control cycle while browsers watch the console."`
	Recording recordingCommand `cmd:"" help:"Record a long run, and time the opening of that."`

	Orders ordersCommand `cmd:"" help:"Time many clients' orders over HTTP, with many missions pending."`
	Kills  killsCommand  `cmd:"" help:"Kill the service again and again while clients order."`
	Month  monthCommand  `cmd:"" help:"Leave the service to run for days, and weigh its memory and its disk."`
}

type missionsCommand struct {
	output
	Full       bool     `help:"Drive with the whole stack, which takes 40 minutes of CPU."`
	Strategies []string `name:"strategy" default:"amsia,imp,edf,fifo" enum:"amsia,imp,edf,fifo" help:"${enum}"`
	Samples    int      `default:"5" help:"Samples of each condition."`
	Length     span     `default:"15000s" placeholder:"TIME" help:"Of a sample, after its warm-up: ${default}."`
	Seed       uint64   `default:"1" help:"Seed of the missions, obstacles and noise."`
}

func (c *missionsCommand) Run() error {
	const maxSamples, maxLength = 1000, 48 * time.Hour
	if c.Samples < 2 || c.Samples > maxSamples || time.Duration(c.Length) > maxLength {
		return c.refuse(fmt.Errorf("milou: --samples is from 2 to %d, and --length at most 48h", maxSamples))
	}

	bar := newProgress()
	benchmark := bench.Missions{
		Samples: c.Samples, Length: time.Duration(c.Length), Seed: c.Seed, Full: c.Full,
		Progress: bar.counter("runs"),
	}
	for _, name := range c.Strategies {
		if !slices.Contains(benchmark.Strategies, name) {
			benchmark.Strategies = append(benchmark.Strategies, name)
		}
	}
	if len(benchmark.Strategies) == 0 {
		return c.refuse(errors.New("milou: name at least one --strategy"))
	}

	report, err := benchmark.Run()
	bar.finish()
	if err = c.print(report, err); err == nil && report.Collisions > 0 {
		return errFailure
	}
	return err
}

type overloadCommand struct {
	output
	Count int    `default:"50" help:"Random overloads."`
	Seed  uint64 `default:"1" help:"Seed of the overloads and their noise."`
}

func (c *overloadCommand) Run() error {
	if c.Count < 1 || c.Count > maxRuns {
		return c.refuse(fmt.Errorf("milou: --count must be from 1 to %d", maxRuns))
	}

	bar := newProgress()
	report, err := bench.Overload{Count: c.Count, Seed: c.Seed, Progress: bar.counter("runs")}.Run()
	bar.finish()
	if err = c.print(report, err); err == nil && report.Collisions > 0 {
		return errFailure
	}
	return err
}

type optwCommand struct {
	output
	Path string `arg:"" help:"An instance, or a folder of them. A best_known.csv beside them gives the gaps."`
	Seed uint64 `default:"1" help:"Seed of the search."`
}

func (c *optwCommand) Run() error {
	bar := newProgress()
	report, err := bench.Orienteer(c.Path, c.Seed, bar.counter("instances"))
	bar.finish()
	return c.print(report, err)
}

type pdptwCommand struct {
	output
	Path   string `arg:"" help:"One of Li and Lim's instances, or a folder of them."`
	Robots *int   `placeholder:"N" help:"Size of the team. By default that of a .sol beside the file."`
	Notice span   `default:"10m" placeholder:"TIME" help:"Time to pass requests on: ${default}."`
	Seed   uint64 `default:"1" help:"Seed of the searches."`
}

func (c *pdptwCommand) Run() error {
	const maxNotice = 24 * time.Hour
	if time.Duration(c.Notice) > maxNotice {
		return c.refuse(errors.New("milou: --notice must be at most 24h"))
	}

	benchmark := bench.Deliveries{Notice: time.Duration(c.Notice), Seed: c.Seed}
	if c.Robots != nil {
		if *c.Robots < 1 || *c.Robots > bench.MaxFleet {
			return c.refuse(fmt.Errorf("milou: --robots must be from 1 to %d", bench.MaxFleet))
		}
		benchmark.Robots = *c.Robots
	}

	bar := newProgress()
	benchmark.Progress = bar.counter("instances")
	report, err := benchmark.Run(c.Path)
	bar.finish()
	return c.print(report, err)
}

type benchVerifyCommand struct{ output }

func (c *benchVerifyCommand) Run() error {
	bar := newProgress()
	report, err := bench.Verify(bar.counter("cases"))
	bar.finish()
	return c.print(report, err)
}

type viewersCommand struct {
	output
	Count  int `default:"10" help:"Browsers."`
	Rounds int `default:"8" help:"With them and without, of 15 s each."`
}

func (c *viewersCommand) Run() error {
	const limit = 1000
	if min(c.Count, c.Rounds) < 1 || max(c.Count, c.Rounds) > limit {
		return c.refuse(fmt.Errorf("milou: --count and --rounds are from 1 to %d", limit))
	}

	bar := newProgress()
	benchmark := bench.Console{Viewers: c.Count, Rounds: c.Rounds, Progress: bar.counter("rounds")}
	report, err := benchmark.TimeCycles()
	bar.finish()
	return c.print(report, err)
}

type recordingCommand struct {
	output
	Length span `default:"8h" placeholder:"TIME" help:"Of the run: ${default}. An hour takes 25 MB of disk."`
}

func (c *recordingCommand) Run() error {
	if time.Duration(c.Length) > 48*time.Hour {
		return c.refuse(errors.New("milou: --length is at most 48h"))
	}

	bar := newProgress()
	benchmark := bench.Console{Length: time.Duration(c.Length), Progress: bar.counter("minutes")}
	report, err := benchmark.TimeReplay()
	bar.finish()
	return c.print(report, err)
}
