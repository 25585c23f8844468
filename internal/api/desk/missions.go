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

// passTimeout is how long a cancellation waits for another robot of the team to act on it.
const passTimeout = time.Second

// Mission returns a mission as it is now.
func (d *Desk) Mission(ctx context.Context, id string) (*v1.Mission, error) {
	if err := d.Ready(ctx); err != nil {
		return nil, err
	}
	m := d.Tracker.Mission(id)
	if m == nil { // it may have come by another way a moment ago
		if err := d.sync(ctx); err != nil {
			return nil, err
		}
		m = d.Tracker.Mission(id)
	}
	if m == nil {
		return nil, Refuse(http.StatusNotFound, "", "no mission has the id %.100q; list the missions to find it",
			id)
	}
	return m, nil
}

// Amend changes or cancels the mission whose id a request has. It returns the mission, and what has been
// done.
func (d *Desk) Amend(ctx context.Context, request msgs.AmendRequest) (*v1.Mission, v1.Outcome, error) {
	by, err := Allow(ctx, access.Order)
	if err != nil {
		return nil, v1.Outcome{}, err
	}
	m, err := d.Mission(ctx, request.Mission)
	if err != nil {
		return nil, v1.Outcome{}, err
	}

	if !m.Ended() {
		outcome, err := d.Client.Amend(ctx, request)
		if err == nil {
			return d.amended(ctx, by, request, outcome)
		}
		_ = d.sync(ctx) // it may just have ended
		m = cmp.Or(d.Tracker.Mission(m.ID), m)
		if !m.Ended() {
			return nil, v1.Outcome{}, refusalOf(err, http.StatusUnprocessableEntity, "")
		}
	}
	if request.Cancel && m.Status == msgs.MissionCancelled {
		return m, v1.Outcome{Message: "mission " + m.Name + " is cancelled"}, nil
	}
	return nil, v1.Outcome{}, Refuse(http.StatusConflict, "", "mission %s has ended already, as %s; order it"+
		" again under a new id if need be", m.Name, m.Status)
}

func (d *Desk) amended(
	ctx context.Context, by string, request msgs.AmendRequest, said string,
) (*v1.Mission, v1.Outcome, error) {
	kind := "amend"
	if request.Cancel {
		kind = "cancel"
	}
	outcome := d.record(ctx, v1.Event{By: by, Kind: kind, Text: said, MissionID: request.Mission})

	m, err := d.Mission(ctx, request.Mission)
	ending := func() bool { return err == nil && m.Cancelling && (m.Load == nil || request.Force) }
	for began := time.Now(); ending() && time.Since(began) < passTimeout; {
		time.Sleep(msgs.Cycle / 4)
		m, err = d.Mission(ctx, request.Mission)
	}
	return m, outcome, err
}

// Prompts returns the prompts that wait for an answer.
func (d *Desk) Prompts() (prompts []v1.Prompt) {
	for _, m := range d.Tracker.Pending() {
		if m.Prompt != nil {
			prompts = append(prompts, *m.Prompt)
		}
	}
	return prompts
}

// Answer answers the prompt of an id. An empty choice is the first.
func (d *Desk) Answer(ctx context.Context, id, choice string) (v1.Outcome, error) {
	by, err := Allow(ctx, access.Order)
	if err := cmp.Or(err, d.sync(ctx)); err != nil {
		return v1.Outcome{}, err
	}
	prompts := d.Prompts()
	shown := slices.IndexFunc(prompts, func(p v1.Prompt) bool { return p.ID == id })
	if shown < 0 && d.Tracker.Interrupted(id) {
		return v1.Outcome{}, Refuse(http.StatusServiceUnavailable, "", "the robot has restarted, and has yet to"+
			" ask again; answer again in a moment")
	}
	if shown < 0 {
		return v1.Outcome{}, Refuse(http.StatusNotFound, "", "no robot shows the prompt %.100q; it has been"+
			" answered, or its time is up", id)
	}

	said, err := d.Client.Answer(ctx, msgs.Answer{Prompt: id, Choice: choice, By: by})
	if err != nil {
		return v1.Outcome{}, refusalOf(err, http.StatusUnprocessableEntity, "choice")
	}
	return d.record(ctx, v1.Event{By: by, Kind: "answer", Text: said, MissionID: prompts[shown].MissionID}), nil
}
