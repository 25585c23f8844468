// Package travel is the deliberator's cost model: how long journeys are expected
// to take. It starts from the navigator's estimates, corrects them by experience,
// and guesses from straight lines where it has none. It knows no mission.
package travel

import (
	"math"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
)

// Robot is the number of wherever the robot is.
const Robot = 0

const (
	// maxRows places have their estimates kept. One more clears them all.
	maxRows = 512

	// firstWinding is how much longer than the straight line a way is taken to
	// be, until the navigator has described some.
	firstWinding = 1.4

	// hope is the most of its estimate that a journey takes, if all goes well.
	hope = 0.85
)

// Table holds the journeys between numbered places.
type Table struct {
	Experience

	// Optimistic has all that was found shut be open, and journeys go well.
	Optimistic bool

	numbers map[msgs.Place]int
	places  []place
	rows    int
	speed   float64
	winding average // seconds for each metre of straight line

	at      int // the place that the robot is known to be at, or Robot
	heading int // and that which it is driving to
	way     msgs.WaySummary
	stretch float64 // of the way in hand, by poor adequacy
}

type place struct {
	msgs.Place
	legs     []*leg // from here, by their ends
	known    bool   // the navigator has told of a way to it
	shutOut  time.Duration
	ruledOut string
}

type leg struct {
	msgs.LegEstimate
	pace average // what it took for each second of its estimate
}

// New returns a table for a robot with a top speed in m/s.
func New(speed float64) *Table {
	t := &Table{Experience: newExperience(), speed: speed, winding: average{firstWinding / speed, 1}}
	t.Forget()
	return t
}

// Forget drops all places, whose numbers then mean nothing.
func (t *Table) Forget() {
	t.numbers, t.places, t.rows = map[msgs.Place]int{}, []place{{}}, 0
	t.at, t.heading = Robot, Robot
}

// Size returns how many places it has numbered.
func (t *Table) Size() int { return len(t.places) }

// Number returns that of a place.
func (t *Table) Number(p msgs.Place) int {
	number, ok := t.numbers[p]
	if !ok {
		number = len(t.places)
		t.numbers[p], t.places = number, append(t.places, place{Place: p})
	}
	return number
}

// Place returns the place that has a number.
func (t *Table) Place(number int) msgs.Place { return t.places[number].Place }

// Locate says where the robot is, and which place it has arrived at, or Robot.
// Once it has moved, the estimates from where it was are dropped.
func (t *Table) Locate(position geom.Point, at int) {
	const moved = 1.0 // m

	robot := &t.places[Robot]
	if position.Distance(geom.Point{X: robot.X, Y: robot.Y}) > moved {
		robot.X, robot.Y, robot.legs = position.X, position.Y, nil
	}
	t.at, t.heading = at, Robot
}

// Drive gives the navigator's word on the journey in hand. Adequacy below what
// the map expects of the way lengthens it, by up to as much again.
func (t *Table) Drive(to int, status msgs.NavigatorStatus) {
	const stopping = 1.0 // s, which the time to go leaves out

	if geom.Finite(status.TimeToGo) && status.Goodness > 0 {
		t.heading = to
		t.way = msgs.WaySummary{Possible: true, Time: status.TimeToGo + stopping, Goodness: status.Goodness,
			Distance: status.DistanceToGo}
		t.stretch = 2 - min(1, status.Adequacy/status.Goodness)
	}
}

// SetBlockedFor says for how long a place has been unreachable.
func (t *Table) SetBlockedFor(number int, span time.Duration) { t.places[number].shutOut = span }

// Question returns the leg to ask the navigator about.
func (t *Table) Question(from, to int) msgs.Leg {
	if from == Robot {
		return msgs.Leg{FromRobot: true, End: t.Place(to)}
	}
	return msgs.Leg{Start: t.Place(from), End: t.Place(to)}
}

// Inform takes the navigator's estimate of a leg.
func (t *Table) Inform(question msgs.Leg, estimate msgs.LegEstimate) {
	from, to := Robot, t.Number(question.End)
	if question.FromRobot {
		t.places[to].ruledOut = estimate.RuledOut
	} else {
		from = t.Number(question.Start)
	}
	t.places[to].known = true

	l := t.find(from, to)
	if l == nil {
		l = t.make(from, to)
		if straight := t.straight(from, to); estimate.Direct.Possible && straight > 2 {
			t.winding.take(estimate.Direct.Time/straight, 100)
		}
	}
	l.LegEstimate = estimate
}

// Reopen takes in that an obstruction has gone.
func (t *Table) Reopen(obstruction string) {
	for _, p := range t.places {
		for _, l := range p.legs {
			if l != nil && l.Obstruction == obstruction {
				l.Obstruction = ""
			}
		}
	}
}

func (t *Table) find(from, to int) *leg {
	if legs := t.places[from].legs; to < len(legs) {
		return legs[to]
	}
	return nil
}

func (t *Table) make(from, to int) *leg {
	if t.places[from].legs == nil && from != Robot {
		if t.rows++; t.rows > maxRows {
			for i := Robot + 1; i < len(t.places); i++ {
				t.places[i].legs = nil
			}
			t.rows = 1
		}
	}

	p := &t.places[from]
	p.legs = append(p.legs, make([]*leg, max(0, to+1-len(p.legs)))...)
	p.legs[to] = &leg{}
	return p.legs[to]
}

func (t *Table) straight(from, to int) float64 {
	dx, dy := t.places[from].X-t.places[to].X, t.places[from].Y-t.places[to].Y
	return math.Sqrt(dx*dx + dy*dy)
}

// Has reports whether the navigator has told of a leg, either way.
func (t *Table) Has(from, to int) bool { return t.best(from, to) != nil }

// Known reports whether it has told of any way to a place.
func (t *Table) Known(number int) bool { return number == schedule.Here || t.places[number].known }

// RuledOut says why the map has no way to a place, if the navigator has said so.
func (t *Table) RuledOut(p msgs.Place) string {
	if number, ok := t.numbers[p]; ok {
		return t.places[number].ruledOut
	}
	return ""
}

// Prospect returns the navigator's estimate for going to a place now.
func (t *Table) Prospect(p msgs.Place) msgs.LegEstimate {
	if l := t.best(Robot, t.Number(p)); l != nil {
		return l.LegEstimate
	}
	return msgs.LegEstimate{}
}

func (t *Table) best(from, to int) *leg {
	if l := t.find(from, to); l != nil {
		return l
	}
	if from == Robot {
		from = t.at
	}
	if l := t.find(from, to); l != nil {
		return l
	}
	return t.find(to, from)
}
