package monitor

import (
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/msgs"
)

const (
	// inTurn is the competence of a robot that has just begun to wait for another: a little
	// short, so that the status says why it stands.
	inTurn = 0.9

	// It falls from when the wait is longer than a turn at a door, to 0 when the robot counts as blocked.
	defaultWait, longestWait = 15 * time.Second, 90 * time.Second
)

// WaitingFor is the degree of a robot that has stood so long for another.
func WaitingFor(robot string, waited time.Duration) Degree {
	return turn("the robot is waiting for robot ", robot, waited)
}

// MakingWay is that of one that is getting out of another's way, and has stood so long meanwhile.
func MakingWay(robot string, waited time.Duration) Degree {
	return turn("the robot is making way for robot ", robot, waited)
}

func turn(doing, robot string, waited time.Duration) Degree {
	return Degree{
		inTurn * fuzzy.Falling(waited.Seconds(), defaultWait.Seconds(), longestWait.Seconds()),
		Trouble{msgs.CauseRobot, doing + robot, "let robot " + robot + " pass, or send it elsewhere"},
	}
}
