package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// TimeOfDay tells a robot the scenario's date and time, now and once a second.
func TimeOfDay(port bus.Port, s *scenario.Scenario) {
	publish := msgs.TimeOfDayTopic.Publisher(port)
	tell := func() { publish(s.TimeOfDay(port.Now())) }
	tell()
	port.Every(time.Second, tell)
}

// Staff stands in for the people who answer a robot's prompts. Each prompt gets the expected answer in the
// expected time, unless the world says otherwise of its place.
func Staff(port bus.Port, world scenario.World) {
	publish := msgs.AnswerTopic.Publisher(port)
	asked := map[string]int{} // by place
	var answer msgs.Answer    // to the prompt that is shown
	answerAt := scenario.Never

	msgs.PromptTopic.Subscribe(port, func(p msgs.Prompt) {
		if p.ID == answer.Prompt {
			return
		}
		answer, answerAt = msgs.Answer{Prompt: p.ID, By: "the simulated staff"}, scenario.Never
		if p.ID == "" {
			return
		}

		staff := world.Staff[p.Place]
		asked[p.Place]++
		if choice, err := task.Choose(p.Choices, staff.Answers); err == nil {
			answer.Choice = choice
		}
		if !slices.Contains(staff.Ignores, asked[p.Place]) &&
			!slices.Contains(staff.Ignores, scenario.EveryCall) {
			answerAt = port.Now() + cmp.Or(staff.Takes, time.Duration(p.Takes*float64(time.Second)))
		}
	})
	port.Every(msgs.Cycle, func() {
		if port.Now() >= answerAt {
			answerAt = scenario.Never
			publish(answer)
		}
	})
}

// Operate plays the scenario's stops, pauses, modes, closures and clearings of loads, for its first robot.
// Their times count from now.
func Operate(port bus.Port, s *scenario.Scenario) {
	const by = "the simulated operator"

	left := slices.DeleteFunc(slices.Clone(s.World.Operations), func(o scenario.Operation) bool {
		return o.Robot != "" && o.Robot != s.Robot.Name
	})
	if len(left) == 0 {
		return
	}
	began, publish := port.Now(), EventTopic.Publisher(port)
	say := func(text string) { publish(msgs.WorldEvent{Header: msgs.Header{Stamp: port.Now()}, Text: text}) }
	stop, release := msgs.EmergencyStopTopic.Publisher(port), msgs.ReleaseService.Client(port)
	pause, unload := msgs.PauseService.Client(port), msgs.ClearService.Client(port)
	setMode, closeOff := msgs.ModeService.Client(port), msgs.CloseService.Client(port)

	port.Every(msgs.Cycle, func() {
		for ; len(left) > 0 && left[0].At <= port.Now()-began; left = left[1:] {
			switch o := left[0]; {
			case o.Kind == scenario.Stop && o.On:
				stop(msgs.Bool{Data: true})
				say("the emergency stop is pressed")
			case o.Kind == scenario.Stop:
				release(struct{}{}, func(r msgs.TriggerResponse) {
					say(cmp.Or(r.Message, "the emergency stop is released"))
				})
			case o.Kind == scenario.Pause:
				pause(msgs.PauseRequest{Paused: o.On, By: by}, func(r msgs.PauseResponse) { say(r.Message) })
			case o.Kind == scenario.Mode:
				setMode(msgs.ModeRequest{Mode: o.Name, By: by}, func(r msgs.ModeResponse) { say(r.Message) })
			case o.Kind == scenario.Closure || o.Kind == scenario.Reopen:
				request := msgs.CloseRequest{Name: o.Name, Open: o.Kind == scenario.Reopen, Lasts: o.Lasts, By: by}
				closeOff(request, func(r msgs.CloseResponse) { say(r.Message) })
			default:
				unload(msgs.ClearRequest{Load: o.Mission, By: by}, func(r msgs.ClearResponse) { say(r.Message) })
			}
		}
	})
}
