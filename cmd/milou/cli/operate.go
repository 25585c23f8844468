package cli

import (
	"errors"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/api/remote"
	"github.com/milou-robot/milou/internal/ros"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

type answerCommand struct {
	Choice  string `arg:"" optional:"" help:"One of the prompt's choices. The default is the first."`
	Mission string `help:"The prompt's id, or its mission's id or name. In a team, any robot's prompt."`
	reachFlags
}

func (c *answerCommand) Run(rosFlags rosArgs) error {
	request := msgs.ReplyRequest{Answer: msgs.Answer{Prompt: c.Mission, Choice: c.Choice, By: c.By}}
	return give(&c.reachFlags, rosFlags, request, msgs.ReplyService, (*remote.Client).Answer)
}

// pauseFlags are the arguments that pause and resume share.
type pauseFlags struct {
	Mission string `arg:"" optional:"" help:"A pending mission's id or name. With none, the whole robot."`
	Robot   string `help:"Another robot of the team."`
	reachFlags
}

func (c *pauseFlags) set(paused bool, rosFlags rosArgs) error {
	switch {
	case c.Mission != "" && c.Robot != "":
		return c.refuse(errors.New("give a mission or --robot, and not both"))
	case c.Mission != "":
		return c.amend(msgs.AmendRequest{Mission: c.Mission, SetPaused: true, Paused: paused}, rosFlags)
	}
	request := msgs.PauseRequest{Robot: c.Robot, Paused: paused, By: c.By}
	return give(&c.reachFlags, rosFlags, request, msgs.PauseService, (*remote.Client).Pause)
}

type pauseCommand struct{ pauseFlags }

func (c *pauseCommand) Run(rosFlags rosArgs) error { return c.set(true, rosFlags) }

type resumeCommand struct{ pauseFlags }

func (c *resumeCommand) Run(rosFlags rosArgs) error { return c.set(false, rosFlags) }

type modeCommand struct {
	Mode string `arg:"" optional:"" help:"work, pause or evacuate. With none, it says what the mode is."`
	reachFlags
}

func (c *modeCommand) Run(rosFlags rosArgs) error {
	if c.Mode != "" && !slices.Contains(msgs.Modes(), c.Mode) {
		return c.refuse(errors.New(text.Unknown("mode", c.Mode, msgs.Modes())))
	}
	request := msgs.ModeRequest{Mode: c.Mode, By: c.By}
	return give(&c.reachFlags, rosFlags, request, msgs.ModeService, (*remote.Client).SetMode)
}

// closureFlags are the arguments that close and open share.
type closureFlags struct {
	Name string `arg:"" help:"A zone, a door or a lift."`
	reachFlags
}

func (c *closureFlags) send(request msgs.CloseRequest, rosFlags rosArgs) error {
	request.Name, request.By = c.Name, c.By
	return give(&c.reachFlags, rosFlags, request, msgs.CloseService, (*remote.Client).Close)
}

type closeCommand struct {
	For span `placeholder:"TIME" help:"How long it stays closed. The default is until it is opened."`
	closureFlags
}

func (c *closeCommand) Run(rosFlags rosArgs) error {
	return c.send(msgs.CloseRequest{Lasts: time.Duration(c.For)}, rosFlags)
}

type openCommand struct{ closureFlags }

func (c *openCommand) Run(rosFlags rosArgs) error {
	return c.send(msgs.CloseRequest{Open: true}, rosFlags)
}

type clearCommand struct {
	Load string `arg:"" help:"The load's id, or its mission's id or name."`
	Went string `placeholder:"TEXT" help:"Where the load went, for the record."`
	reachFlags
}

func (c *clearCommand) Run(rosFlags rosArgs) error {
	request := msgs.ClearRequest{Load: c.Load, By: c.By, Went: c.Went}
	return give(&c.reachFlags, rosFlags, request, msgs.ClearService, (*remote.Client).Clear)
}

type loadsCommand struct{ reachFlags }

func (c *loadsCommand) Run(rosFlags rosArgs) error {
	var loads msgs.Loads
	client, err := c.overHTTP(rosFlags)
	if client != nil {
		loads, err = client.Loads(untilSignalled())
	} else if err == nil {
		loads, err = ros.Latest(untilSignalled(), msgs.LoadsTopic, time.Duration(c.Wait), rosFlags)
	}
	return c.print(missionclient.BooksOf(loads), err)
}

type reloadCommand struct{ reachFlags }

func (c *reloadCommand) Run(rosFlags rosArgs) error {
	c.Wait = max(c.Wait, span(missionclient.ReloadTimeout))
	return give(&c.reachFlags, rosFlags, struct{}{}, msgs.ReloadService, (*remote.Client).Reload)
}
