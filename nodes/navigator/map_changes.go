package navigator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/internal/planning/structure"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/mapchange"
)

const (
	// mapChangesPause is the least time between two messages of map changes.
	mapChangesPause = 30 * time.Second

	// The costmap is revised one square of revisionSide metres at a time, and at most once in revisionPause.
	// That costs stepsToRevise steps of the cycle's budget.
	revisionSide  = 2.0
	revisionPause = time.Second
	stepsToRevise = 8000
)

// learnedMap applies what is learned of the map to the costmap and the planner's memory, and publishes it.
type learnedMap struct {
	sensors *sensors
	memory  *planner.Memory
	publish func(msgs.MapChanges)

	kept      msgs.MapChanges // as last published, or from an earlier run
	undone    bool            // changes that were kept have just been undone
	located   bool            // there are changes since then, and they may be kept
	outdated  []geom.Box      // the squares in which the costmap is yet to be revised
	revisedAt time.Duration

	published   int // the revision that was last published
	publishedAt time.Duration

	underfoot underfoot

	points []geom.Point // scratch space
}

// latest returns how the floor has been found to differ from the map, as far as that may be kept.
func (l *learnedMap) latest() msgs.MapChanges {
	if l.located {
		return l.sensors.changes.Message()
	}
	return l.kept
}

// start revises a new costmap by the changes of an earlier run, before any route is planned on it.
func (l *learnedMap) start(s *sensors, memory *planner.Memory) {
	l.sensors, l.memory, l.outdated, l.published, l.located = s, memory, nil, 0, false
	l.underfoot = underfoot{}
	l.takeFlips()
	for len(l.outdated) > 0 {
		l.reviseCostmap()
	}
	if s.changes.Any() {
		l.publish(s.changes.Message())
	}
}

// update does a cycle's work of learning the map. A halted robot learns nothing. It reports whether the
// costmap has been revised.
func (l *learnedMap) update(now time.Duration, halted bool, budget *planner.Budget) (revised bool) {
	s := l.sensors
	at := s.pose().Point
	if s.changes.Due(at) && s.comparesWithMap() && s.belief.Steady() && !halted {
		l.points = s.perception.AppendUnmapped(l.points[:0], geom.BoxAround(at).Grow(mapchange.Reach))
		s.changes.Learn(l.points)
	}
	l.takeFlips()
	l.outdated = append(l.outdated, l.underfoot.update(s.costmap, at, now)...)

	revised = len(l.outdated) > 0 && (now-l.revisedAt).Abs() >= revisionPause && *budget > stepsToRevise/2
	if revised {
		l.revisedAt, *budget = now, *budget-stepsToRevise
		l.reviseCostmap()
	}

	// What is learned serves at once, but is kept only when the robot cannot be in a like room elsewhere.
	// What has been undone is taken back from the store at once.
	l.located = s.changes.Revision != l.published && (s.belief.Located() || l.undone)
	if l.located && (l.undone || (now-l.publishedAt).Abs() >= mapChangesPause) {
		l.published, l.publishedAt, l.kept = s.changes.Revision, now, s.changes.Message()
		l.publish(l.kept)
	}
	l.undone = false
	if s.changes.Revision == l.published && now%time.Second < msgs.Cycle {
		s.changes.Keep()
	}
	return revised
}

// undo takes back what was lately learned, after a jump of the pose. All that has not been kept goes too.
func (l *learnedMap) undo() {
	l.sensors.changes.Undo()
	l.undone = true
}

func (l *learnedMap) takeFlips() {
	square := func(p geom.Point) [2]float64 {
		return [2]float64{math.Floor(p.X / revisionSide), math.Floor(p.Y / revisionSide)}
	}

	for _, flip := range l.sensors.changes.TakeFlips() {
		at := flip.Cell.Centre()
		if flip.Kind == mapchange.Added {
			l.memory.SetAdded(at, flip.Set)
			continue
		}

		i := slices.IndexFunc(l.outdated, func(b geom.Box) bool { return square(b.Min) == square(at) })
		if i >= 0 {
			l.outdated[i] = geom.BoxAround(l.outdated[i].Min, l.outdated[i].Max, at)
		} else {
			l.outdated = append(l.outdated, geom.BoxAround(at))
		}
	}
}

// reviseCostmap revises the square that has waited longest.
func (l *learnedMap) reviseCostmap() {
	box, changes := l.outdated[0].Grow(structure.Pitch), l.sensors.changes
	l.outdated = slices.Delete(l.outdated, 0, 1)
	l.sensors.costmap.Revise(box, func(cell structure.Cell) bool {
		return changes.Is(mapchange.Gone, cell) || l.underfoot.covers(l.sensors.costmap, cell)
	})
	l.memory.Revise(box.Grow(staticmap.RevisionReach))
}

// onCostmapRevised has a robot that has found no way, or is making none, look again.
func (g *activeGoal) onCostmapRevised() {
	switch {
	case g.state == msgs.StateBlocked && g.setback.Cause == msgs.CauseObstacle:
		g.cleared = "something that the map has is gone"
	case g.progress.Stalled() > startingUp:
		g.fieldAge = 0
	}
}
