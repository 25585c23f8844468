// Package desk carries out what callers ask over HTTP, for the API and the console alike. It checks each
// caller's role, gives the order to the mission client, and records who gave it. It decides nothing for a
// robot.
package desk

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/robots"
	"github.com/milou-robot/milou/internal/api/tracker"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run/missionclient"
)

// recordTimeout is how long an answer waits for the history. What a robot has done is in its own journal, so
// a slow history holds no caller up for longer.
const recordTimeout = time.Second

// Desk serves callers. Any goroutine but the bus's may use it.
type Desk struct {
	Client  *missionclient.Client
	Tracker *tracker.Tracker
	Watch   *robots.Watch
	Site    func() *site.Site
	Maps    Maps

	// OnOrder is called when missions have been ordered.
	OnOrder func()

	latching atomic.Pointer[latching]
}

// Refusal is why a request is not carried out.
type Refusal struct {
	Status int // of HTTP
	Faults []Fault
}

// Fault is one thing that is wrong with a request.
type Fault struct {
	Field   string // its path in the request's body, as in with.to; it may be empty
	Message string
}

func (r *Refusal) Error() string {
	if more := len(r.Faults) - 1; more > 0 {
		return fmt.Sprintf("%s (and %d more)", r.Faults[0].Message, more)
	}
	return r.Faults[0].Message
}

// Refuse returns a refusal for one fault.
func Refuse(status int, field, format string, values ...any) *Refusal {
	return &Refusal{status, []Fault{{field, fmt.Sprintf(format, values...)}}}
}

// refusalOf returns the refusal for an error of the mission client. A robot's own refusal has the given
// status.
func refusalOf(err error, status int, field string) error {
	var refusal *Refusal
	switch {
	case err == nil || errors.As(err, &refusal):
		return err
	case errors.Is(err, missionclient.ErrUnavailable) || errors.Is(err, tracker.ErrBehind):
		return Refuse(http.StatusServiceUnavailable, "", "%v", err)
	default:
		return Refuse(status, field, "%v", err)
	}
}

// Allow returns the name of a request's caller, or a refusal if the caller lacks a role.
func Allow(ctx context.Context, role access.Role) (by string, _ error) {
	caller := access.CallerOf(ctx)
	if err := caller.Needs(role); err != nil {
		return "", Refuse(http.StatusForbidden, "", "%v", err)
	}
	return caller.Name, nil
}

// Ready waits until the missions are known.
func (d *Desk) Ready(ctx context.Context) error {
	select {
	case <-d.Tracker.Ready():
		return nil
	default:
		return d.sync(ctx)
	}
}

// sync waits until the tracker knows all that the robots have done.
func (d *Desk) sync(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, missionclient.Timeout)
	defer cancel()
	return refusalOf(d.Tracker.Sync(ctx), 0, "")
}

// record notes a command that has been carried out, and waits for the history to show its effects.
func (d *Desk) record(ctx context.Context, command v1.Event) v1.Outcome {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	command.Type = v1.CommandGiven
	d.Tracker.Note(command)
	_ = d.Tracker.Sync(ctx) // the command has been carried out in any case
	_ = d.Tracker.Flush(ctx)
	return v1.Outcome{Message: command.Text}
}
