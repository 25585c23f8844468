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

// Robot is the number of the place that stands for wherever the robot is.
const Robot = 0

const (
	// maxRows is how many places have the estimates from them kept. One more place clears them all.
	maxRows = 512

	// initialCircuity is the length of a way divided by the straight line, until the navigator has
	// described some ways.
	initialCircuity = 1.4

	// rideTime is the seconds that a change of floors is guessed to add.
	rideTime = 45

	// bestCaseShare is the greatest share of its estimate that a journey takes if all goes well.
	bestCaseShare = 0.85
)

// Table holds the journeys between numbered places.
type Table struct {
	Experience
	Doors Doors

	// Directed is set if a journey may take another time than the journey back.
	Directed bool

	// Optimistic has Leg assume that every obstruction is open, and that journeys go well.
	Optimistic bool

	// Unobstructed has Leg assume only the first of those.
	Unobstructed bool

	numbers         map[msgs.Place]int
	places          []place
	rows            int     // how many places have estimates from them
	speed           float64 // the robot's top speed, in m/s
	secondsPerMetre average // the time of a way for each metre of straight line

	at          int             // the place that the robot is known to be at, or Robot
	destination int             // the place that the robot is driving to, or Robot
	way         msgs.WaySummary // what is left of the present journey
	slowdown    float64         // the factor by which poor adequacy lengthens the present journey
}

type place struct {
	msgs.Place
	legs       []*leg        // the legs from this place, by the numbers of their ends
	known      bool          // the navigator has told of a way to this place
	blockedFor time.Duration // how long the place has been unreachable
	ruledOut   string        // why the map has no way to the place, if it has none
}

type leg struct {
	msgs.LegEstimate
	pace average // the time that the leg took, divided by its estimate

	rounds map[string]msgs.WaySummary // the ways while doors are outside their hours, by the key of the spell
}

// New returns a table for a robot with a top speed in m/s.
func New(speed float64, doors Doors) *Table {
	t := &Table{
		Experience: newExperience(), Doors: doors, speed: speed, secondsPerMetre: average{initialCircuity / speed,
			1},
	}
	t.Forget()
	return t
}

// Forget drops all places, whose numbers then mean nothing.
func (t *Table) Forget() {
	t.numbers, t.places, t.rows = map[msgs.Place]int{}, []place{{}}, 0
	t.at, t.destination = Robot, Robot
}

// Size returns how many places the table has numbered.
func (t *Table) Size() int { return len(t.places) }

// Number returns the number of a place, and gives a new place the next number.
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

// Locate notes where the robot is, and which place it has arrived at, or Robot. Once the robot has moved, the
// estimates from where it was are dropped.
func (t *Table) Locate(floor string, position geom.Point, at int) {
	const moved = 1.0 // m

	robot := &t.places[Robot]
	if position.Distance(geom.Point{X: robot.X, Y: robot.Y}) > moved || floor != robot.Floor {
		robot.Floor, robot.X, robot.Y, robot.legs = floor, position.X, position.Y, nil
	}
	t.at, t.destination = at, Robot
}

// ObserveStatus takes in the navigator's status on the present journey. Adequacy below what the map expects
// of the way lengthens the journey, by up to as much again.
func (t *Table) ObserveStatus(to int, status msgs.NavigatorStatus) {
	const stopping = 1.0 // s; the time to stop, which the time to go leaves out

	if geom.Finite(status.TimeToGo) && status.Goodness > 0 {
		t.destination = to
		t.way = msgs.WaySummary{Possible: true, Time: status.TimeToGo + stopping, Goodness: status.Goodness,
			Distance: status.DistanceToGo}
		t.slowdown = 2 - min(1, status.Adequacy/status.Goodness)
	}
}

// SetBlockedFor notes for how long a place has been unreachable.
func (t *Table) SetBlockedFor(number int, span time.Duration) { t.places[number].blockedFor = span }

// Request returns the leg to ask the navigator about.
func (t *Table) Request(from, to int) msgs.Leg {
	if from == Robot {
		return msgs.Leg{FromRobot: true, End: t.Place(to)}
	}
	return msgs.Leg{Start: t.Place(from), End: t.Place(to)}
}

// SetEstimate takes in the navigator's estimate of a leg.
func (t *Table) SetEstimate(question msgs.Leg, estimate msgs.LegEstimate) {
	from, to := Robot, t.Number(question.End)
	if question.FromRobot {
		t.places[to].ruledOut = estimate.RuledOut
	} else {
		from = t.Number(question.Start)
	}
	t.places[to].known = true

	l := t.find(from, to)
	if l == nil {
		l = t.addLeg(from, to)
		if straight := t.straight(from, to); estimate.Direct.Possible && straight > 2 {
			t.secondsPerMetre.add(estimate.Direct.Time/straight, 100)
		}
	}
	l.LegEstimate = estimate
}

// Reopen notes that an obstruction has gone.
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

func (t *Table) addLeg(from, to int) *leg {
	if t.places[from].legs == nil && from != Robot {
		t.rows++
		if t.rows > maxRows {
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
	if t.places[from].Floor != t.places[to].Floor {
		return math.Sqrt(dx*dx+dy*dy) + rideTime/t.secondsPerMetre.mean
	}
	return math.Sqrt(dx*dx + dy*dy)
}

// Distance returns the metres between two places: by the navigator's estimate, or else in a straight line.
func (t *Table) Distance(from, to int) float64 {
	if l := t.lookUp(from, to); l != nil && l.Direct.Possible {
		return l.Direct.Distance
	}
	return t.straight(from, to)
}

// Has reports whether the navigator has told of a leg, or of its reverse where that is as good.
func (t *Table) Has(from, to int) bool {
	if t.Directed {
		return t.find(from, to) != nil || from == Robot && t.find(t.at, to) != nil
	}
	return t.lookUp(from, to) != nil
}

// Known reports whether the navigator has told of any way to a place.
func (t *Table) Known(number int) bool { return number == schedule.Here || t.places[number].known }

// RuledOut says why the map has no way to a place, if the navigator has said so.
func (t *Table) RuledOut(p msgs.Place) string {
	if number, ok := t.numbers[p]; ok {
		return t.places[number].ruledOut
	}
	return ""
}

// EstimateTo returns the navigator's estimate for going to a place now.
func (t *Table) EstimateTo(p msgs.Place) msgs.LegEstimate {
	if l := t.lookUp(Robot, t.Number(p)); l != nil {
		return l.LegEstimate
	}
	return msgs.LegEstimate{}
}

// lookUp returns the estimate of a leg, or else one from the place where the robot is, or else one of the
// reverse leg. It returns nil if there is none.
func (t *Table) lookUp(from, to int) *leg {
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
