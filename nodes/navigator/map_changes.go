package navigator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/mapchange"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
	"github.com/milou-robot/milou/nodes/navigator/internal/structure"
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

// learnedMap applies what is learned of the map to the costmap and the planner, and publishes it.
type learnedMap struct {
	given     msgs.MapChanges // from an earlier run; it stands until something is learned
	outdated  []geom.Box      // the squares in which the costmap is yet to be revised
	revisedAt time.Duration

	published   int // the revision that was last published
	publishedAt time.Duration
}

// MapChanges returns how the floor has been found to differ from the map, for Config to give to a later run.
func (n *Node) MapChanges() msgs.MapChanges {
	if changes := n.sensors.changes; changes.Revision > 0 {
		return changes.Message()
	}
	return n.learned.given
}

// applyGivenChanges revises the costmap by the changes of an earlier run, before any route is planned on it.
func (n *Node) applyGivenChanges() {
	n.learned.outdated, n.learned.published = nil, 0
	n.takeFlips()
	for len(n.learned.outdated) > 0 {
		n.reviseCostmap()
	}
	if changes := n.sensors.changes; changes.Any() {
		n.out.mapChanges(changes.Message())
	}
}

// learnMap does a cycle's work of learning the map.
func (n *Node) learnMap(now time.Duration, budget *planner.Budget) {
	s, l := n.sensors, &n.learned
	at := s.pose().Point
	if s.changes.Due(at) && s.comparesWithMap() && s.belief.Steady() && n.halt.Reason == "" {
		n.points = s.perception.AppendUnmapped(n.points[:0], geom.BoxAround(at).Grow(mapchange.Reach))
		s.changes.Learn(n.points)
	}
	n.takeFlips()

	if len(l.outdated) > 0 && (now-l.revisedAt).Abs() >= revisionPause && *budget > stepsToRevise/2 {
		l.revisedAt, *budget = now, *budget-stepsToRevise
		n.reviseCostmap()
	}
	if s.changes.Revision != l.published && (now-l.publishedAt).Abs() >= mapChangesPause {
		l.published, l.publishedAt = s.changes.Revision, now
		n.out.mapChanges(s.changes.Message())
	}
}

func (n *Node) takeFlips() {
	for _, flip := range n.sensors.changes.TakeFlips() {
		at := flip.Cell.Centre()
		if flip.Kind == mapchange.Added {
			n.memory.SetAdded(at, flip.Set)
			continue
		}

		square := func(p geom.Point) [2]float64 {
			return [2]float64{math.Floor(p.X / revisionSide), math.Floor(p.Y / revisionSide)}
		}
		l := &n.learned
		if i := slices.IndexFunc(l.outdated, func(b geom.Box) bool { return square(b.Min) == square(at) }); i >= 0 {
			l.outdated[i] = geom.BoxAround(l.outdated[i].Min, l.outdated[i].Max, at)
		} else {
			l.outdated = append(l.outdated, geom.BoxAround(at))
		}
	}
}

// reviseCostmap revises one square. A robot that has found no way, or is making none, looks again.
func (n *Node) reviseCostmap() {
	box, changes := n.learned.outdated[0].Grow(structure.Pitch), n.sensors.changes
	n.learned.outdated = slices.Delete(n.learned.outdated, 0, 1)
	n.costmap.Revise(box, func(cell structure.Cell) bool { return changes.Is(mapchange.Gone, cell) })
	n.memory.Revise(box.Grow(staticmap.RevisionReach))

	switch g := n.active; {
	case g == nil:
	case g.state == msgs.StateBlocked && g.setback.Cause == msgs.CauseObstacle:
		g.cleared = "something that the map has is gone"
	case g.progress.Stalled() > startingUp:
		g.fieldAge = 0
	}
}
