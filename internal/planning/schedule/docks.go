package schedule

// Dock is a place at which the robot may charge.
type Dock struct {
	Place int

	// Bookings are the stays of other robots, in the order in which they ask for the dock.
	Bookings []Booking
}

// Booking is another robot's stay at a dock. Robots get a dock in the order in which they ask for it.
type Booking struct {
	Asked float64 // s
	Until float64 // s, when the dock is free again
}

// freeFor returns when the dock is free for a robot that asks for it at some time.
func (d *Dock) freeFor(asked float64) (free float64) {
	for _, booking := range d.Bookings {
		if booking.Asked > asked {
			break
		}
		free = booking.Until
	}
	return free
}

// nearestDock returns the journey from a place to the dock that takes the least driving.
func (w *World) nearestDock(from int, at float64) Leg {
	docks := w.Battery.Docks
	nearest := w.travel(from, docks[0].Place, at)
	for i := 1; i < len(docks); i++ {
		if leg := w.travel(from, docks[i].Place, at); leg.moving() < nearest.moving() {
			nearest = leg
		}
	}
	return nearest
}

// marginFor returns as much of the battery's margin as a full charge leaves for a visit that needs some
// charge. So the margin makes no visit impossible.
func (w *World) marginFor(v *Visit, need, at float64) float64 {
	b := w.Battery
	if b.Margin == 0 {
		return 0
	}
	furthest := 0.0
	for i := range b.Docks {
		furthest = max(furthest, w.reach(b.Docks[i].Place, v, at).moving())
	}
	room := 1 - b.Worn - 2*minSurplus - b.Reserve - need - b.Driving*(furthest+b.Undocking)
	return max(0, min(b.Margin, room))
}

// bestStay plans a stay before the stop at a position, at the dock that gets the robot to that stop soonest.
// A dock that the robot reaches above its reserve comes before any other.
func (t *Tour) bestStay(
	position int, needs chargeNeed, now float64, at int, level float64,
) (best Charging, onward Leg, enough bool) {
	w, b, s := t.world, t.world.Battery, &t.stops[position]
	if position == 0 && b.Docked {
		return t.planStay(s, needs, Charging{Dock: b.Docks[0].Place, Asked: now, SetOff: now, Arrive: now}, level)
	}

	asked := now
	if position == 0 {
		asked -= b.Waited
	}
	var bestDeficit, bestReady float64
	for i := range b.Docks {
		arrival, left := w.reachDock(&b.Docks[i], at, asked, now, level)
		stay, leg, possible := t.planStay(s, needs, arrival, left)
		deficit, ready := max(0, b.Reserve-left-rounding), stay.Enough+leg.Time
		if possible && (!enough || deficit < bestDeficit || deficit == bestDeficit && ready < bestReady) {
			best, onward, enough, bestDeficit, bestReady = stay, leg, true, deficit, ready
		}
	}
	return best, onward, enough
}

// reachDock returns the start of a stay, and the level on arrival. The robot waits where it is until its turn
// comes. The others make room before that wait would take it to its reserve.
func (w *World) reachDock(dock *Dock, from int, asked, now, level float64) (stay Charging, left float64) {
	b := w.Battery
	home := w.travel(from, dock.Place, now)
	left = level - b.Driving*(home.moving()+b.Docking)

	wait := max(0, dock.freeFor(asked)-now)
	if spare := max(0, left-b.Reserve-b.Margin/2); b.Standing*wait > spare {
		wait = spare / b.Standing
	}
	stay = Charging{Dock: dock.Place, Asked: asked, SetOff: now + wait}
	stay.Arrive = stay.SetOff + home.Time + b.Docking
	return stay, left - b.Standing*wait
}
