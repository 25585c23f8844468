package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// statePeriod is the longest time between two states of a lift.
const statePeriod = 500 * time.Millisecond

// building is the worlds of all floors, with the lifts and automatic doors that robots ask for.
type building struct {
	site   *site.Site
	floors []*world
	lifts  []*lift
	riders []*riders
	first  *occupant // the robot whose simulator moves the building on
	age    time.Duration
	bumps  []bump // in the last step

	asked   map[[2]string]time.Duration // when each robot last asked for each automatic door
	told    []msgs.LiftState            // by lift, as last published
	toldAt  time.Duration
	publish func(msgs.LiftState) // nil unless this building runs its lifts itself
}

func newBuilding(s *scenario.Scenario, seed uint64) *building {
	b := &building{site: s.Site, asked: map[[2]string]time.Duration{}}
	for _, floor := range s.Site.EachFloor() {
		b.floors = append(b.floors, newWorld(s.On(floor.Floor)))
		b.floors[len(b.floors)-1].shutPoweredDoors()
	}
	for i := range s.Site.Lifts {
		truth := s.World.Lifts[s.Site.Lifts[i].Name]
		l := newLift(&s.Site.Lifts[i], truth)
		b.lifts, b.told = append(b.lifts, l), append(b.told, msgs.LiftState{})
		if truth.People > 0 || len(truth.Faults) > 0 {
			b.riders = append(b.riders, newRiders(b, l, truth.People, seed+uint64(i)))
		}
	}
	return b
}

func (b *building) floor(name string) *world { return b.floors[b.site.Level(name)] }

// serve has the building answer the robots' requests, through a radio. With followsLifts, another process
// runs the lifts.
func (b *building) serve(port bus.Port, radio scenario.Radio, seed uint64, followsLifts bool) {
	if !b.site.HasFacilities() {
		return
	}
	msgs.AccessTopic.Subscribe(Radio(port, radio, "", seed), b.request)
	if !followsLifts {
		b.publish = msgs.LiftTopic.Publisher(port)
		return
	}
	b.riders = nil
	msgs.LiftTopic.Subscribe(port, func(state msgs.LiftState) {
		if i := slices.Index(b.site.LiftNames(), state.Name); i >= 0 {
			from := b.lifts[i].at
			b.lifts[i].follow(state)
			b.carry(b.lifts[i], from)
		}
	})
}

func (b *building) request(r msgs.Access) {
	switch i := slices.Index(b.site.LiftNames(), r.Name); {
	case r.Robot == "":
	case i >= 0 && !b.lifts[i].is(scenario.Silent):
		b.lifts[i].request(r)
	case r.Release:
		delete(b.asked, [2]string{r.Name, r.Robot})
	case slices.Contains(b.site.DoorNames(), r.Name):
		b.asked[[2]string{r.Name, r.Robot}] = b.age
	}
}

// enter adds a robot.
func (b *building) enter(r scenario.Robot) *occupant {
	o := b.floor(r.Floor).enter(r)
	b.first = cmp.Or(b.first, o)
	b.fetchCabin(o)
	return o
}

// fetchCabin puts a lift where a robot is, if the robot has been put in it.
func (b *building) fetchCabin(o *occupant) {
	for _, l := range b.lifts {
		if i := l.Index(o.world.site.Floor); i >= 0 && o.world.site.InCabin(&l.Stops[i], o.pose.Point) {
			l.at, l.way, l.moved = i, 0, 0
		}
	}
}

// carried returns the robots that are in a lift's cabin at one of its stops.
func (b *building) carried(l *lift, stop int) (inside []*occupant) {
	for _, o := range b.floor(l.Stops[stop].Floor).robots {
		if o.world.site.InCabin(&l.Stops[stop], o.pose.Point) {
			inside = append(inside, o)
		}
	}
	return inside
}

// carry moves the robots in a cabin from the stop that it has left to the one that it is at.
func (b *building) carry(l *lift, from int) {
	if from == l.at {
		return
	}
	for _, o := range b.carried(l, from) {
		o.put(b.floor(l.floor()), l.Carry(o.pose, l.Stops[from].Floor, l.floor()))
	}
}

// advance moves the lifts, doors and obstacles on, and describes the changes.
func (b *building) advance(age time.Duration) (changes []string) {
	span := age - b.age
	b.age = age
	if b.publish != nil {
		changes = b.runLifts()
	}
	maps.DeleteFunc(b.asked, func(_ [2]string, at time.Duration) bool { return age-at > msgs.AccessLease })
	for _, w := range b.floors {
		b.driveDoors(w, span)
		changes = append(changes, w.advance(age)...)
	}
	return changes
}

func (b *building) runLifts() (changes []string) {
	for _, r := range b.riders {
		r.move()
	}
	due := (b.age - b.toldAt).Abs() >= statePeriod
	for i, l := range b.lifts {
		from := l.at
		l.advance(b.age, func() bool { return b.floor(l.floor()).obstructs(l.Stops[l.at].Door) })
		b.carry(l, from)

		state := l.state()
		if state.Service != cmp.Or(b.told[i].Service, msgs.ServiceWorking) {
			changes = append(changes, fmt.Sprintf("lift %s is now %s", l.Name, describeService(state.Service)))
		}
		if (due || state != b.told[i]) && !l.is(scenario.Silent) {
			b.publish(state)
		}
		b.told[i] = state
	}
	if due {
		b.toldAt = b.age
	}
	return changes
}

func describeService(service string) string {
	return either(service == msgs.ServiceFire, "in fire mode", service)
}

// driveDoors opens and shuts the powered doors of a floor. An automatic door also opens for a person near by.
func (b *building) driveDoors(w *world, span time.Duration) {
	const personReach = 1.2 // m

	for i := range w.site.Doors {
		switch door := &w.site.Doors[i]; {
		case door.Lift != "":
			l := b.lifts[slices.Index(b.site.LiftNames(), door.Lift)]
			w.driven[i] = l.floor() != door.Floor || !l.passable()
		case door.Automatic:
			wanted := slices.ContainsFunc(w.walkers, func(p walker) bool {
				return p.present && door.Distance(p.at) < personReach
			})
			for key := range b.asked {
				wanted = wanted || key[0] == door.Name
			}
			if !wanted {
				w.ajar[i] -= 2 * span
			}
			w.ajar[i] = min(max(w.ajar[i]+span, 0), site.DoorTime)
			w.driven[i] = w.ajar[i] < site.DoorTime && (w.driven[i] || w.ajar[i] == 0)
		}
	}
}

// walk moves the people of every floor by a step.
func (b *building) walk(age time.Duration) {
	b.bumps = b.bumps[:0]
	for _, w := range b.floors {
		b.bumps = append(b.bumps, w.walk(age)...)
	}
}
