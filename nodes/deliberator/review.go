package deliberator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/schedule"
)

const (
	// A review offers a place to the maxOffered outsiders of most worth, besides
	// those that have just lost theirs, and to maxRotated others in turn.
	maxOffered = 3
	maxRotated = 16

	// maxInterruptions of a review are borne. After that it makes do with what it has.
	maxInterruptions = 3
)

// review is one deliberation. It asks the navigator about the places in view,
// mends the timetable, offers places to the missions that have none, searches for
// a better order, and compares that with the best for other first steps.
type review struct {
	reviewer
	events events
	actBy  time.Duration
	audit  bool // it changes nothing

	focus    *focus
	question *question
	informed bool

	current       bool // nothing has changed since it mended the timetable
	interruptions int
	offers        []*mission
	searched      int // steps
	compared      bool
	openers       []*schedule.Visit // yet to be compared
	futures       []future
}

// future is a timetable, and how it is expected to turn out.
type future struct {
	*schedule.Tour
	schedule.Appraisal
}

func (f future) stop() *schedule.Stop { return &f.Stops()[0] }

func (f future) first() step { return opening(f.stop().Visit) }

func (r *review) trigger() string { return r.events[0].text }

// interrupted has the review, if there is one, mend the timetable again. Any
// search that has been ended counts towards its effort.
func (r *review) interrupted(ended *schedule.Search) {
	if r == nil {
		return
	}
	if ended != nil {
		r.searched += ended.Spent()
	}
	if r.current {
		r.interruptions++
	}
	r.current, r.compared, r.futures = false, false, nil
}

func (d *Node) beginReview(now time.Duration) {
	d.refresh(now)
	r := &review{events: d.events.take()}
	detailed := d.deliberates(r.events)
	r.audit = !detailed && slices.ContainsFunc(r.events, func(e event) bool { return e.audit })

	r.focus = d.focus()
	if r.reviewer, r.actBy = d.choose(now, r.events); !detailed && !r.audit {
		r.reviewer = mender
	}
	if detailed {
		d.meta.deferred = false
		for _, job := range d.jobs {
			m := missionOf(job)
			m.recheck, m.aside = m.recheck || m.aside, false
		}
	}
	r.question = d.questionFor(r.focus)
	d.review = r
	d.ask(r.question, now, patience)
}

// advance does a cycle's part of a review, and reports whether it is done.
func (d *Node) advance(r *review, now time.Duration) (done bool) {
	if d.awaited(r.question, now) {
		return false
	}
	if !r.informed {
		r.informed = true
		pending := d.events.take()
		d.giveUpRuledOut(r)
		r.events, d.events = append(r.events, d.events...), pending
		d.refresh(now)
		if r.reviewer != mender {
			r.offers = d.offers()
		}
	}
	if !r.current {
		if d.expandNear(); d.stale {
			d.refresh(now)
		}
		r.current = true
	}

	if d.Strategy != AMSIA {
		d.orderByRule()
		return true
	}
	if r.reviewer == mender {
		return true
	}
	hurried := r.interruptions > maxInterruptions
	return d.readmit(r) && d.improve(r) && d.compare(r) || hurried && d.makeDo(r)
}

// contenders returns the jobs that are not in a timetable: first those that lack
// only room, and of those the strongest claim.
func (d *Node) contenders(t *schedule.Tour) []*schedule.Job {
	hopeless := func(job *schedule.Job) int {
		if o := missionOf(job).outlook; o.misfit != "" && !o.crowded {
			return 1
		}
		return 0
	}

	outsiders := t.Outsiders(d.jobs)
	slices.SortStableFunc(outsiders, func(a, b *schedule.Job) int { return hopeless(a) - hopeless(b) })
	return outsiders
}

// inTurn reports whether one of some outsiders is among those that this review looks at again.
func (d *Node) inTurn(index, count int) bool { return (index+d.rotation)%count < maxRotated }

// offers returns the missions that a review tries to find a place for. A search
// tries the others, unless there are too many.
func (d *Node) offers() (missions []*mission) {
	outsiders := d.contenders(d.tour)
	many := len(outsiders) > schedule.MaxOutsiders || len(d.tour.Stops()) > schedule.Head
	d.rotation += maxRotated

	for i, job := range outsiders {
		m := missionOf(job)
		if m.recheck && len(missions) < crowd || i < maxOffered || many && d.inTurn(i, len(outsiders)) {
			missions, m.recheck = append(missions, m), false
		}
	}
	return missions
}

func (d *Node) readmit(r *review) (done bool) {
	for ; len(r.offers) > 0 && d.world.Work < d.quota; r.offers = r.offers[1:] {
		if m := r.offers[0]; !m.ended && !m.dormant && !d.tour.Has(&m.job) {
			d.offer(m)
		}
	}
	return len(r.offers) == 0
}

func (d *Node) improve(r *review) (done bool) {
	if r.compared {
		return true
	}

	effort := min(r.effort, schedule.Effort(d.size()), max(d.credit+r.searched, brief.effort)) - r.searched
	if d.search == nil && effort > 0 && len(d.jobs) > 0 {
		d.search = d.newSearch(d.tour, effort)
	}
	if d.search != nil && !d.search.Work(d.quota-d.world.Work) {
		return false
	}

	d.keepFound(r)
	r.openers = d.rivals(r)
	return true
}

// keepFound ends any search, whose best becomes the first future.
func (d *Node) keepFound(r *review) {
	if d.search != nil {
		r.searched, d.credit = r.searched+d.search.Spent(), max(0, d.credit-d.search.Spent())
		d.tour, d.search = d.search.Best(), nil
	}
	if !r.compared && len(d.tour.Stops()) > 0 {
		r.futures = []future{{d.tour, d.tour.Appraise()}}
	}
	r.compared = true
}

// makeDo ends a review that keeps being interrupted.
func (d *Node) makeDo(r *review) bool {
	d.keepFound(r)
	return true
}
