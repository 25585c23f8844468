package agenda

import (
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

// sameShare is the share of the least worth of any mission within which two values count as alike.
const sameShare = 0.05

// SameSeconds is the difference within which two costs count as alike.
const SameSeconds = 5

// View reads the timetable as it stands, and cannot change it. Its times are the scheduler's seconds.
type View struct{ a *Agenda }

// View returns a view that stays up to date.
func (a *Agenda) View() View { return View{a} }

// Stops returns the visits in order. The slice is good until the timetable changes.
func (v View) Stops() []schedule.Stop { return v.a.tour.Stops() }

// First returns the first stop, or nil if the timetable is empty.
func (v View) First() *schedule.Stop {
	if stops := v.Stops(); len(stops) > 0 {
		return &stops[0]
	}
	return nil
}

// Has reports whether a mission has a place.
func (v View) Has(m *missions.Mission) bool { return v.a.tour.Has(&m.Job) }

// Missions returns how many missions have something to do, with a place or without.
func (v View) Missions() int { return len(v.a.jobs) }

// Standstill says what keeps the robot from the timetable until a person ends it: a pause, an evacuation or
// the emergency stop. No finish can be forecast meanwhile. It is empty if there is no such thing.
func (v View) Standstill() string {
	if b := v.a.Beliefs; b.Suspended() || !b.EmergencyStop {
		return b.Suspension()
	}
	return "the emergency stop is latched"
}

// FreeAt returns when the timetable starts: now, or when the robot's uninterruptible work ends.
func (v View) FreeAt() float64 { return v.a.world.Now }

// Pause returns the seconds that are left for thinking before each visit that is not tied to the one before.
func (v View) Pause() float64 { return v.a.world.Pause }

// Slack returns how much later the robot could set off, with every mission still on time.
func (v View) Slack() float64 { return v.a.tour.Slack() }

// Leeway returns how much later the stop at a position could start, with every mission still on time.
func (v View) Leeway(position int) float64 { return v.a.tour.Leeway(position) }

// Value returns the worth that the timetable is expected to earn.
func (v View) Value() float64 { return v.a.tour.Appraise().Value }

// SameValue returns the difference within which the values of two timetables count as alike.
func (v View) SameValue() float64 { return sameShare * v.a.world.MinWorth() }

// Load returns the seconds until the timetable ends, leaving aside coming rounds.
func (v View) Load() float64 { return max(0, v.end()-v.a.Beliefs.Now().Seconds()) }

func (v View) end() float64 {
	for i, stops := len(v.Stops())-1, v.Stops(); i >= 0; i-- {
		if !stops[i].Job().Provisional {
			return stops[i].End()
		}
	}
	return v.FreeAt()
}

// Departure returns when to set off for the first stop of a timetable.
func (v View) Departure(s *schedule.Stop) float64 {
	table, now := v.a.Beliefs.Travel, v.a.Beliefs.Now().Seconds()
	if c := s.Charging; c != nil {
		leave := max(c.Enough, c.Leave-v.a.world.Lead(s.Start-c.Leave), now)
		wait, _ := table.DoorWait(c.Dock, s.Place, leave)
		return leave + wait
	}

	wait, _ := table.DoorWait(travel.Robot, s.Place, now)
	journey := s.Leg.Time - wait
	departure := s.Opening() - journey - v.a.world.Lead(journey+s.Leg.Penalty)
	if later, _ := table.DoorWait(travel.Robot, s.Place, max(now, departure)); later > 0 ||
		wait > 0 && departure < now+wait {
		return now + wait // a door that is shut by then must be passed while it is open
	}
	return departure
}

// CostTo returns the cost, in seconds, of getting to a visit now.
func (v View) CostTo(visit *schedule.Visit) float64 {
	if visit.Place == schedule.Here {
		return 0
	}
	leg := v.a.Beliefs.Travel.Leg(v.a.world.Start, visit.Place, v.FreeAt())
	return leg.Time + leg.Penalty
}

// LatestArrival returns when the intention would start to make other steps late.
func (v View) LatestArrival() float64 {
	const minSlip = 5 // s

	if first := v.First(); first != nil && v.a.Executive.Occupied() {
		return v.FreeAt() + first.Leg.Time + max(minSlip, v.Slack())
	}
	return schedule.Never
}

// PutOffUntil returns the time before which a step is not to start, because the load that it takes on would
// be aboard for too long. It is 0 for any other step.
func (v View) PutOffUntil(s missions.Step) float64 {
	if first := v.First(); first != nil && first.MaxAboard > 0 && missions.FirstOf(first.Visit) == s {
		return first.Opening()
	}
	return 0
}

// Reviewing reports whether a review is under way.
func (v View) Reviewing() bool { return v.a.review != nil }

// Contenders returns the jobs that have no place: first those that lack only room, by the
// strength of their claim.
func (v View) Contenders() []*schedule.Job { return v.a.contenders(v.a.tour) }

func (a *Agenda) contenders(t *schedule.Tour) []*schedule.Job {
	hopeless := func(job *schedule.Job) int {
		if f := missions.Of(job).Forecast; f.Unscheduled != "" && !f.Crowded {
			return 1
		}
		return 0
	}

	outsiders := t.Outsiders(a.jobs)
	slices.SortStableFunc(outsiders, func(x, y *schedule.Job) int { return hopeless(x) - hopeless(y) })
	return outsiders
}

// firstN returns a list cut to a length.
func firstN[T any](list []T, n int) []T { return list[:min(len(list), n)] }
