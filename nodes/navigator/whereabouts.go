package navigator

import (
	"cmp"
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
	"github.com/milou-robot/milou/nodes/navigator/internal/staticmap"
)

const (
	// settleTime is how long readings go on correcting the pose of a robot that
	// has stopped. After that they only repeat the same errors.
	settleTime = 2 * time.Second

	// localiserLife is how long another node's map → odom stays fresh. AMCL
	// publishes it with each scan.
	localiserLife = 2 * time.Second

	// A change of pose beyond what the robot can drive is a leap if it exceeds
	// these, in metres and radians.
	leapDistance, leapTurn = 0.4, 0.5
)

// whereabouts keeps the robot's pose on the map. It follows odometry from a pose
// that it was told, and publishes map → odom. If another node publishes that, it
// takes the pose from there instead.
type whereabouts struct {
	port   bus.Port
	chart  *staticmap.Chart
	tree   *tf.Tree
	claim  *tf.Claim
	filter *localise.Filter
	recovery

	placed bool // the pose is known
	leapt  bool // it has changed, other than by driving

	odometry   count
	odometryAt time.Duration // never, if it is not to be used
	velocity   robot.Motion
	movedAt    time.Duration

	odomFrame, baseFrame string
}

// count is the last pose that the wheels counted.
type count struct {
	Given bool
	Pose  geom.Pose
	Stamp time.Duration
}

func newWhereabouts(port bus.Port, c *staticmap.Chart, start *geom.Pose) *whereabouts {
	w := &whereabouts{
		port: port, chart: c, tree: tf.Listen(port), placed: start != nil,
		odomFrame: msgs.OdomFrame, baseFrame: msgs.BaseFrame,
	}
	w.trust(localise.New(&c.Solids, *cmp.Or(start, &geom.Pose{})))
	w.claim = w.tree.Claim(port)
	w.claim.Watch(w.odomFrame)

	msgs.OdometryTopic.Subscribe(port, w.takeOdometry)
	msgs.InitialPoseTopic.Subscribe(port, w.takeInitialPose)
	return w
}

func (w *whereabouts) takeOdometry(message msgs.Odometry) {
	counted := count{true, geom.NewPose(message.Pose.Pose.Planar()), message.Header.Stamp}
	velocity := robot.Motion{Linear: message.Twist.Twist.Linear.X, Angular: message.Twist.Twist.Angular.Z}
	if !geom.Finite(counted.Pose.X, counted.Pose.Y, counted.Pose.Yaw, velocity.Linear, velocity.Angular) {
		return
	}

	if w.odometry.Given {
		w.follow(counted)
	}
	w.odometry, w.velocity, w.odometryAt = counted, velocity, counted.Stamp

	w.odomFrame = cmp.Or(message.Header.FrameID, msgs.OdomFrame)
	w.baseFrame = cmp.Or(message.ChildFrameID, msgs.BaseFrame)
	w.claim.Watch(w.odomFrame)
}

// follow moves the pose as far as the odometry has counted. After a silence the
// count may have lost some motion, so the robot is taken to have gone at least as
// far as poseAt has had it.
func (w *whereabouts) follow(counted count) {
	move := w.odometry.Pose.MoveTo(counted.Pose)
	if counted.Pose != w.odometry.Pose && w.wasReset(counted) {
		w.port.Log().Warn("odometry leapt, and that step was ignored")
		move = geom.Pose{}
	}

	if gap := counted.Stamp - w.odometry.Stamp; gap > msgs.ReadingLife {
		v, assumed := w.velocity, msgs.ReadingLife.Seconds()
		if move.Length() < math.Abs(v.Linear)*assumed/2 && math.Abs(move.Yaw) <= math.Abs(v.Angular)*assumed/2 {
			move = geom.Pose{}.Roll(v.Linear*assumed, v.Angular*assumed)
		}
		unseen := min(gap.Seconds(), w.chart.Model.StoppingTime())
		w.filter.Slip(v.Linear*unseen, v.Angular*unseen)
	}

	if move != (geom.Pose{}) {
		w.filter.Move(move)
		w.movedAt, w.driven = counted.Stamp, w.driven+move.Length()
	}
}

