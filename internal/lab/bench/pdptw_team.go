package bench

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/planning/market"
	"github.com/milou-robot/milou/internal/planning/schedule"
)

const (
	// offerPeriod is how often a robot looks for missions to pass on: at each heartbeat of a team.
	offerPeriod = time.Second

	// A review offers a place to reviewOffers jobs that have none, and searches for up to reviewEffort steps.
	// Those are the least that a robot's thorough review does.
	reviewOffers = 3
	reviewEffort = 125_000

	// maxTeamWork is the steps of scheduling, by all robots together, after which no more is passed on.
	maxTeamWork = 800_000_000
)

// request is a pick-up and its delivery, with what a team keeps on its books about a mission.
type request struct {
	schedule.Job
	market.Standing
}

// offering is a robot's record of offering one request.
type offering struct {
	count int
	next  time.Duration // the soonest that the request is offered again
}

// courier is a robot's timetable, and the requests that it holds.
type courier struct {
	name   string
	tour   *schedule.Tour
	jobs   []*schedule.Job
	offers map[*request]offering
}

// deliveryTeam stands in for the deliberators of a team, and for the messages between them. It makes no
// choice of its own: packages market and schedule make them all.
type deliveryTeam struct {
	instance *pdptwInstance
	requests []*request
	robots   []*courier
	world    *schedule.World // all robots start alike, so they share it

	now  time.Duration // since the requests became known
	seed uint64        // of the latest search
}

func newDeliveryTeam(p *pdptwInstance, robots int, seed uint64) *deliveryTeam {
	travel := func(from, to int, _ float64) schedule.Leg {
		return schedule.Leg{Time: p.nodes[from].at.Distance(p.nodes[to].at)}
	}
	t := &deliveryTeam{
		instance: p, seed: seed << 32,
		world: &schedule.World{Now: p.nodes[0].opens, Capacity: p.capacity, Travel: travel},
	}

	visit := func(place int) *schedule.Plan {
		n := p.nodes[place]
		return &schedule.Plan{Visit: &schedule.Visit{
			Place: place, Exit: place, Opens: n.opens, Closes: n.closes, Service: n.service, Quality: 1,
			Load: n.demand, Peak: max(0, n.demand), Unloads: n.pickUp != 0,
		}}
	}
	for place, n := range p.nodes {
		if place > 0 && n.delivery != 0 {
			r := &request{Standing: market.Standing{Appointment: true}} // every node has a window
			r.Worth, r.Due, r.Owner = 1, schedule.Never, r
			parts := []*schedule.Plan{visit(place), visit(p.index[n.delivery])}
			r.SetPlan(&schedule.Plan{Kind: schedule.Sequence, Parts: parts})
			t.requests = append(t.requests, r)
		}
	}

	for i := range robots {
		c := &courier{name: fmt.Sprint(i + 1), tour: schedule.New(t.world), offers: map[*request]offering{}}
		c.tour.EndAt(0, p.nodes[0].closes)
		t.robots = append(t.robots, c)
	}
	return t
}

// shareOut auctions all the requests, and then lets the robots pass them on for some time.
func (t *deliveryTeam) shareOut(notice time.Duration) {
	for waiting := slices.Clone(t.requests); len(waiting) > 0; {
		t.auction(nil, waiting[:min(len(waiting), market.MaxLots)])
		waiting = slices.DeleteFunc(waiting, func(r *request) bool { return r.Awards > 0 })
	}
	for ; t.now < notice && len(t.robots) > 1; t.now += offerPeriod {
		for _, c := range t.robots {
			if t.world.Work > maxTeamWork {
				return
			}
			t.auction(c, t.spare(c))
		}
	}
}

// mark brings a robot's jobs up to date with their standing. A change of aim calls for a review.
func (t *deliveryTeam) mark(c *courier) {
	turned := false
	for _, job := range c.jobs {
		r := job.Owner.(*request)
		turned = turned || job.Thrifty != r.Appointment
		r.Mark(job, true)
	}
	if turned {
		c.tour.Mend()
		t.review(c)
	}
}

