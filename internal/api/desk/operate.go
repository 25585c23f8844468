package desk

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/api/access"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/msgs"
)

// latchedWithin is how soon after a stop or a release a robot's latch must change, to be put down to its
// caller.
const latchedWithin = 5 * time.Second

// latching is the last stop or release that was asked for here.
type latching struct {
	event, by string
	at        time.Time
}

// Note records an event of a robot. It names the caller of a stop or a release that came through this desk.
func (d *Desk) Note(event v1.Event) {
	if l := d.latching.Load(); l != nil && l.event == event.Type && time.Since(l.at) < latchedWithin {
		event.By = l.by
	}
	d.Tracker.Note(event)
}

// Robots returns the robots.
func (d *Desk) Robots() []v1.Robot {
	all, pausedBy := d.Watch.Robots(), d.Tracker.Standing().PausedBy
	for i := range all {
		all[i].PausedBy = pausedBy[all[i].Name]
	}
	return all
}

// Stop latches every robot's emergency stop.
func (d *Desk) Stop(ctx context.Context) (v1.Outcome, error) {
	const said = "the stop is latched"

	by, err := Allow(ctx, access.Watch)
	if err != nil {
		return v1.Outcome{}, err
	}
	d.latching.Store(&latching{v1.RobotStopped, by, time.Now()})
	if err := d.Client.Stop(); err != nil {
		d.Tracker.Note(v1.Event{Type: v1.CommandGiven, By: by, Kind: "stop", Text: err.Error()})
		return v1.Outcome{}, refusalOf(err, 0, "")
	}

	d.Tracker.Note(v1.Event{Type: v1.CommandGiven, By: by, Kind: "stop", Text: said})
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	_ = d.Tracker.Flush(ctx) // the robots have stopped in any case
	return v1.Outcome{Message: said}, nil
}

// command is an operator's command.
type command struct {
	kind   string
	role   access.Role
	status int    // of a refusal by the robot
	field  string // that such a refusal is about
	give   func(by string) (outcome string, _ error)
}

func (d *Desk) carryOut(ctx context.Context, c command) (v1.Outcome, error) {
	by, err := Allow(ctx, cmp.Or(c.role, access.Operate))
	if err == nil && len(d.Client.Names()) == 0 { // the service has only just started
		err = d.Ready(ctx)
	}
	if err != nil {
		return v1.Outcome{}, err
	}
	said, err := c.give(by)
	if err != nil {
		return v1.Outcome{}, refusalOf(err, c.status, c.field)
	}
	return d.record(ctx, v1.Event{By: by, Kind: c.kind, Text: said}), nil
}

// Release releases the emergency stop.
func (d *Desk) Release(ctx context.Context) (v1.Outcome, error) {
	return d.carryOut(ctx, command{kind: "release", status: http.StatusConflict,
		give: func(by string) (string, error) {
			d.latching.Store(&latching{v1.RobotReleased, by, time.Now()})
			return d.Client.Release(ctx)
		}})
}

// Pause pauses a robot, or lets it resume.
func (d *Desk) Pause(ctx context.Context, robot string, paused bool) (v1.Outcome, error) {
	kind := "resume"
	if paused {
		kind = "pause"
	}
	return d.carryOut(ctx, command{kind: kind, status: http.StatusNotFound,
		give: func(by string) (string, error) {
			return d.Client.Pause(ctx, msgs.PauseRequest{Robot: robot, Paused: paused, By: by})
		}})
}

// SetMode sets the team's mode.
func (d *Desk) SetMode(ctx context.Context, mode string) (v1.Outcome, error) {
	return d.carryOut(ctx, command{kind: "mode", status: http.StatusUnprocessableEntity, field: "mode",
		give: func(by string) (string,
			error) {
			return d.Client.SetMode(ctx, msgs.ModeRequest{Mode: mode, By: by})
		}})
}

// Close closes a zone, a door or a lift, or opens it.
func (d *Desk) Close(ctx context.Context, request msgs.CloseRequest) (v1.Outcome, error) {
	kind := "close"
	if request.Open {
		kind = "open"
	}
	return d.carryOut(ctx, command{kind: kind, status: http.StatusNotFound,
		give: func(by string) (string, error) {
			request.By = by
			return d.Client.Close(ctx, request)
		}})
}

// Clear takes the load of an id off the books.
func (d *Desk) Clear(ctx context.Context, id, went string) (v1.Outcome, error) {
	return d.carryOut(ctx, command{kind: "clear", status: http.StatusUnprocessableEntity, field: "went",
		give: func(by string) (string, error) {
			if err := d.sync(ctx); err != nil {
				return "", err
			}
			if !slices.ContainsFunc(d.Tracker.Standing().Loads, func(l v1.Load) bool { return l.ID == id }) {
				return "", Refuse(http.StatusNotFound, "", "no load with the id %.100q is on the books", id)
			}
			return d.Client.Clear(ctx, msgs.ClearRequest{Load: id, By: by, Went: went})
		}})
}

// Reload has the robots read the site file again.
func (d *Desk) Reload(ctx context.Context) (v1.Outcome, error) {
	return d.carryOut(ctx, command{kind: "reload", role: access.Administer, status: http.StatusConflict,
		give: func(string) (string, error) { return d.Client.Reload(ctx) }})
}
