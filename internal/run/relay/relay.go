// Package relay lets a node be ended and started afresh inside a process, with no sign of that on the bus.
// Its topics, services and actions stay, and so do the requests and goals of its clients. The package knows
// no node.
package relay

import (
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/msgs"
)

const (
	// maxHeld is how many messages wait for the next node, and how many unanswered requests are kept for it.
	// Beyond that, the oldest are dropped.
	maxHeld = 4096

	// maxStaticFrames is how many messages of tf_static are kept. Each of its publishers has frames of its own.
	maxStaticFrames = 64
)

// Port is a bus.Port for one node after another. A node that is started on it takes over the endpoints that
// the last one had. It is sent the latched messages, and again every request and goal that the last one left
// open, so those must be safe to repeat.
type Port struct {
	outer bus.Port
	life  int  // counts the nodes that have ended
	ended bool // there is no node

	timers      slots[time.Duration, func()]
	topics      slots[key, *subscription]
	publishers  slots[key, func(any)]
	connections slots[key, bus.Pursuer]
	servers     map[string]bus.Pursuer // by name; nil for one that the present node does not serve

	open []*exchange // in the order of arrival
	held []func()    // deliveries for the next node
}

type key struct {
	name     string
	delivery bus.Delivery
}

// slots holds what has been made on the outer port, so that each node's nth use of a key gets the same.
type slots[Key comparable, Value any] struct {
	made map[Key][]*Value
	used map[Key]int
}

func (s *slots[Key, Value]) next(k Key) (slot *Value, isNew bool) {
	if s.made == nil {
		s.made, s.used = map[Key][]*Value{}, map[Key]int{}
	}
	isNew = s.used[k] == len(s.made[k])
	if isNew {
		s.made[k] = append(s.made[k], new(Value))
	}
	s.used[k]++
	return s.made[k][s.used[k]-1], isNew
}

func (s *slots[Key, Value]) release(each func(*Value)) {
	clear(s.used)
	for _, made := range s.made {
		for _, slot := range made {
			each(slot)
		}
	}
}

type subscription struct {
	receive func(any) // nil unless the present node subscribes
	latched []any
}

// exchange is a request or a goal that has yet to be answered.
type exchange struct {
	server         string
	isGoal         bool
	body           any
	report, finish func(any)
	cancel         func() // nil unless the present node has it
	cancelled      bool
}

// New returns a port for the first node.
func New(outer bus.Port) *Port { return &Port{outer: outer, servers: map[string]bus.Pursuer{}} }

// End has the bus call the node no more. What the node still sends does go out.
func (p *Port) End() {
	p.life, p.ended = p.life+1, true
	p.timers.release(func(tick *func()) { *tick = nil })
	p.topics.release(func(s **subscription) { (*s).receive = nil })
	clear(p.publishers.used)
	clear(p.connections.used)
	for name := range p.servers {
		p.servers[name] = nil
	}
	for _, e := range p.open {
		e.cancel = nil
	}
}

// Begin calls start, which starts the next node on the port, and then gives that node what it has missed.
func (p *Port) Begin(start func()) {
	start()
	held := p.held
	p.ended, p.held = false, nil
	for _, deliver := range held {
		deliver()
	}
	for _, e := range slices.Clone(p.open) {
		p.hand(e)
	}
}

func (p *Port) hold(deliver func()) { p.held = append(p.held[max(0, len(p.held)+1-maxHeld):], deliver) }

// Now implements bus.Port.
func (p *Port) Now() time.Duration { return p.outer.Now() }

// Log implements bus.Port.
func (p *Port) Log() *zap.Logger { return p.outer.Log() }

// Every implements bus.Port.
func (p *Port) Every(period time.Duration, tick func()) {
	slot, isNew := p.timers.next(period)
	*slot = tick
	if isNew {
		p.outer.Every(period, func() {
			if *slot != nil {
				(*slot)()
			}
		})
	}
}

// Advertise implements bus.Port.
func (p *Port) Advertise(topic bus.Endpoint) func(any) {
	slot, isNew := p.publishers.next(key{topic.Name, topic.Delivery})
	if isNew {
		*slot = p.outer.Advertise(topic)
	}
	return *slot
}

