package cli

import (
	"os"
	"slices"

	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/ros"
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
"deliberator". One "building" works the doors and lifts for all robots. Set parameters and remap
names as for any node:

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
	ctx, reloads := untilStopped()
	return ros.Run(ctx, names, ros.Own{
		Drivers: known, Skills: own.Skills, Behaviours: own.Behaviours, Planners: own.Planners, Reloads: reloads,
	}, rosFlags)
}

type baseWatchdogCommand struct {
	Name            string `arg:""`
	Stamped, Cancel bool
}

func (c *baseWatchdogCommand) Run(rosFlags rosArgs) error {
	return ros.Watch(os.Stdin, os.Stdout, ros.Guarded{Name: c.Name, Stamped: c.Stamped, Nav2: c.Cancel},
		rosFlags)
}
