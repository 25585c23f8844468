package remote

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"net/url"
	"sync"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// cancelTimeout is how long an interrupted sender waits for the next of its missions to be cancelled.
const cancelTimeout = 3 * time.Second

// Order orders one mission as in a file, in JSON. created is false for a repeat.
func (c *Client) Order(ctx context.Context, id string, written []byte) (m v1.Mission, created bool, _ error) {
	status, err := c.call(ctx, request{method: http.MethodPut, path: []string{"missions", id}, body: written},
		&m)
	return m, status == http.StatusCreated, err
}

// OrderAll orders missions that have ids, all or none.
func (c *Client) OrderAll(ctx context.Context, missions []scenario.Mission) (batch v1.Batch, _ error) {
	var all []json.RawMessage
	for _, m := range missions {
		all = append(all, withKey(m.Written, "id", m.ID))
	}
	r := request{method: http.MethodPost, path: []string{"missions"}, body: map[string]any{"missions": all}}
	_, err := c.call(ctx, r, &batch)
	return batch, err
}

// withKey returns a mission's Written with a key set to a text or a finite number.
func withKey(written []byte, key string, value any) []byte {
	keys := map[string]json.RawMessage{}
	_ = json.Unmarshal(written, &keys) // package load has written it
	keys[key], _ = json.Marshal(value)
	written, _ = json.Marshal(keys)
	return written
}

// Mission returns the mission of an id.
func (c *Client) Mission(ctx context.Context, id string) (m v1.Mission, _ error) {
	_, err := c.call(ctx, request{method: http.MethodGet, path: []string{"missions", id}}, &m)
	return m, err
}

// way is a missionclient.Way over HTTP. Its requests are made one at a time, in order. Its fields belong to
// the goroutine of Send.
type way struct {
	client *Client
	ctx    context.Context
	fail   func(error)

	posts    chan func() // run on the goroutine of Send
	requests []func()    // those that have yet to be made
	busy     bool        // a request is under way
	tasks    sync.WaitGroup

	followed map[string]*followed // by id
	now      time.Time            // of the last event, by the robot's clock
}

// followed is a mission that has been sent.
type followed struct {
	report   func(msgs.MissionFeedback)
	finish   func(msgs.MissionResult)
	heard    bool // an event has told of it
	lastMiss string
}

// Send sends missions that have ids, and follows them until they have all ended. If the context is done
// before that, it cancels them.
func (c *Client) Send(ctx context.Context, sender *missionclient.Sender) error {
	var page v1.Page[v1.Robot]
	first := request{method: http.MethodGet, path: []string{"robots"}, query: url.Values{"limit": {"1"}}}
	if _, err := c.call(ctx, first, &page); err != nil {
		return err
	}

	w := &way{client: c, posts: make(chan func()), followed: map[string]*followed{}}
	running, end := context.WithCancelCause(context.WithoutCancel(ctx))
	w.ctx, w.fail = running, end
	defer w.tasks.Wait()
	defer end(nil)
	w.tasks.Go(func() {
		broke := func() { w.post(func() { sender.Say("the service has gone; waiting for it to return") }) }
		end(c.Follow(running, 0, func(e *v1.Event) { w.post(func() { w.see(e) }) }, broke))
	})
	return w.run(ctx.Done(), sender)
}

// run is the loop of Send. The sender starts once the stream of events has.
func (w *way) run(interrupt <-chan struct{}, sender *missionclient.Sender) error {
	began, tick := time.Now(), func() {}
	sender.Start(missionclient.Way{
		Now:   func() time.Duration { return time.Since(began) },
		Every: func(_ time.Duration, do func()) { tick = do }, Send: w.send, Amend: w.amend,
	})
	ticker := time.NewTicker(msgs.Cycle)
	defer ticker.Stop()

	progressAt, open := began, sender.Open()
	for open > 0 && time.Since(progressAt) < cancelTimeout {
		select {
		case <-ticker.C:
			if !w.now.IsZero() {
				tick()
			}
		case post := <-w.posts:
			post()
		case <-interrupt:
			interrupt = nil
			sender.Withdraw()
		case <-w.ctx.Done():
			return context.Cause(w.ctx)
		}
		if interrupt != nil || sender.Open() < open {
			progressAt, open = time.Now(), sender.Open()
		}
	}
	return nil
}

func (w *way) post(do func()) {
	select {
	case w.posts <- do:
	case <-w.ctx.Done():
	}
}

