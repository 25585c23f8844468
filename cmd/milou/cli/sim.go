package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/milou-robot/milou/examples"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/statefolder"
	"github.com/milou-robot/milou/sim/gazebo"
)

// seedFlag is the --seed of the commands that simulate.
type seedFlag struct {
	Seed uint64 `default:"1" help:"Seed of the noise. One seed gives one run."`
}

// runFlags are shared by the commands that run a scenario: demo, sim and drive.
type runFlags struct {
	output
	Trace   string `placeholder:"FILE" help:"Write each cycle's pose and degrees as CSV."`
	Plot    string `placeholder:"FILE" help:"Draw the path, adequacy and satisfaction, as .svg or .png."`
	Record  string `placeholder:"FILE" help:"Keep every message of the run."`
	State   string `placeholder:"DIR" help:"Keep the state there and resume from it, or none."`
	Verbose bool   `short:"v" help:"Print the nodes' logs to standard error."`
	Console bool   `help:"Watch and operate it in a browser and over HTTP, until Ctrl-C."`

	Speed *float64 `placeholder:"N" help:"With --console, simulate from the start at N times real time."`
	accessFlags
}

// resolveState leaves State empty if nothing is to be kept.
func (f *runFlags) resolveState() {
	if f.State == statefolder.None {
		f.State = ""
	}
}

// continueDay has the time of day of a simulated service go on from where its last run left it.
func (f *runFlags) continueDay(file *load.File) (err error) {
	if f.Console && f.State != "" {
		file.Scenario, err = run.Continued(file.Scenario, f.State)
	}
	return err
}

type demoCommand struct {
	seedFlag
	runFlags
}

const prologue = `Milou works in a crisp factory. It is to fetch a sample from rooms A and B, in any order,
and bring both to the lab. It sees by sonar alone, and does not know that A's main door is shut.

`

func (c *demoCommand) Run(own Program) error {
	const name = "factory.yaml"

	file, err := load.Parse(name, []byte(examples.Factory))
	if err != nil {
		return err
	}
	if !c.JSON {
		fmt.Print(prologue)
	}
	c.resolveState()
	if err := c.continueDay(&file); err != nil {
		return c.refuse(err)
	}
	return c.play(name, file, run.Options{Seed: c.Seed, Behaviours: own.Behaviours})
}

type simCommand struct {
	Scenario   string `arg:"" help:"A scenario file."`
	Gazebo     bool   `help:"Run it in Gazebo."`
	Window     bool   `help:"Show Gazebo's window, and keep to real time."`
	CallSkills bool   `help:"Really call this program's Go skills, while the clock stands."`
	seedFlag
	runFlags
}

func (c *simCommand) Run(own Program) error {
	read := own.readScenario
	c.resolveState()
	if c.Gazebo {
		read = own.readSoloScenario
	}
	file, err := read(c.Scenario)
	if err == nil && c.Window && !c.Gazebo {
		err = errors.New("--window goes with --gazebo")
	}
	if err == nil && c.Gazebo {
		err = gazebo.Check(file.Scenario)
	}
	if err == nil {
		err = c.continueDay(&file)
	}
	if err != nil {
		return c.refuse(err)
	}

	options := run.Options{
		Seed: c.Seed, Skills: own.Skills, Behaviours: own.Behaviours, CallSkills: c.CallSkills,
	}
	var ctx context.Context
	if c.Console {
		var signals <-chan struct{}
		ctx, signals = untilStopped()
		options.Interrupt = ctx.Done()
		options.Reload = own.reloadOf(c.Scenario, file, signals, func(s *scenario.Scenario) *site.Site {
			return s.Site
		})
	} else if c.Gazebo {
		ctx = untilSignalled()
	}
	if c.Gazebo {
		world := gazebo.NewLockStep(ctx, file.Scenario, gazebo.Options{Seed: c.Seed, Window: c.Window})
		defer world.Close()
		options.World = world
		options.Interrupt = ctx.Done()
	}
	return c.play(filepath.Base(c.Scenario), file, options)
}

// reloadOf lets a run read the site of its scenario again.
func (p Program) reloadOf(
	path string, file load.File, signals <-chan struct{}, siteOf func(*scenario.Scenario) *site.Site,
) *run.Reload {
	read := func() (*site.Site, []string, error) {
		again, err := p.readScenario(path)
		if err != nil {
			return nil, nil, err
		}
		return siteOf(again.Scenario), again.Sources, nil
	}
	return &run.Reload{Files: reload.FilesAt(file.Sources), Read: read, Signals: signals}
}

// readScenario reads a file that must be a scenario, and prints its warnings.
func (p Program) readScenario(path string) (load.File, error) {
	file, err := load.Read(path, p.Planners...)
	if err == nil && file.Scenario == nil {
		return file, &yamlfile.Problem{File: path, Line: 1, Column: 1, Message: notAScenario(file, path)}
	}
	warn(file.Warnings)
	return file, err
}

// readSoloScenario is like readScenario, but refuses a scenario with more than one robot.
func (p Program) readSoloScenario(path string) (load.File, error) {
	file, err := p.readScenario(path)
	if err == nil && len(file.Scenario.Mates) > 0 {
		err = &yamlfile.Problem{File: path, Message: `this works with one robot, and the scenario has a team;` +
			` keep one under "robots", or run the team on ROS 2, or in "milou sim" without --gazebo` +
			` (see docs/teams.md)`}
	}
	return file, err
}

// notAScenario says what kind of file was given in place of a scenario, and how to use it.
func notAScenario(file load.File, path string) string {
	if file.Missions != nil {
		return `"site" is missing; give it a map or bounds, or the path of a site file, and list a robot under` +
			` "robots". Missions alone are for "milou send"`
	}

	if file.Policy != nil {
		return fmt.Sprintf(`this is a policy, not a scenario; name it in one, as in "control: {policy: %s}"`,
			filepath.Base(path))
	}

	kind, use := "robot", "model: %s"
	switch {
	case file.Map != nil:
		kind, use = "map", "site: {map: %s}"
	case file.Site != nil:
		kind, use = "site", "site: %s"
	case file.Rules != nil:
		kind, use = "rule file", "rules: %s"
	case file.Agent != nil:
		kind, use = "policy", "follow: %s"
	}
	return fmt.Sprintf("this is a %s, not a scenario; write a scenario with robots, missions and \""+use+
		"\" (see docs/files.md)", kind, filepath.Base(path))
}
