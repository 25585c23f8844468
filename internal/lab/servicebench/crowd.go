package servicebench

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// The loads under which requests are timed, in the order in which they come.
const (
	loadBatch  = "batch"
	loadSteady = "steady"
	loadQuote  = "quote"
	loadList   = "list"
	loadFlat   = "no pause"
)

// crowd is the clients of one service.
type crowd struct {
	Orders
	service   *child
	own       *client // for the batch, the quotes, the lists and the metrics
	customers []*customer

	mu    sync.Mutex
	times map[string][]time.Duration // of the present load, by the kind of request
}

// customer is a client that orders and follows.
type customer struct {
	*client
	name    string
	random  *rand.Rand
	count   int
	pending []string // the ids of its missions, oldest first

	lastEvent, gaps atomic.Uint64
}

func newCrowd(b Orders, service *child) *crowd {
	c := &crowd{Orders: b, service: service, own: newClient(service.address)}
	for i := range b.Clients {
		c.customers = append(c.customers, &customer{
			client: newClient(service.address), name: fmt.Sprintf("c%d", i+1),
			random: rand.New(rand.NewPCG(b.Seed, uint64(i))),
		})
	}
	return c
}

// delivery returns an order between two rooms, with a deadline of 10 minutes to 8 hours.
func (u *customer) delivery() object {
	from := u.random.IntN(2 * wardRooms)
	to := (from + 1 + u.random.IntN(2*wardRooms-1)) % (2 * wardRooms)
	return object{
		"job": "deliver", "with": object{"from": room(from), "to": room(to), "ask": false, "takes": "5s"},
		"deadline": fmt.Sprintf("%dm", 10+u.random.IntN(471)), "importance": u.random.IntN(4),
	}
}

func (u *customer) newID() string {
	u.count++
	u.pending = append(u.pending, fmt.Sprintf("%s-%d", u.name, u.count))
	return u.pending[len(u.pending)-1]
}

func (u *customer) see(number uint64, kind string, _ []byte) {
	if last := u.lastEvent.Swap(number); kind == v1.Snapshot || last != 0 && number != last+1 {
		u.gaps.Add(1)
	}
}

// measure puts each load on the service in turn, while every customer follows the events.
func (c *crowd) measure(ctx context.Context) (rows []OrdersRow, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	var streams sync.WaitGroup
	defer streams.Wait()
	defer cancel()
	defer c.own.close()
	for _, u := range c.customers {
		defer u.close()
		streams.Go(func() { newClient(c.service.address).follow(ctx, 0, u.see) })
	}
	if err := c.service.await(ctx, func() bool { return c.located(ctx) }); err != nil {
		return nil, err
	}

	for _, load := range []struct {
		name string
		put  func(context.Context) error
	}{
		{loadBatch, c.orderBatch},
		{loadSteady, func(ctx context.Context) error { return c.keepOrdering(ctx, c.Pause, c.Length) }},
		{loadQuote, c.quote},
		{loadList, c.list},
		{loadFlat, func(ctx context.Context) error { return c.keepOrdering(ctx, 0, c.Length/4) }},
	} {
		measured, err := c.under(ctx, load.name, load.put)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", load.name, err)
		}
		rows = append(rows, measured...)
	}
	return rows, c.checkStreams(ctx)
}

// located reports whether every robot knows where it is, and so can drive.
func (c *crowd) located(ctx context.Context) bool {
	r, _ := c.own.do(ctx, "GET", api+"/robots", nil) // with an error there are none
	robots := decoded[v1.Page[v1.Robot]](r.body).Items
	for _, robot := range robots {
		if robot.Where == nil || robot.State != "idle" {
			return false
		}
	}
	return len(robots) > 0
}

// under returns a row for each kind of request that a load makes.
func (c *crowd) under(
	ctx context.Context, load string, put func(context.Context) error,
) (rows []OrdersRow, _ error) {
	c.times = map[string][]time.Duration{}
	before, err := c.own.metrics(ctx)
	began := time.Now()
	if err := cmp.Or(err, put(ctx)); err != nil {
		return nil, err
	}
	after, err := c.own.metrics(ctx)
	gain := func(name string) float64 { return after[name] - before[name] }

	for _, request := range []string{"order", "get", "cancel", "quote", "list"} {
		if times := c.times[request]; times != nil {
			row := newOrdersRow(load, request, times, time.Since(began))
			row.Pending = int(after["milou_missions_pending"])
			row.Cycles, row.Late = int(gain("milou_cycles_total")), new(int(gain("milou_cycles_late_total")))
			row.CPU = gain("milou_process_cpu_seconds_total") / row.Seconds
			rows = append(rows, row)
		}
	}
	return rows, err
}

