package missions

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/nodes/deliberator"
)

const (
	listFile = "list.json"

	// resumeWithin is how long after a run has begun or ended a list of the same names still continues it. It
	// is longer than any breakdown that leaves a day's work worth resuming, and shorter than a night.
	resumeWithin = 12 * time.Hour
)

// List is what a state folder remembers of the last list of missions that was run from it. It tells a run
// that continues an unfinished one from a new day's run, whose missions only have the same names.
type List struct {
	IDs      map[string]string `json:"ids"` // by name, for the missions that have no id of their own
	Finished bool              `json:"finished"`
	At       time.Time         `json:"at"` // when it was saved, by the robot's clock

	path string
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
func (l *List) Identify(
	given []scenario.Mission, saved *deliberator.Saved, now time.Time,
) []scenario.Mission {
	list, continues := slices.Clone(given), l.continuedBy(given, saved, now)
	order := make([]*scenario.Mission, len(list))
	for i := range list {
		order[i] = &list[i]
	}
	slices.SortStableFunc(order, func(a, b *scenario.Mission) int { return cmp.Compare(a.Release, b.Release) })

	ids := map[string]string{}
	for _, m := range order {
		m.Needs, m.ComesAfter, m.Revise = renamed(m.Needs, ids), renamed(m.ComesAfter, ids), true
		if m.ID != "" {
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
	return list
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

// Save writes the list, with whether all its missions have ended.
func (l *List) Save(finished bool, now time.Time) error {
	l.Finished, l.At = finished, now
	encoded, _ := json.Marshal(l) // it has only texts and a time of this era
	return atomicfile.Write(l.path, encoded)
}
