package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/lab/bench"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/view/plot"
)

// modelFlags are shared by the navigator's benchmarks. A command can set other defaults.
type modelFlags struct {
	output
	Models []string `name:"model" default:"${models=turtlebot4,jackal,nomad200,p3dx}" help:"Or robot files."`
	Seed   uint64   `default:"1" help:"Seed of the runs and their noise."`
	Plots  string   `placeholder:"DIR" help:"Draw each failure there. One in a changed building is saved too."`
}

type drivingFlags struct {
	modelFlags
	Count int `default:"${count=20}" help:"Runs for each model, on each map, world or condition."`
}

// run runs a benchmark and prints its report.
func (f drivingFlags) run(benchmark func(bench.Driving) (*bench.Report, error)) error {
	if f.Count < 1 || f.Count > maxRuns {
		return f.refuse(fmt.Errorf("milou: --count must be from 1 to %d", maxRuns))
	}

	bar := newProgress()
	driving := bench.Driving{Count: f.Count, Seed: f.Seed, Plots: f.Plots, Progress: bar.counter("runs")}
	driving.RobotFiles = map[*robot.Model]string{}
	for _, name := range f.Models {
		model, err := load.Model(name)
		if err != nil {
			return f.refuse(err)
		}
		driving.Models = append(driving.Models, model)
		if !slices.Contains(load.ModelNames, name) {
			driving.RobotFiles[model] = name
		}
	}

	report, err := benchmark(driving)
	bar.finish()
	if err = f.print(report, err); err == nil && report.Collisions > 0 {
		return errFailure
	}
	return err
}

type mapsArgument struct {
	Path string `arg:"" help:"A folder of ROS maps, or one map."`
}

// choiceFlags narrow a benchmark on maps to some of its errands.
type choiceFlags struct {
	Only   []string `placeholder:"NAME" help:"Run only the maps and conditions whose names contain this."`
	Number uint16   `placeholder:"N" help:"Run only the errand with this number, as a failure gives it."`
}

func (f choiceFlags) narrow(b bench.Driving) bench.Driving {
	b.Only, b.Number = f.Only, int(f.Number)
	return b
}

type changedCommand struct {
	mapsArgument
	drivingFlags
	choiceFlags
}

func (c *changedCommand) Run() error {
	return c.run(func(b bench.Driving) (*bench.Report, error) { return c.narrow(b).Changed(c.Path) })
}

type errandsCommand struct {
	mapsArgument
	drivingFlags
	choiceFlags
	Clutter float64 `default:"4" help:"Metres of route to each unmapped obstacle; 0 for none."`
}

func (c *errandsCommand) Run() error {
	if !(c.Clutter == 0 || c.Clutter >= 0.5) {
		return c.refuse(errors.New("milou: --clutter is 0, or at least 0.5"))
	}
	return c.run(func(b bench.Driving) (*bench.Report, error) { return c.narrow(b).Errands(c.Path, c.Clutter) })
}

type barnCommand struct {
	Path         string `arg:"" help:"BARN's folder, with world_N.world and path_files, or one world in it."`
	drivingFlags `set:"count=5"`
	Worlds       uint16 `placeholder:"N" help:"Run only so many, spread evenly over the folder."`
	Gazebo       bool   `help:"Run them in Gazebo."`
}

func (c *barnCommand) Run() error {
	choice := bench.Barn{Path: c.Path, Worlds: int(c.Worlds)}
	if c.Gazebo {
		choice.Gazebo = untilSignalled()
	}
	return c.run(func(b bench.Driving) (*bench.Report, error) { return b.Barn(choice) })
}

type doorsCommand struct{ drivingFlags }

func (c *doorsCommand) Run() error { return c.run(bench.Driving.Doors) }

type peopleCommand struct{ drivingFlags }

func (c *peopleCommand) Run() error { return c.run(bench.Driving.People) }

type quirksCommand struct{ drivingFlags }

func (c *quirksCommand) Run() error { return c.run(bench.Driving.Quirks) }

type crowdsCommand struct {
	Path string `arg:"" help:"Pedestrians' tracks, with lines of \"frame id x z y vx vz vy\"."`
	drivingFlags
}

func (c *crowdsCommand) Run() error {
	return c.run(func(b bench.Driving) (*bench.Report, error) { return b.Crowds(c.Path) })
}

type soakCommand struct {
	mapsArgument
	modelFlags
	choiceFlags
	Distance float64 `default:"200" help:"Kilometres for each model."`
	Shift    float64 `default:"2" help:"Kilometres in one building."`
	Cart     bool    `default:"true" negatable:"" help:"Run a long cart too, with no sensor behind."`
}