// timed makes a request, and notes the time from when it was due until its whole answer has come.
func (c *crowd) timed(
	ctx context.Context, by *client, kind string, due time.Time, method, path string, body any,
) error {
	r, err := by.do(ctx, method, api+path, body)
	took := time.Since(due)
	if err == nil && !r.ok() && (kind != "cancel" || r.status != http.StatusConflict) { // it may have been done
		err = fmt.Errorf("%s %s was answered with %s", method, path, r)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.times[kind] = append(c.times[kind], took)
	return err
}

// orderBatch orders all the pending missions at once, and waits while they are scheduled.
func (c *crowd) orderBatch(ctx context.Context) error {
	missions := make([]object, c.Pending)
	for i := range missions {
		u := c.customers[i%len(c.customers)]
		missions[i] = u.delivery()
		missions[i]["id"] = u.newID()
	}
	defer sleep(ctx, c.Length/5)
	return c.timed(ctx, c.own, "order", time.Now(), "POST", "/missions", object{"missions": missions})
}

// keepOrdering has each customer order, get and cancel, once in each pause. An order that has to wait for
// the customer's last requests is timed from when it was due.
func (c *crowd) keepOrdering(ctx context.Context, pause, length time.Duration) error {
	customers, ctx := errgroup.WithContext(ctx)
	began := time.Now()
	for _, u := range c.customers {
		customers.Go(func() error {
			due := began.Add(time.Duration(u.random.Float64() * float64(pause)))
			for ; time.Since(began) < length && due.Sub(began) < length; due = due.Add(pause) {
				if pause == 0 {
					due = time.Now()
				}
				sleep(ctx, time.Until(due))
				if err := c.turn(ctx, u, due); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return customers.Wait()
}

// turn orders a delivery, gets it, and cancels the customer's oldest.
func (c *crowd) turn(ctx context.Context, u *customer, due time.Time) error {
	path := "/missions/" + u.newID()
	if err := c.timed(ctx, u.client, "order", due, "PUT", path, u.delivery()); err != nil {
		return err
	}
	if err := c.timed(ctx, u.client, "get", time.Now(), "GET", path, nil); err != nil {
		return err
	}
	path, u.pending = "/missions/"+u.pending[0], u.pending[1:]
	return c.timed(ctx, u.client, "cancel", time.Now(), "DELETE", path, nil)
}

func (c *crowd) quote(ctx context.Context) error {
	return c.repeat(func() error {
		return c.timed(ctx, c.own, "quote", time.Now(), "POST", "/quotes", c.customers[0].delivery())
	})
}

func (c *crowd) list(ctx context.Context) error {
	return c.repeat(func() error {
		return c.timed(ctx, c.own, "list", time.Now(), "GET", "/missions?status=pending&limit=1000", nil)
	})
}

// repeat makes one request after another, for a tenth of the steady load's time.
func (c *crowd) repeat(request func() error) (err error) {
	for began := time.Now(); err == nil && time.Since(began) < c.Length/10; {
		err = request()
	}
	return err
}

// checkStreams makes sure that every customer has had every event so far.
func (c *crowd) checkStreams(ctx context.Context) error {
	r, err := c.own.do(ctx, "GET", api+"/missions?limit=1", nil)
	if err != nil {
		return err
	}
	last, began := decoded[v1.Page[v1.Mission]](r.body).LastEvent, time.Now()
	for _, u := range c.customers {
		for u.lastEvent.Load() < last && time.Since(began) < patience && ctx.Err() == nil {
			time.Sleep(retryPause)
		}
		if u.lastEvent.Load() < last || u.gaps.Load() > 0 {
			return cmp.Or(ctx.Err(), fmt.Errorf("client %s has missed events", u.name))
		}
	}
	return nil
}
