package schedule

import "slices"

// Leg is a journey.
type Leg struct {
	Time   float64 // as expected; infinite if there is no way
	Worse  float64 // what is added to that, for a poor way, when orders are compared
	Varies bool    // with the time of setting off
}

// World is what tours are timed in. After a change to it, or to a job's Due,
// a tour needs Mend.
type World struct {
	Now   float64 // when the robot is free
	Start int     // and where

	// Travel returns a journey between two places that differ.
	Travel func(from, to int, at float64) Leg

	Doubt float64 // s² of variance for each second of travel
	Pause float64 // the time to think before each visit that is not tied

	Battery *Battery // nil if it sets no limit

	// Held is the step of a job that the robot is committed to. A tour that opens
	// with another counts as finishing Loyalty later.
	Held     *Job
	HeldStep int
	Loyalty  float64

	// Work is the steps that have been taken so far.
	Work int

	weight, least float64 // the sum of the jobs' worths, and the least of them
	marks         uint64

	memos []memo
	epoch uint32
}

// memo is a leg that has been worked out. A few thousand are kept, by their ends.
type memo struct {
	epoch       uint32
	from, to    int32
	time, worse float64
}

const memoBits = 7 // of each end

// Reconsider says that Travel may now give other answers.
func (w *World) Reconsider() { w.epoch++ }

// Weigh tells the world of all the jobs, in a tour or not.
func (w *World) Weigh(jobs []*Job) {
	w.weight, w.least = 0, 0
	for _, j := range jobs {
		w.Count(j)
	}
}

// Count tells it of one more.
func (w *World) Count(j *Job) {
	if w.weight += j.Worth; w.least == 0 || j.Worth < w.least {
		w.least = j.Worth
	}
}

// MinWorth returns that of any job.
func (w *World) MinWorth() float64 { return w.least }

// Lead returns how early to set off on a journey, when waiting costs nothing.
func (w *World) Lead(journey float64) float64 {
	const spare = 0.2 // of the journey
	return spare*journey + 2*margin(w.Doubt*journey)
}

// Holds reports whether a visit is the one that the robot is committed to.
func (w *World) Holds(v *Visit) bool { return v.job == w.Held && slices.Contains(v.Steps, w.HeldStep) }

func (w *World) mark() uint64 {
	w.marks++
	return w.marks
}

func (w *World) travel(from, to int, at float64) Leg {
	if from == to || to == Here {
		return Leg{}
	}
	if w.memos == nil {
		w.memos = make([]memo, 1<<(2*memoBits))
	}

	const mask = 1<<memoBits - 1
	m := &w.memos[(from&mask)<<memoBits|to&mask]
	if m.epoch == w.epoch && m.from == int32(from) && m.to == int32(to) {
		return Leg{Time: m.time, Worse: m.worse}
	}

	w.Work += 4
	leg := w.Travel(from, to, at)
	if !leg.Varies {
		*m = memo{w.epoch, int32(from), int32(to), leg.Time, leg.Worse}
	}
	return leg
}

// reach returns the way to a visit, with the pause before it.
func (w *World) reach(from int, v *Visit, at float64) Leg {
	leg := w.travel(from, v.Place, at)
	if !v.Tied {
		leg.Time += w.Pause
	}
	return leg
}
