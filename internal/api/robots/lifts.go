package robots

import (
	"cmp"
	"maps"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/bus"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/msgs"
)

// lifts keeps what each lift last said, unless that was over silentAfter ago.
type lifts struct {
	heard atomic.Pointer[map[string]msgs.LiftState] // never changed in place
}

func (l *lifts) follow(port bus.Port) {
	states, heardAt := map[string]msgs.LiftState{}, map[string]time.Duration{}
	msgs.LiftTopic.Subscribe(port, func(state msgs.LiftState) {
		heardAt[state.Name] = port.Now()
		if states[state.Name] != state {
			states[state.Name] = state
			l.heard.Store(new(maps.Clone(states)))
		}
	})
	port.Every(time.Second, func() {
		for name, at := range heardAt {
			if port.Now()-at >= silentAfter {
				delete(states, name)
				delete(heardAt, name)
				l.heard.Store(new(maps.Clone(states)))
			}
		}
	})
}

// Lifts returns the site's lifts.
func (w *Watch) Lifts() (all []v1.Lift) {
	heard := *cmp.Or(w.lifts.heard.Load(), new(map[string]msgs.LiftState))
	for _, name := range w.Site().LiftNames() {
		s := heard[name]
		all = append(all,
			v1.Lift{Name: name, Service: cmp.Or(s.Service, v1.Silent), Floor: s.Floor, Open: s.Open,
				Holder: s.Holder})
	}
	return all
}
