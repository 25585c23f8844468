package monitor

import (
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/msgs"
)

const (
	// waitingCompetence is the competence of a robot that has just begun to wait for another. It
	// is a little short of 1, so that the status says why the robot stands.
	waitingCompetence = 0.9

	// The competence starts to fall after normalWait, which is about a turn at a door. It is 0
	// after longestWait, and the robot then counts as blocked.
	normalWait, longestWait = 15 * time.Second, 90 * time.Second
)

// WaitingFor returns the competence of a robot that has stood for the given time to let another go first.
func WaitingFor(robot string, waited time.Duration) Degree {
	return waitDegree("the robot is waiting for robot ", robot, waited)
}

// MakingWay returns the competence of a robot that is yielding to another, and has stood for
// the given time.
func MakingWay(robot string, waited time.Duration) Degree {
	return waitDegree("the robot is making way for robot ", robot, waited)
}

func waitDegree(doing, robot string, waited time.Duration) Degree {
	return Degree{
		waitingCompetence * fuzzy.Falling(waited.Seconds(), normalWait.Seconds(), longestWait.Seconds()),
		Trouble{msgs.CauseRobot, doing + robot, "let robot " + robot + " pass, or send it elsewhere"},
	}
}
