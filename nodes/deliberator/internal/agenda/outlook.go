package agenda

import (
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// Outlook takes a candidate's appraisal apart, into figures that a reason can quote. Delay is no time that a
// clock would show, since it mixes Finish, Driving and Poor.
type Outlook struct {
	// Finish is the mean of the seconds from now until each of Missions is done, weighted by worth. Weighted
	// is set if their worths differ.
	Finish   float64
	Missions []*missions.Mission
	Weighted bool

	// Driving is the seconds of driving to and from the missions that gain nothing by being early.
	Driving float64

	// Poor is the seconds that ways of low goodness count for, beyond the time that they take.
	Poor float64

	// Promise is the worth that the candidate earns if nothing is late.
	Promise float64
}

// Outlook returns the outlook of a candidate.
func (v View) Outlook(c Candidate) (o Outlook) {
	type ending struct{ at, penalty, quality float64 }

	endings, stops, penalty := map[*schedule.Job]ending{}, c.Stops(), 0.0
	for i := range stops {
		s := &stops[i]
		penalty += s.Leg.Penalty
		if s.Job().Thrifty || i > 0 && stops[i-1].Job().Thrifty {
			o.Driving, o.Poor = o.Driving+s.Leg.Time-s.Leg.Wait, o.Poor+s.Leg.Penalty
		}
		quality := s.Quality
		if before, seen := endings[s.Job()]; seen {
			quality = min(quality, before.quality)
		}
		endings[s.Job()], o.Promise = ending{s.End(), penalty, quality}, o.Promise-s.Cost
	}

	var weight, finish, poor float64
	for _, job := range c.Jobs() {
		end := endings[job]
		o.Promise += job.Worth * end.quality
		if job.Provisional || job.Thrifty {
			continue
		}
		o.Missions = append(o.Missions, missions.Of(job))
		o.Weighted = o.Weighted || job.Worth != o.Missions[0].Job.Worth
		weight += job.Worth
		finish += job.Worth * (end.at - v.a.Beliefs.Now().Seconds())
		poor += job.Worth * end.penalty
	}
	if weight > 0 {
		o.Finish, o.Poor = finish/weight, o.Poor+poor/weight
	}
	return o
}
