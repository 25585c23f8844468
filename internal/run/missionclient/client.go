// Package missionclient is the one door for orders. A Client takes them from any goroutine to the robots of a
// team, on any bus. A Sender sends a list of missions, each at its release time, and reports their progress
// in words. The package knows no site, and decides nothing for a robot.
package missionclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/msgs"
)

const (
	// Timeout is how long a call waits for its answer.
	Timeout = 5 * time.Second

	// ReloadTimeout is how long a reload may take. It waits for a ride or a call to end, and reads the maps.
	ReloadTimeout = 90 * time.Second

	// maxWaiting is how many calls may wait for the bus, and maxUnanswered how many may be under way on it. The
	// second is below the depth of a service's queue on ROS 2, and keeps a burst from holding up a cycle.
	maxWaiting, maxUnanswered = 1024, 64

	// silentAfter is how long a deliberator may publish nothing before it is taken to have gone.
	silentAfter = 3 * time.Second
)

// ErrUnavailable is in the error of a call that has had no answer. The same call may be made again.
var ErrUnavailable = errors.New("try again")

// Link is the way to one robot.
type Link struct {
	Name string
	Port bus.Port

	// Serves reports whether the robot has a server of an action. It is nil if all the nodes share the bus's
	// process.
	Serves func(action string) bool
}

// robot holds the connections to one robot.
type robot struct {
	Link
	heardAt  time.Duration // when its deliberator last published
	services map[string]bus.Responder
	stop     latch
	place    func(msgs.PoseWithCovarianceStamped)
}

// The nodes that are called, each with an action that shows it to be running.
var (
	deliberatorNode = node{"deliberator", msgs.MissionAction.Name}
	skillsNode      = node{"skills", msgs.SkillAction.Name}
)

type node struct{ name, action string }

func (r *robot) runs(n node) bool {
	if r.Serves != nil {
		return r.Serves(n.action)
	}
	return r.Port.Now()-r.heardAt < silentAfter
}

// Client gives orders to a team. Join and Attend must be called on the bus's goroutine, and all else on
// others.
type Client struct {
	robots []*robot
	shared atomic.Pointer[[]*robot] // robots, for other goroutines

	waiting    chan *call
	unanswered []*call
	wake       chan struct{}
	ended      chan struct{}
	attendedAt atomic.Int64 // in nanoseconds since began
	began      time.Time
	answering  atomic.Bool // a deliberator was running at checkedAt
	checkedAt  time.Time
	stops      atomic.Int64 // how many stops have been asked for
	stopsTaken int64        // how many of those the bus has acted on
}

// call is work for the bus's goroutine.
type call struct {
	do      func()
	passive bool          // it only watches
	timeout time.Duration // 0 is Timeout

	claimed atomic.Bool // set by the bus to carry it out, or by its caller to give it up
	over    atomic.Bool // its caller waits no longer
}

// NewClient returns a client that has no robot yet.
func NewClient() *Client {
	c := &Client{
		waiting: make(chan *call, maxWaiting), wake: make(chan struct{}, 1),
		ended: make(chan struct{}), began: time.Now(),
	}
	c.shared.Store(new([]*robot))
	return c
}

// Join adds a robot. A call that any robot can answer goes to the first that is running.
func (c *Client) Join(link Link) {
	r := &robot{Link: link, heardAt: link.Port.Now(), services: map[string]bus.Responder{}}
	msgs.AgendaTopic.Subscribe(link.Port, func(msgs.Agenda) { r.heardAt = link.Port.Now() })
	r.stop.connect(link.Port)
	r.place = msgs.InitialPoseTopic.Publisher(link.Port)
	connect(r, msgs.SubmitService)
	connect(r, msgs.QuoteService)
	connect(r, msgs.RosterService)
	connect(r, msgs.AmendService)
	connect(r, msgs.ReplyService)
	connect(r, msgs.PauseService)
	connect(r, msgs.ModeService)
	connect(r, msgs.CloseService)
	connect(r, msgs.ClearService)
	connect(r, msgs.ReleaseService)
	connect(r, msgs.ReloadService)

	c.robots = append(c.robots, r)
	c.shared.Store(new(slices.Clone(c.robots)))
}

// connect joins a service before its first call, since the two ends take time to find each other on ROS 2.
func connect[Request, Response any](r *robot, service bus.Service[Request, Response]) {
	send := service.Client(r.Port)
	r.services[service.Name] = func(request any, reply func(any)) {
		send(request.(Request), func(response Response) { reply(response) })
	}
}

