package localise

import (
	"cmp"
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/raycast"
)

const (
	// The whole floor is tried at points searchStride cells apart. The best maxCandidates poses
	// are then refined.
	searchStride  = 5
	maxCandidates = 64

	// Two poses within sameSpot metres and sameHeading radians count as one.
	sameSpot, sameHeading = 0.5, 0.4

	// Trying a point at all headings, and refining a pose, cost this many steps of the cycle's budget.
	stepsToTry, stepsToRefine = 50, 4000
)

// Finding is the outcome of a search.
type Finding int

// The findings.
const (
	Here      Finding = iota // the robot is about where it thought
	Elsewhere                // one other pose fits, and far better than any else
	Unproven                 // the readings neither confirm nor contradict where the robot thought it was
	Lost                     // the robot is not where it thought, and several poses fit, or none
)

// Search is global relocalisation: it looks on the whole map for the pose that a snapshot
// was taken from. It tries a coarse grid of poses, and refines the best by hill climbing.
// Its work can be spread over many cycles.
type Search struct {
	solids       *raycast.Scene
	clearance    *grid.Clearance
	minClearance float64 // m of clearance that the robot's centre must have
	snapshot     *Snapshot
	profile      profile

	believed fit   // the fit of the filter's pose, or of a pose near it that is clearly better
	next     int   // the index of the next point to try
	rough    []fit // the best poses of the coarse grid that are yet to be refined, best first
	refined  []fit
}

// NewSearch starts a search. The believed pose is where the filter put the robot for the snapshot.
func NewSearch(
	solids *raycast.Scene, clearance *grid.Clearance, minClearance float64,
	snapshot *Snapshot, believed geom.Pose,
) *Search {
	s := &Search{
		solids: solids, clearance: clearance, minClearance: minClearance,
		snapshot: snapshot, profile: snapshot.profile(),
	}

	// The refined pose must be clearly better. Otherwise a robot that sees only clutter would
	// climb to wherever the clutter looks most like the map.
	s.believed = snapshot.fitAt(solids, believed, 0)
	refined := s.refine(believed)
	if refined.clearCut() || refined.convincing() && refined.cost < s.believed.cost-s.margin() {
		s.believed = refined
	}
	return s
}

// Work searches within a budget. Once done, it returns what it found, and the pose to take.
func (s *Search) Work(budget *int) (_ Finding, _ geom.Pose, done bool) {
	if s.believed.clearCut() {
		return Here, s.believed.pose, true
	}

	across := s.clearance.Width / searchStride
	for ; s.next < across*(s.clearance.Height/searchStride) && *budget > 0; s.next++ {
		cell := s.clearance.First.Shift(s.next%across*searchStride, s.next/across*searchStride)
		*budget--
		if s.clearance.Of(cell) >= s.minClearance-searchStride*grid.Pitch/2 {
			*budget -= stepsToTry
			s.try(cell.Centre())
		}
	}
	for ; len(s.rough) > 0 && *budget > 0; s.rough = s.rough[1:] {
		*budget -= stepsToRefine
		s.refined = append(s.refined, s.refine(s.rough[0].pose))
	}

	if *budget <= 0 {
		return Lost, geom.Pose{}, false
	}
	finding, pose := s.conclude()
	return finding, pose, true
}

// try compares the snapshot's profile with the map's at a point, at every heading.
func (s *Search) try(at geom.Point) {
	const (
		furthest          = 15         // m
		slack, slackShare = 0.15, 0.05 // m, and of the range; the tries are coarse
	)

	var hits [bearings]raycast.Hit
	s.solids.Cast(raycast.Fan{From: at, Step: 2 * math.Pi / bearings, Range: furthest, Edges: true}, hits[:])

	var expected [2 * bearings]float32
	for i, spread := 0, s.snapshot.spread(); i < bearings; i++ {
		nearest := float64(furthest)
		for j := i - spread; j <= i+spread; j++ {
			nearest = min(nearest, hits[(j+bearings)%bearings].Range)
		}
		expected[i], expected[i+bearings] = float32(nearest), float32(nearest)
	}

	var costs [bearings]float32
	for i, measured := range s.profile {
		if !(measured < furthest) {
			continue
		}
		sigma := slack + slackShare*measured
		weight := 1 / (2 * sigma * sigma)
		for heading, e := range expected[i : i+bearings] {
			if cost := (measured - e) * (measured - e) * weight; cost < unexplainedCost {
				costs[heading] += cost
			} else {
				costs[heading] += unexplainedCost
			}
		}
	}

	for heading, cost := range costs {
		if cost <= costs[(heading+1)%bearings] && cost < costs[(heading+bearings-1)%bearings] {
			yaw := float64(heading) * 2 * math.Pi / bearings
			s.offer(fit{pose: geom.Pose{Point: at, Yaw: yaw}, cost: float64(cost)})
		}
	}
}

