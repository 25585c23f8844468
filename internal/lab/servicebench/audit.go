package servicebench

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/msgs"
)

// The kinds of fault.
const (
	lostOrders   = "lost"
	doneTwice    = "done_twice"
	splitBatches = "split_batches"
	wrongResults = "wrong_results"
	wrongAnswers = "wrong_answers"
	wrongLoads   = "wrong_loads"
	missedEvents = "missed_events"
	wrongEvents  = "wrong_events"
)

var faultKinds = []string{
	lostOrders, doneTwice, splitBatches, wrongResults, wrongAnswers, wrongLoads, missedEvents, wrongEvents,
}

// maxExamples is how many faults of each kind a report describes.
const maxExamples = 5

// cutOffCall is in the reason of a mission whose skill a kill has cut off. No other may fail.
const cutOffCall = "its outcome is not known, and it was not repeated"

// KillsReport is the result of Kills.
type KillsReport struct {
	Robots       int     `json:"robots"`
	Kills        int     `json:"kills"`
	Early        int     `json:"kills_at_start"`
	Seconds      float64 `json:"seconds"`
	SlowestStart float64 `json:"slowest_start"` // seconds until it was healthy

	Acknowledged int            `json:"acknowledged"`
	Statuses     map[string]int `json:"statuses"`
	Batches      int            `json:"batches"`
	Cut          int            `json:"requests_cut_off"`
	Calls        int            `json:"skill_calls"`
	Answers      int            `json:"answers"`
	Loads        int            `json:"loads"`
	Events       int            `json:"events"`

	Faults map[string]int `json:"faults"` // by kind
	Misses []string       `json:"misses"` // the first few of each kind
}

// story is the events of one mission, by type.
type story map[string][]v1.Event

// audit compares all that has been seen with the missions as the service has them at the end.
func (r *record) audit(missions map[string]*v1.Mission, lastEvent uint64) *KillsReport {
	r.mu.Lock()
	defer r.mu.Unlock()
	report := &KillsReport{
		Statuses: map[string]int{}, Batches: len(r.batches), Cut: r.cut, Events: len(r.events),
		Faults: map[string]int{}, Misses: []string{},
	}

	stories := r.auditEvents(lastEvent)
	for _, id := range slices.Sorted(maps.Keys(r.fates)) {
		f, m := r.fates[id], missions[id]
		report.Calls, report.Answers = report.Calls+f.calls, report.Answers+len(f.answered)
		report.Loads += len(stories[id][v1.LoadOn])
		if f.acknowledged {
			report.Acknowledged++
		}
		if m != nil {
			report.Statuses[m.Status]++
			r.auditWork(f, m)
			r.auditStory(f, m, stories[id])
		} else if f.acknowledged || f.calls > 0 || len(stories[id]) > 0 {
			r.add(lostOrders, "%s is not known at the end", id)
		}
	}
	for _, ids := range r.batches {
		known := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return missions[id] == nil })
		if len(known) > 0 && len(known) < len(ids) {
			r.add(splitBatches, "of the batch %v, only %v are known", ids, known)
		}
	}

	for _, kind := range faultKinds {
		report.Faults[kind] = len(r.faults[kind])
		report.Misses = append(report.Misses, r.faults[kind][:min(maxExamples, len(r.faults[kind]))]...)
	}
	return report
}

// auditEvents makes sure that each reader has had all the events, and returns them by mission.
func (r *record) auditEvents(lastEvent uint64) map[string]story {
	numbers, stories := slices.Sorted(maps.Keys(r.events)), map[string]story{}
	for _, each := range r.readers {
		if len(numbers) == 0 || each.first != numbers[0] || each.last < lastEvent {
			r.add(missedEvents, "%s had only the events from %d to %d", each.name, each.first, each.last)
		}
	}

	for _, number := range numbers {
		event, id := decoded[v1.Event](r.events[number]), ""
		if event.Mission != nil {
			id = event.Mission.ID
		} else if event.Load != nil {
			id = event.Load.MissionID
		}
		if stories[id] == nil {
			stories[id] = story{}
		}
		stories[id][event.Type] = append(stories[id][event.Type], event)
	}
	return stories
}

