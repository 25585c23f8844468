package navigator

import (
	"cmp"
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/internal/rosmsg/intake"
	"github.com/milou-robot/milou/internal/rosmsg/nav2msgs"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
	"github.com/milou-robot/milou/nodes/navigator/internal/mapchange"
)

const (
	// settleTime is how long readings go on correcting the pose of a robot that
	// has stopped. After that they only repeat the same errors.
	settleTime = 2 * time.Second

	// externalLife is how long an external localiser's map → odom stays fresh. AMCL publishes it
	// with each scan.
	externalLife = 2 * time.Second

	// The pose has jumped if it changes by jumpDistance metres or jumpTurn radians more than the
	// robot can have driven.
	jumpDistance, jumpTurn = 0.4, 0.5

	// These are the standard deviations, in metres and radians, of a pose that is clicked on a map, and of
	// one that nothing can correct.
	roughSigma, roughYawSigma = 0.2, 0.12
	exactSigma, exactYawSigma = 0.05, 0.03
)

// localiser keeps the robot's pose on the map. It runs a belief from a pose that it
// was given, and publishes map → odom. If an external localiser such as AMCL publishes that
// transform, the pose is taken from there instead. lost.go acts on doubt about the pose.
type localiser struct {
	externalSigma float64 // m, by the last amcl_pose of an external localiser; 0 if it gives none

	port    bus.Port
	costmap *staticmap.Costmap
	tree    *tf.Tree
	claim   *tf.Claim // the right to publish map → odom; it yields to an external localiser
	belief  *localise.Belief
	changes *mapchange.Changes

	recall *recall // nil unless the pose is from an earlier run, and is yet to be borne out

	// resumed is the pose of a checkpoint, until the first odometry shows whether the base has run on since.
	resumed *LastPose

	placed bool // the pose is known
	jumped bool // the pose has changed other than by driving

	odometry   odometryReading
	odometryAt time.Duration // the stamp of the last odometry, or never if it is not to be used
	clock      intake.Clock
	velocity   robot.Motion
	history    velocityHistory
	response   *robot.Response
	movedAt    time.Duration // when the pose last changed

	odomFrame, baseFrame string
	drift                geom.Pose // the origin of the odometry's topic, in the odom frame of tf
}

// odometryReading is the last pose that the wheels counted. It is part of a Checkpoint.
type odometryReading struct {
	Given bool
	Pose  geom.Pose
	Stamp time.Duration
}

func newLocaliser(
	port bus.Port, c *staticmap.Costmap, changes *mapchange.Changes, start *geom.Pose,
) *localiser {
	l := &localiser{
		port: port, costmap: c, changes: changes, tree: tf.Listen(port), placed: start != nil,
		response:  robot.NewResponse(c.Model, port.Now()),
		odomFrame: msgs.OdomFrame, baseFrame: msgs.BaseFrame,
	}
	l.belief = localise.NewBelief(localiserMap(c, changes), *cmp.Or(start, &geom.Pose{}))
	l.claim = l.tree.Claim(port)
	l.claim.Watch(l.odomFrame)

	msgs.OdometryTopic.Subscribe(port, l.onOdometry)
	nav2msgs.PoseTopic.Subscribe(port, func(pose nav2msgs.LocalisedPose) {
		if spread, _ := pose.Sigmas(); l.claim.Yielded { // or else it is Milou's own
			l.externalSigma = monitor.OfParticles(spread)
		}
	})
	return l
}

func localiserMap(c *staticmap.Costmap, changes *mapchange.Changes) localise.Map {
	return localise.Map{
		Solids: &c.Solids, Structure: c.Structure, Changes: changes,
		Clearance: c.SolidClearance, HalfWidth: c.Margins.HalfWidth,
	}
}

