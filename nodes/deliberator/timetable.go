package deliberator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/travel"
)

const (
	// crowd is how many missions may wait for a place before each is just put at the end.
	crowd = 64

	// spareNumbers of places are let pile up, beyond twice those that are needed.
	spareNumbers = 4096
)

// disturb must come before any change to a mission or to the intention. It ends
// any search, and keeps what that has found.
func (d *Node) disturb() {
	if d.search != nil {
		d.tour = d.search.Best()
		d.review.interrupted(d.search)
		d.credit = max(0, d.credit-d.search.Spent())
		d.search = nil
	}
	d.review.interrupted(nil)
	d.stale = true
}

// refresh brings the timetable up to date, and makes it feasible again.
func (d *Node) refresh(now time.Duration) {
	d.disturb()
	d.renumber()
	d.situate(now)

	d.desires = slices.DeleteFunc(d.desires, func(m *mission) bool { return m.ended })
	d.tour.Remove(func(j *schedule.Job) bool { return missionOf(j).ended || missionOf(j).restart })

	var revised []*mission // whose new plan has steps that the old one had not
	d.jobs, d.topImportance = d.jobs[:0], 0
	for _, m := range d.desires {
		d.topImportance = max(d.topImportance, m.Importance)
	}
	for _, m := range d.desires {
		for node, record := range m.records {
			if place, matters := (step{m, node}).place(); matters && !m.state.Over(node) {
				d.travel.ShutOut(d.travel.Number(place), record.blockedFor(now))
			}
		}
		if !m.admitted {
			continue
		}

		d.price(m)
		placed := !m.tree.Plain && m.stale && (m.dormant || d.tour.Has(&m.job))
		if r := m.reasoner; m.ponders() {
			d.suspend(m, outlook{finish: inSeconds(now), rough: true})
			continue
		} else if r != nil {
			placed, r.replanned = r.replanned, false
		}
		if d.revise(m); !m.dormant {
			d.jobs = append(d.jobs, &m.job)
		}
		if placed && !m.dormant && !d.tour.Has(&m.job) {
			revised = append(revised, m)
		}
	}
	d.world.Weigh(d.jobs)
	d.world.Work += 4 * len(d.desires)

	for _, job := range d.tour.Mend() {
		missionOf(job).recheck, d.meta.upset = true, true
	}
	for _, m := range revised {
		d.meta.upset = !d.tour.Admit(&m.job) || d.meta.upset
	}
	for _, job := range d.jobs {
		if job.Required && !d.tour.Has(job) {
			d.tour.Insist(job)
		}
	}
	d.stale, d.timedAt = false, now
}

// situate tells the scheduler when and where the robot is next free, and with what charge.
func (d *Node) situate(now time.Duration) {
	w, i, free := &d.world, d.intention, now
	w.Reconsider()
	d.travel.Locate(geom.NewPose(d.status.Pose.Planar()).Point, d.at)
	w.Held = nil

	switch {
	case i == nil:
	case i.engrossed():
		free = max(now, i.until)
	case i.phase == staying:
		d.serve(i, now)
	case i.phase == driving && d.status.IntentionID == d.sent.ID:
		d.travel.Drive(d.travel.Number(i.goal), d.status)
	}
	free += d.meta.debt
	w.Now, w.Doubt, w.Pause, w.Battery = inSeconds(free), d.travel.Doubt(), d.pause(), d.battery(now, free)

	if i != nil && !i.engrossed() && !i.mission.chore {
		w.Held, w.HeldStep, w.Loyalty = &i.mission.job, i.node, sameSeconds
		if i.phase == staying {
			w.Loyalty = waitLoyalty
		}
	}
}

