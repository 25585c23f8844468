package run

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/missions"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// journalPoll is the most that the outcome of a write is delayed on the floor.
const journalPoll = 20 * time.Millisecond

// openJournal gives the deliberator the journal in the folder State.
func (r *runner) openJournal(config *deliberator.Config) error {
	r.written = make(chan func(), 1) // one write is made at a time
	store, err := missions.Open(r.State, func(done func()) { r.written <- done })
	if err != nil {
		return err
	}

	r.store, config.Journal, config.Saved = store, store, store.Saved
	r.adoptStrays()
	r.stops = append(r.stops, store.Close)
	if r.onHardware() {
		r.bus.Port("journal").Every(journalPoll, func() { r.takeWrite() })
	}
	return nil
}

// holdResumed latches the emergency stop of a real robot that has missions from an earlier run. It is taken
// to stand at its start, and may well be where that run left it.
func (r *runner) holdResumed() {
	if r.store == nil || !r.onHardware() || len(r.store.Saved.Pending()) == 0 {
		return
	}
	msgs.EmergencyStopTopic.Publisher(r.bus.Port("scenario"))(msgs.Bool{Data: true})
	r.user.tell(msgs.WorldEvent{Text: `the journal has missions to resume; put the robot at its start,` +
		` and then release the stop with "go"`})
}

// adoptStrays adds to the run the missions that the journal holds and the scenario
// does not, since the robot will work on them.
func (r *runner) adoptStrays() {
	own := map[string]bool{}
	for i := range r.scenario.Missions {
		own[r.id(i)] = true
	}

	s := *r.scenario
	s.Missions = slices.Clip(s.Missions)
	for _, goal := range r.store.Saved.Pending() {
		if _, err := task.New(goal.Task, s.Site); (err == nil || len(goal.Goals) > 0) && !own[goal.ID] {
			s.Missions = append(s.Missions, scenario.Mission{MissionGoal: goal})
			r.result.Missions = append(r.result.Missions, Mission{Name: goal.Name})
		}
	}
	r.scenario = &s
}

func (r *runner) takeWrite() (some bool) {
	select {
	case done := <-r.written:
		done()
		return true
	default:
		return false
	}
}

// runUntil runs the bus. In simulation a write takes no time, so that a seed
// gives one run with a journal too.
func (r *runner) runUntil(now time.Duration) {
	for r.bus.RunUntil(now); r.store != nil && !r.onHardware(); r.bus.RunUntil(now) {
		if r.store.Wait(); !r.takeWrite() {
			return
		}
	}
}