func (l *localiser) onOdometry(message msgs.Odometry) {
	stamp := l.clock.Take(message.Header.Stamp, l.port.Now())
	counted := odometryReading{true, geom.NewPose(message.Pose.Pose.Planar()), stamp}
	velocity := robot.Motion{Linear: message.Twist.Twist.Linear.X, Angular: message.Twist.Twist.Angular.Z}
	if !geom.Finite(counted.Pose.X, counted.Pose.Y, counted.Pose.Yaw, velocity.Linear, velocity.Angular) {
		return
	}

	if l.odometry.Given {
		l.checkContinuity(counted)
		l.applyOdometry(counted)
	}
	l.odometry, l.velocity, l.odometryAt = counted, velocity, counted.Stamp
	l.history.add(counted.Stamp, velocity)
	l.response.Observe(l.port.Now(), counted.Stamp, velocity)

	l.odomFrame = cmp.Or(message.Header.FrameID, msgs.OdomFrame)
	l.baseFrame = cmp.Or(message.ChildFrameID, msgs.BaseFrame)
	l.claim.Watch(l.odomFrame)
}

// applyOdometry moves the pose as far as the odometry has counted. After a silence the count may have
// missed some motion, so the robot is taken to have gone at least as far as poseAt extrapolated.
func (l *localiser) applyOdometry(counted odometryReading) {
	move := l.odometry.Pose.MoveTo(counted.Pose)
	if counted.Pose != l.odometry.Pose && l.wasReset(counted) {
		l.port.Log().Warn("odometry leapt, and that step was ignored")
		move = geom.Pose{}
	}

	if gap := counted.Stamp - l.odometry.Stamp; gap > msgs.ReadingLife {
		v, assumed := l.velocity, msgs.ReadingLife.Seconds()
		if move.Length() < math.Abs(v.Linear)*assumed/2 && math.Abs(move.Yaw) <= math.Abs(v.Angular)*assumed/2 {
			move = geom.Pose{}.Roll(v.Linear*assumed, v.Angular*assumed)
		}
		unseen := min(gap.Seconds(), l.costmap.Model.StoppingTime())
		l.belief.Slip(v.Linear*unseen, v.Angular*unseen)
	}

	if move != (geom.Pose{}) {
		l.belief.Predict(move)
		l.movedAt = counted.Stamp
	}
}

// wasReset reports whether odometry has changed by more than the robot could
// have driven, or is back at zero after a silence, as when a base restarts.
func (l *localiser) wasReset(next odometryReading) bool {
	const (
		atZero = 0.001 // m and rad
		slack  = 3     // the robot may be pushed, or driven faster by another
	)

	gap := next.Stamp - l.odometry.Stamp
	if gap < 0 {
		gap = time.Second // the clock jumped back
	}
	if gap > msgs.ReadingLife && max(next.Pose.Length(), math.Abs(next.Pose.Yaw)) < atZero {
		return true
	}

	move, top, span := l.odometry.Pose.MoveTo(next.Pose), l.costmap.Model.Speed, slack*gap.Seconds()
	return move.Length() > top.Linear*span+jumpDistance || math.Abs(move.Yaw) > top.Angular*span+jumpTurn
}

func (l *localiser) onInitialPose(message msgs.PoseWithCovarianceStamped) {
	frame := cmp.Or(message.Header.FrameID, msgs.MapFrame)
	pose, connected := l.tree.Place(message.Pose.Pose, frame, msgs.MapFrame)

	switch now := l.port.Now(); {
	case !connected:
		l.port.Log().Warn("ignored an initial pose: tf does not connect its frame to map",
			zap.String("frame", frame))
	case !geom.Finite(pose.X, pose.Y, pose.Yaw) || pose.Length() > maxFromOrigin:
		l.port.Log().Warn("ignored an initial pose: it is not a position on any map")
	case l.claim.Yielded && !l.externalStale(now): // the pose is meant for the external localiser
	default:
		doubted := l.belief.Lost() || l.belief.Checking() || l.belief.Ambiguous()
		if l.costmap.Blank() {
			l.belief.Reset(pose, exactSigma, exactYawSigma)
		} else {
			l.belief.Reset(pose, roughSigma, roughYawSigma)
		}
		if doubted {
			l.belief.Vouch()
		}
		l.placed, l.jumped, l.recall, l.resumed = true, true, nil, nil
		l.movedAt = now
		l.claim.Yielded = false
	}
}

// maxFromOrigin is how far from the map's origin the robot can be, in metres. It allows for
// maps in UTM coordinates.
const maxFromOrigin = 1e7

// transformLife is how far map → odom is post-dated, as AMCL's is, so that tf2 can look it up at a scan's
// stamp.
const transformLife = 500 * time.Millisecond

