package schedule

// Battery models the charge that a tour may use. Levels are shares of a full charge.
type Battery struct {
	Level, Reserve              float64 // the level at World.Now, and the level to stay above
	Worn                        float64 // the share of a full charge that the battery can no longer hold
	Driving, Standing, Charging float64 // the change of level in each second of that activity

	// Margin is kept above the reserve wherever the battery can hold it. It pays for waiting at a dock that is
	// taken, or for driving on to another.
	Margin float64

	Docks              []Dock  // at least one
	Docking, Undocking float64 // s
	Docked             bool    // the robot is on the first dock at World.Now
	Waited             float64 // s for which the robot has been waiting for a dock at World.Now

	// IgnoreHours allows a stop after which a door's hours would keep the robot from its dock for too long.
	IgnoreHours bool
}

// Charging is a stay at the dock before a stop.
type Charging struct {
	Dock          int     // the place
	Needed        bool    // the stop cannot do without the charge
	Asked, SetOff float64 // s, when the robot asks for the dock, and when its turn comes and it drives there
	Arrive, Leave float64 // s
	Enough        float64 // s, the earliest time at which the robot may leave
	Level         float64 // the level on leaving
}

const (
	// spareCharge is charged beyond what the tour needs, if there is time.
	spareCharge = 0.1

	// minSurplus is always charged beyond the least that is needed, so that the robot does not turn back.
	minSurplus = 0.01

	// maxTopUp is the highest level that the robot charges to by choice. The last of a charge is slow.
	maxTopUp = 0.9

	// overrun is the seconds by which a stop may end late, and the robot still not be shut in by a door's
	// hours.
	overrun = 300.0

	// An idle spell is spent at the dock if that leaves shortestCharge seconds there, unless the level is
	// at least nearlyFull.
	shortestCharge = 120.0
	nearlyFull     = 0.9
)

// chargeNeed is the charge that is needed from the start of a stop.
type chargeNeed struct {
	next float64 // the charge to reach the dock at the first chance
	all  float64 // the charge to finish the tour and then reach the dock

	margin float64 // as much of Battery.Margin as the battery can hold besides

	// limited means that a load with a limit on its time aboard is carried to the stop. The robot charges
	// before it picks such a load up, and on the way only in time that it would spend waiting.
	limited bool
}

func (b *Battery) serviceDrain(s *Stop) float64 {
	return b.Driving*s.Driven + b.Standing*(s.Service-s.Driven)
}

func (t *Tour) chargeNeeds() []chargeNeed {
	w, b := t.world, t.world.Battery
	needs := make([]chargeNeed, len(t.stops))
	if t.uses.timeAboard {
		for _, r := range t.rides() {
			for i := r.from + 1; i <= r.to; i++ {
				needs[i].limited = true
			}
		}
	}

	for i := len(t.stops) - 1; i >= 0; i-- {
		s := &t.stops[i]
		way := w.nearestDock(s.at, s.free)
		home := b.Driving * (way.moving() + b.Docking)
		if way.Varies && !s.job.Required &&
			!b.IgnoreHours { // the robot cannot charge while a door's hours shut it in
			home += b.Standing * w.nearestDock(s.at, s.free+overrun).Wait
		}
		after := chargeNeed{next: home, all: home}

		if i+1 < len(t.stops) {
			next := &t.stops[i+1]
			between := b.Driving*next.Leg.moving() + b.Standing*max(0, next.Opening()-s.free-next.Leg.Time)
			after.all = between + needs[i+1].all
			if next.Tied || needs[i+1].limited {
				after.next = between + needs[i+1].next
			}
		}
		needs[i].next, needs[i].all = b.serviceDrain(s)+after.next, b.serviceDrain(s)+max(after.all, after.next)
	}
	return needs
}

// planCharging puts a stay at the dock before each stop after which the robot could not reach the dock
// above the reserve, and into idle spells. It delays the stops to suit. It returns the position of the
// first stop that is then infeasible, or feasible.
func (t *Tour) planCharging() (broken int) {
	w, b := t.world, t.world.Battery
	t.backwardPass(true)
	needs := t.chargeNeeds()
	w.Work += 12 * len(t.stops)

	now, at, level := w.Now, w.Start, b.Level
	for i := range t.stops {
		s := &t.stops[i]
		way := w.reach(at, s.Visit, now)
		opens := s.opensFor(now + way.Time)
		idle := max(0, opens-now-way.Time)
		needs[i].margin = w.marginFor(s.Visit, needs[i].next, now)
		short := level-b.Driving*way.moving()-b.Standing*idle-needs[i].next < b.Reserve+needs[i].margin-rounding

		s.Charging = nil
		docked := i == 0 && b.Docked
		if !s.Tied && (short || docked || idle > shortestCharge && level < nearlyFull) {
			stay, onward, enough := t.bestStay(i, needs[i], now, at, level)
			stay.Needed = short
			if !enough {
				return i
			}
			worthwhile := stay.Leave+onward.Time <= opens+rounding &&
				stay.Leave-w.Lead(onward.Time)-stay.Arrive >= shortestCharge
			if short || docked || worthwhile {
				s.Charging, now, at, level, way = &stay, stay.Leave, stay.Dock, stay.Level, onward
			}
		}

		s.Start = s.startAfter(now + way.Time)
		if s.Start > s.closes+rounding {
			return i
		}
		level -= b.Driving*way.moving() + b.Standing*(s.Start-now-way.Time) + b.serviceDrain(s)
		now = s.End()
		if s.Exit != Here {
			at = s.Exit
		}
	}
	return feasible
}

// planStay completes a stay before a stop, for which the robot has arrived with some level. The stay lasts as
// long as that stop needs, and then as long as the rest of the tour can use and has the slack for. A stop
// that is worth more than all the rest does not wait for the extra charge.
func (t *Tour) planStay(
	s *Stop, needs chargeNeed, stay Charging, level float64,
) (_ Charging, onward Leg, enough bool) {
	w, b := t.world, t.world.Battery
	onward = w.reach(stay.Dock, s.Visit, stay.Arrive)
	onward.Time += b.Undocking

	least := b.Reserve + b.Driving*onward.moving() + needs.next
	if least+minSurplus > 1-b.Worn || stay.Arrive > Never {
		return stay, Leg{}, false
	}
	least = min(least+needs.margin, 1-b.Worn-minSurplus)

	reaches := func(target float64) float64 { return stay.Arrive + max(0, min(1, target)-level)/b.Charging }
	wanted := reaches(min(maxTopUp, least-needs.next+needs.all+spareCharge))
	stay.Enough = stay.Arrive
	if level < least {
		stay.Enough = reaches(least + minSurplus)
	}
	if others := s.weight - s.job.weight(); !needs.limited && (others < rounding || others >= s.job.weight()) {
		latest := s.latest
		if span, ok := s.shutAfter(s.startAfter(stay.Enough + onward.Time)); ok {
			latest = min(latest, span.lastBefore()) // extra charge is not worth waiting a span out
		}
		stay.Enough = max(stay.Enough, min(wanted, latest-onward.Time-w.Lead(onward.Time)))
	}
	stay.Leave = max(stay.Enough, s.opensFor(stay.Enough+onward.Time)-onward.Time)
	stay.Level = min(1, level+b.Charging*(stay.Leave-stay.Arrive))
	return stay, onward, true
}
