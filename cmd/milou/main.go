// Command milou runs errands with an indoor robot. This package holds only its
// flags and wiring.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/alecthomas/kong"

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
	Demo  demoCommand  `cmd:"" help:"Watch the robot fetch samples, and change its mind at a shut door."`
	Sim   simCommand   `cmd:"" help:"Run a scenario in the built-in simulator."`
	Check checkCommand `cmd:"" help:"Validate a scenario, mission list, site, robot, ROS map or recording."`
	Run   runCommand   `cmd:"" help:"Run nodes on ROS 2."`
	Send  sendCommand  `cmd:"" help:"Send missions to a deliberator on ROS 2, and follow them."`
	Bench benchCommand `cmd:"" help:"Run a benchmark."`
}

// output holds the flag that every command has.
type output struct {
	JSON bool `help:"Print one JSON document, and all else to standard error."`
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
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
	if err != nil {
		asked := output{JSON: slices.Contains(args, "--json")}
		fmt.Fprintln(os.Stderr, asked.refuse(fmt.Errorf(`milou: %w; see "milou --help"`, err)))
		return exitBadInput
	}

	switch err := command.Run(ros); {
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