// syncTransform takes map → odom from an external localiser if there is one, and else publishes it.
func (l *localiser) syncTransform(now time.Duration) {
	counted := l.countedOnTF()
	if !l.claim.Yielded {
		if l.placed && l.odometry.Given && l.recall == nil {
			origin := l.belief.Pose().Then(counted.MoveTo(geom.Pose{}))
			l.claim.Publish(msgs.Header{Stamp: now + transformLife, FrameID: msgs.MapFrame}, origin)
		}
		return
	}

	origin, connected := l.tree.Find(l.odomFrame, msgs.MapFrame)
	pose := origin.Then(counted)
	if l.placed = connected && pose.Length() < maxFromOrigin; l.placed {
		change := l.belief.Pose().MoveTo(pose)
		l.jumped = l.jumped || change.Length() > jumpDistance || math.Abs(change.Yaw) > jumpTurn
		l.belief.Reset(pose, exactSigma, exactYawSigma)
	}
}

// countedOnTF returns the pose at the last odometry, in the odom frame as tf has it. Others relate the map to
// that frame, and it drifts from the topic's where a filter publishes the transform.
func (l *localiser) countedOnTF() geom.Pose {
	onTF, connected := l.tree.Find(l.baseFrame, l.odomFrame)
	stamp := l.tree.Stamp(l.baseFrame, l.odomFrame) + l.clock.Shift()
	if move, near := l.moveTo(stamp); connected && near {
		l.drift = onTF.Then(l.odometry.Pose.Then(move).MoveTo(geom.Pose{}))
	}
	return l.drift.Then(l.odometry.Pose)
}

// moveTo returns where the robot is at a time, relative to its pose at the last odometry. It also reports
// whether that odometry is near enough in time to tell.
func (l *localiser) moveTo(stamp time.Duration) (geom.Pose, bool) {
	if l.odometryAt == never {
		return geom.Pose{}, false
	}
	lag := stamp - l.odometryAt
	within := min(max(lag, -intake.MaxLife), l.clock.Life())
	return l.history.moveTo(l.odometryAt + within), within == lag
}

// countedAt returns the pose at a time, in the frame of the odometry's topic.
func (l *localiser) countedAt(stamp time.Duration) geom.Pose {
	move, _ := l.moveTo(stamp)
	return l.odometry.Pose.Then(move)
}

// poseAt returns the pose at a time.
func (l *localiser) poseAt(stamp time.Duration) geom.Pose {
	move, _ := l.moveTo(stamp)
	return l.belief.Pose().Then(move)
}

// ahead returns the pose and the velocity that the robot will have when a command that is given now begins
// to act.
func (l *localiser) ahead(now time.Duration) (geom.Pose, robot.Motion) {
	if l.clock.Stale(l.odometryAt, now) {
		return l.poseAt(now), l.velocity
	}
	move, velocity := l.response.Ahead(now, l.odometryAt, l.velocity)
	return l.belief.Pose().Then(move), velocity
}

// uncertainty returns the standard deviations of the position and the heading, in metres and
// radians. They are infinite for a robot that is lost.
func (l *localiser) uncertainty() (position, yaw float64) {
	if !l.placed || l.belief.Lost() || l.recall != nil {
		return unknown, unknown
	}
	return l.belief.Uncertainty()
}

// corrects reports whether a reading should move the pose.
func (l *localiser) corrects(stamp time.Duration) bool {
	return stamp-l.movedAt < settleTime && l.recall == nil
}

// externalStale reports whether an external localiser has stopped publishing map → odom.
func (l *localiser) externalStale(now time.Duration) bool {
	return l.claim.Yielded && !l.claim.Fixed && (now-l.claim.RivalAt).Abs() > externalLife
}

// poseFault says why there is no pose to drive by. It is empty if there is one.
func (l *localiser) poseFault(now time.Duration) string {
	switch {
	case l.externalStale(now):
		return "map → " + l.odomFrame + " is stale; restart the localiser that published it," +
			" or publish initialpose to have Milou take over"
	case l.placed:
		return ""
	case l.claim.Yielded:
		return "tf does not connect frame " + l.odomFrame + " to map"
	default:
		return "the robot does not know where it is; publish initialpose, set the start parameter," +
			" or run a localiser that publishes map → " + l.odomFrame
	}
}
