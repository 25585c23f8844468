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

	// followRate is how many missions of large batches the run begins to follow in one cycle.
	followRate = 100
)

// orders is what the run knows of the missions that the operator orders over the bus.
type orders struct {
	asked map[uint64]local.Message // the requests that await their responses, by exchange
	queue []ordered                // the missions that are yet to be followed

	open  []int // the indices of the missions that are still followed
	ended []int // of those that are only listed, oldest first
	free  []int // of those whose places in the result may be used again
}

// ordered is a mission that a request has created.
type ordered struct {
	goal   msgs.MissionGoal
	at     time.Duration
	record *msgs.MissionRecord // as in the response
}

// followOrders has the run judge the missions that the operator orders and changes over the bus.
func (r *runner) followOrders() {
	r.orders.asked = map[uint64]local.Message{}
	r.bus.Tap(func(m local.Message) {
		switch body := m.Body.(type) {
		case msgs.AmendRequest:
			r.followNow(body.Mission)
			if m.From == operatorNode {
				r.tellJudges(body)
			}
		case msgs.Decision:
			r.followNow(body.Mission)
		case msgs.Move:
			if body.Kind != msgs.MoveTake {
				r.followNow(body.ID)
			}
		case msgs.SubmitRequest:
			r.orders.asked[m.Exchange] = m
		case msgs.SubmitResponse:
			r.followOrdered(r.orders.asked[m.Exchange], &body)
			delete(r.orders.asked, m.Exchange)
		}
	})
	r.bus.Port("scenario").Every(msgs.Cycle, func() { r.followQueued(followRate) })
	if r.Endless {
		r.bus.Port("scenario").Every(sweepPeriod, r.sweep)
	}
}

// followOrdered follows each mission that a request has created. Those of a large batch are queued, since
// they would hold up a cycle.
func (r *runner) followOrdered(request local.Message, response *msgs.SubmitResponse) {
	var goals []msgs.MissionGoal
	asked, known := request.Body.(msgs.SubmitRequest) // it is forgotten if a disk has long held it up
	if !known || response.Refusal != "" || cbor.Unmarshal(asked.Goals, &goals) != nil {
		return
	}
	for i, goal := range goals {
		switch o := (ordered{goal, request.Time, &response.Missions[i]}); {
		case !response.Created[i]:
		case len(goals) <= followRate || o.record.Status != "" || o.record.Step != "":
			r.follow(o)
		default:
			r.orders.queue = append(r.orders.queue, o)
		}
	}
}

// followQueued follows up to a number of the missions that are queued.
func (r *runner) followQueued(most int) {
	for o := &r.orders; most > 0 && len(o.queue) > 0; most-- {
		next := o.queue[0]
		o.queue[0], o.queue = ordered{}, o.queue[1:]
		r.follow(next)
	}
}

// followNow follows the queued missions of an id or a name, because something is happening to them.
func (r *runner) followNow(mention string) {
	for {
		queue := r.orders.queue
		i := slices.IndexFunc(queue, func(o ordered) bool {
			return o.goal.ID == mention || o.goal.Name == mention
		})
		if i < 0 {
			return
		}
		next := queue[i]
		r.orders.queue = slices.Delete(queue, i, i+1)
		r.follow(next)
	}
}

// follow follows a mission that has been ordered. It sends the same goal again.
func (r *runner) follow(o ordered) {
	index, err := r.addMission(o.goal, o.at)
	if err != nil {
		return // the deliberator has made the same checks
	}
	r.orders.open = append(r.orders.open, index)
	if m := o.record; m.Status != "" {
		r.end(index, msgs.MissionResult{Status: m.Status, Reason: m.Reason, Quality: m.Quality})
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
