package sim

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	// crowdSize is how many people fill a cabin.
	crowdSize = 3

	// A rider comes from riderWalk metres before the lift, and gives up after riderPatience at an open door.
	riderWalk, riderPatience = 2.2, 10 * time.Second

	// riderBerth is how far from any robot someone must be to appear, in metres.
	riderBerth = 0.8
)

// riders are the people who use one lift. They ride one at a time, and queue for it with the robots.
type riders struct {
	*lift
	building *building
	random   *rand.Rand
	mean     time.Duration // between two rides; 0 for none
	first    []int         // by stop: the index, among that floor's walkers, of the rider; the crowd follows

	nextAt   time.Duration // when the next rider calls
	from, to int           // the stops of the ride under way
	stage    rideStage
	stageAt  time.Duration
}

type rideStage int

const (
	noRide rideStage = iota
	calling
	entering
	travelling
	alighting
)

func newRiders(b *building, l *lift, mean time.Duration, seed uint64) *riders {
	const stream = 0x11f7

	r := &riders{lift: l, building: b, mean: mean, random: rand.New(rand.NewPCG(seed, stream))}
	for _, stop := range l.Stops {
		w := b.floor(stop.Floor)
		r.first = append(r.first, len(w.walkers))
		absent := scenario.Person{Speed: scenario.PersonSpeed, Radius: scenario.PersonRadius, Berth: riderBerth}
		w.walkers = append(w.walkers, newWalkers(slices.Repeat([]scenario.Person{absent}, 1+crowdSize))...)
	}
	r.rest()
	return r
}

func (r *riders) walker(stop, number int) *walker {
	return &r.building.floor(r.Stops[stop].Floor).walkers[r.first[stop]+number]
}

// show puts a person at a point, heading for another.
func (w *walker) show(at, towards geom.Point) {
	w.at, w.Path, w.Vanishes = at, []geom.Point{towards, towards}, scenario.Never
}

func (w *walker) hide() { w.Vanishes, w.present = 0, false }

// lobby returns where a rider comes from and goes to: before the door, as far off as the walls allow.
func (r *riders) lobby(stop int) geom.Point {
	threshold, solids := r.Stops[stop].Threshold(), &r.building.floor(r.Stops[stop].Floor).fixed
	out := 2 * scenario.PersonRadius
	for out < riderWalk && !solids.Touches(robot.Body{Radius: 2 * scenario.PersonRadius},
		threshold.Then(geom.NewPose(-out-scenario.PersonRadius, 0, 0))) {
		out += scenario.PersonRadius
	}
	return threshold.FromLocal(geom.Point{X: -out})
}

// rest ends any ride, and draws the next.
func (r *riders) rest() {
	r.request(msgs.Access{Release: true})
	r.walker(r.from, 0).hide()
	r.walker(r.to, 0).hide()
	r.stage, r.nextAt = noRide, r.age+time.Duration(r.random.ExpFloat64()*float64(r.mean))
	r.from = r.random.IntN(len(r.Stops))
	r.to = (r.from + 1 + r.random.IntN(len(r.Stops)-1)) % len(r.Stops)
}

func (r *riders) begin(stage rideStage) { r.stage, r.stageAt = stage, r.age }

// served reports whether the lift stands open at a stop for the rider.
func (r *riders) served(stop int) bool {
	return r.at == stop && r.open() && (len(r.claims) == 0 || r.claims[0].robot == "")
}

// move does a step's work.
func (r *riders) move() {
	const arrived = 0.3 // m

	r.crowd()
	tired, wanted := r.age-r.stageAt > riderPatience, r.from
	switch boarder, leaver := r.walker(r.from, 0), r.walker(r.to, 0); r.stage {
	case noRide:
		if r.mean == 0 || r.age < r.nextAt {
			return
		}
		r.begin(calling)
	case calling:
		if r.served(r.from) {
			boarder.show(r.lobby(r.from), r.Stops[r.from].Cabin.Point)
			r.begin(entering)
		}
	case entering:
		if boarder.present && boarder.at.Distance(r.Stops[r.from].Cabin.Point) < arrived {
			r.begin(travelling)
		} else if tired {
			r.rest()
			return
		}
	case travelling:
		wanted = r.to
		if !r.passable() {
			boarder.hide()
		}
		if r.served(r.to) {
			leaver.show(r.Stops[r.to].Cabin.Point, r.lobby(r.to))
			r.begin(alighting)
		}
	case alighting:
		wanted = r.to
		if tired || leaver.present && leaver.at.Distance(r.lobby(r.to)) < arrived {
			r.rest()
			return
		}
	}
	r.request(msgs.Access{Floor: r.Stops[wanted].Floor})
}

// crowd has people stand in the cabin while it is full. They come only while its door is shut and no robot is
// in it.
func (r *riders) crowd() {
	const apart, behind = 0.55, 0.4 // m from each other, and from the door

	full := r.is(scenario.Full)
	for i := range r.Stops {
		stop := &r.Stops[i]
		for n := range crowdSize {
			switch person := r.walker(i, 1+n); {
			case !full:
				person.hide()
			case person.Vanishes == 0 && r.door == 0 && r.building.carried(r.lift, r.at) == nil:
				at := stop.Threshold().FromLocal(geom.Point{X: behind, Y: apart * float64(n-1)})
				person.show(at, at)
			}
		}
	}
}
