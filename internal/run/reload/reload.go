// Package reload has running robots take a site whose file has been edited. It waits until no robot is in the
// middle of anything, and then starts the deliberators and the navigators afresh inside the process: from the
// journal, and from the present pose. All that takes time is done off the bus's goroutine.
package reload

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// DefaultPatience is how long a reload waits for the robots to finish what they are in the middle of.
const DefaultPatience = 20 * time.Second

// Unchanged is the answer if no file has changed.
const Unchanged = "the site is up to date: no file of it has changed"

// pollPeriod is how often a reload looks whether it can go on.
const pollPeriod = 10 * time.Millisecond

var errEnded = errors.New("the robot is shutting down")

// Bus lets another goroutine work on the bus's.
type Bus struct {
	// Post has a function called on the bus's goroutine, unless Ended is closed first.
	Post  func(func())
	Ended <-chan struct{}
}

// Do calls a function on the bus's goroutine, and returns its error.
func (b Bus) Do(call func() error) error {
	done := make(chan error, 1)
	b.Post(func() { done <- call() })
	select {
	case err := <-done:
		return err
	case <-b.Ended:
		return errEnded
	}
}

// Plan is a new site that is ready for use.
type Plan struct {
	// Sites has the site of each deliberator.
	Sites []*site.Site

	// Atlases has the atlas of each of the sites, which no navigator uses before Take. It may be nil.
	Atlases []*navigator.Atlas

	// Unreleased has the missions that no robot has been sent yet. Check may set it.
	Unreleased []msgs.MissionGoal

	// Check returns an error if the site will not do for the other nodes. It is called on the bus's goroutine,
	// and may be nil.
	Check func() error

	// Take has the other nodes change to the site, while no deliberator runs. It is called off the bus's
	// goroutine.
	Take func() error

	old, next []*ways // by deliberator
}

// Reloader serves the requests to reload, one reload at a time.
type Reloader struct {
	Bus
	Deliberators []*Deliberator
	Patience     time.Duration

	// Prepare reads the files, off the bus's goroutine. It returns nil if they have not changed.
	Prepare func() (*Plan, error)

	// Tell is given the outcome of each reload, on the bus's goroutine.
	Tell func(_ msgs.TriggerResponse, changed bool)

	running   bool
	next      []func(msgs.TriggerResponse) // the requests that wait for the next reload
	switching atomic.Bool
}

// Request serves msgs.ReloadService. The files are read after the request has come.
func (r *Reloader) Request(_ struct{}, reply func(msgs.TriggerResponse)) {
	const maxWaiting = 4 * msgs.MaxRobots

	if len(r.next) >= maxWaiting {
		reply(msgs.TriggerResponse{Message: "too many requests wait for a reload; try again"})
		return
	}
	r.next = append(r.next, reply)
	if !r.running {
		r.start()
	}
}

// Switching reports whether the deliberators have been ended, and have yet to start again.
func (r *Reloader) Switching() bool { return r.switching.Load() }

func (r *Reloader) start() {
	replies := r.next
	r.next, r.running = nil, true
	go func() {
		changed, err := r.reload()
		outcome := msgs.TriggerResponse{Success: err == nil, Message: "the site has been reloaded"}
		if err != nil {
			outcome.Message = "the site is not reloaded: " + err.Error()
		} else if !changed {
			outcome.Message = Unchanged
		}

		r.Post(func() {
			r.running = false
			r.Tell(outcome, changed && err == nil)
			for _, reply := range replies {
				reply(outcome)
			}
			if len(r.next) > 0 {
				r.start()
			}
		})
	}()
}

func (r *Reloader) reload() (changed bool, _ error) {
	plan, err := r.Prepare()
	if plan == nil || err != nil {
		return false, err
	}
	if err := r.Do(func() error { return r.check(plan) }); err != nil {
		return false, err
	}
	r.prepareWays(plan)
	if err := r.readJournals(plan); err != nil {
		return false, err
	}
	if err := r.retire(plan); err != nil {
		return false, err
	}

	// A mission may have come since the first check. If that is stranded, the old site stays.
	refusal := r.readJournals(plan)
	if refusal == nil {
		refusal = plan.Take()
	}
	err = r.Do(func() error {
		for i, d := range r.Deliberators {
			if refusal == nil {
				d.config.Site = plan.Sites[i]
			}
			d.resume()
		}
		r.switching.Store(false)
		return nil
	})
	return true, cmp.Or(refusal, err)
}

// check returns what speaks against a plan, apart from the journals.
func (r *Reloader) check(plan *Plan) error {
	for i, d := range r.Deliberators {
		if err := d.check(plan.Sites[i]); err != nil {
			return err
		}
	}
	if plan.Check == nil {
		return nil
	}
	return plan.Check()
}

// prepareWays gives a plan the ways of each robot, in its old site and in the new.
func (r *Reloader) prepareWays(plan *Plan) {
	for i, d := range r.Deliberators {
		next := &ways{site: plan.Sites[i], model: d.Model}
		if plan.Atlases != nil {
			next.atlas = plan.Atlases[i]
		}
		plan.old = append(plan.old, &ways{site: d.config.Site, model: d.Model})
		plan.next = append(plan.next, next)
	}
}

// readJournals has each deliberator's journal read, and returns an error if a pending mission would be
// stranded.
func (r *Reloader) readJournals(plan *Plan) (refusal error) {
	for i, d := range r.Deliberators {
		refusal = cmp.Or(refusal, d.readJournal(r.Bus, plan.old[i], plan.next[i], plan.Unreleased))
	}
	return refusal
}

// retire waits for a moment at which no robot is busy, and ends the deliberators.
func (r *Reloader) retire(plan *Plan) error {
	for began := time.Now(); ; time.Sleep(pollPeriod) {
		err := r.Do(func() error {
			for _, d := range r.Deliberators {
				if busy := d.busy(); busy != "" {
					return r.outOfPatience(began, busy)
				}
			}
			if err := r.check(plan); err != nil {
				return err
			}
			r.switching.Store(true)
			for _, d := range r.Deliberators {
				d.retire()
			}
			return nil
		})
		if err != nil || r.Switching() {
			return err
		}
	}
}

func (r *Reloader) outOfPatience(began time.Time, busy string) error {
	patience := cmp.Or(r.Patience, DefaultPatience)
	if time.Since(began) < patience {
		return nil
	}
	return fmt.Errorf("%s, and that has not ended in %s; try again", busy, text.Span(patience))
}
