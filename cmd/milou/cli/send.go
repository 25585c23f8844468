package cli

import (
	"cmp"
	"crypto/rand"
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
	"github.com/milou-robot/milou/internal/ros"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

type sendCommand struct {
	File       string  `arg:"" optional:"" help:"A file of missions, a scenario, or a spreadsheet in CSV."`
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
	Batch      string  `placeholder:"WORD" help:"Names this sending of a spreadsheet. Default: the date."`
	reachFlags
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
	return "Ctrl-C cancels the missions. Over HTTP, the token is in MILOU_TOKEN.\n" +
		"On ROS 2, for a robot under a namespace, add --ros-args -r __ns:=/NAME."
}

func (c *sendCommand) Run(rosFlags rosArgs, own Program) error {
	ctx := untilSignalled()
	client, err := c.overHTTP(rosFlags)
	if err != nil {
		return c.refuse(err)
	}
	missions, err := c.missions(own)
	if c.isSheet() && err == nil {
		missions, err = c.orderSheet(ctx, client, rosFlags)
	}
	if err != nil {
		return c.refuse(err)
	}
	for i := range missions {
		m := &missions[i]
		m.By = c.By
		if client != nil { // so that it is safe to send again
			m.ID = cmp.Or(m.ID, "send-"+rand.Text())
		}
	}

	sender := missionclient.New(missions, c.say)
	sender.Detach = c.Detach
	if client != nil {
		err = client.Send(ctx, sender)
	} else {
		err = ros.Send(ctx, sender, time.Duration(c.Wait), rosFlags)
	}
	if err != nil {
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
	case c.Batch != "" && !c.isSheet():
		return nil, errors.New("--batch goes with a spreadsheet")
	case c.File == "":
		m, err := c.mission()
		return []scenario.Mission{m}, err
	case c.Name+c.ID+c.Release+c.Due != "" || c.Importance != 0 || c.Deadline != 0:
		return nil, errors.New(
			"--name, --id, --importance and the times go with --goto or --job; a file gives its own")
	case c.isSheet():
		return nil, nil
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

// mission returns the mission that the flags order. It is read as one in a file is.
func (c *sendCommand) mission() (scenario.Mission, error) {
	keys := map[string]any{
		"name":       cmp.Or(c.Name, c.Job, fmt.Sprintf("to %.80s", strings.Join(c.Goto, " and "))),
		"importance": c.Importance,
	}
	for key, value := range map[string]string{"job": c.Job, "release": c.Release, "due": c.Due} {
		if value != "" {
			keys[key] = value
		}
	}
	if c.Deadline > 0 {
		keys["deadline"] = time.Duration(c.Deadline).Seconds()
	}

	var steps []any
	for _, written := range c.Goto {
		steps = append(steps, map[string]any{"goto": parsePlace(written)})
	}
	if c.Job != "" {
		keys["with"] = c.With
	} else {
		keys["task"] = map[string]any{"sequence": steps}
	}

	written, err := json.Marshal(keys)
	if err != nil {
		return scenario.Mission{}, errors.New("the numbers of --importance and --goto must be finite")
	}
	return load.Order(written, c.ID, nil)
}

// parsePlace reads X,Y or X,Y,YAW, and returns it as a file has it. Anything else is a name.
func parsePlace(written string) any {
	var numbers []float64
	for part := range strings.SplitSeq(written, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil {
			return written
		}
		numbers = append(numbers, number)
	}

	switch len(numbers) {
	case 2:
		return map[string]any{"at": numbers}
	case 3:
		return map[string]any{"at": numbers[:2], "yaw": numbers[2]}
	default:
		return written
	}
}
