package servicebench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

const (
	// Of an orderer's requests, batchShare are batches. Of its missions, deliveryShare are deliveries, and
	// cancelShare are cancelled.
	batchShare, deliveryShare, cancelShare = 0.2, 0.3, 0.5

	// An orderer waits for its oldest mission while more than maxOpen are pending.
	maxOpen = 2

	// pollPeriod is how often a client asks again after a mission, or the prompts.
	pollPeriod = 15 * time.Millisecond
)

// orderer is a client that orders missions, cancels some, and waits for their ends. It retries everything.
type orderer struct {
	*client
	record *record
	name   string
	random *rand.Rand
	count  int
	open   []object // its missions that have yet to end, oldest first
}

func pathOf(mission object) string { return fmt.Sprint(api, "/missions/", mission["id"]) }

func idOf(mission object) string { return fmt.Sprint(mission["id"]) }

func (o *orderer) work(ctx context.Context, closing *atomic.Bool) {
	defer o.close()
	for ctx.Err() == nil && (len(o.open) > 0 || !closing.Load()) {
		switch {
		case len(o.open) > maxOpen || closing.Load():
			o.awaitEnd(ctx, o.open[0])
			o.open = o.open[1:]
		case o.random.Float64() < batchShare:
			o.orderBatch(ctx)
		default:
			o.order(ctx)
		}
	}
}

// draw returns a new mission. Each calls the skill stamp once, which may not be repeated.
func (o *orderer) draw() object {
	o.count++
	id, places := fmt.Sprintf("%s-%d", o.name, o.count), o.random.Perm(len(spots))
	from, to := spots[places[0]], spots[places[1]]
	steps := []object{{"goto": from}, {"do": "stamp"}}
	delivery := o.random.Float64() < deliveryShare
	if delivery {
		with := object{"from": from, "to": to, "takes": "2s", "timeout": "10h"}
		steps = append(steps, object{"job": "deliver", "with": with})
	}
	o.record.note(id, func(f *fate) { f.delivery = delivery })
	return object{"id": id, "task": object{"sequence": steps}}
}

func (o *orderer) order(ctx context.Context) {
	mission := o.draw()
	if r, answered := o.request(ctx, "PUT", pathOf(mission), mission); answered && o.expect(r, "an order") {
		o.acknowledged(ctx, mission)
	}
}

// orderBatch orders a few missions at once. If a kill cuts the first attempt off, it may give them up.
func (o *orderer) orderBatch(ctx context.Context) {
	var missions []object
	var ids []string
	for range 2 + o.random.IntN(4) {
		missions = append(missions, o.draw())
		ids = append(ids, idOf(missions[len(missions)-1]))
	}
	o.record.noteBatch(ids)

	body, givesUp := object{"missions": missions}, o.random.IntN(2) == 0
	r, err := o.do(ctx, "POST", api+"/missions", body)
	if err != nil && !errors.Is(err, errDown) {
		o.record.noteCut(1)
		if givesUp {
			return
		}
	}
	answered := true
	if err != nil || r.status == http.StatusServiceUnavailable {
		r, answered = o.request(ctx, "POST", api+"/missions", body)
	}
	if !answered || !o.expect(r, "a batch") {
		return
	}
	if repeats := decoded[v1.Batch](r.body).Repeats; len(repeats) > 0 && len(repeats) < len(ids) {
		o.record.fault(splitBatches, "of the batch %v, a retry found only %v", ids, repeats)
	}
	for _, mission := range missions {
		o.acknowledged(ctx, mission)
	}
}

func (o *orderer) request(ctx context.Context, method, path string, body any) (_ reply, answered bool) {
	r, cut, err := o.insist(ctx, method, path, body)
	if method != "GET" {
		o.record.noteCut(cut)
	}
	return r, err == nil
}

func (o *orderer) expect(r reply, request string) bool {
	if !r.ok() {
		o.record.fault(wrongAnswers, "%s of %s was answered with %s", request, o.name, r)
	}
	return r.ok()
}

// acknowledged notes that the service has taken a mission, and may cancel it.
func (o *orderer) acknowledged(ctx context.Context, mission object) {
	o.record.note(idOf(mission), func(f *fate) { f.acknowledged = true })
	o.open = append(o.open, mission)
	if o.random.Float64() >= cancelShare {
		return
	}

	sleep(ctx, time.Duration(o.random.Float64()*float64(4*pollPeriod)))
	o.record.note(idOf(mission), func(f *fate) { f.cancelSent = true })
	r, answered := o.request(ctx, "DELETE", pathOf(mission), nil)
	if answered && r.status != http.StatusConflict && o.expect(r, "the cancellation of "+idOf(mission)) {
		o.record.noteStatus(decoded[v1.Mission](r.body))
	}
}

// awaitEnd asks after a mission until it has ended, and then orders it again, as a late retry would.
func (o *orderer) awaitEnd(ctx context.Context, mission object) {
	for ended := false; !ended; {
		r, answered := o.request(ctx, "GET", pathOf(mission), nil)
		if r.status == http.StatusNotFound {
			o.record.fault(lostOrders, "%s was acknowledged, and later not known", idOf(mission))
			return
		}
		if !answered || !o.expect(r, "a question") {
			return
		}
		m := decoded[v1.Mission](r.body)
		o.record.noteStatus(m)
		ended = m.Ended() || !sleep(ctx, pollPeriod)
	}

	r, answered := o.request(ctx, "PUT", pathOf(mission), mission)
	if r.status == http.StatusCreated {
		o.record.fault(doneTwice, "%s had ended, and was taken as new", idOf(mission))
	} else if answered && o.expect(r, "a repeat") {
		o.record.noteStatus(decoded[v1.Mission](r.body))
	}
}

// attend plays the staff, who answer every prompt and clear every stranded load.
func attend(ctx context.Context, c *client, record *record) {
	defer c.close()
	for sleep(ctx, pollPeriod) {
		r, _, _ := c.insist(ctx, "GET", api+"/prompts", nil) // with an error there are none
		for _, prompt := range decoded[v1.Page[v1.Prompt]](r.body).Items {
			r, cut, _ := c.insist(ctx, "POST", api+"/prompts/"+url.PathEscape(prompt.ID)+"/answer", object{})
			record.noteCut(cut)
			if r.ok() {
				record.note(prompt.MissionID, func(f *fate) { f.answered = append(f.answered, prompt.ID) })
			}
		}

		r, _, _ = c.insist(ctx, "GET", api+"/loads", nil)
		for _, load := range decoded[v1.Page[v1.Load]](r.body).Items {
			if load.Stranded != "" { // one that stays fails the audit
				_, _, _ = c.insist(ctx, "POST", api+"/loads/"+url.PathEscape(load.ID)+"/clear", object{"went": "A"})
			}
		}
	}
}
