package navigator

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
)

// This file is active localisation. A robot that is too unsure of its pose to finish its goal drives to a
// lookout: the nearest point at which, by the map, its sensors would settle the question. It then carries on.
const (
	// For one intention, up to maxLookouts lookouts are tried. Up to maxFixes are tried to pin its goal down.
	maxLookouts, maxFixes = 8, 4

	// A lookout that tells poses apart may be up to furthestLookout metres away. One that measures the
	// position must be within furthestFix, or the robot would drift as far again on its way back.
	// One that only bears out a pose that has no rival must be within furthestSupport.
	furthestLookout, furthestFix, furthestSupport = 100.0, 30.0, 12.0

	// The robot is at a lookout within lookoutRadius metres, and stays for lookoutStay. The next is at least
	// lookoutSpacing metres from every earlier one.
	lookoutRadius, lookoutSpacing = 0.4, 1.5
	lookoutStay                   = time.Second

	// A robot with a blind side turns at a lookout, for longestStay at most.
	longestStay = 12 * time.Second

	// The position has been measured once its standard deviation is measuredSigma metres.
	measuredSigma = 0.03

	// stepsPerView is what working out one view costs, in steps of the cycle's budget.
	stepsPerView = 150
)

var lookingTrouble = monitor.Trouble{
	Cause: msgs.CauseLost, Reason: "the robot is unsure where it is, and is driving to find out",
	Remedy: "wait, or " + monitor.TellPose,
}

// question is what an inquiry is to settle.
type question int

const (
	noQuestion question = iota
	whichPose           // the robot may be somewhere else
	anySupport          // too little of the map has been sensed to bear the pose out
	howFar              // the position is too uncertain along an axis
)

// inquiry is the state of finding out where the robot is. It outlasts a jump of the pose.
type inquiry struct {
	question question
	axis     geom.Point

	// A strict inquiry wants the better kind of lookout. That measures across the axis too, or refutes a
	// rival if the likeliest pose is right.
	strict bool

	wallsOnly      bool // furniture would not do for a lookout
	triedFurniture bool // no wall would do, and a lookout by furniture has been sought

	// unsupportable is set once no lookout has been found to bear the pose out. A pose that was told then
	// stands.
	unsupportable bool

	turned   bool // the robot has looked round where it first became unsure
	tries    int
	fixes    int // the tries that were to measure the position
	visited  []geom.Point
	seeking  bool // the next lookout is being sought
	stayed   time.Duration
	toTurn   float64       // rad that the robot has yet to turn at the lookout, to look all round
	patience time.Duration // how much longer the lookout is driven to; 0 until there is a route

	flood  *planner.Flood
	viewer *localise.Viewer
	rivals []geom.Pose // relative to the robot's likeliest pose, as origins of the map frame
}

// restart forgets what was tried, for a new intention.
func (q *inquiry) restart() {
	q.question, q.seeking, q.tries, q.visited = noQuestion, false, 0, q.visited[:0]
	q.unsupportable, q.turned, q.triedFurniture, q.fixes = false, false, false, 0
}

// inquire starts the search for a lookout.
func (n *Node) inquire(g *activeGoal, about question) {
	const maxRivals = 4

	q, belief, pose := &n.inquiry, n.sensors.belief, n.sensors.belief.Pose()
	g.inspection.phase, g.aside = notInspecting, standingClear{}
	q.question, q.axis, q.stayed, q.patience = about, belief.WorstAxis(), 0, 0
	if q.tries >= maxLookouts || about == howFar && q.fixes >= maxFixes && !g.fenced {
		n.endInquiry(g)
		return
	}
	q.strict = about != howFar || belief.SigmaAlong(q.axis.Left()) > 2*measuredSigma
	q.tries, q.visited, q.seeking = q.tries+1, append(q.visited, pose.Point), true

	q.toTurn = blindArc(n.costmap.Model)
	q.wallsOnly = about != howFar || q.tries > 2 || !belief.TrustsFurniture()
	q.rivals = q.rivals[:0]
	for rival := range belief.Rivals {
		if len(q.rivals) < maxRivals {
			q.rivals = append(q.rivals, rival.Then(pose.MoveTo(geom.Pose{})))
		}
	}
	if q.viewer == nil {
		q.viewer = belief.Viewer(n.costmap.Model)
	}
	if q.toTurn > 0 && q.tries == 1 && !q.turned {
		// A robot with a blind side first looks round where it stands.
		q.turned, q.seeking, q.tries = true, false, 0
		n.headForLookout(g, pose.Point, "turns")
		return
	}
	n.beginFlood(g)

	g.state, g.routeState, g.arrival = msgs.StatePlanning, routeState{}, arrival{}
	g.setback, g.interimCompetence = monitor.Unsure, doubtfulCompetence
}

