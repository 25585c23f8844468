package navigator

import (
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
)

// This file decides that the robot is lost, as when it is kidnapped (carried off), and relocalises it:
//
//  1. In each cycle, checkPose feeds the kidnap detector with how well the readings fit the map.
//  2. When the detector is alarmed, the robot stops and takes a snapshot of what it senses.
//  3. A global search looks for the pose that the snapshot was taken from.
//  4. applyFinding moves the pose there, or keeps it, or declares the robot lost.
//
// From step 2 on, lostReason halts the robot. A lost robot repeats the search until it
// succeeds, or until a pose comes on initialpose.

// searchRetry is how long a lost robot waits between searches.
const searchRetry = 5 * time.Second

var (
	checkingTrouble = monitor.Trouble{
		Cause:  msgs.CauseLost,
		Reason: "what the robot senses does not fit the map, so it is checking where it is",
		Remedy: "wait a few seconds, or " + monitor.TellPose,
	}
	lostTrouble = monitor.Trouble{
		Cause:  msgs.CauseLost,
		Reason: "the robot is lost, as if it had been carried off or started at a wrong pose",
		Remedy: monitor.TellPose + ", or move it to where it sees more of the building",
	}
)

// relocalisation is the state of checking the pose, and of finding it again.
type relocalisation struct {
	kidnap localise.KidnapDetector
	tally  localise.Tally // how this cycle's readings fit the map
	driven float64        // m driven in this cycle

	snapshot     *localise.Snapshot // nil while the pose is trusted
	search       *localise.Search   // nil unless a search is under way
	snapshotPose geom.Pose          // where the filter put the robot when the snapshot was taken
	searchAt     time.Duration      // the earliest time for the next search
	lost         bool               // a search has failed
	poseGiven    bool               // the pose came on initialpose while the robot was lost or unsure
}

// comparesWithMap reports whether readings are to be compared with the map.
func (l *localiser) comparesWithMap() bool { return l.placed && !l.claim.Yielded && !l.costmap.Blank() }

// reset starts afresh with a filter whose pose is trusted.
func (l *localiser) reset(filter *localise.Filter) {
	l.filter = filter
	l.relocalisation = relocalisation{kidnap: localise.NewKidnapDetector()}
}

// checkPose does a cycle's work of kidnap detection and relocalisation.
func (l *localiser) checkPose(now time.Duration, budget *planner.Budget) {
	const standing = 0.01 // m/s and rad/s

	if !l.comparesWithMap() {
		l.relocalisation = relocalisation{kidnap: localise.NewKidnapDetector()}
		return
	}
	l.kidnap.Observe(l.tally, l.driven)
	l.tally, l.driven = localise.Tally{}, 0

	// Sonar needs several readings from one spot, and someone may be driving the robot.
	blurred := l.costmap.Model.Lidar == nil &&
		max(math.Abs(l.velocity.Linear), math.Abs(l.velocity.Angular)) > standing
	switch {
	case l.search != nil:
		if finding, pose, done := l.search.Work((*int)(budget)); done {
			l.applyFinding(finding, pose.Then(l.snapshotPose.MoveTo(l.filter.Pose())), now)
		}
	case l.snapshot == nil && !l.kidnap.Alarmed():
	case l.snapshot == nil || blurred || now < l.searchAt:
		l.snapshot = &localise.Snapshot{}
	case l.snapshot.Complete():
		l.snapshotPose, _ = l.poseAt(l.snapshot.Stamp)
		l.search = localise.NewSearch(&l.costmap.Solids, l.costmap.SolidClearance, l.costmap.Margins.HalfWidth,
			l.snapshot, l.snapshotPose)
	}
}

// wantsSnapshot reports whether readings are being collected for a search.
func (l *localiser) wantsSnapshot() bool { return l.snapshot != nil && l.search == nil }

// applyFinding acts on the outcome of a search. This is where the robot is declared lost.
func (l *localiser) applyFinding(finding localise.Finding, pose geom.Pose, now time.Duration) {
	const slight = 0.1 // m and rad; the filter corrects that much itself

	off := l.filter.Pose().MoveTo(pose)
	l.snapshot, l.search = nil, nil

	switch wasLost := l.lost; {
	// The robot is somewhere else: move the pose.
	case finding == localise.Elsewhere ||
		finding == localise.Here && max(off.Length(), math.Abs(off.Yaw)) > slight:
		l.port.Log().Warn("relocalised", zap.String("at", text.Position(pose.X, pose.Y)))
		l.reset(localise.New(&l.costmap.Solids, pose))
		l.jumped = true
		l.movedAt = now
		if finding == localise.Elsewhere && l.costmap.Model.Lidar == nil {
			l.kidnap.BlameMap(false) // a few echoes can fit by chance
		}

	// The pose stands, and the misfit is put down to the map.
	case finding == localise.Here || l.poseGiven ||
		finding == localise.Unproven && !wasLost && !l.kidnap.Refuted():
		l.kidnap.BlameMap(finding == localise.Here || l.poseGiven)
		l.lost, l.poseGiven = false, false
		l.jumped = wasLost

	// The robot is lost. It stands still, and searches again later.
	default:
		l.lost = true
		l.snapshot, l.searchAt = &localise.Snapshot{}, now+searchRetry
	}
}

// localised is the truth that the robot knows where it is. It is part of competence.
func (l *localiser) localised() monitor.Degree {
	uncertainty, _ := l.uncertainty()
	return monitor.Full.And(monitor.Localised(uncertainty), monitor.Unsure).
		And(l.kidnap.Confidence(), monitor.Misfit)
}

// lostReason says why the robot must halt for want of a pose. It is empty while the pose is trusted.
func (l *localiser) lostReason() monitor.Trouble {
	switch {
	case l.lost:
		return lostTrouble
	case l.snapshot != nil:
		return checkingTrouble
	default:
		return monitor.Trouble{}
	}
}
