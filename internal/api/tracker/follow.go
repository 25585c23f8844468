package tracker

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/msgs"
)

const (
	// askPause is how long to wait after the roster has not answered.
	askPause = 100 * time.Millisecond

	// A robot that has just joined its team takes a while to hear of all the missions. So a team's mission is
	// lost only once it has been unknown for lostAfter, by the robot's clock.
	lostAfter = time.Minute
)

// ErrBehind is the error of a tracker that cannot read the roster.
var ErrBehind = errors.New(
	"no deliberator is answering, so the missions are not known; start one, and try again")

// Sync waits until the tracker knows all that the robots had done when it was called.
func (t *Tracker) Sync(ctx context.Context) error {
	synced := make(chan struct{})
	select {
	case t.syncs <- synced:
		select {
		case <-synced:
			return nil
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	return ErrBehind
}

// follower is the state of the loop that reads the roster.
type follower struct {
	request msgs.RosterRequest
	waiters []chan struct{}

	// passBegan is when the robot was asked for every mission, by the wall clock, and passAt when it began to
	// tell, by its own. They are zero once the missions that it does not know have been seen to.
	passBegan, passAt time.Time
}

func (t *Tracker) follow() {
	f := &follower{}
	for t.ctx.Err() == nil {
		askedAt := time.Now()
		response, answered := t.ask(f)
		if !answered {
			continue
		}

		now := t.take(&response)
		f.request.Life, f.request.Version, f.request.Wait = response.Life, response.Version, !response.More
		if response.Afresh {
			f.passBegan, f.passAt = askedAt, now
		}
		if response.More {
			continue
		}

		if !f.passBegan.IsZero() && (len(response.Robots) == 0 || now.Sub(f.passAt).Abs() >= lostAfter) {
			t.loseUnheard(f.passBegan, now)
			f.passBegan = time.Time{}
		}
		t.becomeReady()
		for _, waiter := range f.waiters {
			close(waiter)
		}
		f.waiters = nil
	}
}

// ask reads the roster once. A request that only waits for news gives way to anyone who calls Sync.
func (t *Tracker) ask(f *follower) (_ msgs.RosterResponse, answered bool) {
	for more := true; more; {
		select {
		case waiter := <-t.syncs:
			f.waiters = append(f.waiters, waiter)
		default:
			more = false
		}
	}
	t.mu.RLock()
	full := len(t.queue) >= maxUnwritten
	t.mu.RUnlock()

	ctx, cancel := context.WithCancel(t.ctx)
	defer cancel()
	request, replies := f.request, make(chan *msgs.RosterResponse, 1)
	request.Nonce, request.Wait = rand.Uint64()|1, request.Wait && len(f.waiters) == 0
	go func() {
		var reply *msgs.RosterResponse
		if !full {
			if response, err := t.config.Roster(ctx, request); err == nil {
				reply = &response
			}
		}
		replies <- reply
	}()

	var interrupts chan chan struct{}
	if request.Wait {
		interrupts = t.syncs
	}
	select {
	case waiter := <-interrupts:
		f.waiters = append(f.waiters, waiter)
	case reply := <-replies:
		if reply != nil {
			return *reply, true
		}
		f.waiters = f.waiters[max(0, len(f.waiters)-readBatch):] // the older ones have long given up
		pause(t.ctx, askPause)
	}
	return msgs.RosterResponse{}, false
}

// becomeReady ends the first pass through the roster. The missions that a new history has adopted are in no
// event, so it is ready only once a checkpoint has them.
func (t *Tracker) becomeReady() {
	select {
	case <-t.ready:
		return
	default:
	}

	t.mu.Lock()
	t.saveDue, t.adopting = t.adopting, false
	t.emit(t.config.Now(), v1.Event{Type: v1.ServiceStarted})
	t.mu.Unlock()
	_ = t.Flush(t.ctx) // Fault has any error
	close(t.ready)
}

func (t *Tracker) converter(seconds float64) converter {
	c := converter{site: t.config.Site(), now: t.config.Now()}
	c.now = cmp.Or(c.time(seconds), c.now)
	return c
}

// take turns a response into events, and returns its time.
func (t *Tracker) take(response *msgs.RosterResponse) time.Time {
	c := t.converter(response.Now)
	standing := c.standing(response)
	t.config.OnRobots(response.Robots)

	t.mu.Lock()
	defer t.mu.Unlock()
	var changes []*change
	latest := map[string]*v1.Mission{}
	for i := range response.Missions {
		if ch := t.compare(c, &response.Missions[i], len(response.Robots) > 0); ch != nil {
			changes, latest[ch.m.ID] = append(changes, ch), ch.m
		}
	}
	for _, load := range standing.Loads {
		if m := latest[load.MissionID]; m != nil && !m.Ended() && load.Stranded == "" {
			m.Load = &load
		}
	}

	var events []v1.Event
	for _, ch := range changes {
		events = append(events, ch.before()...)
	}
	events = append(events, t.state.loadEvents(standing, func(id string) *v1.Mission { return latest[id] })...)
	for _, ch := range changes {
		events = append(events, ch.after()...)
	}
	if events = append(events, t.state.standingEvents(standing)...); len(events) > 0 {
		t.emit(c.now, events...)
	}

	t.standing = standing
	for id, m := range latest {
		if e := t.state.open[id]; e != nil { // a forecast or a trouble changes with no event
			e.Mission, e.Status, e.heardAt = m, m.Status, time.Now()
		}
	}
	return c.now
}

// compare returns how a record differs from the mission as it is known, or nil if it has no news.
func (t *Tracker) compare(c converter, r *msgs.MissionRecord, inTeam bool) *change {
	var old *v1.Mission
	switch e := t.state.byID[r.ID]; {
	case e == nil && r.Status != "" && t.adopting:
		t.state.adopt(c.mission(r, nil))
		return nil
	case e == nil:
	case e.pending():
		old = e.Mission
	case e.Status == r.Status:
		return nil
	default:
		old = t.missionOf(*e)
	}

	if old != nil && old.Ended() {
		switch again := r.Ordered > 0 && !c.time(r.Ordered).Equal(old.OrderedAt); {
		case again && r.Status == "":
			old = nil
		case inTeam && r.Status == "" && old.Status != v1.Lost: // this robot has yet to hear of the end
			return nil
		}
	}
	return &change{old: old, m: c.mission(r, old), lastMiss: r.LastMiss, now: c.now}
}

// Take takes in the missions that a robot has just confirmed, without waiting for the roster to tell of them.
// It returns them as they are known.
func (t *Tracker) Take(response *msgs.SubmitResponse) []v1.Mission {
	c := t.converter(response.Now)
	missions := make([]v1.Mission, len(response.Missions))

	t.mu.Lock()
	defer t.mu.Unlock()
	for i := range response.Missions {
		r := &response.Missions[i]
		var known *v1.Mission
		e := t.state.byID[r.ID]
		if e != nil {
			known = t.missionOf(*e)
		}
		reused := known != nil && known.Ended() && response.Created[i] &&
			!c.time(r.Ordered).Equal(known.OrderedAt)
		if known != nil && !reused {
			missions[i] = *known
			continue
		}

		missions[i] = *c.mission(r, nil)
		if e == nil || reused {
			ch := &change{m: new(missions[i]), lastMiss: r.LastMiss, now: c.now}
			t.emit(c.now, append(ch.before(), ch.after()...)...)
			t.state.byID[r.ID].heardAt = time.Now()
		}
	}
	return missions
}

// loseUnheard ends the pending missions that no robot has told of since a time.
func (t *Tracker) loseUnheard(since, now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(t.state.open)) {
		if e := t.state.open[id]; e.heardAt.Before(since) {
			m := *e.Mission
			m.Status = v1.Lost
			m.Reason = "no robot knows it any more, as after the loss of a journal; order it again"
			m.EndedAt, m.ExpectedAt, m.Step, m.Misfit, m.Prompt, m.Load = now, time.Time{}, "", "", nil, nil
			t.emit(now, v1.Event{Type: v1.MissionEnded, Robot: m.Robot, Mission: &m})
		}
	}
}
