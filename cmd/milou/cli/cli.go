// Package cli is the milou program, for a main function to call with any drivers, skills and
// behaviours of its own. It holds only flags and wiring.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/hardware/arduino"
	"github.com/milou-robot/milou/hardware/gazebo"
	"github.com/milou-robot/milou/hardware/pioneer"
	"github.com/milou-robot/milou/internal/console/siteedit"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/proof/synthesis"
	"github.com/milou-robot/milou/internal/proof/verify"
	"github.com/milou-robot/milou/internal/ros"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/job"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/skill"
)

// The exit statuses.
const (
	exitSuccess  = 0
	exitFailure  = 1 // a mission was not achieved, or there was a collision
	exitBadInput = 2
	exitUnknown  = 3 // the verifier cannot tell
)

// errFailure ends a command with exitFailure. The command's output has already said what went wrong.
var errFailure = errors.New("not all went well")

// errUnknown ends a command with exitUnknown. The command has reached a limit, and has already said so.
var errUnknown = errors.New("it cannot be told")

// commands is the grammar of the command line, for kong. Each field is a command with a Run method.
type commands struct {
	Demo    demoCommand    `cmd:"" group:"Start" help:"Watch the robot change its mind at a shut door."`
	Init    initCommand    `cmd:"" group:"Start" help:"Write a working scenario for a ROS map."`
	Import  importCommand  `cmd:"" group:"Start" help:"Write a site from Open-RMF's file of a building."`
	Edit    editCommand    `cmd:"" group:"Start" help:"Mark places, doors, zones and the dock, in a browser."`
	Check   checkCommand   `cmd:"" group:"Start" help:"Validate any file that Milou reads."`
	Schema  schemaCommand  `cmd:"" group:"Start" help:"Print the JSON Schema of a kind of file, for an editor."`
	Version versionCommand `cmd:"" group:"Start" help:"Print the version, and what it was built with."`

	Sim     simCommand     `cmd:"" group:"Simulate" help:"Run a scenario here, or in Gazebo."`
	Plan    planCommand    `cmd:"" group:"Simulate" help:"Print and draw a timetable, without driving."`
	Replay  replayCommand  `cmd:"" group:"Simulate" help:"Look through a recorded run, or export a report."`
	Explain explainCommand `cmd:"" group:"Simulate" help:"Say why each decision of a recorded run was made."`
	Train   trainCommand   `cmd:"" group:"Simulate" help:"Learn how much to think and negotiate on a site."`
	Gazebo  gazeboCommand  `cmd:"" group:"Simulate" help:"Work with Gazebo."`

	Verify     verifyCommand     `cmd:"" group:"Prove" help:"Prove missions, or show how they fail."`
	Synthesize synthesizeCommand `cmd:"" group:"Prove" aliases:"synthesise" help:"Derive a sure policy."`

	Drive   driveCommand   `cmd:"" group:"Drive" help:"Run a scenario's missions on a robot, without ROS 2."`
	Doctor  doctorCommand  `cmd:"" group:"Drive" help:"Connect to a robot, and check its sensors and wheels."`
	Map     mapCommand     `cmd:"" group:"Drive" help:"Write the map as the robot has learned it, to review."`
	Emulate emulateCommand `cmd:"" group:"Drive" help:"Stand in for a serial robot, on a pseudo-terminal."`
	Token   tokenCommand   `cmd:"" group:"Drive" help:"Add, list and revoke tokens, which say who may do what."`
	Backup  backupCommand  `cmd:"" group:"Drive" help:"Copy a state folder, also while it is in use."`
	Report  reportCommand  `cmd:"" group:"Drive" help:"Sum up a period of deliveries, as a page or as CSV."`

	Run runCommand `cmd:"" group:"Drive" help:"Run nodes on ROS 2."`

	Send   sendCommand   `cmd:"" group:"Operate" help:"Send missions or a spreadsheet, and follow them."`
	Amend  amendCommand  `cmd:"" group:"Operate" help:"Change the importance or deadline of a mission."`
	Cancel cancelCommand `cmd:"" group:"Operate" help:"Cancel a mission."`
	Pause  pauseCommand  `cmd:"" group:"Operate" help:"Pause the robot, or a mission."`
	Resume resumeCommand `cmd:"" group:"Operate" help:"Let the robot, or a mission, go on."`
	Mode   modeCommand   `cmd:"" group:"Operate" help:"Have the whole team work, pause or evacuate."`
	Close  closeCommand  `cmd:"" group:"Operate" help:"Close a zone, a door or a lift to the team."`
	Open   openCommand   `cmd:"" group:"Operate" help:"End a closure."`
	Answer answerCommand `cmd:"" group:"Operate" help:"Answer the prompt that a robot shows."`
	Loads  loadsCommand  `cmd:"" group:"Operate" help:"List the loads that are aboard."`
	Clear  clearCommand  `cmd:"" group:"Operate" help:"Take a load off the books."`
	Reload reloadCommand `cmd:"" group:"Operate" help:"Have the robots read their site file again."`

	BaseWatchdog baseWatchdogCommand `cmd:"" hidden:"" help:"Stop a robot when the node that drives it dies."`

	Bench benchCommand `cmd:"" group:"Measure" help:"Run a benchmark."`
}

