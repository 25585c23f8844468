package navigator

import (
	"math"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
)

// No sensor sees a keep-out zone, such as a flight of stairs. So the robot keeps fenceSigmas standard
// deviations of its position from the fence round each, and does so for every pose that it may have.
const fenceSigmas = 3

var fencedTrouble = monitor.Trouble{
	Cause: msgs.CauseLost, Reason: "the robot is too unsure where it is to pass so near a keep-out zone",
	Remedy: monitor.TellPose + ", or put something near the zone and on the map",
}

// fences turns the localiser's doubt into obstacles and tolls round the keep-out zones.
type fences struct{ *localiser }

// appendMargins adds the points in a box that stand for the fences, as near as they may really be.
func (f fences) appendMargins(points []geom.Point, box geom.Box) []geom.Point {
	if f.costmap.FenceClearance == nil || f.claim.Yielded {
		return points
	}
	belief := f.belief
	if f.margin() > 0 {
		points = f.appendFor(points, box, belief.Pose())
	}
	for rival := range belief.Rivals {
		points = f.appendFor(points, box, rival)
	}
	return points
}

// depthIfOver returns how deep a point is within a keep-out zone, if the body reaches into one from a pose.
// Otherwise it returns nil.
func (f fences) depthIfOver(pose geom.Pose) func(geom.Point) float64 {
	const slight = 0.01 // m

	c := f.costmap
	if c.FenceClearance == nil || c.FenceClearance.At(pose.Point) > c.Margins.Reach+grid.Pitch {
		return nil
	}
	var buffer [256]geom.Point
	for _, p := range c.AppendFences(buffer[:0], geom.BoxAround(pose.Point).Grow(c.Margins.Reach)) {
		if c.Model.Body.Gap(pose.ToLocal(p)) < -slight {
			return c.KeepOutDepth
		}
	}
	return nil
}

// margin returns the most metres that doubt adds to the gap that the robot keeps from a fence.
func (f fences) margin() float64 {
	return f.marginFor(f.belief.Sigma())
}

// marginFor is like margin, for a given standard deviation on the map. A zone is where the user drew it, and
// does not follow the map's warp.
func (f fences) marginFor(sigma float64) float64 {
	return fenceSigmas*math.Hypot(sigma, localise.MapSigma) - f.costmap.Margins.Margin
}

// appendFor adds the fences that would be round the robot if it had some pose. Each point is brought nearer
// by the margin, but never into the body: a robot that is within the margin may still drive out of it.
func (f fences) appendFor(points []geom.Point, box geom.Box, supposed geom.Pose) []geom.Point {
	leader, margins := f.belief.Leader(), &f.costmap.Margins
	pose := leader.Pose()
	reach := math.Max(box.Min.Distance(pose.Point), box.Max.Distance(pose.Point)) + max(0, f.margin())
	if f.costmap.FenceClearance.At(supposed.Point) > reach {
		return points
	}

	first, turn := len(points), geom.Direction(pose.Yaw-supposed.Yaw)
	points = f.costmap.AppendFences(points, geom.BoxAround(supposed.Point).Grow(reach))
	kept := points[:first]
	for _, p := range points[first:] {
		spoke := p.Sub(supposed.Point).Turn(turn)
		distance, towards := spoke.Length(), spoke.Unit()
		margin := max(0, f.marginFor(f.belief.SigmaAlong(towards)))
		distance = max(distance-margin, min(distance, margins.Reach+margins.Margin))
		nearer := pose.Add(towards.Scale(distance))
		if box.Contains(nearer) {
			kept = append(kept, nearer)
		}
	}
	return kept
}

// avoid makes a route keep the margin from fences, where there is room for that.
func (f fences) avoid(closures *planner.Closures) *planner.Closures {
	const toll, growth = 30, 1.5 // for each metre; and the doubt may grow on the way

	clearance := f.costmap.FenceClearance
	if clearance == nil || f.claim.Yielded || f.margin() < f.marginFor(0)+grid.Pitch {
		return closures
	}
	keep := f.costmap.Margins.Reach + growth*f.margin()
	return closures.WithToll(func(p geom.Point) float64 { return toll * max(0, 1-clearance.At(p)/keep) })
}

// block reports whether the margin from a fence is what blocks the way at a point.
func (f fences) block(p geom.Point) bool {
	near := geom.BoxAround(p).Grow(f.costmap.Margins.MinClearance() + 2*grid.Pitch)
	inDoubt := f.margin() > f.marginFor(0)+grid.Pitch/2 || f.belief.Ambiguous()
	return inDoubt && len(f.appendMargins(nil, near)) > 0
}

// goRoundFence plans again when the margin from a fence blocks the way. If that has not helped, the robot
// finds out where it is.
func (n *Node) goRoundFence(g *activeGoal, at geom.Point) {
	const sameSpot = 1.0 // m

	again := g.fencedAt != nil && g.fencedAt.Distance(at) < sameSpot
	g.fencedAt, g.virtualObstacles = &at, nil
	switch {
	case !again:
		n.plan(g, fencedTrouble)
	case n.sensors.belief.Ambiguous():
		n.inquire(g, whichPose)
	default:
		n.inquire(g, howFar)
	}
}