// blindArc returns the radians round a robot in which no sensor looks.
func blindArc(model *robot.Model) (arc float64) {
	const step = math.Pi / 4

	for i := range 8 {
		arc += step * fuzzy.Crisp(!model.Sees(float64(i)*step))
	}
	return arc
}

func (n *Node) beginFlood(g *activeGoal) {
	furthest := [...]float64{whichPose: furthestLookout, anySupport: furthestSupport, howFar: furthestFix}
	n.flood().Begin(n.sensors.pose().Point, n.closures(g), furthest[n.inquiry.question])
}

// seekLookout carries on the search for a lookout, and sets off for it.
func (n *Node) seekLookout(g *activeGoal, budget *planner.Budget) {
	q := &n.inquiry
	for *budget > 0 {
		at, found, over := q.flood.Next(budget)
		found = found && q.answeredAt(at, budget)
		over = over || found && q.question == howFar && !g.fenced && tooFarBack(at, g.errand, q.strict)
		switch {
		case over && q.strict:
			q.strict = false
			n.beginFlood(g)
		case over && q.question == whichPose && n.settlePose(g):
			return
		case over && q.wallsOnly && q.question != anySupport && !q.triedFurniture:
			q.wallsOnly, q.triedFurniture = false, true
			n.beginFlood(g)
		case over && q.question == anySupport && !q.unsupportable:
			q.question, q.seeking, q.unsupportable = noQuestion, false, true
			n.headFor(g, g.errand, "no wall is near enough to check the pose by")
			return
		case over:
			n.endInquiry(g)
			return
		case found:
			if q.question == howFar {
				long := at.Distance(g.errand.Target) > furthestFix/4 // which counts twice
				q.fixes += 1 + int(fuzzy.Crisp(long))
			}
			q.seeking, q.visited = false, append(q.visited, at)
			n.headForLookout(g, at, "goes to "+text.Position(at.X, at.Y))
			return
		}
	}
}

// tooFarBack reports whether the robot would be far too unsure again, once it had come back to its goal from
// a lookout. It is blind on the way if it measures its position in no direction.
func tooFarBack(lookout geom.Point, goal planner.Goal, blind bool) bool {
	const hopeless = 1.5 // times the goal's radius

	back := lookout.Distance(goal.Target)
	return monitor.RadiusFor(localise.Drift(back, back*fuzzy.Crisp(blind))) > hopeless*goal.Radius
}

// sureEnough reports whether a robot could come back from a point and claim its goal, with room to spare.
func sureEnough(sigma float64, at geom.Point, goal planner.Goal) bool {
	const spare = 0.85 // of the radius

	back := at.Distance(goal.Target)
	return monitor.RadiusFor(math.Hypot(sigma, localise.Drift(back, back))) < spare*goal.Radius
}

// answeredAt reports whether the view from a point would settle the question.
func (q *inquiry) answeredAt(at geom.Point, budget *planner.Budget) bool {
	if slices.ContainsFunc(q.visited, func(p geom.Point) bool { return p.Distance(at) < lookoutSpacing }) {
		return false
	}
	if q.question == whichPose && len(q.rivals) > 0 {
		return slices.ContainsFunc(q.rivals, func(origin geom.Pose) bool {
			*budget -= 2 * stepsPerView
			here, there := geom.Pose{Point: at}, origin.Then(geom.Pose{Point: at})
			return q.viewer.Refutes(here, there, q.wallsOnly) ||
				!q.strict && q.viewer.Refutes(there, here, q.wallsOnly)
		})
	}

	*budget -= stepsPerView
	along, wholly := q.viewer.Measures(at, q.axis, q.wallsOnly)
	if q.question == whichPose && !along {
		along, _ = q.viewer.Measures(at, q.axis.Left(), q.wallsOnly)
	}
	return wholly || along && (!q.strict || q.question == whichPose)
}

// headFor makes for a lookout or for the intention's own goal, as a journey of its own.
func (n *Node) headFor(g *activeGoal, goal planner.Goal, why string) {
	g.goal, g.looking = goal, false
	g.progress, g.timeliness = monitor.NewProgress(n.costmap.Model, n.port.Now()), monitor.Timeliness{}
	n.plan(g, monitor.Trouble{})
	g.replanReason = why
}

// headForLookout makes for a lookout. The action is what the robot says that it does, such as "turns".
func (n *Node) headForLookout(g *activeGoal, at geom.Point, action string) {
	n.headFor(g, n.lattice.Goal(msgs.Place{X: at.X, Y: at.Y, Radius: lookoutRadius}),
		"the robot is unsure where it is, so it "+action+" to find out")
	g.looking = true
}