// output holds the --json flag that most commands have, and prints accordingly.
type output struct {
	JSON bool `help:"Print one JSON document, and all else to standard error."`
}

// Program is milou with additions of your own.
type Program struct {
	Drivers    []hardware.Driver     // drivers that robot files can name, besides the built-in ones
	Skills     []skill.Skill         // skills that sites can list, and that "do" steps call
	Behaviours []behaviour.Behaviour // behaviours that the navigator adds to every B-plan
	Planners   []job.Planner         // knowledge sources that offer methods for the sites' jobs
}

// Main runs the program, and exits.
func (p Program) Main() {
	known := slices.Concat(p.Drivers, drivers.Set{pioneer.Driver, arduino.Driver, gazebo.Driver})
	os.Exit(dispatch(os.Args[1:], known, p))
}

func (p Program) check() error {
	names := navigator.Behaviours(nil)
	for _, b := range p.Behaviours {
		if b.Name == "" || slices.Contains(names, b.Name) || b.Context == nil || b.Grade == nil {
			return fmt.Errorf("behaviour %q needs a Context, a Grade, and a Name that no other has", b.Name)
		}
		names = append(names, b.Name)
	}
	for _, planner := range p.Planners {
		if planner.Job == "" || planner.Plan == nil {
			return fmt.Errorf("the planner of job %q needs a Job and a Plan", planner.Job)
		}
	}
	return nil
}

// Main runs a program that adds only drivers, or nothing.
func Main(own ...hardware.Driver) { Program{Drivers: own}.Main() }

// dispatch parses the command line, runs the command and returns the exit status.
func dispatch(args []string, known drivers.Set, own Program) int {
	if err := own.check(); err != nil {
		fmt.Fprintln(os.Stderr, "milou:", err)
		return exitBadInput
	}
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(args[1:], "--help")
	case args[0] == "--version":
		args[0] = "version"
	}

	parser := kong.Must(&commands{},
		kong.Name("milou"),
		kong.Description("Milou runs errands with an indoor robot. Start with \"milou demo\".\n\n"+
			"Exit status: 0 if every mission was achieved or every property holds, 1 if not or after a collision,"+
			" 2 for bad input, 3 if the verifier cannot tell."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Vars{
			"nodes":            strings.Join(slices.Concat(ros.Names, ros.Optional), ","),
			"default_model":    siteedit.DefaultModel,
			"verify_states":    strconv.Itoa(verify.DefaultLimit),
			"synthesis_states": strconv.Itoa(synthesis.DefaultLimit),
		})

	args, rosFlags := splitROS(args)
	command, err := parser.Parse(args)
	onROS := []string{
		"run", "send", "amend", "cancel", "pause", "resume", "mode", "close", "open", "answer", "loads", "clear",
		"reload", "doctor",
	}
	if err == nil && rosFlags != nil && !slices.Contains(onROS, command.Selected().Name) &&
		!command.Selected().Hidden {
		err = errors.New("--ros-args goes with " + text.List(onROS, "and"))
	}
	if err != nil && args != nil && args[0] == "run" && slices.ContainsFunc(args, isROSFlag) {
		err = errors.New("put --ros-args before -p, -r and --params-file")
	}
	if err != nil {
		asked := output{JSON: slices.Contains(args, "--json")}
		fmt.Fprintln(os.Stderr, asked.refuse(fmt.Errorf(`milou: %w; see "milou --help"`, err)))
		return exitBadInput
	}

	switch err := command.Run(rosFlags, known, own); {
	case err == nil:
		return exitSuccess
	case errors.Is(err, errFailure):
		return exitFailure
	case errors.Is(err, errUnknown):
		return exitUnknown
	default:
		fmt.Fprintln(os.Stderr, err)
		return exitBadInput
	}
}

// refuse returns an error about the input. With --json it also prints the error as the one JSON document.
func (o output) refuse(err error) error {
	if !o.JSON {
		return err
	}

	problem := &yamlfile.Problem{Message: err.Error()}
	errors.As(err, &problem)
	return errors.Join(err, printJSON(map[string]any{"error": problem}))
}

// say prints a line for people: to standard output, or with --json to standard error.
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

// report is a command's result, which prints itself for people and is encoded as JSON for programs.
type report interface{ Print(io.Writer) error }

// print prints a report in the form that the flags ask for, or returns the error of making it.
func (o output) print(r report, err error) error {
	switch {
	case err != nil:
		return o.refuse(err)
	case o.JSON:
		return printJSON(r)
	default:
		return r.Print(os.Stdout)
	}
}
