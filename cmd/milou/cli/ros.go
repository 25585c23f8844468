package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/ros"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// rosArgs is the command line from "--ros-args" on.
type rosArgs []string

// splitROS separates ROS's arguments from Milou's. They run from each "--ros-args" to "--" or the end.
func splitROS(args []string) (own []string, rosFlags rosArgs) {
	inside := false
	for _, arg := range args {
		inside = inside || arg == "--ros-args"
		if inside {
			rosFlags = append(rosFlags, arg)
			inside = arg != "--"
		} else {
			own = append(own, arg)
		}
	}
	return own, rosFlags
}

func isROSFlag(arg string) bool { return arg == "-p" || arg == "-r" || arg == "--params-file" }

type runCommand struct {
	Nodes []string `arg:"" name:"node" enum:"${nodes},all" help:"${enum}"`
}

func (*runCommand) Help() string {
	return `"all" is sim, skills, navigator and deliberator. On a robot that Nav2 drives, run "nav2" and
"deliberator". Set parameters and remap names as for any node:

    milou run navigator --ros-args -p site:=site.yaml -p robot:=turtlebot4 -r __ns:=/r1`
}

func (c *runCommand) Run(rosFlags rosArgs, known drivers.Set, own Program) error {
	names := slices.DeleteFunc(slices.Clone(ros.Names), func(name string) bool {
		return !slices.Contains(c.Nodes, name) && !slices.Contains(c.Nodes, "all")
	})
	for _, name := range ros.Optional {
		if slices.Contains(c.Nodes, name) {
			names = append(names, name)
		}
	}
	return ros.Run(untilSignalled(), names,
		ros.Own{Drivers: known, Skills: own.Skills, Behaviours: own.Behaviours}, rosFlags)
}

type baseWatchdogCommand struct {
	Name            string `arg:""`
	Stamped, Cancel bool
}

func (c *baseWatchdogCommand) Run(rosFlags rosArgs) error {
	return ros.Watch(os.Stdin, os.Stdout, ros.Guarded{Name: c.Name, Stamped: c.Stamped, Nav2: c.Cancel},
		rosFlags)
}

type sendCommand struct {
	File       string  `arg:"" optional:"" help:"A file of missions, or a scenario."`
	Goto       places  `placeholder:"PLACE" help:"Go to a place, or X,Y or X,Y,YAW. Repeat it for a sequence."`
	Name       string  `help:"The name of the --goto mission."`
	ID         string  `help:"Its id. Sending that again follows the same mission."`
	Importance float64 `placeholder:"N" help:"Its importance, 0 or more."`
	Deadline   span    `placeholder:"TIME" help:"Its deadline, as in 90s or 10m."`
	Detach     bool    `help:"Exit once each mission has its answer, and leave the robot to it."`
	Wait       span    `placeholder:"TIME" default:"10s" help:"How long to look for a deliberator: ${default}."`
	output
}

// places is a repeated flag of places. Its value may start with "-", since X may be negative.
type places []string

func (p *places) Decode(ctx *kong.DecodeContext) error {
	word := ctx.Scan.Pop()
	if word.IsEOL() || word.String() == "" || strings.HasPrefix(word.String(), "--") {
		return errors.New("give a place, or X,Y")
	}
	*p = append(*p, word.String())
	return nil
}

func (*sendCommand) Help() string {
	return "Ctrl-C cancels the missions. For a robot under a namespace, add --ros-args -r __ns:=/NAME."
}

func (c *sendCommand) Run(rosFlags rosArgs) error {
	missions, err := c.missions()
	if err != nil {
		return c.refuse(err)
	}

	sender := missionclient.New(missions, c.say)
	sender.Detach = c.Detach
	if err := ros.Send(untilSignalled(), sender, time.Duration(c.Wait), rosFlags); err != nil {
		return c.refuse(err)
	}

	results := sender.Results()
	if c.JSON {
		err = printJSON(map[string]any{"missions": results})
	}
	for _, result := range results {
		switch result.Status {
		case msgs.MissionAchieved, missionclient.Scheduled:
		case msgs.MissionRejected:
			return fmt.Errorf("mission %s was rejected", result.Name)
		case missionclient.Lost:
			fmt.Fprintf(os.Stderr, "mission %s is lost: %s\n", result.Name, result.Reason)
			fallthrough
		default:
			err = errFailure
		}
	}
	return err
}

func (c *sendCommand) missions() ([]scenario.Mission, error) {
	switch {
	case (c.File == "") == (len(c.Goto) == 0):
		return nil, errors.New("give either a file of missions or --goto PLACE")
	case c.File == "":
		return []scenario.Mission{{MissionGoal: c.gotoMission()}}, nil
	case c.Name != "" || c.ID != "" || c.Importance != 0 || c.Deadline != 0:
		return nil, errors.New("--name, --id, --importance and --deadline go with --goto; a file gives its own")
	}

	file, err := load.Read(c.File)
	if err != nil {
		return nil, err
	}
	warn(file.Warnings)
	if file.Scenario != nil {
		file.Missions = file.Scenario.Missions
	}
	if len(file.Missions) == 0 {
		return nil, fmt.Errorf(`%s has no missions; list them under "missions"`, c.File)
	}
	return file.Missions, nil
}

func (c *sendCommand) gotoMission() msgs.MissionGoal {
	goal := msgs.MissionGoal{
		Name: cmp.Or(c.Name, "to "+strings.Join(c.Goto, " and ")),
		ID:   c.ID, Importance: c.Importance, Deadline: time.Duration(c.Deadline),
		Task: []msgs.TaskNode{{Kind: msgs.TaskSequence}},
	}

	for _, written := range c.Goto {
		goal.Task = append(goal.Task, msgs.TaskNode{Kind: msgs.TaskGoto, Place: parsePlace(written)})
	}
	return goal
}

// parsePlace reads X,Y or X,Y,YAW. Anything else is a name.
func parsePlace(written string) msgs.Place {
	var numbers []float64
	for part := range strings.SplitSeq(written, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil {
			return msgs.Place{Name: written}
		}
		numbers = append(numbers, number)
	}

	switch len(numbers) {
	case 2:
		return msgs.Place{X: numbers[0], Y: numbers[1]}
	case 3:
		return msgs.Place{X: numbers[0], Y: numbers[1], Yaw: numbers[2], YawTolerance: site.DefaultYawTolerance}
	default:
		return msgs.Place{Name: written}
	}
}
