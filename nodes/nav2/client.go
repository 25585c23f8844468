package nav2

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

const (
	// Nav2 gives feedback a hundred times a second. It is taken to be down after maxSilence without any.
	maxSilence = 3 * time.Second

	// A goal that ends far from its pose with no error code and no recovery was refused, replaced or cancelled
	// by another. The next is sent after refusalPause. The robot counts as halted after maxRefusals in a row,
	// and until a goal has lasted refusalTime.
	refusalTime, refusalPause = 1500 * time.Millisecond, 500 * time.Millisecond
	maxRefusals               = 3

	// looseTolerance is the furthest from a goal that Nav2 is expected to end a plan, or to stop, in metres.
	// Its planners' tolerance is 0.5 m, and its goal checker's 0.25 m, as shipped.
	looseTolerance = 0.8

	// A plan of over longestPlan metres is ignored.
	longestPlan = 10_000
)

// transformCodes are the errors of a controller, a planner and a navigator that lack a transform.
var transformCodes = []uint16{102, 202, 9002}

// client sends Nav2 its goals.
type client struct {
	port  bus.Port
	send  bus.Pursuit[nav2msgs.Goal, nav2msgs.Feedback, nav2msgs.Result]
	clear func(struct{}, func(struct{}))

	latest *request   // nil once it has been cancelled, or its outcome taken
	open   []*request // those that have neither ended nor been cancelled

	// planned is set once feedback has shown that Nav2 has a plan, and heard once any has come on the topic.
	// Unheard is set if Nav2 has driven by a plan before then.
	planned, heard, unheard bool

	lacksTransform bool // the last goal that was not taken up ended for want of one
	refusals       int
	refusedAt      time.Duration
}

// request is one goal of navigate_to_pose.
type request struct {
	target geom.Pose
	cancel func()

	sentAt, heardAt time.Duration
	recoveries      int              // how many more there have been, since that was last taken
	counted         int16            // the count in the last feedback, or -1
	plan            []geom.Point     // Nav2's latest plan, if that has yet to be taken
	result          *nav2msgs.Result // nil until it has ended
}

// outcome is how the latest goal stands.
type outcome int

const (
	noGoal outcome = iota
	underWay
	reached
	failed
)

func newClient(port bus.Port) *client {
	c := &client{
		port: port, send: nav2msgs.NavigateAction.Client(port),
		clear: nav2msgs.ClearService("global_costmap").Client(port),
	}
	nav2msgs.PlanTopic.Subscribe(port, c.onPlan)
	return c
}

// drive sends a goal, and reports whether it could. The goal takes over from any other without a stop.
func (c *client) drive(target geom.Pose) bool {
	now := c.port.Now()
	if c.refusals > 0 && (now-c.refusedAt).Abs() < refusalPause {
		return false
	}

	r := &request{target: target, sentAt: now, heardAt: now, counted: -1}
	c.latest, c.open = r, append(c.open, r)
	goal := nav2msgs.Goal{Pose: msgs.PoseStamped{
		Header: msgs.Header{Stamp: now, FrameID: msgs.MapFrame}, Pose: msgs.PlanarPose(target.X, target.Y,
			target.Yaw),
	}}
	r.cancel = c.send(goal, func(feedback nav2msgs.Feedback) { c.onFeedback(r, feedback) },
		func(result nav2msgs.Result) {
			r.result = &result
			c.open = slices.DeleteFunc(c.open, func(other *request) bool { return other == r })
		})
	return true
}

func (c *client) onFeedback(r *request, feedback nav2msgs.Feedback) {
	if r.counted >= 0 {
		r.recoveries += int(max(0, feedback.NumberOfRecoveries-r.counted))
	}
	r.heardAt, r.counted = c.port.Now(), feedback.NumberOfRecoveries
	c.planned = c.planned || feedback.DistanceRemaining > 0
	if r == c.latest && r.heardAt-r.sentAt > refusalTime {
		c.refusals = 0
	}
}

