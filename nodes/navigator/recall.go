package navigator

import (
	"math"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
)

// This file is for a robot that has been off. It may have run on after its last pose was noted, and someone
// may have moved it since. So it stands until its readings bear out a pose.

// LastPoseAge is the most that a moving robot's LastPose may be older than the end of its run.
const LastPoseAge = time.Second

const (
	// runOn is how long a base may drive on after its last command. The serial robots take the longest.
	runOn = 2 * time.Second

	// A robot that stood is within stoodReach metres and stoodTurn radians of its last pose. One that a person
	// has put down is within placedReach and placedTurn of where it was meant to go.
	stoodReach, stoodTurn   = 0.3, 0.15
	placedReach, placedTurn = 0.5, 0.4

	// These are the log-odds, against a robot that stands where it stood, of one that is at any one pose on its
	// way, of one that has been put at its start, and of one that has been put at a dock.
	drivingPrior, startPrior, dockPrior = -1, -2, -3

	// maxUnwatched is the longest gap in the odometry after which a checkpoint's pose is taken on trust.
	maxUnwatched = time.Minute
)

var (
	recallingTrouble = monitor.Trouble{
		Cause:  msgs.CauseLost,
		Reason: "the robot is checking where it is, after a restart or a change of the map",
		Remedy: "wait a few seconds, or " + monitor.TellPose,
	}
	movedTrouble = monitor.Trouble{
		Cause:  msgs.CauseLost,
		Reason: "the robot is lost: what it senses does not bear out its last pose",
		Remedy: "put it at its start, or " + monitor.TellPose,
	}
	uncheckableTrouble = monitor.Trouble{
		Cause:  msgs.CauseLost,
		Reason: "the robot has restarted away from its start, and has no map or walls to check its pose by",
		Remedy: monitor.TellPose,
	}
)

// LastPose is where a robot was when it was last sure.
type LastPose struct {
	Floor string
	Pose  geom.Pose

	// Moving is set if the robot was driving or turning, and Speed is how fast it drove, in m/s.
	Moving bool
	Speed  float64
}

// recall is the state of checking a LastPose.
type recall struct {
	last    LastPose
	search  *localise.Recall // nil until there is a map, and readings
	trouble monitor.Trouble
}

// LastPose returns what Config.Last is to be in the next run. It reports false if the robot has no pose that
// is better than the one before.
func (n *Node) LastPose() (last LastPose, known bool) {
	s := n.sensors
	last = LastPose{Floor: n.costmap.Site.Floor, Pose: s.belief.Pose()}
	last.Moving, last.Speed = s.motion()
	return last, s.placed && s.recall == nil && s.resumed == nil && !s.belief.Lost()
}

// motion reports whether the wheels turn, and the robot's speed in m/s.
func (l *localiser) motion() (moving bool, speed float64) {
	const rest = 0.02 // m/s and rad/s

	speed = math.Abs(l.velocity.Linear)
	if max(speed, math.Abs(l.velocity.Angular)) < rest {
		return false, 0
	}
	return true, speed
}

func (n *Node) beginRecall(last LastPose) {
	s, floors := n.sensors, n.building.site.FloorNames()
	if len(floors) > 0 && !slices.Contains(floors, last.Floor) {
		last.Floor = floors[0] // the site has changed, and the readings will tell
	}
	n.building.moveTo(last.Floor)
	s.belief.Reset(last.Pose, exactSigma, exactYawSigma)
	s.placed, s.recall = true, &recall{last: last, trouble: recallingTrouble}
	s.clearReadings(n.port.Now())
}

// checkContinuity has a checkpoint's pose checked if the base has restarted since, or has long gone
// unwatched.
func (l *localiser) checkContinuity(counted odometryReading) {
	last := l.resumed
	l.resumed = nil
	if last == nil || !l.comparesWithMap() {
		return
	}
	if counted.Pose != l.odometry.Pose && l.wasReset(counted) || counted.Stamp-l.odometry.Stamp > maxUnwatched {
		l.recall = &recall{last: *last, trouble: recallingTrouble}
	}
}

// workOnRecall does a cycle's work of checking the last pose.
func (n *Node) workOnRecall(now time.Duration) {
	s, r := n.sensors, n.sensors.recall
	switch {
	case s.claim.Yielded: // the pose is the external localiser's
		s.recall = nil
	case n.costmap.Site.AwaitsMap:
	case n.costmap.Blank() && n.atStart(r.last):
		s.recall = nil
	case n.costmap.Blank():
		r.trouble = uncheckableTrouble
	case s.readingFault(now) != "":
	case r.search == nil:
		r.search = s.belief.NewRecall(n.floorMaps(), n.guesses(r.last))
	default:
		if found := r.search.Work(); found != nil {
			n.endRecall(found)
		} else if r.search.Failed() {
			r.trouble = movedTrouble
		}
	}
}

func (n *Node) atStart(last LastPose) bool {
	if n.start == nil || last.Moving || last.Floor != n.start.Floor {
		return false
	}
	off := n.start.Pose.MoveTo(last.Pose)
	return off.Length() < exactSigma && math.Abs(off.Yaw) < exactYawSigma
}

func (n *Node) floorMaps() (maps []localise.Map) {
	for _, f := range n.building.floors {
		maps = append(maps, localiserMap(f.atlas.costmap, nil))
	}
	return maps
}

// guesses returns where the robot is likely to be: about its last pose, at its start, or at a dock.
func (n *Node) guesses(last LastPose) []localise.Guess {
	whole, model := n.building.site, n.costmap.Model
	guesses := []localise.Guess{
		{Floor: whole.Level(last.Floor), Pose: last.Pose, Reach: stoodReach, Turn: stoodTurn},
	}
	if g := &guesses[0]; last.Moving {
		speed := min(last.Speed+model.Acceleration.Linear*LastPoseAge.Seconds(), model.Speed.Linear)
		g.Reach, g.Turn = stoodReach+speed*(LastPoseAge+runOn).Seconds(), math.Pi
		g.Prior, g.Driving = drivingPrior, true
	}

	if n.start != nil {
		guesses = append(guesses, localise.Guess{
			Floor: whole.Level(n.start.Floor), Pose: n.start.Pose, Reach: placedReach, Turn: placedTurn,
			Prior: startPrior,
		})
	}
	if whole.Reserve != nil {
		for _, name := range whole.Reserve.Docks() {
			dock, _ := whole.Place(name)
			guesses = append(guesses, localise.Guess{
				Floor: whole.Level(dock.Floor), Pose: geom.Pose{Point: dock.At, Yaw: dock.Yaw},
				Reach: placedReach + dock.Radius, Turn: math.Pi, Prior: dockPrior,
			})
		}
	}
	return guesses
}

func (n *Node) endRecall(found *localise.Recalled) {
	s := n.sensors
	s.recall = nil
	n.building.moveTo(n.building.floors[found.Floor].atlas.site.Floor)
	s.belief.Adopt(found)
	s.jumped = true

	outcome := "the robot is not at its last pose"
	if found.Guess == 0 {
		outcome = "the sensors bear out the last pose"
	}
	pose := s.belief.Pose()
	n.port.Log().Info(outcome, zap.String("at", text.Position(pose.X, pose.Y)))
}
