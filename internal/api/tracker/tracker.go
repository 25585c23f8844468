// Package tracker follows a team's roster, and turns each change into numbered events. It compares what the
// robots say with what its own log adds up to. So after a crash it finds just the changes that the log lacks,
// and each mission is ordered once and ends once. It only watches, and never runs on the bus's goroutine.
package tracker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.uber.org/zap"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/msgs"
)

const (
	readBatch = 1000 // events

	// A checkpoint is written after checkpointEvery events, and on each new day.
	checkpointEvery = 5000

	// With maxUnwritten events waiting for the disk, the roster is not read, and notes are dropped.
	maxUnwritten = 20_000

	// retryPause is how long to wait after the log could not be written.
	retryPause = time.Second
)

// Config is what a Tracker works with. Its functions may be called from any goroutine.
type Config struct {
	Log    *eventlog.Log
	Logger *zap.Logger

	Roster func(context.Context, msgs.RosterRequest) (msgs.RosterResponse, error)
	Site   func() *site.Site

	// Now returns the robot's time of day, in the site's time zone.
	Now func() time.Time

	// OnRobots is told the robots of a team, with each response. OnEvent is told of each event that is written.
	OnRobots func(names []string)
	OnEvent  func(*v1.Event)
}

// Standing is what holds for the team as a whole.
type Standing struct {
	Mode           v1.Mode
	Closures       []v1.Closure
	PausedBy       map[string]string // by robot
	Loads, Cleared []v1.Load
}

// Tracker knows every mission. Any goroutine may use it.
type Tracker struct {
	config Config
	ctx    context.Context
	cancel func()
	tasks  sync.WaitGroup

	restored uint64 // the number of the last event in the checkpoint that it has started from

	ready   chan struct{}      // closed once the robots have told of every mission
	syncs   chan chan struct{} // those who wait for the roster to be read afresh
	flushes chan struct{}      // has a value while there may be events to write

	mu       sync.RWMutex
	state    *state
	standing Standing
	next     uint64     // the number of the next event
	queue    []v1.Event // the events that have yet to be written
	adopting bool       // the history is new, so missions that have already ended get no events
	saveDue  bool       // the next write is to be followed by a checkpoint
	fault    error      // why the last write failed
	written  uint64     // the number of the last event that is on the disk
	wrote    chan struct{}
}

// Start reads the log, and begins to follow the robots.
func Start(config Config) (*Tracker, error) {
	s, found, err := restore(config.Log)
	if err != nil {
		return nil, fmt.Errorf("the history cannot be read: %w", err)
	}
	s.noteInterrupted()
	t := &Tracker{
		config: config, state: s, adopting: !found, next: config.Log.Next(), written: config.Log.Last(),
		ready: make(chan struct{}), syncs: make(chan chan struct{}), flushes: make(chan struct{}, 1),
		wrote: make(chan struct{}), restored: s.saved,
	}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	t.tasks.Go(t.follow)
	t.tasks.Go(t.write)
	return t, nil
}

// Close writes the events that wait, and ends the tracker.
func (t *Tracker) Close() error {
	t.cancel()
	t.tasks.Wait()
	_, err := t.flush(!t.adopting)
	return err
}

// Ready is closed once the tracker knows every mission.
func (t *Tracker) Ready() <-chan struct{} { return t.ready }

// Fault returns why events cannot be written, or nil.
func (t *Tracker) Fault() error {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.fault
}

// Note adds an event that is not about a mission. It does not wait for the disk.
func (t *Tracker) Note(event v1.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	latches := event.Type == v1.RobotStopped || event.Type == v1.RobotReleased
	known := latches && t.state.Stopped[event.Robot] == (event.Type == v1.RobotStopped)
	if !known && len(t.queue) < maxUnwritten {
		t.emit(t.config.Now(), event)
	}
}

// emit numbers events, takes them into the state, and has them written. The lock must be held.
func (t *Tracker) emit(now time.Time, events ...v1.Event) {
	for _, event := range events {
		if event.At.IsZero() {
			event.At = now
		}
		event.Number = t.next
		t.next++
		t.state.apply(&event)
		t.queue = append(t.queue, event)
	}
	select {
	case t.flushes <- struct{}{}:
	default:
	}
}

// Flush waits until the events so far are on the disk, or cannot be written.
func (t *Tracker) Flush(ctx context.Context) error {
	t.mu.RLock()
	last := t.state.Number
	t.mu.RUnlock()
	for {
		t.mu.RLock()
		written, fault, wrote := t.written, t.fault, t.wrote
		t.mu.RUnlock()
		if written >= last || fault != nil {
			return fault
		}
		select {
		case <-wrote:
		case <-ctx.Done():
			return ctx.Err()
		case <-t.ctx.Done():
			return errors.New("the service is ending")
		}
	}
}

// write writes the events as they come, as many at once as have come meanwhile.
func (t *Tracker) write() {
	savedAt, savedOn := t.restored, t.config.Now().YearDay()
	for {
		select {
		case <-t.flushes:
		case <-t.ctx.Done():
			return
		}

		today := t.config.Now().YearDay()
		saved, err := t.flush(t.config.Log.Next()-savedAt > checkpointEvery || today != savedOn)
		if saved {
			savedAt, savedOn = t.config.Log.Next(), today
		}
		if err != nil && pause(t.ctx, retryPause) {
			t.mu.Lock()
			t.emit(time.Time{})
			t.mu.Unlock()
		}
	}
}

// flush writes the events that wait, and then any checkpoint that is due. It reports whether it wrote one.
func (t *Tracker) flush(checkpoint bool) (saved bool, err error) {
	t.mu.Lock()
	events := t.queue[:len(t.queue):len(t.queue)]
	var snapshot *state
	if (checkpoint || t.saveDue) && !t.adopting {
		snapshot = t.state.copy()
	}
	t.mu.Unlock()

	err = t.config.Log.Append(events)
	if err != nil {
		events = nil
	} else if snapshot != nil {
		err = snapshot.save(t.config.Log)
	}
	for i := range events {
		t.config.OnEvent(&events[i])
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	if len(events) > 0 {
		t.written = events[len(events)-1].Number
		t.queue = append([]v1.Event(nil), t.queue[len(events):]...)
		t.state.settle(t.written)
	}
	if err != nil && t.fault == nil {
		t.config.Logger.Error("the history cannot be written", zap.Error(err))
	}
	saved = snapshot != nil && err == nil
	t.fault, t.saveDue = err, t.saveDue && !saved
	close(t.wrote)
	t.wrote = make(chan struct{})
	return saved, err
}

// pause waits for a time, and reports whether the context has lasted through it.
func pause(ctx context.Context, span time.Duration) bool {
	select {
	case <-time.After(span):
		return true
	case <-ctx.Done():
		return false
	}
}