func byCost(a, b fit) int { return cmp.Compare(a.cost, b.cost) }

func (f fit) resembles(other fit) bool {
	return f.pose.Distance(other.pose.Point) < sameSpot &&
		math.Abs(geom.Wrap(f.pose.Yaw-other.pose.Yaw)) < sameHeading
}

// offer keeps a pose if it is among the best, and better than any kept pose that resembles it.
func (s *Search) offer(f fit) {
	if len(s.rough) == maxCandidates && f.cost >= s.rough[maxCandidates-1].cost {
		return
	}
	if i := slices.IndexFunc(s.rough, f.resembles); i >= 0 && s.rough[i].cost <= f.cost {
		return
	}

	s.rough = slices.DeleteFunc(s.rough, f.resembles)
	i, _ := slices.BinarySearchFunc(s.rough, f, byCost)
	s.rough = slices.Insert(s.rough, i, f)
	s.rough = s.rough[:min(len(s.rough), maxCandidates)]
}

// refine hill-climbs to the best pose nearby, in ever smaller steps.
func (s *Search) refine(pose geom.Pose) fit {
	const (
		firstStep, lastStep = 0.12, 0.015 // m
		maxMoves            = 3           // at each size of step
	)

	for step := firstStep; step >= lastStep; step /= 2 {
		best := s.snapshot.fitAt(s.solids, pose, step)
		for range maxMoves {
			for _, sign := range [...]float64{-step, step} {
				moves := [...]geom.Pose{geom.NewPose(sign, 0, 0), geom.NewPose(0, sign, 0), {Yaw: sign / leverArm}}
				for _, move := range moves {
					if f := s.snapshot.fitAt(s.solids, best.pose.Then(move), step); f.cost < best.cost {
						best = f
					}
				}
			}
			if best.pose == pose {
				break
			}
			pose = best.pose
		}
	}
	return s.snapshot.fitAt(s.solids, pose, 0)
}

func (s *Search) scanned() bool { return len(s.snapshot.scan.Ranges) > 0 }

// margin is the cost by which a pose must win. The beams of a scan repeat each other's
// errors, so it takes more of them to tell.
func (s *Search) margin() float64 {
	if s.scanned() {
		return 6 * unexplainedCost
	}
	return 2.5 * unexplainedCost
}

// convincing reports whether a pose explains most of a snapshot, and enough readings agree to tell.
func (f fit) convincing() bool {
	const most = 0.7

	return f.Agree >= f.minAgree && f.agreement() > most && f.contradiction() < maxContradiction
}

// clearCut reports whether a pose explains nearly all of a snapshot.
func (f fit) clearCut() bool {
	const nearlyAll = 0.8

	return f.convincing() && f.agreement() > nearlyAll && f.Beyond+f.Unseen < maxContradiction/2*f.total()
}

// conclude weighs the refined poses. A wrong pose is far worse than none, so the winner
// must be convincing, and win by a margin.
func (s *Search) conclude() (Finding, geom.Pose) {
	const fair = 0.4 // the share of readings that must agree with the believed pose

	margin := s.margin()
	all := slices.Concat(s.refined, []fit{s.believed})
	slices.SortStableFunc(all, byCost)
	best, rival := all[0], math.Inf(1)
	if i := slices.IndexFunc(all, func(f fit) bool { return !f.resembles(best) }); i >= 0 {
		rival = all[i].cost
	}

	believed := s.believed
	holds := believed.cost < best.cost+margin
	switch {
	case !holds && rival > best.cost+margin && best.convincing():
		return Elsewhere, best.pose
	case holds && believed.Agree >= believed.minAgree && believed.agreement() > fair:
		return Here, believed.pose
	case !holds && s.scanned() && best.clearCut():
		return Lost, believed.pose
	case believed.contradiction() < maxContradiction/2:
		return Unproven, believed.pose
	default:
		return Lost, believed.pose
	}
}
