// Package meta is meta-level control, after Raja and Lesser: it chooses how much a
// deliberator thinks and negotiates. It goes by a few qualitative features, so each choice
// is one look-up. It also learns a policy from episodes. It knows no mission and no clock.
package meta

import (
	"fmt"
	"slices"
	"strings"
)

// Question is a kind of choice.
type Question uint8

// The questions.
const (
	Arrival   Question = iota // what to do with a new mission
	Effort                    // how to schedule
	Drift                     // what to do when a step has not gone as planned
	Inform                    // whether to wait for word from other robots
	Negotiate                 // how to ask another robot for help
	Retry                     // what to do when that has fallen through
)

// Action is an answer to a question.
type Action string

// The actions.
const (
	Accept Action = "accept"
	Delay  Action = "delay" // put the mission aside until the next detailed scheduling or idle time
	Drop   Action = "drop"

	Simple   Action = "simple"   // insert the mission where there is room
	Detailed Action = "detailed" // search for the best timetable
	Roomy    Action = "roomy"    // search for the best timetable that has slack for interruptions

	Reschedule Action = "reschedule"
	CarryOn    Action = "carry-on"

	Wait    Action = "wait"
	Proceed Action = "proceed"

	SingleShot Action = "single-shot"
	MultiStep  Action = "multi-step"
	Forgo      Action = "forgo"

	Again Action = "again"
)

// Feature is one aspect of a deliberator's state.
type Feature uint8

// The features.
const (
	Price     Feature = iota // the cost of detailed scheduling, relative to the duration of a typical mission
	Utility                  // the mission's utility, relative to a typical mission's
	Tightness                // how tight the mission's deadline is
	Fit                      // high if the mission fits last, medium if only earlier, low if nowhere
	Room                     // high if the timetable has a gap for the mission; known only where Fit is medium
	Load                     // the work in the timetable
	Slack                    // the timetable's slack, relative to the cost of detailed scheduling
	Prospect                 // the chance that a better mission arrives before this mission would be done
	Deviation                // low if a step ended early, medium if late, and high if a mission lost its place
	Waiting                  // the worth of the missions that are not in the timetable
	Stake                    // the share of the mission's worth that depends on help
	Partner                  // the work in the helper's timetable
	Tries                    // the number of attempts to get help
	features
)

var featureNames = [features]string{
	"price", "utility", "tightness", "fit", "room", "load", "slack", "prospect", "deviation", "waiting",
	"stake", "partner", "tries",
}

func (f Feature) String() string { return featureNames[f] }

// Level is the value of a feature.
type Level uint8

// The levels.
const (
	Unknown Level = iota
	Low
	Medium
	High
)

// Levels holds the name of each level.
var Levels = []string{"unknown", "low", "medium", "high"}

// Grade returns the level of an amount, given the thresholds at which medium and high begin.
func Grade(amount, medium, high float64) Level {
	switch {
	case amount >= high:
		return High
	case amount >= medium:
		return Medium
	default:
		return Low
	}
}

// questions gives each question its name, its features and its possible answers.
var questions = [...]struct {
	name     string
	features []Feature
	actions  []Action
}{
	Arrival: {
		"arrival", []Feature{Price, Utility, Tightness, Fit, Load, Prospect}, []Action{Accept, Delay, Drop},
	},
	Effort:    {"effort", []Feature{Price, Utility, Fit, Room, Load}, []Action{Detailed, Roomy, Simple}},
	Drift:     {"drift", []Feature{Price, Deviation, Slack, Waiting}, []Action{Reschedule, CarryOn}},
	Inform:    {"inform", []Feature{Price, Tightness}, []Action{Wait, Proceed}},
	Negotiate: {"negotiate", []Feature{Price, Stake, Load, Partner}, []Action{MultiStep, SingleShot, Forgo}},
	Retry:     {"retry", []Feature{Price, Stake, Tightness, Tries}, []Action{Again, Forgo}},
}

// Questions lists every question.
var Questions = []Question{Arrival, Effort, Drift, Inform, Negotiate, Retry}

func (q Question) String() string { return questions[q].name }

// Features returns the features on which the answer to the question depends.
func (q Question) Features() []Feature { return questions[q].features }

// Actions returns the answers that are allowed. The first is the most thorough.
func (q Question) Actions() []Action { return questions[q].actions }

// State is a question with the levels of its features. All other features are Unknown.
type State struct {
	Question Question
	Levels   [features]Level
}

// Observe returns the state for a question.
func Observe(q Question, level func(Feature) Level) State {
	s := State{Question: q}
	for _, f := range q.Features() {
		s.Levels[f] = level(f)
	}
	return s
}

// Parse reads a state back from the strings of its question and of its features.
func Parse(question, state string) State {
	q := Question(slices.IndexFunc(Questions, func(q Question) bool { return q.String() == question }))
	return Observe(q, func(f Feature) Level {
		_, rest, _ := strings.Cut(state, f.String()+" ")
		level, _, _ := strings.Cut(rest, ",")
		return Level(slices.Index(Levels, level))
	})
}

// String lists the features, as in "price low, fit high".
func (s State) String() string {
	var parts []string
	for _, f := range s.Question.Features() {
		parts = append(parts, fmt.Sprint(f, " ", Levels[s.Levels[f]]))
	}
	return strings.Join(parts, ", ")
}