func (c *soakCommand) Run() error {
	const shortest, longestShift, furthest = 0.05, 10, 10_000 // km
	if !(c.Shift >= shortest && c.Shift <= longestShift && c.Distance >= shortest && c.Distance <= furthest) {
		return c.refuse(fmt.Errorf("milou: --shift is from %g to %d km, and --distance from %[1]g to %[3]d km",
			shortest, longestShift, furthest))
	}
	return drivingFlags{c.modelFlags, 1}.run(func(b bench.Driving) (*bench.Report, error) {
		return c.narrow(b).Soak(bench.Soak{Path: c.Path, Distance: 1000 * c.Distance, Shift: 1000 * c.Shift,
			Cart: c.Cart})
	})
}

type buildingCommand struct {
	Path string `arg:"" help:"A .building.yaml file of Open-RMF."`
	modelFlags
	choiceFlags
	Deliveries int `default:"500" help:"Deliveries in each condition."`
	Alarms     int `default:"200" help:"Fire alarms."`
}

func (c *buildingCommand) Run() error {
	if min(c.Deliveries, c.Alarms) < 1 || max(c.Deliveries, c.Alarms) > maxRuns {
		return c.refuse(fmt.Errorf("milou: --deliveries and --alarms must be from 1 to %d", maxRuns))
	}
	return drivingFlags{c.modelFlags, 1}.run(func(b bench.Driving) (*bench.Report, error) {
		return c.narrow(b).Building(bench.Building{Path: c.Path, Deliveries: c.Deliveries, Alarms: c.Alarms})
	})
}

type coursesCommand struct {
	mapsArgument
	Folder string `arg:"" help:"Where to write them."`
	drivingFlags
	Only []string `placeholder:"NAME" help:"Use only the maps whose names contain this."`
}

func (c *coursesCommand) Run() error {
	return c.run(func(b bench.Driving) (*bench.Report, error) {
		return choiceFlags{Only: c.Only}.narrow(b).Courses(c.Path, c.Folder)
	})
}

type lostCommand struct {
	mapsArgument
	drivingFlags
	choiceFlags
}

func (c *lostCommand) Run() error {
	return c.run(func(b bench.Driving) (*bench.Report, error) { return c.narrow(b).Lost(c.Path) })
}

type speedCommand struct {
	mapsArgument
	drivingFlags
}

func (c *speedCommand) Run() error {
	return c.run(func(b bench.Driving) (*bench.Report, error) { return b.Speed(c.Path) })
}

type enduranceCommand struct {
	Path string `arg:"" help:"A ROS map."`
	modelFlags
	Distance float64 `default:"10000" help:"In metres."`
}

func (c *enduranceCommand) Run() error {
	const maxDistance = 100_000 // m
	if !(c.Distance >= 1 && c.Distance <= maxDistance) {
		return c.refuse(fmt.Errorf("milou: --distance is from 1 to %d m", maxDistance))
	}
	return drivingFlags{c.modelFlags, 1}.run(func(b bench.Driving) (*bench.Report, error) {
		return b.Endurance(c.Path, c.Distance)
	})
}

type adequacyCommand struct {
	drivingFlags
	Plot string `placeholder:"FILE" help:"Draw the ROC curves and the warnings, as .svg or .png."`
}

func (c *adequacyCommand) Run() error {
	if err := plot.CheckName(cmp.Or(c.Plot, ".svg")); err != nil {
		return c.refuse(err)
	}
	return c.run(func(b bench.Driving) (*bench.Report, error) { return b.Adequacy(c.Plot) })
}

type localiseCommand struct {
	output
	Path  string `arg:"" help:"A CARMEN log with corrected poses, which may be gzipped."`
	Count int    `default:"10" help:"Passes through the log, for each drift."`
	Seed  uint64 `default:"1" help:"Seed of the drift."`
}

func (c *localiseCommand) Run() error {
	flags := drivingFlags{modelFlags{output: c.output, Seed: c.Seed}, c.Count}
	return flags.run(func(b bench.Driving) (*bench.Report, error) { return b.Localise(c.Path) })
}

type sonarCommand struct {
	Path string `arg:"" help:"A CSV of real readings, with columns S1, S2 and so on, and 5 m for silence."`
	modelFlags
}

func (c *sonarCommand) Run() error {
	return drivingFlags{c.modelFlags, 1}.run(func(b bench.Driving) (*bench.Report, error) {
		return b.Sonar(c.Path)
	})
}

type routesCommand struct {
	drivingFlags `set:"count=40"`
}

func (c *routesCommand) Run() error { return c.run(bench.Driving.Routes) }
