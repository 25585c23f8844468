// Package pause keeps which robots an operator has paused. That stands on the noticeboard, so it outlasts a
// restart, and any robot of a team can be asked to pause another.
package pause

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/notices"
)

// key is that of a notice, which goes on with a robot's name. Its value says who has paused the robot.
const key = "pause/"

const maxNameBytes = 400

// Switch pauses robots, and tells the beliefs when this one is paused.
type Switch struct {
	Robot   string
	Beliefs *beliefs.Beliefs
	Board   *notices.Board

	// Robots returns the names of all the team's robots.
	Robots func() []string

	// OnChange is called when this robot has been paused or resumed.
	OnChange func(event string)

	revision uint64 // the board's, when it was last read
}

// Set acts on a request, and says what has been done.
func (s *Switch) Set(request msgs.PauseRequest) (outcome string, _ error) {
	robot, known := cmp.Or(request.Robot, s.Robot), s.Robots()
	switch {
	case len(request.By) > maxNameBytes:
		return "", fmt.Errorf("a name has at most %d bytes", maxNameBytes)
	case !slices.Contains(known, robot):
		return "", errors.New(text.Unknown("robot", fmt.Sprintf("%.100s", robot), known))
	case request.Paused:
		s.Board.Post(key+robot, cmp.Or(request.By, "an operator"))
		outcome = robot + " is paused"
	default:
		s.Board.TakeDown(key + robot)
		outcome = robot + " goes on"
	}
	s.Follow()
	return outcome, nil
}

// Follow acts on any new notice about this robot. It is called every cycle.
func (s *Switch) Follow() {
	if s.revision == s.Board.Revision() {
		return
	}
	s.revision = s.Board.Revision()
	by, _ := notices.Read[string](s.Board, key+s.Robot)
	if by == s.Beliefs.PausedBy {
		return
	}

	s.Beliefs.PausedBy = by
	if by == "" {
		s.OnChange("the robot may go on")
	} else {
		s.OnChange(by + " has paused the robot")
	}
}

// Holds lists the robots that are paused.
func (s *Switch) Holds() (holds []msgs.Hold) {
	for _, posted := range s.Board.Keys(key) {
		if by, up := notices.Read[string](s.Board, posted); up {
			holds = append(holds, msgs.Hold{Name: strings.TrimPrefix(posted, key), By: by})
		}
	}
	return holds
}