// followInquiry does a cycle's work on the way to a lookout. It reports whether the robot stands there.
func (n *Node) followInquiry(g *activeGoal) bool {
	q, belief := &n.inquiry, n.sensors.belief
	there := q.stayed > 0 || n.sensors.pose().Distance(g.goal.Centre()) < lookoutRadius/2 ||
		g.progress.Escaping() && n.sensors.pose().Distance(g.goal.Centre()) < lookoutSpacing/2
	if there {
		q.stayed += msgs.Cycle
		q.toTurn -= math.Abs(n.sensors.velocity.Angular) * msgs.Cycle.Seconds()
	}

	if !there && q.outOfPatience(g) {
		q.tries++
		n.inquire(g, q.question)
		return true
	}

	sigma := belief.SigmaAlong(q.axis)
	if q.strict {
		sigma = belief.Sigma()
	}
	switch {
	case q.question == whichPose && !belief.Ambiguous(), q.question == howFar && sigma < measuredSigma,
		q.question == howFar && !g.fenced && sureEnough(belief.Sigma(), belief.Pose().Point, g.errand):
	case q.stayed < lookoutStay, q.toTurn > 0 && q.stayed < longestStay:
		g.arrival.begun, g.arrival.turn = there, 0
		if there && q.toTurn > 0 {
			g.state, g.arrival.turn = msgs.StateDriving, math.Pi/2
		}
		return there
	case q.question == whichPose:
		if belief.Prove() == localise.Pending {
			return true
		}
		if belief.Ambiguous() {
			n.inquire(g, whichPose)
			return true
		}
	}

	q.question = noQuestion
	n.headFor(g, g.errand, "the robot has taken its bearings")
	return false
}

// outOfPatience ends a cycle, and reports whether the way to a lookout has taken far too long. It may not be
// there, since the pose is in doubt.
func (q *inquiry) outOfPatience(g *activeGoal) bool {
	const spare, slowness = 10 * time.Second, 2.5

	switch {
	case q.patience > 0:
		q.patience -= msgs.Cycle
		return q.patience <= 0
	case g.route != nil:
		q.patience = spare + time.Duration(slowness*g.route.Points[0].Time*float64(time.Second))
	}
	return false
}

// settlePose carries on with the goal, if no wall tells the poses apart but all else speaks for one. It
// reports whether it does.
func (n *Node) settlePose(g *activeGoal) bool {
	if !n.sensors.belief.Settle() {
		return false
	}
	n.inquiry.question, n.inquiry.seeking = noQuestion, false
	n.headFor(g, g.errand, "no wall tells the poses apart, but a shove and the furniture both speak for one")
	return true
}

// endInquiry gives up, and says what would help.
func (n *Node) endInquiry(g *activeGoal) {
	q, belief := &n.inquiry, n.sensors.belief
	trouble := cannotTell(g.errand)
	switch {
	case q.question == whichPose && n.settlePose(g):
		return
	case q.question == howFar && g.looking && !g.fenced:
		q.question, q.seeking, q.tries = noQuestion, false, maxLookouts
		n.headFor(g, g.errand, "the robot has found out all that it can")
		return
	case q.question == whichPose:
		belief.GiveUp()
	case q.question == anySupport:
		trouble.Reason += ": what it senses does not fit the map"
		trouble.Remedy += ", or renew the map"
	case g.fenced:
		trouble = fencedTrouble
	default:
		sigma := belief.Sigma()
		trouble.Reason += fmt.Sprintf(": it may be %.1f m out, and senses nothing mapped to tell by", 3*sigma)
		trouble.Remedy = fmt.Sprintf("give the place a radius of %.1f m, or put something near it and on the map",
			math.Ceil(10*monitor.RadiusFor(sigma))/10)
	}

	q.question, q.seeking, q.tries = noQuestion, false, maxLookouts
	g.goal, g.looking, g.routeState = g.errand, false, routeState{}
	g.arrival = arrival{begun: n.sensors.isAt(g.goal)}
	n.blockAtGoal(g, trouble)
}

// doubtsPose has a robot that finds no way check its pose, and start an inquiry if that is in doubt. It
// reports whether it has started one.
func (n *Node) doubtsPose(g *activeGoal) bool {
	switch {
	case g.looking:
		n.inquire(g, n.inquiry.question)
	case n.sensors.comparesWithMap() && n.sensors.belief.Prove() == localise.Ambiguous:
		n.inquire(g, whichPose)
	default:
		return false
	}
	return true
}
