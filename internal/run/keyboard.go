package run

import (
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// TypedHelp says what the operator of real hardware can type.
const TypedHelp = `Enter latches the emergency stop, and "go" releases it.
If the robot is lost, put it at its start and type "start".
Ctrl-C stops the robot and ends the run.
Type "answer" or "answer CHOICE" at a prompt, "pause" or "resume", or "clear MISSION" for a load.
Type "mode evacuate", "mode pause" or "mode work", and "close NAME", "close NAME for 20m" or "open NAME".`

// keyboard turns typed lines into orders.
type keyboard struct {
	stop    func(msgs.Bool)
	release func(struct{}, func(msgs.TriggerResponse))
	answer  func(msgs.ReplyRequest, func(msgs.ReplyResponse))
	pause   func(msgs.PauseRequest, func(msgs.PauseResponse))
	clear   func(msgs.ClearRequest, func(msgs.ClearResponse))
	mode    func(msgs.ModeRequest, func(msgs.ModeResponse))
	close   func(msgs.CloseRequest, func(msgs.CloseResponse))
	place   func() // tells the navigator that the robot is at its start
	say     func(text string)
}

func newKeyboard(port bus.Port, start geom.Pose, floor string) keyboard {
	publish, tell := sim.EventTopic.Publisher(port), msgs.InitialPoseTopic.Publisher(port)
	return keyboard{
		stop: msgs.EmergencyStopTopic.Publisher(port), release: msgs.ReleaseService.Client(port),
		answer: msgs.ReplyService.Client(port), pause: msgs.PauseService.Client(port),
		clear: msgs.ClearService.Client(port), mode: msgs.ModeService.Client(port),
		close: msgs.CloseService.Client(port), place: func() { tell(missionclient.InitialPose(floor, start)) },
		say: func(text string) { publish(msgs.WorldEvent{Header: msgs.Header{Stamp: port.Now()}, Text: text}) },
	}
}

// obey acts on a line. Any line that is no order latches the emergency stop.
func (k keyboard) obey(line string) {
	const by = "the operator"

	word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	word, rest = strings.ToLower(word), strings.TrimSpace(rest)
	switch {
	case word == "go" && rest == "":
		k.release(struct{}{}, func(msgs.TriggerResponse) {})
	case word == "start" && rest == "":
		k.place()
	case word == "answer":
		k.answer(msgs.ReplyRequest{Answer: msgs.Answer{Choice: rest, By: by}}, func(r msgs.ReplyResponse) {
			k.say(r.Message)
		})
	case (word == "pause" || word == "resume") && rest == "":
		k.pause(msgs.PauseRequest{Paused: word == "pause", By: by}, func(r msgs.PauseResponse) {
			k.say(r.Message)
		})
	case word == "clear" && rest != "":
		k.clear(msgs.ClearRequest{Load: rest, By: by}, func(r msgs.ClearResponse) { k.say(r.Message) })
	case word == "mode" && slices.Contains(msgs.Modes(), strings.ToLower(rest)):
		request := msgs.ModeRequest{Mode: strings.ToLower(rest), By: by}
		k.mode(request, func(r msgs.ModeResponse) { k.say(r.Message) })
	case (word == "close" || word == "open") && rest != "":
		request := msgs.CloseRequest{Open: word == "open", By: by}
		request.Name, request.Lasts = cutSpan(rest)
		k.close(request, func(r msgs.CloseResponse) { k.say(r.Message) })
	default:
		k.stop(msgs.Bool{Data: true})
	}
}

// cutSpan splits words such as "east wing for 20m". Words that end in no such time are all the name.
func cutSpan(words string) (name string, lasts time.Duration) {
	const link = " for "

	if at := strings.LastIndex(words, link); at >= 0 {
		if span, err := text.ParseSpan(strings.TrimSpace(words[at+len(link):])); err == nil && span > 0 {
			return strings.TrimSpace(words[:at]), span
		}
	}
	return words, 0
}
