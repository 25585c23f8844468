package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/store/eventlog"
)

const (
	// The wait after a failure doubles from minWait to maxWait.
	minWait, maxWait = time.Second, time.Minute

	// refusalLimit is how long a receiver must refuse an event before that event may be skipped.
	refusalLimit = 10 * time.Minute

	// savePeriod is how often a cursor is saved. After a crash, about that much is sent again.
	savePeriod = time.Second

	// batch is how many events are read at a time, and maxCounted how many are looked at for a Status.
	batch, maxCounted = 100, 10_000
)

// follower delivers a log's events to one hook.
type follower struct {
	hook   Hook
	log    *eventlog.Log
	file   *cursorFile
	logger *zap.Logger

	// These belong to run's goroutine.
	snapshot     eventlog.Entry // the latest that was made; a retry must be the same
	wait         time.Duration  // after the latest failure at this cursor, or zero
	refusedSince time.Time      // since when the next event has been blamed at each attempt, or zero

	mu     sync.Mutex
	cursor cursor // changed only by run's goroutine
	status Status
}

func newFollower(log *eventlog.Log, hook Hook, state string, logger *zap.Logger) (*follower, error) {
	at, file, err := openCursor(state, hook.Name, log.Last())
	return &follower{
		hook: hook, log: log, file: file, logger: logger, cursor: at, status: Status{Name: hook.Name},
	}, err
}

// run delivers until the context ends, or until it would have to wait once closing is closed.
func (f *follower) run(ctx context.Context, closing <-chan struct{}) {
	defer f.keepSaving()()

	for last := false; ; {
		grown := f.log.Grown()
		err := f.catchUp(ctx)
		if last || ctx.Err() != nil {
			return
		}
		if err == nil {
			select {
			case <-grown:
			case <-closing:
				last = true
			}
			continue
		}

		f.fail(err)
		refused, _ := errors.AsType[refusal](err)
		f.wait = min(max(2*f.wait, minWait), maxWait)
		select {
		case <-time.After(max(f.wait-rand.N(f.wait/4), refused.retryAfter)):
		case <-closing:
			return
		}
	}
}

// keepSaving saves the cursor every savePeriod. The function that it returns saves it a last time.
func (f *follower) keepSaving() (finish func()) {
	end := make(chan struct{})
	var saving sync.WaitGroup
	saving.Go(func() {
		for failed, last := false, false; !last; {
			select {
			case <-time.After(savePeriod):
			case <-end:
				last = true
			}
			at, _ := f.state()
			err := f.file.save(at)
			if err != nil && !failed {
				f.logger.Warn("after a restart, events will be sent again: " + err.Error())
			}
			failed = err != nil
		}
	})
	return func() {
		close(end)
		saving.Wait()
	}
}

// catchUp delivers until there are no more events, or until an attempt fails.
func (f *follower) catchUp(ctx context.Context) error {
	for ctx.Err() == nil {
		if f.cursor.Gap {
			if err := f.sendSnapshot(ctx, f.cursor.After); err != nil {
				return err
			}
			f.move(cursor{After: f.cursor.After})
		}

		events, gap, err := f.log.Read(f.cursor.After, batch)
		switch {
		case err != nil || len(events) == 0 && !gap:
			return err
		case len(events) == 0: // the cursor is beyond the log's end
			f.move(cursor{After: f.log.Last(), Gap: true})
			continue
		case gap || f.cursor.After == 0: // after 0, the log would not tell of a later gap
			f.move(cursor{After: events[0].Number - 1, Gap: gap})
			continue
		}

		for _, event := range events {
			if err := f.deliver(ctx, event); err != nil {
				return err
			}
			f.move(cursor{After: event.Number})
		}
	}
	return ctx.Err()
}

func (f *follower) wants(event eventlog.Entry) bool {
	return len(f.hook.Events) == 0 || slices.Contains(f.hook.Events, event.Type)
}

// deliver returns nil once an event is done with. An event that has long been refused is skipped only if the
// receiver takes a snapshot and then refuses the event again. So one that refuses everything, as with a wrong
// secret, loses nothing.
func (f *follower) deliver(ctx context.Context, event eventlog.Entry) error {
	if !f.wants(event) {
		return nil
	}
	err := f.send(ctx, event)
	switch {
	case !blamesEvent(err):
		f.refusedSince = time.Time{}
		return err
	case f.refusedSince.IsZero():
		f.refusedSince = time.Now()
		return err
	case time.Since(f.refusedSince) < refusalLimit || f.sendSnapshot(ctx, event.Number) != nil:
		return err
	}

	err = f.send(ctx, event)
	if !blamesEvent(err) {
		return err
	}
	f.logger.Warn("an event is skipped: "+err.Error(), zap.Uint64("event", event.Number))
	f.mu.Lock()
	defer f.mu.Unlock()
	f.status.Skipped++
	return nil
}

// sendSnapshot tells the receiver that it has missed events, up to a number.
func (f *follower) sendSnapshot(ctx context.Context, number uint64) error {
	if f.snapshot.JSON == nil || f.snapshot.Number != number {
		body, _ := json.Marshal(v1.Event{Number: number, Type: v1.Snapshot, At: time.Now()}) // it always encodes
		f.snapshot = eventlog.Entry{Number: number, Type: v1.Snapshot, JSON: body}
	}
	return f.send(ctx, f.snapshot)
}

func (f *follower) send(ctx context.Context, event eventlog.Entry) error {
	if err := f.hook.post(ctx, event); err != nil {
		return err
	}
	if _, status := f.state(); status.LastError != "" {
		f.logger.Info("the receiver takes events again")
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	f.status.Delivered++
	f.status.LastError = ""
	return nil
}

// fail counts a failure. Only the first of a series is logged.
func (f *follower) fail(err error) {
	if _, status := f.state(); status.LastError == "" {
		f.logger.Warn("events wait, and will be sent again: " + err.Error())
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	f.status.Failures++
	f.status.LastError = err.Error()
}

func (f *follower) move(to cursor) {
	f.wait, f.refusedSince = 0, time.Time{}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cursor = to
}

func (f *follower) state() (cursor, Status) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.cursor, f.status
}

// report returns the status, with the pending events counted.
func (f *follower) report() Status {
	at, status := f.state()
	for counted := 0; counted < maxCounted; {
		events, _, _ := f.log.Read(at.After, maxCounted-counted) // run meets the same error, and reports it
		if len(events) == 0 {
			break
		}
		for _, event := range events {
			if f.wants(event) {
				status.Pending++
			}
		}
		counted, at.After = counted+len(events), events[len(events)-1].Number
	}
	return status
}
