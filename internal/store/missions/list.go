package missions

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/internal/background"
	"github.com/milou-robot/milou/internal/store/internal/durable"
	"github.com/milou-robot/milou/nodes/deliberator"
)

const (
	listFile = "list.json"

	// resumeWithin is how long after a run was last known to be going a list of the same names still continues
	// it. It is longer than any breakdown that leaves a day's work worth resuming, and shorter than a night.
	resumeWithin = 12 * time.Hour
)

// List is what a state folder remembers of the last list of missions that was run from it. It tells a run
// that continues an unfinished one from a new day's run, whose missions only have the same names.
type List struct {
	IDs      map[string]string `json:"ids"`           // by name, for the missions that have no id of their own
	Own      []string          `json:"own,omitempty"` // the ids of the others
	Finished bool              `json:"finished"`
	At       time.Time         `json:"at"` // when it was saved, by the robot's clock

	// Began is the first start of the list, from which its releases and changes count. Changed is how long
	// after that the last change was due that has been made, if any has.
	Began   time.Time      `json:"began,omitzero"`
	Changed *time.Duration `json:"changed,omitempty"`

	// Runs counts the runs from the folder.
	Runs uint64 `json:"runs"`

	writer *background.Writer[List]
	path   string
}

// OpenList reads the list of a state folder, which is empty if there is none.
func OpenList(folder string) (*List, error) {
	l := &List{path: filepath.Join(folder, listFile)}
	stored, err := os.ReadFile(l.path)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err == nil {
		err = json.Unmarshal(stored, l)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w; remove it, and missions that have ended count as new",
			l.path, err)
	}
	return l, nil
}

// Identify returns the missions of a run that starts at a time, each with an id. A mission keeps the id that
// its name had if it is still pending, or if it has ended and the run continues the last. Any other is new.
// In a run that continues the last, the times of the missions that both have count from the first start, and
// so may be negative.
func (l *List) Identify(
	given []scenario.Mission, saved *deliberator.Saved, now time.Time,
) []scenario.Mission {
	list, continues := slices.Clone(given), l.continuedBy(given, saved, now)
	order := make([]*scenario.Mission, len(list))
	for i := range list {
		order[i] = &list[i]
	}
	slices.SortStableFunc(order, func(a, b *scenario.Mission) int { return cmp.Compare(a.Release, b.Release) })

	listed := map[string]bool{} // the ids that the last run had
	for _, id := range slices.AppendSeq(l.Own, maps.Values(l.IDs)) {
		listed[id] = true
	}

	ids := map[string]string{}
	l.Own = nil
	for _, m := range order {
		m.Needs, m.ComesAfter, m.Revise = renamed(m.Needs, ids), renamed(m.ComesAfter, ids), true
		if m.ID != "" {
			l.Own = append(l.Own, m.ID)
			continue
		}

		m.ID = cmp.Or(l.IDs[m.Name], m.Name)
		if pending, _ := saved.Holds(m.MissionGoal); !pending && (!continues || !saved.Ended(m.MissionGoal)) {
			older := saved.Goals[m.ID]
			// the rounds have been rewritten
			m.Replace = m.Replace || older != nil && older.Repeats() && m.Repeats()
			m.ID = m.Name
			for n := 2; saved.Knows(m.ID); n++ {
				m.ID = fmt.Sprint(m.Name, "~", n)
			}
		}
		ids[m.Name] = m.ID
		m.Changes = slices.Clone(m.Changes)
		for i := range m.Changes {
			m.Changes[i].Mission = m.ID
		}
	}
	l.IDs = ids
	l.Runs++
	known := func(m scenario.Mission) bool { return listed[m.ID] }
	if !continues || l.Began.IsZero() || !slices.ContainsFunc(list, known) {
		l.Began, l.At, l.Changed = now, now, nil
	}
	for i := range list {
		if known(list[i]) {
			l.shift(&list[i], l.Age(now))
		}
	}
	return list
}

// Age returns how long the list has been running at a time. A clock that has lost the time in a power cut
// does not take it back beyond its last save.
func (l *List) Age(now time.Time) time.Duration { return max(now.Sub(l.Began), l.At.Sub(l.Began), 0) }

// shift brings a mission's release and changes forward by the list's age, and drops the changes that have
// been made.
func (l *List) shift(m *scenario.Mission, age time.Duration) {
	if m.ReleaseAt == "" {
		m.Release -= age
	}
	m.Changes = slices.DeleteFunc(slices.Clone(m.Changes), func(c scenario.Change) bool {
		return l.Changed != nil && c.At <= *l.Changed
	})
	for i := range m.Changes {
		m.Changes[i].At -= age
	}
}

// continuedBy reports whether a run continues the last. That must be unfinished and recent, and all its
// missions must still be listed. A folder with no list is unfinished if any mission is pending.
func (l *List) continuedBy(given []scenario.Mission, saved *deliberator.Saved, now time.Time) bool {
	if l.IDs == nil {
		return len(saved.Goals) > 0
	}
	listed := 0
	for _, m := range given {
		if l.IDs[m.Name] != "" {
			listed++
		}
	}
	return !l.Finished && listed >= len(l.IDs) && now.Sub(l.At) < resumeWithin
}

func renamed(names []string, ids map[string]string) (mentions []string) {
	for _, name := range names {
		mentions = append(mentions, cmp.Or(ids[name], name))
	}
	return mentions
}

// Save writes the list, with whether all its missions have ended and how long it has been running.
func (l *List) Save(finished bool, age time.Duration) error {
	if l.writer != nil {
		l.writer.Stop()
		l.writer = nil
	}
	l.Finished, l.At = finished, l.Began.Add(age)
	return l.write()
}

// SaveLater is like Save for a list that is not finished, but writes on another goroutine.
func (l *List) SaveLater(age time.Duration, log *zap.Logger) {
	if l.writer == nil {
		l.writer = background.Start(func(latest List) {
			if err := latest.write(); err != nil {
				log.Warn("the list of missions is not being kept", zap.Error(err))
			}
		})
	}
	l.Finished, l.At = false, l.Began.Add(age)
	l.writer.Put(*l)
}

func (l *List) write() error {
	encoded, _ := json.Marshal(l) // it has only texts, numbers and times of this era
	return durable.Write(l.path, encoded)
}
