package schedule

// Battery is the charge that a tour may use, in shares of a full one.
type Battery struct {
	Level, Reserve              float64
	Worn                        float64 // so much of a full charge can no longer be had
	Driving, Standing, Charging float64 // a second

	Dock               int
	Docking, Undocking float64 // s
	Docked             bool
}

// Charging is a stay at the dock before a stop.
type Charging struct {
	Arrive, Leave float64
	Enough        float64 // the robot cannot leave before then
	Level         float64 // on leaving
}

const (
	// spare is charged beyond what the tour needs, if there is time.
	spare = 0.1

	// beyond is always charged past the least, so that the robot does not turn back.
	beyond = 0.01

	// full is as far as charging goes by choice. The last of a charge is slow.
	full = 0.9

	// An idle spell is spent at the dock if that leaves shortestCharge there,
	// unless the battery is nearlyFull.
	shortestCharge = 120.0
	nearlyFull     = 0.9
)

// appetite is the charge that is needed from the start of a stop.
type appetite struct {
	next float64 // to get to the dock at the first chance
	all  float64 // to get there at the end of the tour
}

func (b *Battery) serving(s *Stop) float64 {
	return b.Driving*s.Driven + b.Standing*(s.Service-s.Driven)
}

func (t *Tour) appetites() []appetite {
	w, b := t.world, t.world.Battery
	appetites := make([]appetite, len(t.stops))

	for i := len(t.stops) - 1; i >= 0; i-- {
		s := &t.stops[i]
		home := b.Driving * (w.travel(s.at, b.Dock, s.free).Time + b.Docking)
		after := appetite{home, home}

		if i+1 < len(t.stops) {
			next := &t.stops[i+1]
			between := b.Driving*next.Leg.Time + b.Standing*max(0, next.Opens-s.free-next.Leg.Time)
			if after.all = between + appetites[i+1].all; next.Tied {
				after.next = between + appetites[i+1].next
			}
		}
		appetites[i] = appetite{b.serving(s) + after.next, b.serving(s) + max(after.all, after.next)}
	}
	return appetites
}

// planCharging puts a stay at the dock before each stop from which the robot
// could not get there above the reserve, and into idle spells. It delays the
// stops to suit, and returns the first that is then infeasible, or whole.
func (t *Tour) planCharging() (broken int) {
	w, b := t.world, t.world.Battery
	t.reckon(true)
	appetites := t.appetites()
	w.Work += 12 * len(t.stops)

	now, at, level := w.Now, w.Start, b.Level
	for i := range t.stops {
		s := &t.stops[i]
		way := w.reach(at, s.Visit, now).Time
		idle := max(0, s.Opens-now-way)
		short := level-b.Driving*way-b.Standing*idle-appetites[i].next < b.Reserve-rounding

		s.Charging = nil
		docked := i == 0 && b.Docked
		if !s.Tied && (short || docked || idle > shortestCharge && level < nearlyFull) {
			stay, onward, enough := t.stay(s, appetites[i], now, at, level, docked)
			if !enough {
				return i
			}
			worthwhile := stay.Leave+onward <= s.Opens+rounding &&
				stay.Leave-w.Lead(onward)-stay.Arrive >= shortestCharge
			if short || docked || worthwhile {
				s.Charging, now, at, level, way = &stay, stay.Leave, b.Dock, stay.Level, onward
			}
		}

		if s.Start = max(now+way, s.Opens); s.Start > s.closes+rounding {
			return i
		}
		level -= b.Driving*way + b.Standing*(s.Start-now-way) + b.serving(s)
		if now = s.End(); s.Exit != Here {
			at = s.Exit
		}
	}
	return whole
}

// stay plans a stay at the dock before a stop. It is as long as that stop needs,
// and then as long as the rest of the tour can use and has the slack for. A stop
// that is worth more than all the rest does not wait for that.
func (t *Tour) stay(
	s *Stop, needs appetite, now float64, at int, level float64, docked bool,
) (stay Charging, onward float64, enough bool) {
	w, b := t.world, t.world.Battery
	stay.Arrive = now
	if !docked {
		stay.Arrive += w.travel(at, b.Dock, now).Time + b.Docking
	}
	level -= b.Driving * (stay.Arrive - now)
	onward = b.Undocking + w.reach(b.Dock, s.Visit, stay.Arrive).Time

	least := b.Reserve + b.Driving*onward + needs.next
	if least+beyond > 1-b.Worn || stay.Arrive > Never {
		return stay, 0, false
	}

	reaches := func(target float64) float64 { return stay.Arrive + max(0, min(1, target)-level)/b.Charging }
	wanted := reaches(min(full, least-needs.next+needs.all+spare))
	if stay.Enough = stay.Arrive; level < least {
		stay.Enough = reaches(least + beyond)
	}
	if others := s.weight - s.job.Worth; others < rounding || others >= s.job.Worth {
		stay.Enough = max(stay.Enough, min(wanted, s.latest-onward-w.Lead(onward)))
	}
	stay.Leave = max(stay.Enough, s.Opens-onward)
	stay.Level = min(1, level+b.Charging*(stay.Leave-stay.Arrive))
	return stay, onward, true
}
