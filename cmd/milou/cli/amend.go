package cli

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/internal/ros"
	"github.com/milou-robot/milou/msgs"
)

// amendFlags are the arguments that cancel and amend share.
type amendFlags struct {
	Mission string `arg:"" help:"A pending mission's id or name."`
	Wait    span   `placeholder:"TIME" default:"10s" help:"How long to wait for a deliberator: ${default}."`
	output
}

type cancelCommand struct {
	amendFlags
	Force bool `help:"End it at once, even if the robot carries a load for it."`
}

func (c *cancelCommand) Run(rosFlags rosArgs) error {
	return c.send(msgs.AmendRequest{Cancel: true, Force: c.Force}, rosFlags)
}

type amendCommand struct {
	amendFlags
	Importance *float64 `help:"Its new importance, 0 or more."`
	Deadline   span     `placeholder:"TIME" xor:"deadline" help:"Its new deadline, counted from now."`
	NoDeadline bool     `xor:"deadline" help:"Take its deadline away."`
}

func (c *amendCommand) Run(rosFlags rosArgs) error {
	request := msgs.AmendRequest{
		SetDeadline: c.NoDeadline || c.Deadline > 0, Deadline: time.Duration(c.Deadline),
	}
	if c.Importance != nil {
		request.SetImportance, request.Importance = true, *c.Importance
	}
	if !request.SetImportance && !request.SetDeadline {
		return c.refuse(errors.New("give --importance, --deadline or --no-deadline"))
	}
	return c.send(request, rosFlags)
}

func (a *amendFlags) send(request msgs.AmendRequest, rosFlags rosArgs) error {
	request.Mission = a.Mission
	response, err := ros.Amend(untilSignalled(), request, time.Duration(a.Wait), rosFlags)
	if err == nil && !response.Success {
		err = errors.New(response.Message)
	}
	if err != nil {
		return a.refuse(err)
	}

	a.say(response.Message)
	if a.JSON {
		return printJSON(map[string]string{"message": response.Message})
	}
	return nil
}