// onPlan keeps a plan that leads to the latest goal. Others may ask Nav2's planner too.
func (c *client) onPlan(path msgs.Path) {
	c.heard, c.unheard = true, false
	if c.latest == nil || len(path.Poses) == 0 || tf.Name(path.Header.FrameID) != msgs.MapFrame {
		return
	}
	points, length := make([]geom.Point, len(path.Poses)), 0.0
	for i, pose := range path.Poses {
		points[i] = geom.NewPose(pose.Pose.Planar()).Point
		length += points[i].Distance(points[max(i-1, 0)])
	}
	if length < longestPlan && points[len(points)-1].Distance(c.latest.target.Point) < looseTolerance {
		c.latest.plan = points
	}
}

// cancel stops the robot. A goal that is being replaced is cancelled too, since its successor may be refused.
func (c *client) cancel() {
	open := c.open
	c.latest, c.open = nil, nil
	for _, r := range open {
		r.cancel()
	}
}

// poll returns how the latest goal stands, for a robot at a point. It reports each end once. Humble gives no
// error code, so success is told by the pose.
func (c *client) poll(at geom.Point) (outcome, nav2msgs.Result) {
	r, now := c.latest, c.port.Now()
	switch {
	case r == nil:
		return noGoal, nav2msgs.Result{}
	case r.result == nil && now-r.heardAt < maxSilence:
		return underWay, nav2msgs.Result{}
	}

	c.cancel()
	switch {
	case r.result == nil || slices.Contains(transformCodes, r.result.ErrorCode):
		c.refusals, c.refusedAt, c.lacksTransform = maxRefusals, now, r.result != nil
	case r.result.ErrorCode == 0 && r.counted >= 0 && at.Distance(r.target.Point) < looseTolerance:
		c.refusals = 0
		return reached, *r.result
	case r.result.ErrorCode == 0 && r.counted <= 0:
		c.refusals, c.refusedAt, c.lacksTransform = c.refusals+1, now, false
	default:
		c.refusals = 0
		return failed, *r.result
	}
	return noGoal, nav2msgs.Result{}
}

// takeNews returns Nav2's latest plan, and how many recoveries it has begun, since the last call.
func (c *client) takeNews() (plan []geom.Point, recoveries int) {
	if r := c.latest; r != nil {
		plan, recoveries, r.plan, r.recoveries = r.plan, r.recoveries, nil, 0
	}
	return plan, recoveries
}

// forgetObstacles empties Nav2's global costmap of what its sensors have seen, as its own recoveries do.
func (c *client) forgetObstacles() { c.clear(struct{}{}, func(struct{}) {}) }

// trouble says why Nav2 cannot be driven, if it cannot.
func (c *client) trouble() monitor.Trouble {
	if c.refusals < maxRefusals {
		return monitor.Trouble{}
	}
	if c.lacksTransform {
		return monitor.Input("Nav2 lacks a transform")
	}
	return monitor.Trouble{
		Cause: msgs.CauseInput, Reason: "Nav2 does not take goals on navigate_to_pose",
		Remedy: "start and activate Nav2, and stop its other clients",
	}
}

// failure returns what one of Nav2's error codes means.
func failure(result nav2msgs.Result) monitor.Trouble {
	trouble := monitor.Trouble{
		Cause: msgs.CauseObstacle, Reason: "Nav2 has given up", Remedy: "clear the way, or see Nav2's log",
	}
	switch result.ErrorCode {
	case 104, 105, 106:
		trouble = monitor.Stuck
		trouble.Reason = "Nav2's controller makes no headway"
	case 203, 204:
		trouble.Cause, trouble.Reason = msgs.CauseMap, "the robot or its goal is off Nav2's map"
		trouble.Remedy = "give Nav2 and the site the same map"
	case 205:
		trouble.Reason = "Nav2 finds the robot's own spot occupied"
	case 206:
		trouble.Reason = "Nav2 finds the goal occupied"
	case 207, 208:
		trouble.Reason = "Nav2 finds no path"
	}
	if result.ErrorMsg != "" {
		trouble.Reason += ": " + result.ErrorMsg
	}
	return trouble
}