// Subscribe implements bus.Port.
func (p *Port) Subscribe(topic bus.Endpoint, receive func(any)) {
	slot, isNew := p.topics.next(key{topic.Name, topic.Delivery})
	if isNew {
		*slot = &subscription{}
		p.outer.Subscribe(topic, func(message any) { p.onMessage(topic, *slot, message) })
	}
	(*slot).receive = receive
	for _, message := range (*slot).latched {
		p.hold(func() { receive(message) })
	}
}

func (p *Port) onMessage(topic bus.Endpoint, s *subscription, message any) {
	if topic.Delivery == bus.Latched {
		kept := 1
		if topic.Name == msgs.StaticFramesTopic.Name {
			kept = maxStaticFrames
		}
		s.latched = append(s.latched[max(0, len(s.latched)+1-kept):], message)
	}

	switch {
	case s.receive != nil:
		s.receive(message)
	case p.ended && topic.Delivery == bus.Reliable:
		p.hold(func() { p.onMessage(topic, s, message) })
	}
}

// ServeService implements bus.Port.
func (p *Port) ServeService(service bus.Endpoint, serve bus.Responder) {
	if _, served := p.servers[service.Name]; !served {
		p.outer.ServeService(service, func(request any, reply func(any)) {
			p.accept(&exchange{server: service.Name, body: request, finish: reply})
		})
	}
	p.servers[service.Name] = func(request any, _, reply func(any)) func() {
		serve(request, reply)
		return func() {}
	}
}

// ServeAction implements bus.Port.
func (p *Port) ServeAction(action bus.Endpoint, serve bus.Pursuer) {
	if _, served := p.servers[action.Name]; !served {
		p.outer.ServeAction(action, func(goal any, report, finish func(any)) func() {
			e := &exchange{server: action.Name, isGoal: true, body: goal, report: report, finish: finish}
			p.accept(e)
			return func() {
				e.cancelled = true
				if e.cancel != nil {
					e.cancel()
				}
			}
		})
	}
	p.servers[action.Name] = serve
}

func (p *Port) accept(e *exchange) {
	// A server may drop a request with no answer, so requests are not kept for ever. Goals are.
	isRequest := func(e *exchange) bool { return !e.isGoal }
	if len(p.open) >= maxHeld {
		older := p.open[:len(p.open)-maxHeld/2]
		if i := slices.IndexFunc(older, isRequest); i >= 0 {
			p.open = slices.Delete(p.open, i, i+1)
		}
	}
	p.open = append(p.open, e)
	p.hand(e)
}

// hand gives an exchange to the present node, if there is one.
func (p *Port) hand(e *exchange) {
	serve := p.servers[e.server]
	if p.ended || serve == nil {
		return
	}
	e.cancel = serve(e.body, e.report, func(result any) {
		p.open = slices.DeleteFunc(p.open, func(other *exchange) bool { return other == e })
		e.finish(result)
	})
	if e.cancelled {
		e.cancel()
	}
}

// ConnectService implements bus.Port.
func (p *Port) ConnectService(service bus.Endpoint) bus.Responder {
	slot, isNew := p.connections.next(key{name: service.Name})
	if isNew {
		call := p.outer.ConnectService(service)
		*slot = func(request any, _, reply func(any)) func() {
			call(request, reply)
			return nil
		}
	}
	life := p.life
	return func(request any, reply func(any)) { (*slot)(request, nil, p.during(life, reply)) }
}

// ConnectAction implements bus.Port.
func (p *Port) ConnectAction(action bus.Endpoint) bus.Pursuer {
	slot, isNew := p.connections.next(key{name: action.Name})
	if isNew {
		*slot = p.outer.ConnectAction(action)
	}
	life := p.life
	return func(goal any, report, finish func(any)) func() {
		return (*slot)(goal, p.during(life, report), p.during(life, finish))
	}
}

// during returns a callback that does nothing once the node of a life has ended.
func (p *Port) during(life int, receive func(any)) func(any) {
	return func(body any) {
		if p.life == life {
			receive(body)
		}
	}
}
