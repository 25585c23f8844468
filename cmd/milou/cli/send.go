package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/ros"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

type sendCommand struct {
	File       string  `arg:"" optional:"" help:"A file of missions, or a scenario."`
	Goto       places  `placeholder:"PLACE" help:"Go to a place, or X,Y or X,Y,YAW. Repeat it for a sequence."`
	Job        string  `help:"Order one of the site's jobs, such as deliver."`
	With       named   `placeholder:"NAME=VALUE" mapsep:"none" help:"An argument of the job; one for each."`
	Name       string  `help:"The name of the --goto or --job mission."`
	ID         string  `help:"Its id. Sending that again follows the same mission."`
	Importance float64 `placeholder:"N" help:"Its importance, 0 or more."`
	Deadline   span    `placeholder:"TIME" help:"Its deadline, as in 90s or 10m."`
	Release    string  `placeholder:"TIME" help:"The time of day before which it does not begin, as in 08:00."`
	Due        string  `placeholder:"TIME" help:"The time of day by which it must be done."`
	Detach     bool    `help:"Exit once each mission has its answer, and leave the robot to it."`
	Wait       span    `placeholder:"TIME" default:"10s" help:"How long to look for a deliberator: ${default}."`
	output
}

// named is a repeated flag of values by name.
type named map[string]string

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

func (c *sendCommand) Run(rosFlags rosArgs, own Program) error {
	missions, err := c.missions(own)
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

func (c *sendCommand) missions(own Program) ([]scenario.Mission, error) {
	ways := slices.DeleteFunc([]bool{c.File != "", len(c.Goto) > 0, c.Job != ""}, func(given bool) bool {
		return !given
	})
	switch {
	case len(ways) != 1:
		return nil, errors.New("give either a file of missions, or --goto PLACE, or --job JOB")
	case len(c.With) > 0 && c.Job == "":
		return nil, errors.New("--with goes with --job")
	case c.File == "":
		goal := c.goal()
		_, err := calendar.TimingOf(&goal)
		return []scenario.Mission{{MissionGoal: goal}}, err
	case c.Name+c.ID+c.Release+c.Due != "" || c.Importance != 0 || c.Deadline != 0:
		return nil, errors.New(
			"--name, --id, --importance and the times go with --goto or --job; a file gives its own")
	}

	file, err := load.Read(c.File, own.Planners...)
	if err != nil {
		return nil, err
	}
	warn(file.Warnings)
	if file.Scenario != nil {
		file.Missions = file.Scenario.OnRealClock(time.Now()).Missions
	}
	if len(file.Missions) == 0 {
		return nil, fmt.Errorf(`%s has no missions; list them under "missions"`, c.File)
	}
	return file.Missions, nil
}

func (c *sendCommand) goal() msgs.MissionGoal {
	goal := msgs.MissionGoal{
		Name: cmp.Or(c.Name, c.Job, "to "+strings.Join(c.Goto, " and ")),
		ID:   c.ID, Importance: c.Importance, Deadline: time.Duration(c.Deadline), ReleaseAt: c.Release,
		DueAt: c.Due,
		Task:  []msgs.TaskNode{{Kind: msgs.TaskSequence}},
	}
	if c.Job != "" {
		arguments, _ := json.Marshal(c.With) // it has only texts
		goal.Task = []msgs.TaskNode{{Kind: msgs.TaskJob, Job: c.Job, Arguments: string(arguments)}}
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
