package executive

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// byDefault stands for who has answered, when nobody has.
	byDefault = "the default"

	maxNameBytes = 400
)

// prompter is the actor that shows a prompt, and waits for a person to answer it.
type prompter struct{}

// experienceKey names what is learned of answers: the people at each place have a pace of their own.
func (prompter) experienceKey(s missions.Step) string {
	place, _ := s.Place()
	return "\nask at " + place.Name
}

func (p prompter) estimate(experience *travel.Table, s missions.Step) (seconds, variance float64) {
	seconds, variance = experience.ExpectCall(p.experienceKey(s), s.Task().Takes)
	return min(seconds, s.Task().Timeout.Seconds()), variance
}

func (p prompter) perform(e *Executive, i *Intention) {
	now := e.Beliefs.Now()
	seconds, _ := p.estimate(e.Beliefs.Travel, i.Step)
	i.enter(Asking, now, now+clock.Duration(seconds))
	i.Serve(0)
	e.Missions.Begin(i.Step)
}

// Prompt returns the prompt that the robot shows, which has no id if there is none.
func (e *Executive) Prompt() msgs.Prompt {
	i := e.intention
	if !i.In(Asking) {
		return msgs.Prompt{}
	}
	m, t := i.Mission, i.Task()
	place, _ := i.Place()
	prompt := msgs.Prompt{
		ID:        PromptID(m, i.Node),
		MissionID: m.ID, Mission: m.Name, Robot: e.Missions.RobotName(), Text: t.Prompt, Choices: task.Answers(t),
		Takes: t.Takes.Seconds(), TimeLeft: max(0, t.Timeout-m.Served[i.Node]).Seconds(),
	}
	if place != (msgs.Place{}) {
		prompt.Place = place.String()
	}
	return prompt
}

// PromptID returns the id of the prompt of a mission's step, on its present try.
func PromptID(m *missions.Mission, node int) string {
	return fmt.Sprintf("%s/%d.%d.%d", m.ID, m.Progress.Rounds+1, node, m.PutOff[node].Tries+1)
}

// awaitAnswer counts a cycle of waiting, and ends a prompt that has timed out. No time counts during a halt.
func (e *Executive) awaitAnswer(i *Intention) {
	m, t, now := i.Mission, i.Task(), e.Beliefs.Now()
	if !e.Beliefs.Halted() {
		m.Served[i.Node] += now - i.since
	}
	i.since = now

	left, tries := t.Timeout-m.Served[i.Node], int32(m.PutOff[i.Node].Tries+1)
	unanswered := "nobody answered within " + text.Span(t.Timeout)
	switch {
	case left > 0:
		e.overrun(i, now+left, "the answer is taking longer than was expected")
		if now-i.savedAt >= servedPeriod {
			i.savedAt = now
			e.Missions.Save(m)
		}
	case t.DefaultAnswer != "":
		e.takeAnswer(i, t.DefaultAnswer, byDefault)
	case tries <= t.Retries:
		pause := e.pauseBeforeRetry(i.Step)
		e.announceRetry(i.Step, unanswered,
			fmt.Sprintf("it is asked again in %s, as try %d of %d", text.Span(pause), tries+1, t.Retries+1))
		e.Drop()
		e.untie()
		e.Missions.PutOff(i.Step, now+pause)
		e.Events.Notice("a prompt has been put off", m.Job.Worth)
	case tries > 1:
		e.GiveUp(i.Step, "the prompt has timed out", fmt.Sprintf("%s, on any of %d tries", unanswered, tries))
	default:
		e.GiveUp(i.Step, "the prompt has timed out", unanswered)
	}
}

// pauseBeforeRetry returns how long to leave a prompt. That is less than its task says if a deadline, a
// window or the closing of its place comes first.
func (e *Executive) pauseBeforeRetry(s missions.Step) time.Duration {
	const margin = 15 * time.Second

	now := e.Beliefs.Now()
	_, last := s.Window()
	last = min(last, s.Mission.Due-s.Task().Takes)
	if place, matters := s.Place(); matters {
		last = min(last, e.Beliefs.Hours.NextClosing(place.Name, now))
	}
	return min(s.Task().RetryAfter, max(0, last-now-margin).Round(time.Second))
}

// ErrNoPrompt is the error for an answer that is not to the prompt which this robot shows.
var ErrNoPrompt = errors.New("no such prompt is open; it may have been answered, or have timed out")

// Answer takes a person's answer to the open prompt, and says what has been done.
func (e *Executive) Answer(answer msgs.Answer) (outcome string, _ error) {
	prompt, i := e.Prompt(), e.intention
	if !answer.IsTo(prompt) {
		return "", ErrNoPrompt
	}
	choice, err := CheckAnswer(answer, prompt)
	if err != nil {
		return "", err
	}
	e.Beliefs.Travel.ObserveCall(prompter{}.experienceKey(i.Step), i.Task().Takes, i.Mission.Served[i.Node])
	e.takeAnswer(i, choice, cmp.Or(answer.By, "someone"))
	return fmt.Sprintf("%q is the answer to mission %s", choice, prompt.Mission), nil
}

// CheckAnswer returns the choice that an answer makes.
func CheckAnswer(answer msgs.Answer, prompt msgs.Prompt) (choice string, _ error) {
	if len(answer.By) > maxNameBytes {
		return "", fmt.Errorf("a name has at most %d bytes", maxNameBytes)
	}
	return task.Choose(prompt.Choices, answer.Choice)
}

func (e *Executive) takeAnswer(i *Intention, choice, by string) {
	prompt := e.Prompt()
	i.Mission.AddReceipt(msgs.Receipt{
		Prompt: prompt.Text, Place: prompt.Place, Choice: choice, By: by, At: e.Beliefs.Day.Seconds(),
	})
	e.Meta.Slip((e.Beliefs.Now() - i.expected).Seconds())

	answered := fmt.Sprintf("%s answered %q", by, choice)
	if by == byDefault {
		answered = fmt.Sprintf("nobody answered within %s, and the default is %q", text.Span(i.Task().Timeout),
			choice)
	}
	if slices.Contains(i.Task().Declines, choice) {
		e.GiveUp(i.Step, "the prompt was declined", answered)
	} else {
		e.achieve(answered)
	}
}

// overrun keeps up the forecast of a call or a prompt that is overdue: it is expected to go on for as long
// again as it has overrun, up to a limit. Each doubling of the overrun calls for a review.
func (e *Executive) overrun(i *Intention, limit time.Duration, event string) {
	const firstReview = 5 * time.Second
	now := e.Beliefs.Now()
	over := now - i.expected
	if over <= 0 {
		return
	}
	i.until = max(now, min(now+over, limit))
	if over >= max(firstReview, 2*i.reviewedOver) {
		i.reviewedOver = over
		e.Events.Remind(event)
	}
}
