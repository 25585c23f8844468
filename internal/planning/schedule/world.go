package schedule

import "slices"

// Leg is a journey between two places.
type Leg struct {
	Time    float64 // s, the expected duration; infinite if there is no way
	Wait    float64 // s, the part of Time that is spent waiting for a way to open; it is finite
	Penalty float64 // s, a penalty for a poor way, which is added to the duration when orders are compared
	Varies  bool    // the duration depends on the time of setting off
}

// moving returns the seconds of a leg that use charge. While it waits, the robot can break off to charge.
func (l Leg) moving() float64 { return l.Time - l.Wait }

// World is what tours are timed in. After a change to it, or to a job's Due,
// a tour needs Mend.
type World struct {
	Now   float64 // s, when the robot is next free
	Start int     // the place at which the robot is next free

	// Travel returns the journey between two different places, for a time of setting off.
	Travel func(from, to int, at float64) Leg

	VarianceRate float64 // s² of variance for each second of travel
	Pause        float64 // s, the time to think before each visit that is not tied

	Battery *Battery // nil if charge sets no limit

	Capacity float64 // the room for loads; 0 is no limit
	Aboard   float64 // the room in use at Now, also by loads of jobs that are in no tour

	// Held and HeldStep are the job and the step that the robot is committed to.
	Held     *Job
	HeldStep int

	// SwitchPenalty is the delay, in seconds, that is added to a tour which does not open with the held step.
	SwitchPenalty float64

	// Work counts the steps of computation so far.
	Work int

	weight, minWorth float64 // the summed worth of the jobs that are not provisional, and the lowest worth
	marks            uint64  // the latest mark

	legCache []cachedLeg
	epoch    uint32 // the generation of the cache; older entries are stale
}

// cachedLeg is an entry in a direct-mapped cache of legs, which is indexed by the two ends of a leg.
type cachedLeg struct {
	epoch               uint32
	from, to            int32
	time, wait, penalty float64
}

const cacheBits = 7 // the low bits of each end that index the cache

// ClearLegCache empties the cache of legs. Call it when Travel may give other answers.
func (w *World) ClearLegCache() { w.epoch++ }

// Weigh tells the world the worths of all the jobs, whether they are in a tour or not.
func (w *World) Weigh(jobs []*Job) {
	w.weight, w.minWorth = 0, 0
	for _, j := range jobs {
		w.Count(j)
	}
}

// Count tells the world the worth of one more job.
func (w *World) Count(j *Job) {
	if !j.Provisional {
		w.weight += j.Worth
	}
	if w.minWorth == 0 || j.Worth < w.minWorth {
		w.minWorth = j.Worth
	}
}

// MinWorth returns the lowest worth of any job.
func (w *World) MinWorth() float64 { return w.minWorth }

// Lead returns how many seconds early to set off on a journey of some seconds, when waiting costs
// nothing.
func (w *World) Lead(journey float64) float64 {
	const spare = 0.2 // a share of the journey
	return spare*journey + 2*margin(w.VarianceRate*journey)
}

// Holds reports whether a visit has the step that the robot is committed to.
func (w *World) Holds(v *Visit) bool { return v.job == w.Held && slices.Contains(v.Steps, w.HeldStep) }

// mark returns a new number. A pass over the stops stamps it on jobs, to see each job once without a set.
func (w *World) mark() uint64 {
	w.marks++
	return w.marks
}

func (w *World) travel(from, to int, at float64) Leg {
	if from == to || to == Here {
		return Leg{}
	}
	if w.legCache == nil {
		w.legCache = make([]cachedLeg, 1<<(2*cacheBits))
	}

	const mask = 1<<cacheBits - 1
	m := &w.legCache[(from&mask)<<cacheBits|to&mask]
	if m.epoch == w.epoch && m.from == int32(from) && m.to == int32(to) {
		return Leg{Time: m.time, Wait: m.wait, Penalty: m.penalty}
	}

	w.Work += 4
	leg := w.Travel(from, to, at)
	if !leg.Varies {
		*m = cachedLeg{w.epoch, int32(from), int32(to), leg.Time, leg.Wait, leg.Penalty}
	}
	return leg
}

// reach returns the leg to a visit, including the pause before it.
func (w *World) reach(from int, v *Visit, at float64) Leg {
	leg := w.travel(from, v.Place, at)
	if !v.Tied {
		leg.Time += w.Pause
	}
	return leg
}
