package schedule

// Battery models the charge that a tour may use. Levels are shares of a full charge.
type Battery struct {
	Level, Reserve              float64 // the level at World.Now, and the level to stay above
	Worn                        float64 // the share of a full charge that the battery can no longer hold
	Driving, Standing, Charging float64 // the change of level in each second of that activity

	Dock               int     // the place at which the robot charges
	Docking, Undocking float64 // s
	Docked             bool    // the robot is on the dock at World.Now
}

// Charging is a stay at the dock before a stop.
type Charging struct {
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

	// An idle spell is spent at the dock if that leaves shortestCharge seconds there, unless the level is
	// at least nearlyFull.
	shortestCharge = 120.0
	nearlyFull     = 0.9
)

// chargeNeed is the charge that is needed from the start of a stop.
type chargeNeed struct {
	next float64 // the charge to reach the dock at the first chance
	all  float64 // the charge to finish the tour and then reach the dock
}

func (b *Battery) serviceDrain(s *Stop) float64 {
	return b.Driving*s.Driven + b.Standing*(s.Service-s.Driven)
}

func (t *Tour) chargeNeeds() []chargeNeed {
	w, b := t.world, t.world.Battery
	needs := make([]chargeNeed, len(t.stops))

	for i := len(t.stops) - 1; i >= 0; i-- {
		s := &t.stops[i]
		home := b.Driving * (w.travel(s.at, b.Dock, s.free).Time + b.Docking)
		after := chargeNeed{home, home}

		if i+1 < len(t.stops) {
			next := &t.stops[i+1]
			between := b.Driving*next.Leg.Time + b.Standing*max(0, next.Opens-s.free-next.Leg.Time)
			after.all = between + needs[i+1].all
			if next.Tied {
				after.next = between + needs[i+1].next
			}
		}
		needs[i] = chargeNeed{b.serviceDrain(s) + after.next, b.serviceDrain(s) + max(after.all, after.next)}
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
		way := w.reach(at, s.Visit, now).Time
		idle := max(0, s.Opens-now-way)
		short := level-b.Driving*way-b.Standing*idle-needs[i].next < b.Reserve-rounding

		s.Charging = nil
		docked := i == 0 && b.Docked
		if !s.Tied && (short || docked || idle > shortestCharge && level < nearlyFull) {
			stay, onward, enough := t.planStay(s, needs[i], now, at, level, docked)
			if !enough {
				return i
			}
			worthwhile := stay.Leave+onward <= s.Opens+rounding &&
				stay.Leave-w.Lead(onward)-stay.Arrive >= shortestCharge
			if short || docked || worthwhile {
				s.Charging, now, at, level, way = &stay, stay.Leave, b.Dock, stay.Level, onward
			}
		}

		s.Start = max(now+way, s.Opens)
		if s.Start > s.closes+rounding {
			return i
		}
		level -= b.Driving*way + b.Standing*(s.Start-now-way) + b.serviceDrain(s)
		now = s.End()
		if s.Exit != Here {
			at = s.Exit
		}
	}
	return feasible
}

// planStay plans a stay at the dock before a stop. The stay lasts as long as that stop needs, and then as
// long as the rest of the tour can use and has the slack for. A stop that is worth more than all the rest
// does not wait for the extra charge.
func (t *Tour) planStay(
	s *Stop, needs chargeNeed, now float64, at int, level float64, docked bool,
) (stay Charging, onward float64, enough bool) {
	w, b := t.world, t.world.Battery
	stay.Arrive = now
	if !docked {
		stay.Arrive += w.travel(at, b.Dock, now).Time + b.Docking
	}
	level -= b.Driving * (stay.Arrive - now)
	onward = b.Undocking + w.reach(b.Dock, s.Visit, stay.Arrive).Time

	least := b.Reserve + b.Driving*onward + needs.next
	if least+minSurplus > 1-b.Worn || stay.Arrive > Never {
		return stay, 0, false
	}

	reaches := func(target float64) float64 { return stay.Arrive + max(0, min(1, target)-level)/b.Charging }
	wanted := reaches(min(maxTopUp, least-needs.next+needs.all+spareCharge))
	stay.Enough = stay.Arrive
	if level < least {
		stay.Enough = reaches(least + minSurplus)
	}
	if others := s.weight - s.job.Worth; others < rounding || others >= s.job.Worth {
		stay.Enough = max(stay.Enough, min(wanted, s.latest-onward-w.Lead(onward)))
	}
	stay.Leave = max(stay.Enough, s.Opens-onward)
	stay.Level = min(1, level+b.Charging*(stay.Leave-stay.Arrive))
	return stay, onward, true
}
