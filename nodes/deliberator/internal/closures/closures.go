// Package closures keeps the zones, doors and lifts that an operator has closed. They stand on the
// noticeboard, so they outlast a restart and hold for the whole team. It needs neither the time of day nor
// clocks that agree: each robot times a closure from when it hears of it, and the first whose time is up
// takes the notice down.
package closures

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/notices"
)

// Each closure is a notice of its own, so that the end of an old one cannot take a new one down.
const prefix = "closed/"

const maxNameBytes = 400

// closure is the value of a notice.
type closure struct {
	Name  string        `cbor:"Name"`
	By    string        `cbor:"By"`
	Lasts time.Duration `cbor:"Lasts"` // 0 is until it is opened

	// Robot took the order, and Began is when, by that robot's clock.
	Robot string        `cbor:"Robot"`
	Began time.Duration `cbor:"Began"`

	// Day is the time of day of the order, in seconds since 1970. It is 0 unless the clock was synchronised.
	Day float64 `cbor:"Day"`
}

// timed is a closure as this robot has heard of it.
type timed struct {
	closure
	key     string
	heardAt time.Duration
}

// Keeper closes and opens, and tells the opening hours what is closed.
type Keeper struct {
	Robot   string
	Beliefs *beliefs.Beliefs
	Board   *notices.Board

	// OnChange is called when something has been closed or opened.
	OnChange func(event string)

	revision uint64 // the board's, when it was last read
	current  []timed
	ends     map[string]time.Duration // by name, as the hours were last told
}

// Set acts on a request, and says what has been done.
func (k *Keeper) Set(request msgs.CloseRequest) (outcome string, _ error) {
	k.Follow()
	name, known := request.Name, k.Beliefs.Site.Closable()
	_, closed := k.ends[name]
	switch {
	case len(request.By) > maxNameBytes:
		return "", fmt.Errorf("a name has at most %d bytes", maxNameBytes)
	case request.Lasts < 0 || request.Lasts > text.LongestSpan:
		return "", fmt.Errorf("a closure lasts from 0 to %s", text.Span(text.LongestSpan))
	case !closed && !slices.Contains(known, name):
		return "", errors.New(text.Unknown("zone, door or lift", fmt.Sprintf("%.100s", name), known))
	}

	for _, c := range k.current {
		if c.Name == name {
			k.Board.TakeDown(c.key)
		}
	}
	defer k.Follow()
	if request.Open {
		return name + " is open", nil
	}

	now := k.Beliefs.Now()
	k.Board.Post(k.Board.NewKey(prefix+k.Robot+"/", now), closure{
		Name: name, By: cmp.Or(request.By, "an operator"), Lasts: request.Lasts,
		Robot: k.Robot, Began: now, Day: k.trustedDay(),
	})
	if request.Lasts == 0 {
		return name + " is closed until it is opened", nil
	}
	return name + " is closed for " + text.Span(request.Lasts), nil
}

// trustedDay returns the time of day in seconds if the clock is synchronised, and otherwise 0.
func (k *Keeper) trustedDay() float64 {
	if day := k.Beliefs.Day; day.Stamp().Confirmed {
		return day.Seconds()
	}
	return 0
}

// end returns when a closure is over, by the best of the clocks that can tell. None of them ends it early.
func (k *Keeper) end(c *timed) time.Duration {
	began := c.heardAt
	if c.Robot == k.Robot {
		began = min(began, c.Began)
	}
	if day := k.Beliefs.Day; c.Day > 0 && k.trustedDay() > 0 {
		began = min(began, day.At(day.Parse(c.Day)))
	}
	return clock.Deadline(began, c.Lasts)
}

// Follow acts on new notices, and ends the closures whose time is up. It is called every cycle.
func (k *Keeper) Follow() {
	k.read()
	if len(k.current)+len(k.ends) == 0 {
		return
	}

	ends, event := map[string]time.Duration{}, "a closure has ended"
	for i := range k.current {
		c := &k.current[i]
		end := k.end(c)
		if end <= k.Beliefs.Now() {
			k.Board.TakeDown(c.key)
			continue
		}
		ends[c.Name] = max(ends[c.Name], end)
		if _, before := k.ends[c.Name]; !before {
			event = c.By + " has closed " + c.Name
		}
	}
	if !maps.Equal(ends, k.ends) {
		k.ends = ends
		k.Beliefs.Hours.SetClosures(ends)
		k.OnChange(event)
	}
}

// Holds lists the closures.
func (k *Keeper) Holds() (holds []msgs.Hold) {
	for _, c := range k.current {
		end, closed := k.ends[c.Name]
		if closed && !slices.ContainsFunc(holds, func(h msgs.Hold) bool { return h.Name == c.Name }) {
			holds = append(holds, msgs.Hold{Name: c.Name, By: c.By, Until: k.Beliefs.Day.SecondsAt(end)})
		}
	}
	return holds
}

func (k *Keeper) read() {
	if k.revision == k.Board.Revision() {
		return
	}
	k.revision = k.Board.Revision()

	before := k.current
	k.current = nil
	for _, key := range k.Board.Keys(prefix) {
		if i := slices.IndexFunc(before, func(c timed) bool { return c.key == key }); i >= 0 {
			k.current = append(k.current, before[i])
		} else if c, up := notices.Read[closure](k.Board, key); up {
			k.current = append(k.current, timed{c, key, k.Beliefs.Now()})
		}
	}
}
