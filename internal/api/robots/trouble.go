package robots

import (
	"math"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

const (
	// A robot is in trouble once its adequacy has been below poorAdequacy for troubleAfter. The trouble is over
	// once it has been above for recoveredAfter.
	poorAdequacy                 = 0.5
	troubleAfter, recoveredAfter = 10 * time.Second, 5 * time.Second
)

// trouble turns a robot's spells of low adequacy into events.
type trouble struct {
	poor         bool
	since, until time.Duration // when the spell began, and when adequacy was last low
	told         *v1.Event     // nil until the spell has lasted long enough
}

// follow takes in a status. An emergency stop is no trouble, since it has its own events.
func (t *trouble) follow(
	s *site.Site, status *msgs.NavigatorStatus, stopped bool, now time.Duration,
) []v1.Event {
	if status.Adequacy < poorAdequacy && status.Cause != "" && !stopped {
		if !t.poor {
			t.poor, t.since = true, now
		}
		t.until = now
		if t.told != nil || now-t.since < troubleAfter {
			return nil
		}
		t.told = &v1.Event{Type: v1.RobotTrouble, Kind: status.Cause, Text: status.Reason}
		if geom.Finite(status.Uncertainty) || status.Cause == msgs.CauseLost {
			t.told.Where = position(status)
			t.told.Place = nearestPlace(s, t.told.Where)
		}
		return []v1.Event{*t.told}
	}

	if !t.poor || now-t.until < recoveredAfter {
		return nil
	}
	spell := *t
	*t = trouble{}
	if spell.told == nil {
		return nil
	}
	spell.told.Type, spell.told.Seconds = v1.RobotRecovered, round((spell.until - spell.since).Seconds())
	return []v1.Event{*spell.told}
}

func nearestPlace(s *site.Site, where *v1.Position) (name string) {
	nearest := math.Inf(1)
	for _, place := range s.Places {
		if distance := place.At.Distance(geom.Point{X: where.X, Y: where.Y}); place.Floor == where.Floor &&
			distance < nearest {
			name, nearest = place.Name, distance
		}
	}
	return name
}
