package agenda

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// A sender is told of an expected finish that has moved by newsSeconds, and by newsShare of the time until
	// it. The lead of a mission that is help is told of a move by helpNewsSeconds.
	newsSeconds     = 5
	helpNewsSeconds = 1
	newsShare       = 0.1

	// maxTold is how many missions' senders are told of a change in one cycle.
	maxTold = 50
)

// Forecaster says what the timetable holds for each mission: when it will be done, or why it has no place.
type Forecaster struct {
	a      *Agenda
	untold []*missions.Mission // the missions whose senders have yet to be told of a new forecast

	standstill string              // as of the last cycle
	checkedAt  time.Duration       // when that was
	unaware    []*missions.Mission // the missions whose senders have yet to be told that it has changed
}

// Update gives each mission its forecast from the timetable as it stands.
func (f *Forecaster) Update() {
	a := f.a
	f.updateOutsiders()

	stops := a.tour.Stops()
	for i := range stops {
		m := missions.Of(stops[i].Job())
		m.Forecast, m.Recheck = missions.Forecast{}, false
	}
	for i := range stops {
		forecast := &missions.Of(stops[i].Job()).Forecast
		forecast.Finish = stops[i].End()
		forecast.Rough = forecast.Rough || !a.Beliefs.Travel.Known(stops[i].Place)
	}
	f.noteEndlessClosure()
	a.coming.explainStarvation()
	if a.Battery.DockInDoubt() {
		f.withdrawAfterDock()
	}

	f.untold = slices.DeleteFunc(f.untold, func(m *missions.Mission) bool { return !m.Dormant })
	for _, job := range a.jobs {
		if m := missions.Of(job); !job.Provisional && hasNews(m, a.Beliefs.Now()) {
			f.untold = append(f.untold, m)
		}
	}
}

// updateOutsiders finds the reason for each mission that has just lost its place, and for a
// few others in turn.
func (f *Forecaster) updateOutsiders() {
	a := f.a
	outsiders := a.tour.Outsiders(a.jobs)
	for i, job := range outsiders {
		m := missions.Of(job)
		rough := !a.Beliefs.Travel.Known(job.Openers()[0].Place)
		switch {
		case m.Forecast.Unscheduled == "" || m.Forecast.Rough != rough:
			m.Forecast = f.Unscheduled(m, rough)
		case a.inTurn(i, len(outsiders)):
			// Once time has run too short for a mission, the first reason is still the true one.
			if latest := f.Unscheduled(m, rough); latest.Crowded || latest.Impossible {
				m.Forecast = latest
			} else {
				m.Forecast.Crowded = false
			}
		}
	}
}

// noteEndlessClosure marks the forecasts that wait for a closure with no end: that of the first stop to do
// so, and of those that it holds up.
func (f *Forecaster) noteEndlessClosure() {
	b, from, free := f.a.Beliefs, travel.Robot, f.a.world.Now
	if len(b.Hours.Closed()) == 0 {
		return
	}

	awaited, until := "", 0.0
	for _, s := range f.a.tour.Stops() {
		if wait, name := b.Travel.DoorWait(from, s.Place, free); awaited == "" && wait > 0 {
			if end, _ := b.Hours.Closure(name); end == clock.Never {
				awaited, until = name, free+wait
			}
		}
		if m := missions.Of(s.Job()); awaited != "" && m.Release().Seconds() < until {
			m.Forecast.Awaits = awaited
		}
		if free = s.End(); s.Exit != schedule.Here {
			from = s.Exit
		}
	}
}

// withdrawAfterDock withdraws the forecasts that rest on a dock which has failed.
func (f *Forecaster) withdrawAfterDock() {
	held := f.a.Beliefs.Docked
	for _, stop := range f.a.tour.Stops() {
		held = held || stop.Charging != nil
		if held {
			missions.Of(stop.Job()).Forecast = missions.Forecast{Unscheduled: f.a.Battery.Fault()}
		}
	}
}

func hasNews(m *missions.Mission, now time.Duration) bool {
	latest, told, threshold := m.Forecast, m.Told(), float64(newsSeconds)
	if m.Help != nil {
		threshold = helpNewsSeconds
	}
	placed := latest.Unscheduled == ""
	moved := math.Abs(latest.Finish-told.Finish) > max(threshold, newsShare*(latest.Finish-now.Seconds()))
	return placed != (told.Unscheduled == "") || latest.Rough != told.Rough || latest.Awaits != told.Awaits ||
		placed && moved
}

// Tell gives some senders their missions' new forecasts. It is called every cycle.
func (f *Forecaster) Tell() {
	f.followStandstill()
	f.untold, f.unaware = f.tellSome(f.untold), f.tellSome(f.unaware)
}

func (f *Forecaster) tellSome(all []*missions.Mission) (rest []*missions.Mission) {
	batch := firstN(all, maxTold)
	for _, m := range batch {
		f.a.Reporter.FeedBack(m)
	}
	return all[len(batch):]
}

// followStandstill has every sender told when a standstill begins or ends. Meanwhile it moves the forecasts
// on, so that they hold again as soon as the robot may work.
func (f *Forecaster) followStandstill() {
	b, all := f.a.Beliefs, f.a.Missions.All()
	if f.standstill != "" {
		for _, m := range all {
			m.Forecast.Finish += (b.Now() - f.checkedAt).Seconds()
		}
	}
	if latest := f.a.View().Standstill(); latest != f.standstill {
		f.standstill, f.unaware = latest, slices.Clone(all)
	}
	f.checkedAt = b.Now()
}

// FailHopeless ends the missions that have no place, and would otherwise wait for one for ever.
func (f *Forecaster) FailHopeless() {
	a := f.a
	for _, job := range a.tour.Outsiders(a.jobs) {
		m := missions.Of(job)
		hopeless := job.Required && !m.Forecast.Crowded || m.Forecast.Impossible && m.Due == clock.Never
		if hopeless && !job.Provisional && !m.Forecast.Rough && !a.Executive.Intention().Binds(m) {
			a.Missions.End(m, msgs.MissionFailed, m.Forecast.Unscheduled)
		}
	}
}
