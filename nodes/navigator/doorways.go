package navigator

import (
	"cmp"
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/bplan"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
)

const (
	// The robot waits for a doorway with doorwayRoom metres between it and the posts, so that people get by.
	// After longestDoorWait it takes the next gap, however short. It waits three times as long if nobody could
	// pass it on the far side.
	doorwayRoom     = 0.8
	longestDoorWait = 15 * time.Second

	// The robot minds a doorway from doorwaySight metres before the line at which it would wait. It is at that
	// line within doorwayOverrun metres.
	doorwaySight, doorwayOverrun = 4.0, 0.35

	// Someone within aboutDoorway metres of a doorway may turn to it at any moment. One who has claimed it and
	// gone out of sight keeps that claim for doorwayMemory.
	aboutDoorway, doorwayMemory = 2.5, 2 * time.Second
)

// doorways is the state of letting people go first through the doorways of one route.
type doorways struct {
	all     []bplan.Doorway // nil until they are needed
	busy    *bplan.Doorway  // the next that someone else may pass first, if there is one
	drawnUp bool            // the robot is beside one, and leaves it free

	claimed      *bplan.Doorway // the one that was last claimed
	claimedUntil time.Duration
}

// giveWay holds the robot clear of the next doorway while someone is in it, or coming through it. The
// situation must have its people.
func (d *doorways) giveWay(a surroundings, g *activeGoal, s *controller.Situation) {
	d.busy, d.drawnUp = nil, false
	if len(s.People) == 0 && a.now >= d.claimedUntil {
		return
	}
	if d.all == nil {
		d.all = bplan.Doorways(a.costmap, g.route)
	}
	for i := range d.all {
		if math.Abs(s.ToGo-d.all[i].ToGo+doorwayOverrun) < grid.Pitch {
			g.doorWait = 0
		}
		d.mind(&d.all[i], a, g, s)
	}
}

// mind is giveWay for one doorway.
func (d *doorways) mind(door *bplan.Doorway, a surroundings, g *activeGoal, s *controller.Situation) {
	reach, off := a.costmap.Margins.Reach, s.Pose.Sub(door.Through).Unturn(door.Direction)
	toLine := s.ToGo - door.ToGo - reach - doorwayRoom
	if toLine < doorwayRoom && math.Abs(off.Y) < reach+doorwayRoom {
		toLine = min(toLine, -off.X-reach-doorwayRoom) // the way from beside it is longer
	}
	entered := toLine < -doorwayOverrun && (off.X > 0 || math.Abs(off.Y) < reach+doorwayOverrun/2)
	if entered || toLine > doorwaySight {
		return
	}
	atLine := toLine < doorwayOverrun
	d.drawnUp = d.drawnUp || atLine && math.Abs(off.Y) > reach

	patient := g.doorWait < longestDoorWait || !door.RoomBeyond && g.doorWait < 3*longestDoorWait
	var claimed, about bool
	for _, p := range s.People {
		claimed = claimed || claimsDoorway(p, *door, s.Pose.Point, patient)
		about = about || p.Centre.Distance(door.Through) < aboutDoorway
	}
	if claimed {
		d.claimed, d.claimedUntil = door, a.now+doorwayMemory
	} else if !about {
		claimed = d.claimed == door && a.now < d.claimedUntil // the wall may hide them
	}

	// Once someone turns back, it is too late to draw aside.
	if claimed || about && !atLine {
		d.busy = cmp.Or(d.busy, door)
	}
	if claimed {
		slowBy(s, a.costmap.Model, 0, toLine)
	}
	if claimed && atLine && !a.team.heldUp() {
		g.doorWait += msgs.Cycle
		s.Waiting = true
	}
}

// claimsDoorway reports whether a person is to pass a doorway before the robot. A patient robot also waits
// for someone who will soon be there. It follows someone through only if they could pass it, should they come
// back.
func claimsDoorway(p controller.Person, door bplan.Doorway, robot geom.Point, patient bool) bool {
	const within, beyond, soon, walking = 0.7, 1.2, 3.0, 0.3 // m, m, s and m/s

	leads := p.Velocity.Dot(door.Direction) > walking
	behind := p.Centre.Distance(door.Through) > robot.Distance(door.Through) &&
		p.Centre.Sub(door.Through).Dot(door.Direction) < 0
	switch {
	case leads && (behind || !patient || door.RoomBeyond):
		return false
	case !patient:
		return p.Centre.Distance(door.Through) < within
	}
	way := geom.Segment{From: p.Centre, To: p.Centre.Add(p.Velocity.Scale(soon))}
	passage := geom.Segment{From: door.Through, To: door.Through.Add(door.Direction.Scale(beyond))}
	return way.Distance(door.Through) < within || !door.RoomBeyond && passage.Distance(p.Centre) < within
}