// wasReset reports whether odometry has changed by more than the robot could
// have driven, or is back at zero after a silence, as when a base restarts.
func (w *whereabouts) wasReset(next count) bool {
	const (
		atZero = 0.001 // m and rad
		slack  = 3     // the robot may be pushed, or driven faster by another
	)

	gap := next.Stamp - w.odometry.Stamp
	if gap < 0 {
		gap = time.Second // the clock jumped back
	}
	if gap > msgs.ReadingLife && max(next.Pose.Length(), math.Abs(next.Pose.Yaw)) < atZero {
		return true
	}

	move, top, span := w.odometry.Pose.MoveTo(next.Pose), w.chart.Model.Speed, slack*gap.Seconds()
	return move.Length() > top.Linear*span+leapDistance || math.Abs(move.Yaw) > top.Angular*span+leapTurn
}

func (w *whereabouts) takeInitialPose(message msgs.PoseWithCovarianceStamped) {
	frame := cmp.Or(message.Header.FrameID, msgs.MapFrame)
	pose, connected := w.tree.Place(message.Pose.Pose, frame, msgs.MapFrame)

	switch now := w.port.Now(); {
	case !connected:
		w.port.Log().Warn("ignored an initial pose: tf does not connect its frame to map",
			zap.String("frame", frame))
	case !geom.Finite(pose.X, pose.Y, pose.Yaw) || pose.Length() > farthest:
		w.port.Log().Warn("ignored an initial pose: it is not a position on any map")
	case w.claim.Yielded && !w.localiserLost(now): // it is for the other node
	default:
		wasLost := w.lost || !w.vigil.Vouches()
		w.trust(localise.Near(&w.chart.Solids, pose))
		w.told = wasLost
		if w.chart.Blank() {
			w.filter = localise.New(&w.chart.Solids, pose)
		}
		w.placed, w.leapt, w.movedAt, w.claim.Yielded = true, true, now, false
	}
}

// farthest is how far from the map's origin the robot can be, in metres. It
// allows for maps in UTM coordinates.
const farthest = 1e7

// exchange takes map → odom from the node that publishes it, or else publishes it.
func (w *whereabouts) exchange(now time.Duration) {
	if !w.claim.Yielded {
		if w.placed && w.odometry.Given {
			origin := w.filter.Pose().Then(w.odometry.Pose.MoveTo(geom.Pose{}))
			w.claim.Publish(msgs.Header{Stamp: now, FrameID: msgs.MapFrame}, origin)
		}
		return
	}

	origin, connected := w.tree.Find(w.odomFrame, msgs.MapFrame)
	pose := origin.Then(w.odometry.Pose)
	if w.placed = connected && pose.Length() < farthest; w.placed {
		change := w.filter.Pose().MoveTo(pose)
		w.leapt = w.leapt || change.Length() > leapDistance || math.Abs(change.Yaw) > leapTurn
		*w.filter = *localise.New(&w.chart.Solids, pose)
	}
}

// poseAt returns the pose at a time, and whether odometry is near enough to that.
func (w *whereabouts) poseAt(stamp time.Duration) (geom.Pose, bool) {
	lag := stamp - w.odometryAt
	if w.odometryAt == never {
		return w.filter.Pose(), false
	}
	dt := min(max(lag, -msgs.ReadingLife), msgs.ReadingLife).Seconds()
	return w.filter.Pose().Roll(w.velocity.Linear*dt, w.velocity.Angular*dt), lag.Abs() <= msgs.ReadingLife
}

// uncertainty is that of the position and the heading, in metres and radians.
func (w *whereabouts) uncertainty() (position, yaw float64) {
	if !w.placed || w.lost {
		return unknown, unknown
	}
	return w.filter.Uncertainty(), w.filter.YawUncertainty()
}

// corrects reports whether a reading should move the pose.
func (w *whereabouts) corrects(stamp time.Duration) bool {
	return w.view == nil && stamp-w.movedAt < settleTime
}

func (w *whereabouts) localiserLost(now time.Duration) bool {
	return w.claim.Yielded && !w.claim.Fixed && (now-w.claim.RivalAt).Abs() > localiserLife
}

// doubt says why the pose cannot be trusted, if it cannot.
func (w *whereabouts) doubt(now time.Duration) string {
	switch {
	case w.localiserLost(now):
		return "map → " + w.odomFrame + " is stale; restart the localiser that published it," +
			" or publish initialpose to have Milou take over"
	case w.placed:
		return ""
	case w.claim.Yielded:
		return "tf does not connect frame " + w.odomFrame + " to map"
	default:
		return "the robot does not know where it is; publish initialpose, set the start parameter," +
			" or run a localiser that publishes map → " + w.odomFrame
	}
}
