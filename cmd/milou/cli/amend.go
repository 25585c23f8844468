package cli

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/internal/api/remote"
	"github.com/milou-robot/milou/msgs"
)

func (f *reachFlags) amend(request msgs.AmendRequest, rosFlags rosArgs) error {
	return give(f, rosFlags, request, msgs.AmendService, (*remote.Client).Amend)
}

// amendFlags are the arguments that cancel and amend share.
type amendFlags struct {
	Mission string `arg:"" help:"A pending mission's id or name."`
	reachFlags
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
	Calendar   string   `placeholder:"CRON" help:"Its new calendar, as in \"0 8,12 * * mon-fri\"."`
}

func (c *amendCommand) Run(rosFlags rosArgs) error {
	request := msgs.AmendRequest{
		Mission: c.Mission, SetDeadline: c.NoDeadline || c.Deadline > 0, Deadline: time.Duration(c.Deadline),
		Calendar: c.Calendar,
	}
	if c.Importance != nil {
		request.SetImportance, request.Importance = true, *c.Importance
	}
	if request.Empty() {
		return c.refuse(errors.New("give --importance, --deadline, --no-deadline or --calendar"))
	}
	return c.amend(request, rosFlags)
}
