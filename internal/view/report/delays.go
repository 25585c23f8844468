package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// The kinds of trouble that are no cause of a navigator's, and so have no place.
const (
	stopKind   = "stop"
	silentKind = "silent"
)

// Tally sums up the waits, or the trouble, of one kind at one place.
type Tally struct {
	Spot
	Count          int
	Total, Longest time.Duration
	LongestAt      time.Time // when the longest began; if none has ended, when the last did
	Robots         []string

	// These fields are those of the latest trouble.
	Text  string
	Where *v1.Position
}

// Spot is a kind of waiting or trouble, and its place. The floor is set only for trouble.
type Spot struct{ Kind, Place, Floor string }

// Mean returns the mean time.
func (t *Tally) Mean() time.Duration { return t.Total / time.Duration(max(t.Count, 1)) }

func (t *Tally) begin(e *v1.Event) {
	t.Count++
	if !slices.Contains(t.Robots, e.Robot) {
		t.Robots = append(t.Robots, e.Robot)
	}
	if t.Longest == 0 {
		t.LongestAt = e.At
	}
}

func (t *Tally) lasted(from, to time.Time) {
	span := max(0, to.Sub(from))
	t.Total += span
	if span > t.Longest {
		t.Longest, t.LongestAt = span, from
	}
}

// delays sums up waiting and trouble. A wait belongs to the period in which it ends, and trouble to that in
// which it begins.
type delays struct {
	period          Period
	waits, troubles map[Spot]*Tally
	lasting         map[[2]string]lasting // by robot and kind
}

// lasting is trouble that has begun in the period, and has not ended.
type lasting struct {
	tally *Tally
	since time.Time
}

func newDelays(p Period) *delays {
	return &delays{p, map[Spot]*Tally{}, map[Spot]*Tally{}, map[[2]string]lasting{}}
}

func tallyOf(tallies map[Spot]*Tally, spot Spot) *Tally {
	if tallies[spot] == nil {
		tallies[spot] = &Tally{Spot: spot}
	}
	return tallies[spot]
}

func (d *delays) see(e *v1.Event) {
	began := e.At.Add(-time.Duration(e.Seconds * float64(time.Second)))
	switch e.Type {
	case v1.RobotWaited:
		if d.period.has(e.At) {
			t := tallyOf(d.waits, Spot{Kind: e.Kind, Place: e.Place})
			t.begin(e)
			t.lasted(began, e.At)
		}
	case v1.RobotTrouble:
		d.begin(e, e.Kind)
	case v1.RobotStopped:
		d.begin(e, stopKind)
	case v1.RobotSilent:
		d.begin(e, silentKind)
	case v1.RobotRecovered:
		d.end(e, e.Kind, began)
	case v1.RobotReleased:
		d.end(e, stopKind, time.Time{})
	case v1.RobotHeard:
		d.end(e, silentKind, time.Time{})
	}
}

func (d *delays) begin(e *v1.Event, kind string) {
	key := [2]string{e.Robot, kind}
	if _, repeated := d.lasting[key]; repeated && e.Type != v1.RobotTrouble { // a restart tells of it again
		return
	}
	delete(d.lasting, key)
	if !d.period.has(e.At) {
		return
	}

	spot := Spot{Kind: kind, Place: e.Place}
	if e.Where != nil {
		spot.Floor = e.Where.Floor
	}
	t := tallyOf(d.troubles, spot)
	t.begin(e)
	t.Text, t.Where = e.Text, e.Where
	d.lasting[key] = lasting{t, e.At}
}

// end ends trouble. If the time at which it began is zero, that is the time of its event.
func (d *delays) end(e *v1.Event, kind string, began time.Time) {
	key := [2]string{e.Robot, kind}
	if trouble, known := d.lasting[key]; known {
		trouble.tally.lasted(cmp.Or(began, trouble.since), e.At)
		delete(d.lasting, key)
	}
}

func (d *delays) sorted() (waits, troubles []*Tally) {
	longest := func(a, b *Tally) int {
		return cmp.Or(cmp.Compare(b.Total, a.Total),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Place, b.Place), cmp.Compare(a.Floor, b.Floor))
	}
	commonest := func(a, b *Tally) int { return cmp.Or(cmp.Compare(b.Count, a.Count), longest(a, b)) }
	return slices.SortedFunc(maps.Values(d.waits), longest),
		slices.SortedFunc(maps.Values(d.troubles), commonest)
}