// Names lists the robots.
func (c *Client) Names() (names []string) {
	for _, r := range c.joined() {
		names = append(names, r.Name)
	}
	return names
}

func (c *Client) joined() []*robot { return *c.shared.Load() }

// Wake has a value whenever there may be something to attend to.
func (c *Client) Wake() <-chan struct{} { return c.wake }

// Stalled returns how long the bus has not attended to the client.
func (c *Client) Stalled() time.Duration {
	return time.Since(c.began) - time.Duration(c.attendedAt.Load())
}

// Answering reports whether any robot's deliberator is running.
func (c *Client) Answering() bool { return c.answering.Load() }

// Attend passes on the calls that wait. It reports whether it has sent anything, and whether any order has
// yet to be answered.
func (c *Client) Attend() (sent, busy bool) {
	c.attendedAt.Store(int64(time.Since(c.began)))
	if time.Since(c.checkedAt) >= msgs.Cycle {
		c.checkedAt = time.Now()
		c.answering.Store(slices.ContainsFunc(c.robots, func(r *robot) bool { return r.runs(deliberatorNode) }))
	}
	sent, busy = c.repeatStop()

	c.unanswered = slices.DeleteFunc(c.unanswered, func(k *call) bool { return k.over.Load() })
	for len(c.waiting) > 0 && len(c.unanswered) < maxUnanswered {
		if k := <-c.waiting; k.claimed.CompareAndSwap(false, true) {
			k.do()
			c.unanswered, sent = append(c.unanswered, k), true
		}
	}
	return sent, busy || slices.ContainsFunc(c.unanswered, func(k *call) bool { return !k.passive })
}

// End makes every call fail at once, since the bus has stopped.
func (c *Client) End() { close(c.ended) }

func (c *Client) rouse() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// OnBus runs a function on the bus's goroutine, and waits until that has called answer. A function that has
// not been run when the wait ends never is.
func OnBus[T any](ctx context.Context, c *Client, do func(answer func(T, error))) (T, error) {
	return await(ctx, c, &call{passive: true}, do)
}

func await[T any](ctx context.Context, c *Client, k *call, do func(answer func(T, error))) (none T, _ error) {
	type outcome struct {
		value T
		err   error
	}
	answered := make(chan outcome, 1)
	k.do = func() {
		do(func(value T, err error) {
			if k.over.CompareAndSwap(false, true) {
				answered <- outcome{value, err}
				c.rouse()
			}
		})
	}
	select {
	case c.waiting <- k:
		c.rouse()
	default:
		return none, fmt.Errorf("too many orders are waiting; %w", ErrUnavailable)
	}

	defer k.over.Store(true)
	select {
	case o := <-answered:
		return o.value, o.err
	case <-ctx.Done():
	case <-c.ended:
	case <-time.After(cmp.Or(k.timeout, Timeout)):
	}
	if k.claimed.CompareAndSwap(false, true) {
		return none, fmt.Errorf("the robot is not answering, so this was not done; %w", ErrUnavailable)
	}
	return none, fmt.Errorf("the robot has not answered, and this may yet be done; %w", ErrUnavailable)
}

// target says whom a call is for. An empty name is any robot.
type target struct {
	robot   string
	node    node
	passive bool
	timeout time.Duration // 0 is Timeout

	// check, if not nil, may refuse the call just before it is sent.
	check func(*robot) error
}

// ask calls a service. A call for a node that is not running is refused, so that it cannot take effect long
// after it was made.
func ask[Request, Response any](
	ctx context.Context, c *Client, to target, service bus.Service[Request, Response], request Request,
) (none Response, _ error) {
	return await(ctx, c, &call{passive: to.passive, timeout: to.timeout}, func(answer func(Response, error)) {
		i := slices.IndexFunc(c.robots, func(r *robot) bool {
			return (to.robot == "" || r.Name == to.robot) && r.runs(to.node)
		})
		switch {
		case i < 0 && (to.robot == "" || len(c.robots) == 1):
			answer(none, fmt.Errorf("no %s node is running; start it, and %w", to.node.name, ErrUnavailable))
			return
		case i < 0:
			answer(none, fmt.Errorf("the %s node of %s is not heard; %w", to.node.name, to.robot, ErrUnavailable))
			return
		}
		if to.check != nil {
			if err := to.check(c.robots[i]); err != nil {
				answer(none, err)
				return
			}
		}
		c.robots[i].services[service.Name](request, func(response any) { answer(response.(Response), nil) })
	})
}
