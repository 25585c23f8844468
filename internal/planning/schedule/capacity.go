package schedule

// cargo is what a tour knows of its loads, besides each stop's level.
type cargo struct {
	ownOnly    bool    // loads of jobs that are not in the tour take up no room
	continuing []*Job  // the jobs that go on after the tour ends, so that their loads stay aboard
	endLevel   float64 // the room in use after the last stop
}

// needsRoom returns the room that must be free when the robot arrives for the visit.
func (v *Visit) needsRoom() float64 { return max(v.Peak, v.Load) }

// picksUp reports whether the visit takes on a load that a later visit is to deliver.
func (v *Visit) picksUp() bool { return v.Load > 0 || v.MaxAboard > 0 }

// hasRoom reports whether a visit can be made with some room in use. A visit that takes nothing on always
// can.
func (w *World) hasRoom(level float64, v *Visit) bool {
	const tolerance = 1e-9 // a share of the capacity, for sums such as 0.1 + 0.2

	need := v.needsRoom()
	return need <= 0 || w.Capacity == 0 || level+need <= w.Capacity*(1+tolerance)
}

// countsLoads reports whether the stops' levels are kept up to date.
func (t *Tour) countsLoads() bool { return t.uses.loads && t.world.Capacity > 0 }

// overloaded reports whether there is no room for the stop at a position.
func (t *Tour) overloaded(position int) bool {
	return t.countsLoads() && !t.world.hasRoom(t.stops[position].level, t.stops[position].Visit)
}

// findLastStops sets the lastStop of each job in the tour.
func (t *Tour) findLastStops() {
	for i := range t.stops {
		t.stops[i].job.lastStop = i
	}
	for _, j := range t.cargo.continuing {
		j.lastStop = len(t.stops)
	}
}

// stow works out the room in use at each stop. It returns the position of the first stop that has no room, or
// feasible.
func (t *Tour) stow() (overloaded int) {
	t.world.Work += 2 * len(t.stops)
	t.findLastStops()

	level := t.world.Aboard
	if t.cargo.ownOnly {
		level = 0
	}
	for i := range t.stops {
		j := t.stops[i].job
		j.carried = j.Aboard
		if t.cargo.ownOnly && j.lastStop == i {
			level += j.Aboard
		}
	}

	overloaded = feasible
	for i := range t.stops {
		s := &t.stops[i]
		s.level = level
		if overloaded == feasible && !t.world.hasRoom(level, s.Visit) {
			overloaded = i
		}

		carried := max(0, s.job.carried+s.Load)
		if s.job.lastStop == i {
			carried = 0
		}
		level += carried - s.job.carried
		s.job.carried = carried
	}
	t.cargo.endLevel = level
	return overloaded
}

// cargoBefore returns the cargo of a tour of only the stops before a position.
func (t *Tour) cargoBefore(position int) cargo {
	c := cargo{ownOnly: t.cargo.ownOnly}
	t.findLastStops()
	for i := range t.stops[:position] {
		if j := t.stops[i].job; j.lastStop >= position {
			c.continuing = append(c.continuing, j)
		}
	}
	return c
}

// levelAt returns the room in use on arrival at a visit that is put in at a position. The visit's job would
// keep a load aboard from the position past, which is after its last stop.
func (t *Tour) levelAt(position, past int, kept float64) float64 {
	level := t.cargo.endLevel
	if position < len(t.stops) {
		level = t.stops[position].level
	}
	if position >= past {
		level += kept
	}
	return level
}

// boundsByRoom narrows the positions for a visit to those at which its job's load leaves room for the other
// stops. It also returns the load that the job has left after its last stop, which is before the position
// past.
func (t *Tour) boundsByRoom(v *Visit, low, high, past int) (_, _ int, kept float64) {
	w := t.world
	if w.Capacity == 0 || !t.uses.loads && v.needsRoom() <= 0 {
		return low, high, 0
	}
	if !t.uses.loads {
		t.uses.loads = true
		t.stow()
	}
	if past == 0 {
		return low, high, 0
	}
	w.Work += len(t.stops) / 2

	if high < past { // the visit's load stays aboard at least until the job's next stop
		for i := high - 1; i >= low && v.Load > 0; i-- {
			if !w.hasRoom(t.stops[i].level+v.Load, t.stops[i].Visit) {
				return i + 1, high, 0
			}
		}
		return low, high, 0
	}

	kept = v.job.Aboard
	for i := range t.stops[:past] {
		if s := &t.stops[i]; s.job == v.job {
			kept = max(0, kept+s.Load)
		}
	}
	for i := past; i < high && kept > 0; i++ {
		if !w.hasRoom(t.stops[i].level+kept, t.stops[i].Visit) {
			return low, i, kept
		}
	}
	return low, high, kept
}
