// Package cli is the milou program, for a main function to call with any drivers
// of its own. It holds only flags and wiring.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/arduino"
	"github.com/milou-robot/milou/hardware/gazebo"
	"github.com/milou-robot/milou/hardware/pioneer"
	"github.com/milou-robot/milou/internal/drivers"
	"github.com/milou-robot/milou/internal/yamlfile"
)

// The exit statuses.
const (
	exitSuccess  = 0
	exitFailure  = 1 // a mission was not achieved, or there was a collision
	exitBadInput = 2
)

// errShortfall ends a command whose output has already said what fell short.
var errShortfall = errors.New("not all went well")

type commands struct {
	Demo    demoCommand    `cmd:"" help:"Watch the robot fetch samples, and change its mind at a shut door."`
	Sim     simCommand     `cmd:"" help:"Run a scenario in the built-in simulator, or in Gazebo."`
	Check   checkCommand   `cmd:"" help:"Validate a scenario, mission list, site, robot, ROS map or recording."`
	Drive   driveCommand   `cmd:"" help:"Run a scenario's missions on a robot, without ROS 2."`
	Doctor  doctorCommand  `cmd:"" help:"Connect to a robot, and check its sensors and wheels."`
	Emulate emulateCommand `cmd:"" help:"Stand in for a serial robot, on a pseudo-terminal."`
	Gazebo  gazeboCommand  `cmd:"" help:"Work with Gazebo."`
	Run     runCommand     `cmd:"" help:"Run nodes on ROS 2."`
	Send    sendCommand    `cmd:"" help:"Send missions to a deliberator on ROS 2, and follow them."`
	Bench   benchCommand   `cmd:"" help:"Run a benchmark."`
}

// output holds the flag that every command has.
type output struct {
	JSON bool `help:"Print one JSON document, and all else to standard error."`
}

// Main runs the program, and exits. Robot files can name the given drivers
// besides the built-in ones.
func Main(own ...hardware.Driver) {
	os.Exit(run(os.Args[1:], slices.Concat(own, drivers.Set{pioneer.Driver, arduino.Driver, gazebo.Driver})))
}

func run(args []string, known drivers.Set) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}

	parser := kong.Must(&commands{},
		kong.Name("milou"),
		kong.Description("Milou runs errands with an indoor robot. Start with \"milou demo\".\n\n"+
			"Exit status: 0 if every mission was achieved, 1 if not or after a collision, 2 for bad input."))

	args, ros := splitROS(args)
	command, err := parser.Parse(args)
	if err == nil && ros != nil && !slices.Contains([]string{"run", "send"}, command.Selected().Name) {
		err = errors.New("--ros-args goes with run and send")
	}
	if err != nil && args != nil && args[0] == "run" && slices.ContainsFunc(args, isROSFlag) {
		err = errors.New("put --ros-args before -p, -r and --params-file")
	}
	if err != nil {
		asked := output{JSON: slices.Contains(args, "--json")}
		fmt.Fprintln(os.Stderr, asked.refuse(fmt.Errorf(`milou: %w; see "milou --help"`, err)))
		return exitBadInput
	}

	switch err := command.Run(ros, known); {
	case err == nil:
		return exitSuccess
	case errors.Is(err, errShortfall):
		return exitFailure
	default:
		fmt.Fprintln(os.Stderr, err)
		return exitBadInput
	}
}

// refuse returns an error about the input, and with --json prints it as the
// one document.
func (o output) refuse(err error) error {
	if !o.JSON {
		return err
	}

	problem := &yamlfile.Problem{Message: err.Error()}
	errors.As(err, &problem)
	return errors.Join(err, printJSON(map[string]any{"error": problem}))
}

// say prints a line for people, where it does not spoil the JSON.
func (o output) say(line string) {
	if o.JSON {
		fmt.Fprintln(os.Stderr, line)
	} else {
		fmt.Println(line)
	}
}

func printJSON(document any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func warn(warnings []*yamlfile.Problem) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
}
