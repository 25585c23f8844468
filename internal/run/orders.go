package run

import (
	"maps"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

const (
	// An endless run keeps the results of the last maxListed missions that were ordered and have ended, and as
	// many intentions, decisions and breaches.
	maxListed = 200

	// sweepPeriod is how often an endless run forgets.
	sweepPeriod = time.Minute
)

// orders is what the run knows of the missions that the operator orders over the bus.
type orders struct {
	asked map[uint64]local.Message // the requests that await their responses, by exchange

	open  []int // the indices of the missions that are still followed
	ended []int // of those that are only listed, oldest first
	free  []int // of those whose places in the result may be used again
}

// followOrders has the run judge the missions that the operator orders and changes over the bus.
func (r *runner) followOrders() {
	r.orders.asked = map[uint64]local.Message{}
	r.bus.Tap(func(m local.Message) {
		switch body := m.Body.(type) {
		case msgs.AmendRequest:
			if m.From == operatorNode {
				r.tellJudges(body)
			}
		case msgs.SubmitRequest:
			r.orders.asked[m.Exchange] = m
		case msgs.SubmitResponse:
			r.followOrdered(r.orders.asked[m.Exchange], &body)
			delete(r.orders.asked, m.Exchange)
		}
	})
	if r.Endless {
		r.bus.Port("scenario").Every(sweepPeriod, r.sweep)
	}
}

// followOrdered follows each mission that a request has created. It sends the same goal again.
func (r *runner) followOrdered(request local.Message, response *msgs.SubmitResponse) {
	var goals []msgs.MissionGoal
	if response.Refusal != "" || cbor.Unmarshal(request.Body.(msgs.SubmitRequest).Goals, &goals) != nil {
		return
	}
	for i, goal := range goals {
		if !response.Created[i] {
			continue
		}
		index, err := r.addMission(goal, request.Time)
		if err != nil {
			continue // the deliberator has made the same checks
		}
		r.orders.open = append(r.orders.open, index)
		if record := &response.Missions[i]; record.Status != "" {
			r.end(index, msgs.MissionResult{Status: record.Status, Reason: record.Reason, Quality: record.Quality})
		}
	}
}

// sweep forgets all but the results of the ordered missions that have ended, and in time those too.
func (r *runner) sweep() {
	o, u, now := &r.orders, &r.user, r.bus.Now()
	gone := map[int]bool{}
	o.open = slices.DeleteFunc(o.open, func(index int) bool {
		m := &r.result.Missions[index]
		gone[index] = m.Status != "" && m.Finished < (now-sweepPeriod).Seconds()
		if gone[index] {
			delete(u.judges, r.id(index))
			r.scenario.Missions[index] = scenario.Mission{}
			o.ended = append(o.ended, index)
		}
		return gone[index]
	})
	u.released = slices.DeleteFunc(u.released, func(index int) bool { return gone[index] })
	maps.DeleteFunc(r.teamMissions, func(_ string, t *teamMission) bool { return gone[t.index] })
	maps.DeleteFunc(o.asked, func(_ uint64, m local.Message) bool { return now-m.Time > sweepPeriod })

	if excess := len(o.ended) - maxListed; excess > 0 {
		o.free, o.ended = append(o.free, o.ended[:excess]...), o.ended[excess:]
	}
	r.result.Intentions, r.result.Decisions = latest(r.result.Intentions), latest(r.result.Decisions)
	r.result.Breaches = latest(r.result.Breaches)
}

func latest[T any](list []T) []T { return slices.Delete(list, 0, max(0, len(list)-maxListed)) }