// spare returns the requests that a robot offers now.
func (t *deliveryTeam) spare(c *courier) (lots []*request) {
	t.mark(c)
	for job, placed := range market.Spare(c.tour.Outsiders(c.jobs), c.tour.Stops(), math.Inf(-1)) {
		r, _ := job.Owner.(*request) // nil for the return to the depot
		past := c.offers[r]
		if r != nil && r.MayPass(placed) && t.now >= past.next && len(lots) < market.MaxLots {
			c.offers[r] = offering{count: past.count + 1, next: t.now + market.Pause(past.count)}
			lots = append(lots, r)
		}
	}
	return lots
}

// auction offers some requests to all robots but the seller, which is nil if no robot holds them.
func (t *deliveryTeam) auction(seller *courier, requests []*request) {
	if len(requests) == 0 {
		return
	}

	var lots []market.Lot[*request]
	for _, r := range requests {
		lots = append(lots, market.NewLot(r))
	}
	for _, c := range t.robots {
		if c != seller {
			t.mark(c)
			for i := range lots {
				lots[i].TakeBid(c.name, t.bid(c, lots[i].Mission))
			}
		}
	}

	market.Award(lots, func(l market.Lot[*request]) bool {
		r := l.Mission
		if seller != nil {
			if t.reserve(seller, r) >= l.Score {
				return false
			}
			t.drop(seller, r)
		}
		t.take(t.robots[slices.IndexFunc(t.robots, func(c *courier) bool { return c.name == l.Bidder })], r)
		return true
	})
}

func (t *deliveryTeam) bid(c *courier, r *request) float64 {
	defer func(thrifty bool, ease float64) { r.Thrifty, r.Ease = thrifty, ease }(r.Thrifty, r.Ease)
	r.Mark(&r.Job, false)

	t.world.Weigh(c.jobs)
	t.world.Count(&r.Job)
	quote, possible := c.tour.Quote(&r.Job)
	if !possible {
		return market.Hopeless
	}
	return r.Bid(quote, r.Worth, c.name)
}

func (t *deliveryTeam) reserve(c *courier, r *request) float64 {
	t.world.Weigh(c.jobs)
	quote, possible := c.tour.Quote(&r.Job)
	if !possible {
		return market.Hopeless
	}
	return r.Reserve(quote, r.Worth)
}

func (t *deliveryTeam) drop(c *courier, r *request) {
	sold := func(j *schedule.Job) bool { return j == &r.Job }
	c.jobs = slices.DeleteFunc(c.jobs, sold)
	c.tour.Remove(sold)
	t.review(c)
}

// take gives a robot a request. As on a robot, the new job is admitted before it is marked.
func (t *deliveryTeam) take(c *courier, r *request) {
	r.Awards++
	market.Standing{}.Mark(&r.Job, false)
	c.jobs = append(c.jobs, &r.Job)
	t.world.Weigh(c.jobs)
	c.tour.Admit(&r.Job)
	t.review(c)
}

// review offers a place to the jobs that have none, and searches for a better timetable.
func (t *deliveryTeam) review(c *courier) {
	t.world.Weigh(c.jobs)
	outsiders := c.tour.Outsiders(c.jobs)
	for _, job := range outsiders[:min(len(outsiders), reviewOffers)] {
		c.tour.Admit(job)
	}

	t.seed++
	effort := min(reviewEffort, schedule.Effort(max(len(c.tour.Stops()), len(c.jobs))))
	search := c.tour.Search(c.tour.Outsiders(c.jobs), effort, t.seed)
	search.Work(effort)
	c.tour = search.Best()
}

// routes returns the ids of each robot's nodes, in order and without the depot.
func (t *deliveryTeam) routes() (routes [][]int) {
	for _, c := range t.robots {
		route := []int{}
		for _, stop := range c.tour.Stops() {
			if stop.Place != 0 {
				route = append(route, t.instance.nodes[stop.Place].id)
			}
		}
		routes = append(routes, route)
	}
	return routes
}
