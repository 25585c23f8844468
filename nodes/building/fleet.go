package building

import (
	"strings"
	"time"
)

const (
	// repeatPause is the time between two requests to Open-RMF that are the same.
	repeatPause = time.Second

	// silence is how long one of Open-RMF's devices may say nothing before it counts as offline. They report
	// about once a second.
	silence = 5 * time.Second
)

// fleet is what the robots are called together in Open-RMF. Each asks there as "fleet/robot".
type fleet string

func (f fleet) session(robot string) string { return string(f) + "/" + robot }

// robot returns the robot that a session belongs to. It is empty for another fleet's session.
func (f fleet) robot(session string) string {
	if robot, ours := strings.CutPrefix(session, string(f)+"/"); ours {
		return robot
	}
	return ""
}
