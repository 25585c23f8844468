package events

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/transcript"
)

// TestTranscripts plays the scripts in testdata. The methods of script describe the commands.
func TestTranscripts(t *testing.T) {
	transcript.Run(t, "testdata", func(*testing.T) transcript.Commands {
		s := &script{}
		return transcript.Commands{
			"post": s.post, "remind": s.remind, "take": s.take, "during": s.during, "mark-routine": s.markRoutine,
			"alarm": s.alarm,
		}
	})
}

type script struct{ board Board }

// post posts an event with a text, a worth and a kind of news, a number of times. It has the flag routine.
func (s *script) post(step transcript.Step) string {
	for range int(step.Number("times", 1)) {
		s.board.Post(Event{
			Text: step.Text("text"), Worth: step.Number("worth", 0), News: News(step.Text("news")),
			Routine: step.Has("routine"),
		})
	}
	return ""
}

func (s *script) remind(step transcript.Step) string {
	s.board.Remind(step.Text("text"))
	return ""
}

func (s *script) markRoutine(step transcript.Step) string {
	s.board.MarkRoutine(step.Text("text"))
	return ""
}

// take clears the board, and lists what was on it.
func (s *script) take(transcript.Step) string { return describe(s.board.Take()) }

// during posts as post does, but within Board.During, and lists what that returns.
func (s *script) during(step transcript.Step) string {
	return describe(s.board.During(func() { s.post(step) }))
}

// alarm sets the alarm for the time at, checks it at the time now, or with the flag clear, cancels it.
func (s *script) alarm(step transcript.Step) string {
	switch {
	case step.Has("at"):
		s.board.SetAlarm(step.Duration("at", 0), step.Text("text"))
	case step.Has("clear"):
		s.board.ClearAlarm()
	default:
		s.board.CheckAlarm(step.Duration("now", 0))
	}
	return ""
}

// describe lists events, with one entry for each run of equal ones.
func describe(list List) string {
	if len(list) == 0 {
		return "none"
	}
	var texts []string
	for _, e := range slices.Compact(slices.Clone(list)) {
		if e.Routine {
			e.Text += " (routine)"
		}
		texts = append(texts, e.Text)
	}
	return fmt.Sprintf("%s\ncount %d, worth %g, news %q",
		strings.Join(texts, ", "), len(list), list.Worth(), list.News())
}
