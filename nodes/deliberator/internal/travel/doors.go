package travel

import (
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/hours"
)

// maxClosures is how many of the coming sets of shut doors have ways round them estimated.
const maxClosures = 6

// Doors tells when doors are outside their opening hours. Package hours implements it.
type Doors interface {
	Spells(at float64) []hours.Spell
}

func crosses(way msgs.WaySummary, spell *hours.Spell) bool {
	return slices.ContainsFunc(way.Via, func(name string) bool { return slices.Contains(spell.Doors, name) })
}

// withinHours returns the journey that arrives first, given one that ignores the hours of doors, and how long
// it waits before it sets off. A way counts as open only if its doors stay so until it ends.
func (t *Table) withinHours(l *leg, plain schedule.Leg, at, pace float64) (best schedule.Leg, wait float64) {
	spells := t.Doors.Spells(at)
	if l == nil || len(l.Direct.Via) == 0 || len(spells) == 0 {
		return plain, 0
	}

	best.Time = schedule.Never
	for i := 0; i < len(spells) && spells[i].From-at < best.Time; i++ {
		way, journey, delay := l.Direct, plain, max(0, spells[i].From-at)
		if crosses(way, &spells[i]) {
			way = l.rounds[spells[i].Key]
			journey = timed(way, pace)
		}
		open := way.Possible
		for j := i + 1; open && j < len(spells) && spells[j].From < at+delay+journey.Time; j++ {
			open = !crosses(way, &spells[j])
		}
		if open && delay+journey.Time < best.Time {
			best, wait = journey, delay
			best.Time, best.Wait = best.Time+delay, best.Wait+delay
		}
	}
	best.Varies = true
	return best, wait
}

// DoorWait returns how long a journey that could start at a time waits for a door's opening hours, and names
// that door.
func (t *Table) DoorWait(from, to int, at float64) (seconds float64, door string) {
	if to == schedule.Here || len(t.Doors.Spells(at)) == 0 {
		return 0, ""
	}
	if _, seconds = t.expect(from, to, at); seconds == 0 {
		return 0, ""
	}
	for _, spell := range t.Doors.Spells(at) {
		for _, name := range t.lookUp(from, to).Direct.Via {
			if slices.Contains(spell.Doors, name) {
				return seconds, name
			}
		}
	}
	return seconds, ""
}

// WaysRound returns the requests for the ways that some legs would take while doors are outside their hours.
// The legs must have been estimated.
func (t *Table) WaysRound(legs []msgs.Leg, now float64) (requests []msgs.EstimateRequest) {
	var seen []string
	for _, spell := range t.Doors.Spells(now) {
		if len(spell.Doors) == 0 || len(seen) == maxClosures || slices.Contains(seen, spell.Key) {
			continue
		}
		seen = append(seen, spell.Key)

		request := msgs.EstimateRequest{Avoid: spell.Doors}
		for _, question := range legs {
			if l := t.asked(question); l != nil && crosses(l.Direct, &spell) {
				if _, known := l.rounds[spell.Key]; !known || question.FromRobot {
					request.Legs = append(request.Legs, question)
				}
			}
		}
		if len(request.Legs) > 0 {
			requests = append(requests, request)
		}
	}
	return requests
}

// SetWaysRound takes in the answer to a request from WaysRound.
func (t *Table) SetWaysRound(request msgs.EstimateRequest, estimates []msgs.LegEstimate) {
	for i, estimate := range estimates {
		if l := t.asked(request.Legs[i]); l != nil {
			if l.rounds == nil {
				l.rounds = map[string]msgs.WaySummary{}
			}
			l.rounds[strings.Join(request.Avoid, "\n")] = estimate.Direct
		}
	}
}

// asked returns the estimate of a leg that has been asked about, unless it has been dropped since.
func (t *Table) asked(question msgs.Leg) *leg {
	if question.FromRobot {
		return t.find(Robot, t.Number(question.End))
	}
	return t.find(t.Number(question.Start), t.Number(question.End))
}
