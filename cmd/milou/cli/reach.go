package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/httpclient"
	"github.com/milou-robot/milou/internal/api/remote"
	"github.com/milou-robot/milou/internal/ros"
	"github.com/milou-robot/milou/internal/run/missionclient"
)

// reachFlags say how a command reaches a running robot.
type reachFlags struct {
	URL string `env:"MILOU_URL" help:"Milou's address. Default: ROS 2 if it is built in, or this computer."`
	CA  string `env:"MILOU_CA" placeholder:"FILE" help:"The certificate to trust for that address."`

	PrivateLink bool `help:"A tunnel encrypts the way there, so MILOU_TOKEN may go over plain HTTP."`

	Wait span   `placeholder:"TIME" default:"10s" help:"How long to wait for the robot: ${default}."`
	By   string `env:"USER" placeholder:"NAME" help:"Who says so, for the record."`
	output
}

// overHTTP returns the client of the robot's service, or nil if the robot is reached on ROS 2.
func (f *reachFlags) overHTTP(rosFlags rosArgs) (*remote.Client, error) {
	switch {
	case rosFlags != nil && f.URL != "" && f.URL != os.Getenv("MILOU_URL"):
		return nil, errors.New("give --url or --ros-args, and not both")
	case rosFlags != nil || ros.Built && f.URL == "":
		return nil, nil
	}
	client, err := remote.New(httpclient.Options{
		URL: cmp.Or(f.URL, remote.DefaultURL), Token: os.Getenv(access.TokenVariable), CA: f.CA,
		PrivateLink: f.PrivateLink,
	})
	if err != nil {
		return nil, err
	}
	client.By, client.Patience = f.By, time.Duration(f.Wait)
	return client, nil
}

// give makes one request of a robot, by its service on ROS 2 or else by a method of the HTTP client. It
// prints what has been done.
func give[Request any, Response missionclient.Verdict](
	f *reachFlags, rosFlags rosArgs, request Request, service bus.Service[Request, Response],
	method func(*remote.Client, context.Context, Request) (string, error),
) error {
	ctx := untilSignalled()
	var outcome string
	client, err := f.overHTTP(rosFlags)
	if client != nil {
		outcome, err = method(client, ctx, request)
	} else if err == nil {
		outcome, err = missionclient.Outcome(ros.Call(ctx, service, request, time.Duration(f.Wait), rosFlags))
	}
	if err != nil {
		return f.refuse(err)
	}

	f.say(outcome)
	if f.JSON {
		return printJSON(map[string]string{"message": outcome})
	}
	return nil
}
