package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/nodes/deliberator/internal/agenda"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

const (
	// noticeable is the least difference of times that a reason speaks of, in seconds.
	noticeable = 1.0

	// rounding is the difference of worths that rounding errors may make.
	rounding = 1e-6

	// maxNamed is how many visits of an order, or missions of a list, a reason names.
	maxNamed = 4
)

// side is one of two candidates that are compared.
type side struct {
	agenda.Candidate
	agenda.Outlook
	first, order string          // the first step and the first few visits, in words
	own          []*schedule.Job // the jobs for which the other side has no place
}

// comparison is the candidate that was chosen, beside one that was not.
type comparison struct {
	won, lost side
	sameValue float64
}

func (r Reasons) compare(winner, loser agenda.Candidate) comparison {
	alike := winner.FirstStep().Name() == loser.FirstStep().Name()
	newSide := func(c, other agenda.Candidate) side {
		return side{
			Candidate: c, Outlook: r.Timetable.Outlook(c), own: other.Outsiders(c.Jobs()),
			first: visitName(c.FirstStep(), alike), order: itinerary(c, alike),
		}
	}
	return comparison{newSide(winner, loser), newSide(loser, winner), r.Timetable.SameValue()}
}

// earnsMore reports whether the winner is expected to earn clearly more worth.
func (c *comparison) earnsMore() bool { return c.won.Value > c.lost.Value+c.sameValue }

// advantage says in what the winner is better. Any figures that it quotes favour the winner. It is empty if
// the winner is no better.
func (c *comparison) advantage() string {
	won, lost := &c.won, &c.lost
	switch {
	case c.earnsMore() && len(won.own) > 0:
		return c.saving()
	case c.earnsMore():
		return fmt.Sprintf("%s %s: it is expected to earn %.2f, against %.2f for %s",
			won.order, c.merit(), won.Value, lost.Value, lost.order)
	case len(won.own) > 0:
		return c.saving() + ", for no gain in worth"
	case len(lost.own) > 0:
		return fmt.Sprintf("%s first would make room for %s, but would earn no more in all",
			lost.first, listJobs(lost.own))
	case won.Delay < lost.Delay:
		return c.withImportance(c.speed())
	default:
		return ""
	}
}

// saving names the missions that only the winner has a place for.
func (c *comparison) saving() string {
	timeless := func(job *schedule.Job) bool { return missions.Of(job).Due == clock.Never }
	fate := "would be late"
	if slices.ContainsFunc(c.won.own, timeless) {
		fate = "would have no place in the timetable"
	}
	return fmt.Sprintf("with %s first, %s %s", c.lost.first, listJobs(c.won.own), fate)
}

// merit says why the winner earns more from no more missions.
func (c *comparison) merit() string {
	if c.won.Promise > c.lost.Promise+rounding {
		return "has methods that pay better"
	}
	return "is surer to be on time"
}

// speed names the part of the delay in which the winner is better. It is empty if none is noticeable.
func (c *comparison) speed() string {
	won, lost := &c.won, &c.lost
	switch {
	case shorter(won.Finish, lost.Finish):
		return fmt.Sprintf("%s gets %s, against %s for %s",
			won.order, describeFinish(&won.Outlook), text.Seconds(lost.Finish), lost.order)
	case shorter(won.Driving, lost.Driving):
		return fmt.Sprintf("%s needs %s of driving for the missions with windows, against %s for %s",
			won.order, text.Seconds(won.Driving), text.Seconds(lost.Driving), lost.order)
	case shorter(won.Poor, lost.Poor):
		return fmt.Sprintf("%s relies less on poor ways than %s%s", won.order, lost.order, c.price())
	default:
		return ""
	}
}

// price admits that the winner is slower, if it is, as the end of a reason.
func (c *comparison) price() string {
	if loss := c.won.Finish - c.lost.Finish; loss >= noticeable {
		return ", which is worth a delay of " + text.Seconds(loss)
	}
	return ""
}

// withImportance starts a reason with the greater importance of the winner's first mission, if it has that.
func (c *comparison) withImportance(reason string) string {
	mine, theirs := c.won.FirstStep().Mission, c.lost.FirstStep().Mission
	if reason == "" || mine.Importance <= theirs.Importance {
		return reason
	}
	return fmt.Sprintf("%s is more important than %s; %s", mine.Name, theirs.Name, reason)
}

// tie says that the loser has no advantage either.
func (c *comparison) tie() string {
	return c.withImportance(c.lost.first + " first would gain nothing")
}

// shorter reports whether one time is noticeably less than another, also as they are printed.
func shorter(seconds, other float64) bool {
	return seconds <= other-noticeable && text.Seconds(seconds) != text.Seconds(other)
}

func describeFinish(o *agenda.Outlook) string {
	if len(o.Missions) == 1 {
		return fmt.Sprintf("%s done in %s", o.Missions[0].Name, text.Seconds(o.Finish))
	}
	phrase := fmt.Sprintf("the %d missions done in %s on average", len(o.Missions), text.Seconds(o.Finish))
	if o.Weighted {
		phrase += ", weighted by worth"
	}
	return phrase
}

func listJobs(jobs []*schedule.Job) string {
	var names []string
	for _, job := range jobs {
		name := missions.Of(job).Name
		if job.Provisional {
			name = "a coming round of " + name
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if more := len(names) - maxNamed; more > 1 {
		names = append(names[:maxNamed], fmt.Sprintf("%d more", more))
	}
	return text.List(names, "and")
}

// itinerary names the first few visits of a candidate, with their missions if asked.
func itinerary(c agenda.Candidate, withMissions bool) string {
	var names []string
	stops := c.Stops()
	for i := range min(len(stops), maxNamed) {
		names = append(names, visitName(missions.FirstOf(stops[i].Visit), withMissions))
	}
	if len(stops) > maxNamed {
		names = append(names, "…")
	}
	return strings.Join(names, " → ")
}

func visitName(s missions.Step, withMission bool) string {
	if withMission {
		return s.Name() + " (" + s.Mission.Name + ")"
	}
	return s.Name()
}
