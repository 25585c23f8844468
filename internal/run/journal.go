package run

import (
	"cmp"
	"time"

	"github.com/milou-robot/milou/internal/device/realtime"
	"github.com/milou-robot/milou/internal/store/missions"
)

// journal is one robot's journal of missions.
type journal struct {
	store    *missions.Store
	siteName string
	written  chan func() // the callback of a finished write, to be run on the bus's goroutine
}

// openJournal opens the journal in a folder, for as long as the run lasts. With no folder, it is in memory.
func (r *runner) openJournal(folder string) (_ *journal, err error) {
	j := &journal{written: make(chan func(), 1)} // one write is made at a time
	post := func(done func()) { j.written <- done }
	if folder == "" {
		j.store = missions.InMemory(post)
	} else if j.store, err = missions.Open(folder, post); err != nil {
		return nil, err
	}
	r.stops = append(r.stops, j.store.Close)

	// A site with no name may be any site.
	head := &j.store.Saved.Head
	j.siteName = cmp.Or(r.SiteName, head.Site)
	head.Site = cmp.Or(head.Site, j.siteName)
	return j, nil
}

// endedBefore reports whether the robot ended a mission in an earlier run. It may be called on nil.
func (j *journal) endedBefore(id string) bool { return j != nil && j.store.Saved.Pasts[id] != nil }

// deliverWrite tells the deliberator of a finished write, and reports whether there was one.
func (j *journal) deliverWrite() bool {
	select {
	case done := <-j.written:
		done()
		return true
	default:
		return false
	}
}

// awaitWrite is like deliverWrite, but waits for up to a time.
func (j *journal) awaitWrite(limit time.Duration) bool {
	select {
	case done := <-j.written:
		done()
		return true
	case <-time.After(limit):
		return j.deliverWrite()
	}
}

// runUntil runs the bus up to a time. In simulation it waits for each write to a journal, so that a
// write takes no simulated time and the seed alone decides the run.
func (r *runner) runUntil(now time.Duration) {
	if h, isReal := r.World.(*Hardware); isReal {
		r.runInRealTime(now, h)
		return
	}
	r.settle(now, true)
	for r.reloading != nil && r.attendReload() {
		r.settle(now, true)
	}
}

// runInRealTime runs the bus up to a time, step by step. While it waits for the next step, it tells the
// deliberator of each write as soon as that has finished, so that an order waits only for the disk.
func (r *runner) runInRealTime(now time.Duration, h *Hardware) {
	j := r.members[0].journal
	r.bus.RunUntil(r.bus.Now())
	for r.bus.Now() < now {
		step := min(r.bus.Now()+realtime.Step, now)
		for again := true; again && j != nil && j.store.Writing(); {
			again = j.awaitWrite(h.until(step)) && h.until(step) > 0
			r.bus.RunUntil(r.bus.Now())
		}
		r.bus.RunUntil(step)
	}
}

// settle runs the bus up to a time, and can wait for the journals' writes with all that follows from them.
func (r *runner) settle(now time.Duration, awaitWrites bool) {
	for again := true; again; {
		r.bus.RunUntil(now)
		again = false
		for _, m := range r.members {
			if awaitWrites && m.journal != nil && m.journal.store.Writing() && !m.dead {
				m.journal.store.Wait()
				again = m.journal.deliverWrite() || again
			}
		}
	}
}
