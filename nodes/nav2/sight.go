package nav2

import (
	"maps"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/planner"
)

// sightRange is how far Nav2's costmap is taken to be up to date, in metres. As shipped, it marks obstacles
// to 2.5 m and clears them to 3 m. Further off it holds what was last seen, for however long.
const sightRange = 2.4

// sight is what the last costmap showed of the doors. A change counts once two costmaps in a row show it,
// since Nav2's recoveries empty the costmap for a moment.
type sight struct {
	shut      map[int]bool
	clearedAt time.Duration // when the costmap was last emptied for a fresh look
}

// look takes the doors and the cleared passages from a new costmap, and tells the active journey of any news.
func (n *Node) look(now time.Duration) {
	j, memory := n.active, n.sightings.Memory
	keepFrom := now
	if j != nil {
		keepFrom = j.barredSince
	}
	memory.Forget(now, keepFrom)
	if !n.seen.fresh {
		return
	}

	before := n.sight.shut
	n.seen.fresh, n.sight.shut = false, map[int]bool{}
	for i, door := range n.costmap.Site.Doors {
		if !n.sees(door.Middle()) {
			continue
		}
		shut := n.seen.widestGap(door.Segment) < n.costmap.Margins.HalfWidth
		n.sight.shut[i] = shut
		switch was, known := before[i]; {
		case !known && shut && n.seenShutBefore(i, now):
			n.nav2.forgetObstacles() // some cells of a door stay in the costmap after it has opened
			delete(n.sight.shut, i)
			n.sight.clearedAt = now
		case !known || was != shut:
		case shut:
			n.sightings.DoorShut(i, now, true)
		case n.sightings.DoorOpen(i, now) && j != nil && !j.route.Crosses(i):
			j.news = memory.DoorName(i) + " is open again"
		}
	}

	isClear := func(p geom.Point) bool { return n.sees(p) && n.seen.at(p) < inscribed }
	if news := n.sightings.Reopen(now, isClear); news != "" && j != nil {
		j.news = news
	}
}

// seenShutBefore reports whether a door that looks shut may do so only from an earlier visit.
func (n *Node) seenShutBefore(door int, now time.Duration) bool {
	seen, known := n.sightings.Memory.Doors[door]
	return known && now-seen > outOfSight && (now-n.sight.clearedAt).Abs() > outOfSight
}

// sees reports whether Nav2's costmap is up to date at a point.
func (n *Node) sees(p geom.Point) bool {
	return n.pose.Distance(p) < sightRange && n.seen.at(p) != uncharted &&
		n.costmap.SolidClearance.Sees(n.pose.Point, p)
}

// recordBlockage tells the estimates of the first point of a route at which Nav2's costmap has no room. It
// returns that point, if there is one.
func (n *Node) recordBlockage(j *journey) (at geom.Point, found bool) {
	ahead := j.route.Points[j.index:]
	i := slices.IndexFunc(ahead, func(w planner.Waypoint) bool { return n.seen.at(w.Point) >= inscribed })
	if i < 0 {
		return at, false
	}
	// The obstacle itself lies further on than the first cell that is too near to it.
	at = ahead[min(i+1, len(ahead)-1)].Point

	var sensed grid.Clearance
	window := grid.Around(at, sightRange)
	sensed.Overlay(n.costmap.Clearance, window, n.seen.obstaclesIn(window))
	n.sightings.Memory.RecordBlockage(n.port.Now(), j.barredSince, at, &sensed)
	return at, true
}

// shutDoors returns the names of the doors that were shut when last seen.
func (n *Node) shutDoors() (names []string) {
	for _, door := range slices.Sorted(maps.Keys(n.sightings.Memory.Doors)) {
		names = append(names, n.costmap.Site.Doors[door].Name)
	}
	return names
}
