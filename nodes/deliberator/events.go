package deliberator

import (
	"cmp"
	"slices"
)

// maxEvents are kept apart. After that, one makes way for a more important one.
const maxEvents = 20

// event is something that may call for a change of the timetable.
type event struct {
	text  string
	worth float64 // of the mission that it bears on

	// routine is set if there is no decision to tell of, unless the intention changes.
	routine bool

	// news is its kind, if it has been found worth a detailed review. With audit, it has not.
	news  string
	audit bool
}

// events is the events blackboard. One control task deals with all that are on it.
type events []event

// post keeps the events in order: any that are not routine first, and of those the most important.
func (e *events) post(latest event) {
	*e = append(*e, latest)
	rank := func(of event) float64 {
		if of.routine && of.news == "" {
			return -1
		}
		return of.worth
	}
	slices.SortStableFunc(*e, func(a, b event) int { return cmp.Compare(rank(b), rank(a)) })
	*e = (*e)[:min(len(*e), maxEvents)]
}

// take clears the blackboard, and returns what was on it.
func (e *events) take() events {
	taken := *e
	*e = nil
	return taken
}

// worth returns that of the most important.
func (e events) worth() (most float64) {
	for _, pending := range e {
		most = max(most, pending.worth)
	}
	return most
}

// news returns the kind of the first that calls for a detailed review, if any does.
func (e events) news() string {
	if i := slices.IndexFunc(e, func(pending event) bool { return pending.news != "" }); i >= 0 {
		return e[i].news
	}
	return ""
}

// notice posts an event that bears on a mission.
func (d *Node) notice(m *mission, text string) { d.events.post(event{text: text, worth: m.job.Worth}) }

// remind posts a routine event.
func (d *Node) remind(text string) {
	if len(d.events) == 0 {
		d.events.post(event{text: text, routine: true})
	}
}
