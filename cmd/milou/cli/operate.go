package cli

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/internal/ros"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/msgs"
)

// byFlag names who gives an order, for the record.
type byFlag struct {
	By string `env:"USER" placeholder:"NAME" help:"Who says so, for the record."`
}

type answerCommand struct {
	Choice  string `arg:"" optional:"" help:"One of the prompt's choices. The default is the first."`
	Mission string `help:"The prompt's id, or its mission's id or name. In a team, any robot's prompt."`
	byFlag
	askFlags
}

func (c *answerCommand) Run(rosFlags rosArgs) error {
	request := msgs.ReplyRequest{Answer: msgs.Answer{Prompt: c.Mission, Choice: c.Choice, By: c.By}}
	r, err := ros.Call(untilSignalled(), msgs.ReplyService, request, time.Duration(c.Wait), rosFlags)
	return c.conclude(r.Success, r.Message, err)
}

// pauseFlags are the arguments that pause and resume share.
type pauseFlags struct {
	Mission string `arg:"" optional:"" help:"A pending mission's id or name. With none, the whole robot."`
	Robot   string `help:"Another robot of the team."`
	byFlag
	askFlags
}

func (c *pauseFlags) set(paused bool, rosFlags rosArgs) error {
	switch {
	case c.Mission != "" && c.Robot != "":
		return c.refuse(errors.New("give a mission or --robot, and not both"))
	case c.Mission != "":
		return c.amend(msgs.AmendRequest{Mission: c.Mission, SetPaused: true, Paused: paused}, rosFlags)
	}
	request := msgs.PauseRequest{Robot: c.Robot, Paused: paused, By: c.By}
	r, err := ros.Call(untilSignalled(), msgs.PauseService, request, time.Duration(c.Wait), rosFlags)
	return c.conclude(r.Success, r.Message, err)
}

type pauseCommand struct{ pauseFlags }

func (c *pauseCommand) Run(rosFlags rosArgs) error { return c.set(true, rosFlags) }

type resumeCommand struct{ pauseFlags }

func (c *resumeCommand) Run(rosFlags rosArgs) error { return c.set(false, rosFlags) }

type clearCommand struct {
	Load string `arg:"" help:"The load's id, or its mission's id or name."`
	Went string `placeholder:"TEXT" help:"Where the load went, for the record."`
	byFlag
	askFlags
}

func (c *clearCommand) Run(rosFlags rosArgs) error {
	request := msgs.ClearRequest{Load: c.Load, By: c.By, Went: c.Went}
	r, err := ros.Call(untilSignalled(), msgs.ClearService, request, time.Duration(c.Wait), rosFlags)
	return c.conclude(r.Success, r.Message, err)
}

type loadsCommand struct{ askFlags }

func (c *loadsCommand) Run(rosFlags rosArgs) error {
	loads, err := ros.Latest(untilSignalled(), msgs.LoadsTopic, time.Duration(c.Wait), rosFlags)
	return c.print(missionclient.BooksOf(loads), err)
}
