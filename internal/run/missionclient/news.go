package missionclient

import (
	"fmt"
	"strings"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// News picks out of a mission's feedback what its sender wants to know: the first firm forecast, each
// loss or gain of a place in the timetable, the robot that takes it, each prompt, and the end of each round.
type News struct {
	Name string

	answered, fits bool
	robot, prompt  string
	progress       msgs.Progress
}

// Take returns a line for each thing that is new in the feedback.
func (n *News) Take(feedback msgs.MissionFeedback) (lines []string) {
	switch p := feedback.Progress; {
	case p.Missed > n.progress.Missed:
		lines = append(lines, fmt.Sprintf("%s missed %s", n.Name, p.LastMiss))
	case p.Rounds > n.progress.Rounds:
		lines = append(lines, fmt.Sprintf("%s has achieved round %d", n.Name, p.Rounds))
	}
	n.progress = feedback.Progress

	if feedback.Robot != n.robot && feedback.Robot != "" {
		lines = append(lines, fmt.Sprintf("%s goes to %s", n.Name, feedback.Robot))
		n.robot = feedback.Robot
	}

	if p := feedback.Prompt; p.ID != n.prompt && p.ID != "" {
		lines = append(lines, fmt.Sprintf("%s asks: %s (%s)", n.Name, p.Text, strings.Join(p.Choices, " / ")))
	}
	n.prompt = feedback.Prompt.ID

	fits := feedback.Misfit == ""
	switch {
	case feedback.Rough || n.answered && fits == n.fits:
		return lines
	case feedback.Paused:
		lines = append(lines, n.Name+" waits until it is resumed")
	case !fits:
		lines = append(lines, fmt.Sprintf("%s does not fit: %s", n.Name, feedback.Misfit))
	case n.answered:
		lines = append(lines, fmt.Sprintf("%s fits again, and is expected to finish in %s",
			n.Name, text.Seconds(feedback.ExpectedFinish)))
	default:
		lines = append(lines,
			fmt.Sprintf("%s is expected to finish in %s", n.Name, text.Seconds(feedback.ExpectedFinish)))
	}
	n.answered, n.fits = true, fits
	return lines
}