// auditWork compares a mission's result with what the simulator and the clients have seen of it.
func (r *record) auditWork(f *fate, m *v1.Mission) {
	if f.calls > 1 {
		r.add(doneTwice, "the skill of %s was called %d times", m.ID, f.calls)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(f.answered)))) < len(f.answered) {
		r.add(doneTwice, "a prompt of %s was answered twice: %v", m.ID, f.answered)
	}
	if len(m.Answers) < len(f.answered) {
		r.add(lostOrders, "%s has %d answers, though %v were acknowledged", m.ID, len(m.Answers), f.answered)
	}
	if f.status != "" && f.status != m.Status {
		r.add(wrongResults, "%s was %s, and is %s at the end", m.ID, f.status, m.Status)
	}

	right := false
	switch m.Status {
	case msgs.MissionAchieved:
		right = f.calls > 0 && f.delivery == (len(m.Answers) == 2)
	case msgs.MissionCancelled:
		right = f.cancelSent
	case msgs.MissionFailed:
		right = strings.Contains(m.Reason, cutOffCall)
	}
	if !right {
		r.add(wrongResults, "%s is %s (%s), with %d calls and %d answers", m.ID, m.Status, m.Reason, f.calls,
			len(m.Answers))
	}
}

// auditStory compares a mission's result with its events.
func (r *record) auditStory(f *fate, m *v1.Mission, s story) {
	ordered, ended := s[v1.MissionOrdered], s[v1.MissionEnded]
	switch {
	case len(ordered) != 1 || len(ended) != 1:
		r.add(wrongEvents, "%s was ordered in %d events, and ended in %d", m.ID, len(ordered), len(ended))
	case ended[0].Mission.Status != m.Status || ended[0].Number < ordered[0].Number:
		r.add(wrongEvents, "%s is %s, but event %d ended it as %s", m.ID, m.Status, ended[0].Number,
			ended[0].Mission.Status)
	}
	if answers := len(s[v1.PromptAnswered]); answers != len(m.Answers) {
		r.add(wrongEvents, "%s has %d answers, and %d events of them", m.ID, len(m.Answers), answers)
	}

	on, off, cleared := len(s[v1.LoadOn]), len(s[v1.LoadOff]), len(s[v1.LoadCleared])
	delivered := f.delivery && m.Status == msgs.MissionAchieved
	if on > 1 || on != off+cleared || delivered != (off == 1) {
		r.add(wrongLoads, "%s is %s; its load went on %d times, came off %d times, and was cleared %d times",
			m.ID, m.Status, on, off, cleared)
	}
}

// Print writes what was done, and the faults.
func (r *KillsReport) Print(out io.Writer) error {
	var text strings.Builder
	line := func(name string, value any) { fmt.Fprintf(&text, "%-26s%v\n", name, value) }
	line("robots", r.Robots)
	line("kills", fmt.Sprintf("%d in %.0f s, %d of them during a start", r.Kills, r.Seconds, r.Early))
	line("slowest start", fmt.Sprintf("%.2f s", r.SlowestStart))
	line("orders acknowledged", r.Acknowledged)
	for _, status := range slices.Sorted(maps.Keys(r.Statuses)) {
		line("missions "+status, r.Statuses[status])
	}
	line("batches", r.Batches)
	line("requests cut off", r.Cut)
	line("skill calls", r.Calls)
	line("answers acknowledged", r.Answers)
	line("loads", r.Loads)
	line("events", r.Events)
	text.WriteString("\n")
	for _, kind := range faultKinds {
		line(strings.ReplaceAll(kind, "_", " "), r.Faults[kind])
	}
	for _, miss := range r.Misses {
		text.WriteString("missed: " + miss + "\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}
