package deliberator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
)

// maxLongShots are looked at in a review.
const maxLongShots = 8

// longShot returns the next step of a mission that is not in the timetable, but
// would be on time if all went well. The timetable must have the slack for the
// way there and back, and start with nothing of more worth.
func (d *Node) longShot(now time.Duration) (_ step, some bool) {
	stops, least := d.tour.Stops(), 0.0
	if len(stops) > 0 {
		if least = stops[0].Job().Worth; stops[0].Tied || stops[0].Charging != nil {
			return step{}, false
		}
	}

	outsiders := slices.DeleteFunc(d.tour.Outsiders(d.jobs), func(job *schedule.Job) bool {
		m := missionOf(job)
		return m.outlook.crowded || m.help != nil || len(m.deals) > 0 ||
			len(m.root().need)+len(m.root().after) > 0 ||
			job.Worth < least && job != d.world.Held
	})
	if i := slices.Index(outsiders, d.world.Held); i > 0 {
		outsiders[0], outsiders[i] = outsiders[i], outsiders[0]
	}
	if len(outsiders) == 0 || d.power.trouble != "" {
		return step{}, false
	}

	slack := d.tour.Slack()
	defer d.hope(false)
	d.hope(true)

	for _, job := range outsiders[:min(len(outsiders), maxLongShots)] {
		alone := d.world.Alone(job)
		if alone == nil {
			continue
		}
		first := &alone.Stops()[0]
		finish, _ := alone.Finish(job)
		if first.Charging == nil && d.departure(first) <= inSeconds(now) && 3*(finish-d.world.Now) < slack {
			return opening(first.Visit), true
		}
	}
	return step{}, false
}

// hope has the scheduler go by the best that could happen, or again by what is expected.
func (d *Node) hope(hopeful bool) {
	if d.travel.Hopeful, d.world.Pause = hopeful, d.pause(); hopeful {
		d.world.Pause = 0
	}
	d.world.Reconsider()
}
