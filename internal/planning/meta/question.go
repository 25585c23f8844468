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

// Action is an answer.
type Action string

// The actions.
const (
	Accept Action = "accept"
	Delay  Action = "delay" // until the next detailed scheduling, or the robot is idle
	Drop   Action = "drop"

	Simple   Action = "simple"   // put it in where there is room
	Detailed Action = "detailed" // search for the best timetable
	Roomy    Action = "roomy"    // the same, with slack for interruptions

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
	Price     Feature = iota // of detailed scheduling, against the time of a usual mission
	Utility                  // of the mission, against that of the usual one
	Tightness                // of its deadline
	Fit                      // high after all else, medium only before some, and low not at all
	Room                     // high if the timetable has a gap for it; known only where the fit is medium
	Load                     // the work in the timetable
	Slack                    // of the timetable, against the price
	Prospect                 // that a better mission comes before this one would be done
	Deviation                // low if a step ended early, medium if late, and high if a mission lost its place
	Waiting                  // the worth of the missions that have no place
	Stake                    // the share of the mission's worth that hangs on help
	Partner                  // the work in the helper's timetable
	Tries                    // at getting help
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

// Levels names them.
var Levels = []string{"unknown", "low", "medium", "high"}

// Grade returns the level of an amount, which is medium from one bound and high from the next.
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

// questions gives each its name, what it goes by, and what may be answered.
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

// Questions lists them all.
var Questions = []Question{Arrival, Effort, Drift, Inform, Negotiate, Retry}

func (q Question) String() string { return questions[q].name }

// Features returns those that the question is answered by.
func (q Question) Features() []Feature { return questions[q].features }

// Actions returns the answers that are allowed. The first is the most thorough.
func (q Question) Actions() []Action { return questions[q].actions }

// State is a question with its features. The others are unknown.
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

// Parse returns the state of a question and features, as their String methods give them.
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
