package cli

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/internal/ros"
	"github.com/milou-robot/milou/msgs"
)

// askFlags are the flags of the commands that make one request of a deliberator.
type askFlags struct {
	Wait span `placeholder:"TIME" default:"10s" help:"How long to wait for a deliberator: ${default}."`
	output
}

// conclude prints a deliberator's response, or returns the error of a request that has failed or was refused.
func (a *askFlags) conclude(success bool, message string, err error) error {
	if err == nil && !success {
		err = errors.New(message)
	}
	if err != nil {
		return a.refuse(err)
	}

	a.say(message)
	if a.JSON {
		return printJSON(map[string]string{"message": message})
	}
	return nil
}

func (a *askFlags) amend(request msgs.AmendRequest, rosFlags rosArgs) error {
	r, err := ros.Call(untilSignalled(), msgs.AmendService, request, time.Duration(a.Wait), rosFlags)
	return a.conclude(r.Success, r.Message, err)
}

// amendFlags are the arguments that cancel and amend share.
type amendFlags struct {
	Mission string `arg:"" help:"A pending mission's id or name."`
	askFlags
}

type cancelCommand struct {
	amendFlags
	Force bool `help:"End it at once, even if the robot carries a load for it."`
}

func (c *cancelCommand) Run(rosFlags rosArgs) error {
	return c.amend(msgs.AmendRequest{Mission: c.Mission, Cancel: true, Force: c.Force}, rosFlags)
}

type amendCommand struct {
	amendFlags
	Importance *float64 `help:"Its new importance, 0 or more."`
	Deadline   span     `placeholder:"TIME" xor:"deadline" help:"Its new deadline, counted from now."`
	NoDeadline bool     `xor:"deadline" help:"Take its deadline away."`
}

func (c *amendCommand) Run(rosFlags rosArgs) error {
	request := msgs.AmendRequest{
		Mission: c.Mission, SetDeadline: c.NoDeadline || c.Deadline > 0, Deadline: time.Duration(c.Deadline),
	}
	if c.Importance != nil {
		request.SetImportance, request.Importance = true, *c.Importance
	}
	if !request.SetImportance && !request.SetDeadline {
		return c.refuse(errors.New("give --importance, --deadline or --no-deadline"))
	}
	return c.amend(request, rosFlags)
}
