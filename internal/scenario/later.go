package scenario

import (
	"maps"
	"slices"
	"time"
)

// From returns what is left of the scenario at a later time of day, as a scenario that starts then. The world
// keeps its times of day. What lasts, such as a shut door, is in force from the start. What happens once,
// such as a kill, is dropped if it is over. A mission's own durations still count from the start of its list.
func (s *Scenario) From(now time.Time) *Scenario {
	gone := now.Sub(s.Start())
	if gone <= 0 {
		return s
	}
	c := *s
	c.Starts, c.Missions, c.World = now, slices.Clone(s.Missions), s.World.after(gone)
	for i := range c.Missions {
		if m := &c.Missions[i]; m.ReleaseAt != "" {
			m.Release = max(0, m.Release-gone)
		}
	}
	return &c
}

// after returns the world with its times counted from some way into the run.
func (w World) after(gone time.Duration) World {
	shift := func(times ...*time.Duration) {
		for _, t := range times {
			if *t != Never {
				*t -= gone
			}
		}
	}
	toCome := func(at *time.Duration) bool { shift(at); return *at >= 0 }

	w.Carries = edited(w.Carries, func(c *Carry) bool { return toCome(&c.At) })
	w.Kills = edited(w.Kills, func(k *Kill) bool { return toCome(&k.At) })
	w.Operations = edited(w.Operations, func(o *Operation) bool { return toCome(&o.At) })

	w.Events = edited(w.Events, func(e *DoorEvent) bool { shift(&e.At); return true })
	w.Spins = edited(w.Spins, func(s *Spin) bool { shift(&s.At); return s.At+s.Lasts > 0 })
	w.Radio.Partitions = edited(w.Radio.Partitions, func(p *Partition) bool { shift(&p.At); return true })
	w.Obstacles = edited(w.Obstacles, func(o *Obstacle) bool { shift(&o.Appears, &o.Vanishes); return true })
	w.People = edited(w.People, func(p *Person) bool {
		shift(&p.Appears, &p.Vanishes)
		p.Track = edited(p.Track, func(s *Sighting) bool { shift(&s.Time); return true })
		return true
	})
	w.Lifts = maps.Clone(w.Lifts)
	for name, lift := range w.Lifts {
		lift.Faults = edited(lift.Faults, func(f *LiftFault) bool { shift(&f.At, &f.Until); return true })
		w.Lifts[name] = lift
	}
	shift(&w.Clock.Until, &w.Sensing.BlindFrom, &w.Sensing.BlindUntil)
	return w
}

// edited returns copies of the items that edit keeps, as it has changed them.
func edited[T any](items []T, edit func(*T) (keep bool)) (kept []T) {
	for _, item := range items {
		if edit(&item) {
			kept = append(kept, item)
		}
	}
	return kept
}
