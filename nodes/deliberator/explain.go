package deliberator

import (
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/words"
)

// explainChoice says why a step was taken up when there was no intention.
func (w *weighing) explainChoice(best future) string {
	if len(w.futures) > 1 {
		rival := w.futures[0]
		if rival.first() == best.first() {
			rival = w.futures[1]
		}

		reason := w.compare(best, rival)
		if best.value == rival.value && rival.cost < best.cost+sameSeconds &&
			w.nearness(best) < w.nearness(rival) {
			return fmt.Sprintf("%s is nearer than %s, and the orders are much alike: %s",
				best.first().name(), rival.first().name(), reason)
		}
		return reason
	}

	s := best.first()
	reason := "the next step of " + s.mission.name
	switch way := w.prospect(s); {
	case s.isWait() || !way.Direct.Possible:
	case way.Obstruction != "" && w.now-way.SeenAt < grace:
		reason += fmt.Sprintf(", though %s is closed", way.Obstruction)
	case way.Obstruction != "":
		reason += fmt.Sprintf("; %s was closed %s ago, and may be open now",
			way.Obstruction, words.Span(w.now-way.SeenAt))
	default:
		reason += ", about " + words.Seconds(way.Direct.Time) + " away"
	}
	if len(best.late) > 0 {
		reason += "; it looks set to miss its deadline"
	}
	return reason
}

// explainKeep says why an intention stands.
func (w *weighing) explainKeep(held future) string {
	trouble := w.trouble(held.first())
	switch {
	case len(w.futures) == 1:
		return trouble + "there is no other option"
	case w.futures[0].first() == held.first():
		return trouble + w.compare(held, w.futures[1])
	default:
		return trouble + w.futures[0].first().name() + " first would gain too little to turn round for"
	}
}

// explainSwitch says why an intention was left for another.
func (w *weighing) explainSwitch(best, held future) string {
	trouble := w.trouble(held.first())
	if trouble != "" && best.value == held.value && best.first().mission.worth <= held.first().mission.worth {
		trouble += "it may well reopen meanwhile; "
	}
	return trouble + w.compare(best, held)
}

// trouble describes what obstructs a step, as the start of a reason.
func (w *weighing) trouble(s step) string {
	switch way := w.prospect(s); {
	case way.Obstruction == "":
		return ""
	case way.Detour.Possible:
		return fmt.Sprintf("%s is closed, and the other way to %s has goodness %s; ",
			way.Obstruction, s.name(), words.Degree(way.Detour.Goodness))
	default:
		return fmt.Sprintf("%s is closed, and %s has no other way open; ", way.Obstruction, s.name())
	}
}

// compare says why one future beats another.
func (w *weighing) compare(winner, loser future) string {
	if winner.value > loser.value {
		var saved []string
		for _, m := range loser.late {
			if !slices.Contains(winner.late, m) {
				saved = append(saved, m.name)
			}
		}
		return fmt.Sprintf("with %s first, %s would be late", loser.first().name(), words.List(saved, "and"))
	}

	reason := fmt.Sprintf("%s costs %s, against %s for %s",
		winner.itinerary(), costInWords(winner.cost), costInWords(loser.cost), loser.itinerary())
	if mine, theirs := winner.first().mission, loser.first().mission; mine.worth > theirs.worth {
		reason = fmt.Sprintf("%s is more important than %s; %s", mine.name, theirs.name, reason)
	}
	return reason
}

func costInWords(cost float64) string {
	if cost >= impossible/mostOptions {
		return "no end of time"
	}
	return words.Seconds(cost)
}

// itinerary names the first few steps of a future.
func (f future) itinerary() string {
	const shown = 4

	var names []string
	for _, s := range f.order[:min(len(f.order), shown)] {
		names = append(names, s.name())
	}
	if len(f.order) > shown {
		names = append(names, "…")
	}
	return strings.Join(names, " → ")
}
