// Package modes keeps the team's mode: work, pause or evacuate. That stands on the noticeboard, so it
// outlasts a restart, and any robot of a team can be asked to set it.
package modes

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

// Each order to pause or to evacuate is a notice of its own, whose value says who gave it. A change of mode
// takes down only the notices that the robot has seen. So when a partition heals, an evacuation that was
// ordered on one side outlasts any order on the other.
const prefix = "mode/"

const (
	byAlarm      = "the fire alarm"
	maxNameBytes = 400
)

// Switch sets the mode, and tells the beliefs when it changes.
type Switch struct {
	Robot   string
	Beliefs *beliefs.Beliefs
	Board   *notices.Board

	// OnChange is called when the mode has changed.
	OnChange func(event string)

	revision uint64 // the board's, when it was last read
	ringing  bool   // the fire alarm's last message was true
}

// Set acts on a request, and says what the mode is.
func (s *Switch) Set(request msgs.ModeRequest) (outcome string, _ error) {
	switch {
	case len(request.By) > maxNameBytes:
		return "", fmt.Errorf("a name has at most %d bytes", maxNameBytes)
	case request.Mode == "":
	case !slices.Contains(msgs.Modes(), request.Mode):
		return "", errors.New(text.Unknown("mode", fmt.Sprintf("%.100s", request.Mode), msgs.Modes()))
	default:
		s.order(request.Mode, cmp.Or(request.By, "an operator"))
	}

	outcome = "the mode is " + s.Beliefs.Mode
	if s.ringing && s.Beliefs.Mode != msgs.ModeEvacuate {
		outcome += ", although the fire alarm was on when it was last heard"
	}
	return outcome, nil
}

// OnAlarm takes in a message of the fire alarm. An alarm that stops is no all-clear, so only a person ends
// the evacuation.
func (s *Switch) OnAlarm(alarm msgs.Bool) {
	s.ringing = alarm.Data
	if alarm.Data {
		s.order(msgs.ModeEvacuate, byAlarm)
	}
}

func (s *Switch) order(mode, by string) {
	kept := prefix + mode + "/"
	for _, key := range s.Board.Keys(prefix) {
		if !strings.HasPrefix(key, kept) {
			s.Board.TakeDown(key)
		}
	}
	if own := kept + s.Robot + "/"; mode != msgs.ModeWork && len(s.Board.Keys(own)) == 0 {
		s.Board.Post(s.Board.NewKey(own, s.Beliefs.Now()), by)
	}
	s.Follow()
}

// Follow acts on any new notice of the mode. It is called every cycle.
func (s *Switch) Follow() {
	if s.revision == s.Board.Revision() {
		return
	}
	s.revision = s.Board.Revision()

	b, mode, by := s.Beliefs, msgs.ModeWork, ""
	for _, stronger := range []string{msgs.ModePause, msgs.ModeEvacuate} {
		if keys := s.Board.Keys(prefix + stronger + "/"); len(keys) > 0 {
			mode = stronger
			by, _ = notices.Read[string](s.Board, keys[0])
		}
	}
	changed := mode != b.Mode
	b.Mode, b.ModeBy = mode, by
	if changed {
		s.OnChange(cmp.Or(b.Suspension(), "the team may go on"))
	}
}