// enqueue has a request made after those before it. The request returns what is then to be done.
func (w *way) enqueue(request func() (then func())) {
	w.requests = append(w.requests, func() {
		then := request()
		w.post(func() {
			w.busy = false
			then()
			w.next()
		})
	})
	w.next()
}

func (w *way) next() {
	if !w.busy && len(w.requests) > 0 {
		w.tasks.Go(w.requests[0])
		w.busy, w.requests = true, w.requests[1:]
	}
}

func (w *way) send(
	m *scenario.Mission, report func(msgs.MissionFeedback), finish func(msgs.MissionResult),
) func() {
	f := &followed{report: report, finish: finish}
	w.followed[m.ID] = f
	written := m.Written
	if m.Delay > 0 {
		written = withKey(written, "release", m.Delay.Seconds())
	}
	w.enqueue(func() func() {
		known, created, err := w.client.Order(w.ctx, m.ID, written)
		return func() {
			var problem *Problem
			switch {
			case errors.As(err, &problem) && problem.Status >= http.StatusConflict:
				finish(msgs.MissionResult{Status: msgs.MissionRejected, Reason: problem.Error()})
			case err != nil:
				w.fail(err)
			case !f.heard:
				w.tell(&known, !created)
			}
		}
	})
	return func() { w.amend(msgs.AmendRequest{Mission: m.ID, Cancel: true}, func(msgs.AmendResponse) {}) }
}

func (w *way) amend(change msgs.AmendRequest, reply func(msgs.AmendResponse)) {
	w.enqueue(func() func() {
		outcome, err := w.client.Amend(w.ctx, change)
		if err != nil {
			outcome = err.Error()
		}
		return func() { reply(msgs.AmendResponse{Success: err == nil, Message: outcome}) }
	})
}

func (w *way) see(event *v1.Event) {
	w.now = event.At
	if event.Type == v1.Snapshot {
		for id := range w.followed {
			w.refresh(id)
		}
	}
	if event.Mission == nil || w.followed[event.Mission.ID] == nil {
		return
	}

	f := w.followed[event.Mission.ID]
	f.heard = true
	if event.Type == v1.MissionRound {
		f.lastMiss = event.Text
	}
	w.tell(event.Mission, false)
}

// refresh reads a mission afresh, since some of its events have been missed.
func (w *way) refresh(id string) {
	w.enqueue(func() func() {
		m, err := w.client.Mission(w.ctx, id)
		var problem *Problem
		if errors.As(err, &problem) && problem.Status == http.StatusNotFound {
			m, err = v1.Mission{ID: id, Status: v1.Lost,
				Reason: "the robot does not know it; it has started afresh"}, nil
		}
		if err != nil {
			return func() { w.fail(err) }
		}
		return func() { w.tell(&m, false) }
	})
}

// tell gives a mission's sender its feedback or its result. earlier is set if it had been ordered before.
func (w *way) tell(m *v1.Mission, earlier bool) {
	f := w.followed[m.ID]
	if f == nil {
		return
	}
	var receipts []msgs.Receipt
	for _, a := range m.Answers {
		receipts = append(receipts,
			msgs.Receipt{Prompt: a.Prompt, Place: a.Place, Choice: a.Choice, By: a.By, At: seconds(a.At)})
	}
	if m.Ended() {
		delete(w.followed, m.ID)
		f.finish(msgs.MissionResult{
			Status: m.Status, Reason: m.Reason, Robot: m.Robot, Aboard: m.Aboard, LeftOut: m.LeftOut,
			Duplicate: m.Duplicate, Receipts: receipts, Earlier: earlier,
		})
		return
	}

	feedback := msgs.MissionFeedback{
		ID: m.ID, Robot: m.Robot, ExpectedFinish: math.Inf(1), Misfit: m.Misfit, Rough: m.Rough, Step: m.Step,
		Reason: m.Reason, Adequacy: 1, Paused: m.Status == v1.Paused,
		Progress: msgs.Progress{Done: make([]int32, m.Done), Rounds: m.Rounds, Missed: m.Missed,
			LastMiss: f.lastMiss},
	}
	if !m.ExpectedAt.IsZero() {
		feedback.ExpectedFinish = max(0, m.ExpectedAt.Sub(w.now).Seconds())
	}
	if p := m.Prompt; p != nil {
		feedback.Prompt = msgs.Prompt{ID: p.ID, Text: p.Text, Choices: p.Choices}
	}
	f.report(feedback)
}