// revise gives the scheduler a mission's plan, if that has changed.
func (d *Node) revise(m *mission) {
	if !m.stale {
		return
	}

	plan := d.translate(m.root(), false)
	d.world.Work += 30 * len(m.state)
	m.job.Required = d.loaded(m)
	m.job.SetDue(inSeconds(m.Due))
	switch m.dormant = plan == nil; {
	case m.dormant:
		d.suspend(m, outlook{})
		for _, k := range m.deals {
			m.outlook.finish = max(m.outlook.finish, k.promised)
		}
		d.untold = append(d.untold, m)
	case m.restart:
		m.job.SetPlan(plan)
	default:
		d.tour.Revise(&m.job, plan)
	}
	m.stale, m.restart = false, false
}

// suspend takes a mission out of the timetable, since it has nothing for the robot to do.
func (d *Node) suspend(m *mission, o outlook) {
	d.tour.Remove(func(j *schedule.Job) bool { return j == &m.job })
	m.dormant, m.outlook = true, o
}

// renumber forgets the places of missions that are long over.
func (d *Node) renumber() {
	if d.travel.Size() <= 2*d.nodes+len(d.Site.Places)+spareNumbers || d.intention != nil || d.review != nil ||
		len(d.scouts) > 0 {
		return
	}
	d.travel.Forget()
	d.at = travel.Robot
	for _, m := range d.desires {
		m.stale = true
	}
}

// admitArrivals is the control task for new missions. It gives each its answer
// at once, as far as this cycle's thought goes.
func (d *Node) admitArrivals(now time.Duration) {
	for len(d.arrivals) > 0 && d.world.Work < d.quota {
		m := d.arrivals[0]
		if d.arrivals = d.arrivals[1:]; m.ended {
			continue
		}

		d.feelPressure(now)
		if d.search != nil || d.stale || now-d.timedAt >= msgs.Cycle || m.Importance > d.topImportance {
			d.refresh(now)
		}
		d.review.interrupted(nil)
		d.admit(m)
		d.feedBack(m)
	}
}

func (d *Node) admit(m *mission) {
	if len(d.tour.Stops()) < expandedSteps {
		m.expand(m.tree.Remaining(m.state), expandedSteps)
	}
	for _, earlier := range m.root().after {
		m.job.Follow(&earlier.mission.job, false)
	}
	for _, need := range m.root().need {
		m.job.Follow(&need.mission.job, true)
	}

	m.admitted, d.jobs = true, append(d.jobs, &m.job)
	d.price(m)
	d.revise(m)
	d.world.Count(&m.job)

	switch {
	case m.help != nil && !m.acknowledged:
		d.answer(m)
	case d.Strategy == AMSIA && len(d.arrivals) <= crowd && !m.acknowledged && !m.job.Required:
		d.receive(m)
	default:
		d.place(m)
	}
	if m.ended {
		return
	}

	d.earn(m)
	d.stale = d.stale || m.ponders()
	finish, fits := d.tour.Finish(&m.job)
	if m.outlook = (outlook{finish: finish, rough: true}); !fits {
		m.outlook = d.misfit(m, true)
	}
}

// place finds room for a mission with no meta-level choice: one of a crowd, or from the journal.
func (d *Node) place(m *mission) {
	switch {
	case d.Strategy != AMSIA:
		d.tour.Append(&m.job)
	case len(d.arrivals) <= crowd || m.job.Required:
		d.offer(m)
	case !d.tour.Append(&m.job):
		d.tour.Add(&m.job)
	}

	text := "new mission " + m.name
	if m.acknowledged {
		text = "mission " + m.name + " is resumed from the journal"
	}
	d.events.post(event{text: text, worth: m.job.Worth, news: newsArrival})
}

// offer tries all that there is to give a mission a place: its outline, and then
// its whole plan with every method.
func (d *Node) offer(m *mission) {
	if m.job.Required {
		d.tour.Insist(&m.job)
		return
	}
	if d.tour.Admit(&m.job) {
		return
	}

	if m.expand(m.tree.Remaining(m.state), len(m.state)); m.stale {
		d.revise(m)
		d.tour.Admit(&m.job)
	}
}
