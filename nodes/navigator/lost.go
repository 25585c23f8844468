package navigator

import (
	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// This file acts on doubt about the pose. The robot is declared lost in three places:
//
//   - decideLost in internal/localise/rivals.go, when a search of the whole map leaves no tenable pose;
//   - endInquiry in inquiry.go, when several poses fit and there is nowhere to go that tells them apart;
//   - workOnRecall in recall.go, when a robot that has been off finds no pose that its readings bear out.
//
// A lost robot is halted. It searches again and again, until it finds itself or a pose comes on initialpose.
// The status has the cause "lost" for every lesser doubt too.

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
	misfitTrouble = monitor.Trouble{
		Cause:  msgs.CauseLost,
		Reason: "there seems to be no way, but what the robot senses does not fit the map",
		Remedy: monitor.TellPose + ", or renew the map",
	}
	ambiguousTrouble = monitor.Trouble{
		Cause:  msgs.CauseLost,
		Reason: "what the robot senses fits more than one pose",
		Remedy: "let it drive on to find out, or " + monitor.TellPose,
	}
)

// cannotTell is the trouble of a robot that is too unsure of its pose to claim an arrival.
func cannotTell(goal planner.Goal) monitor.Trouble {
	return monitor.Trouble{
		Cause: msgs.CauseLost, Reason: "the robot cannot tell whether it is at " + goal.String(),
		Remedy: monitor.TellPose,
	}
}

// doubtfulCompetence is the competence of a robot that is unsure of its pose, and can still find out.
const doubtfulCompetence = 0.5

// localises reports whether the navigator keeps the pose itself.
func (l *localiser) localises() bool { return l.placed && !l.claim.Yielded }

// comparesWithMap reports whether readings are to be compared with the map.
func (l *localiser) comparesWithMap() bool { return l.localises() && !l.costmap.Blank() }

// checkPose does a cycle's work of checking the pose. A robot that drives on meanwhile keeps half of the
// budget for planning.
func (l *localiser) checkPose(budget *planner.Budget) {
	if !l.comparesWithMap() {
		return
	}
	wasLost := l.belief.Lost()
	if l.lostReason().Reason == "" {
		kept := *budget / 2
		*budget -= kept
		defer func() { *budget += kept }()
	}

	switched := l.belief.Check((*int)(budget))
	pose := l.belief.Pose()
	if switched && !l.belief.Lost() {
		l.port.Log().Warn("relocalised", zap.String("at", text.Position(pose.X, pose.Y)))
	}
	l.jumped = l.jumped || wasLost != l.belief.Lost() || switched
}

// localised is the truth that the robot knows where it is. It is part of competence.
func (l *localiser) localised() monitor.Degree {
	if l.belief.Ambiguous() {
		return monitor.Full.And(doubtfulCompetence, ambiguousTrouble)
	}
	uncertainty, _ := l.uncertainty()
	truth := monitor.Localised(uncertainty)
	if l.comparesWithMap() {
		truth = max(truth, doubtfulCompetence)
	}
	return monitor.Full.And(truth, monitor.Unsure)
}

// lostReason says why the robot must halt for want of a pose. It is empty while there is a pose to drive by.
func (l *localiser) lostReason() monitor.Trouble {
	switch {
	case l.recall != nil:
		return l.recall.trouble
	case l.belief.Lost():
		return lostTrouble
	case l.belief.Checking():
		return checkingTrouble
	default:
		return monitor.Trouble{}
	}
}
