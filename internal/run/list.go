package run

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/store/missions"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// listPeriod is how often the list is saved. After a crash, that tells how long ago the run was going.
const listPeriod = 30 * time.Minute

// keptList keeps the scenario's list of missions in the state folder. Its methods may be called on nil.
type keptList struct {
	*missions.List
	port bus.Port
	age  time.Duration // of the list, at the start of the run
}

// openList gives the scenario's missions their ids and times, by what the state folder remembers.
func (r *runner) openList(saved *deliberator.Saved) error {
	list, err := missions.OpenList(r.State)
	if err != nil {
		return err
	}

	s := *r.scenario
	s.Missions = list.Identify(s.Missions, saved, s.Start())
	l := &keptList{List: list, port: r.bus.Port("journal"), age: list.Age(s.Start())}
	r.scenario, r.list = &s, l
	if r.onHardware() || r.Operator != nil {
		l.port.Every(listPeriod, l.saveLater)
	}

	listed := len(s.Missions)
	r.stops = append(r.stops, func() error {
		open := func(m Mission) bool { return m.Status == "" }
		finished := !slices.ContainsFunc(r.result.Missions[:listed], open) &&
			!slices.ContainsFunc(r.user.cutShort, func(index int) bool { return index < listed })
		if err := list.Save(finished, l.age+r.bus.Now()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil // the folder has been removed, with all that the list speaks of
	})
	return list.Save(false, l.age)
}

func (l *keptList) saveLater() { l.SaveLater(l.age+l.port.Now(), l.port.Log()) }

// notePlayed notes that the change which was due at a time of this run has been made.
func (l *keptList) notePlayed(at time.Duration) {
	if l != nil {
		l.Changed = new(l.age + at)
		l.saveLater()
	}
}

// life tells this run's robots from those of the earlier runs.
func (l *keptList) life() uint64 {
	if l == nil {
		return 1
	}
	return l.Runs
}
