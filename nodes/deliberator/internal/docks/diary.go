package docks

import (
	"cmp"
	"slices"

	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/berths"
)

const (
	// maxBookings is how many of its coming stays a robot tells the team of.
	maxBookings = 4

	// handOver is the seconds that it takes a robot to hear that a dock is wanted, and to clear it.
	handOver = 10

	// inPossession is when a robot that has a dock counts as having asked for it, in seconds from now. That is
	// before any robot that waits.
	inPossession = -1e7

	// outOfUse is the seconds for which a dock is expected to stay under a robot that is halted there.
	outOfUse = 3600
)

// Diary holds the bookings of docks: this robot's for the team, and the team's for the scheduler.
type Diary struct {
	berths *berths.Register
	stays  []stay
}

// stay is a charge in this robot's timetable. Its times are the scheduler's seconds.
type stay struct {
	dock                 msgs.Place
	asked, setOff, until float64
	next                 bool // it comes before the first stop
}

// Book takes in the timetable. Only the time that the work needs is booked, since a robot with charge to
// spare makes room.
func (d *Diary) Book(stops []schedule.Stop) {
	d.stays = d.stays[:0]
	for i := 0; i < len(stops) && len(d.stays) < maxBookings; i++ {
		if c := stops[i].Charging; c != nil && c.Enough > c.Arrive {
			dock := d.berths.Beliefs.Travel.Place(c.Dock)
			d.stays = append(d.stays, stay{dock, c.Asked, c.SetOff, c.Enough, i == 0})
		}
	}
}

// charging reports whether the timetable starts with a charge that is not over.
func (d *Diary) charging() bool {
	return len(d.stays) > 0 && d.stays[0].next && d.stays[0].until > d.berths.Beliefs.Now().Seconds()
}

// bookings returns this robot's bookings, given the least stay at any dock that it has now.
func (d *Diary) bookings(present msgs.Booking) (all []msgs.Booking) {
	now, stays := d.berths.Beliefs.Now().Seconds(), d.stays
	if present.Dock.Name != "" {
		if len(stays) > 0 && stays[0].next {
			present.Takes, stays = max(0, stays[0].until-now), stays[1:]
		}
		present.Asked = inPossession
		all = append(all, present)
	}
	for _, s := range stays {
		all = append(all, msgs.Booking{Dock: s.dock, Asked: s.asked - now, Takes: s.until - s.setOff})
	}
	return all
}

// Dock describes a dock to the scheduler, with the other robots' bookings one after another.
func (d *Diary) Dock(place msgs.Place) schedule.Dock {
	b := d.berths.Beliefs
	var asked []msgs.Booking
	for m := range d.berths.Mates {
		for _, booking := range m.Bookings {
			if d.berths.Clash(m, booking.Dock, place) {
				booking.Asked += m.HeardAt.Seconds()
				asked = append(asked, booking)
			}
		}
		if d.berths.Occupies(m, place) && !b.Halted() {
			asked = append(asked, msgs.Booking{Asked: inPossession, Takes: outOfUse})
		}
	}
	slices.SortStableFunc(asked, func(x, y msgs.Booking) int { return cmp.Compare(x.Asked, y.Asked) })

	dock, free := schedule.Dock{Place: b.Travel.Number(place)}, b.Now().Seconds()
	for _, booking := range asked {
		free = max(free, booking.Asked) + booking.Takes + handOver
		dock.Bookings = append(dock.Bookings, schedule.Booking{Asked: booking.Asked, Until: free})
	}
	return dock
}
