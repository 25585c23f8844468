package run

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/missions"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// journalPoll is the longest that the deliberator waits to hear of a finished write, on real hardware.
const journalPoll = 20 * time.Millisecond

// openJournal opens the journal in the folder Options.State, and puts it in the deliberator's config.
func (r *runner) openJournal(config *deliberator.Config) error {
	r.written = make(chan func(), 1) // one write is made at a time
	store, err := missions.Open(r.State, func(done func()) { r.written <- done })
	if err != nil {
		return err
	}

	r.store = store
	config.Journal = store
	config.Saved = store.Saved
	r.stops = append(r.stops, store.Close)
	if err := r.openList(); err != nil {
		return err
	}
	r.addJournalMissions()
	if r.onHardware() {
		r.bus.Port("journal").Every(journalPoll, func() { r.deliverWrite() })
	}
	return nil
}

// openList gives the scenario's missions their ids, by what the state folder remembers.
func (r *runner) openList() error {
	list, err := missions.OpenList(r.State)
	if err != nil {
		return err
	}

	s := *r.scenario
	s.Missions = list.Identify(s.Missions, r.store.Saved, s.Start())
	r.scenario = &s

	listed := len(s.Missions)
	r.stops = append(r.stops, func() error {
		open := func(m Mission) bool { return m.Status == "" }
		finished := !slices.ContainsFunc(r.result.Missions[:listed], open) &&
			!slices.ContainsFunc(r.user.cutShort, func(index int) bool { return index < listed })
		if err := list.Save(finished, s.Start().Add(r.bus.Now())); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil // the folder has been removed, with all that the list speaks of
	})
	return list.Save(false, s.Start())
}

// holdResumed latches the emergency stop of a real robot that has missions from an earlier run. The
// navigator assumes that the robot is at its start pose, but it may still be where that run left it.
func (r *runner) holdResumed() {
	if r.store == nil || !r.onHardware() || len(r.store.Saved.Pending()) == 0 {
		return
	}
	msgs.EmergencyStopTopic.Publisher(r.bus.Port("scenario"))(msgs.Bool{Data: true})
	r.user.publishEvent(msgs.WorldEvent{Text: `the journal has missions to resume;` +
		` put the robot at its start, and then release the stop with "go"`})
}

// addJournalMissions adds to the run the pending missions that the journal holds and the scenario does
// not, since the robot will work on them or must say why it cannot.
func (r *runner) addJournalMissions() {
	own := map[string]bool{}
	for i := range r.scenario.Missions {
		own[r.id(i)] = true
	}

	s := *r.scenario
	s.Missions = slices.Clip(s.Missions)
	for _, goal := range r.store.Saved.Pending() {
		if !own[goal.ID] {
			s.Missions = append(s.Missions, scenario.Mission{MissionGoal: goal})
			r.result.Missions = append(r.result.Missions, Mission{Name: goal.Name})
		}
	}
	r.scenario = &s
}

// deliverWrite tells the deliberator of a finished write, and reports whether there was one.
func (r *runner) deliverWrite() bool {
	select {
	case done := <-r.written:
		done()
		return true
	default:
		return false
	}
}

// runUntil runs the bus up to a time. In simulation it waits for each write to the journal, so that a
// write takes no simulated time and the seed alone decides the run.
func (r *runner) runUntil(now time.Duration) {
	for r.bus.RunUntil(now); r.store != nil && !r.onHardware(); r.bus.RunUntil(now) {
		r.store.Wait()
		if !r.deliverWrite() {
			return
		}
	}
}
