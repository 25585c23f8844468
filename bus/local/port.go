package local

import (
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
)

// port is one node's view of the bus.
type port struct {
	bus         *Bus
	space, node string
	log         *zap.Logger
	dead        bool
}

// resolve returns the key of an endpoint among the bus's topics or servers.
func (p *port) resolve(endpoint bus.Endpoint) string {
	if strings.HasPrefix(endpoint.Name, "/") {
		return endpoint.Name
	}
	return p.space + "\n" + endpoint.Name
}

// whileAlive returns a callback that calls receive, but does nothing once the node is dead.
func (p *port) whileAlive(receive func(any)) func(any) {
	return func(body any) {
		if !p.dead {
			receive(body)
		}
	}
}

func (p *port) Now() time.Duration { return p.bus.now }

func (p *port) Log() *zap.Logger { return p.log }

func (p *port) Every(period time.Duration, tick func()) {
	p.bus.timers = append(p.bus.timers, &timer{p.bus.now, period, tick, p})
}

func (p *port) Advertise(endpoint bus.Endpoint) func(any) {
	topic := p.bus.topic(p.resolve(endpoint))
	self := len(topic.latched)
	topic.latched = append(topic.latched, nil)

	return func(body any) {
		if endpoint.Delivery == bus.Latched {
			topic.latched[self] = body
		}
		message := Message{From: p.node, Space: p.space, Endpoint: endpoint, Kind: Publication, Body: body}
		p.bus.send(message, topic.subscribers...)
	}
}

func (p *port) Subscribe(endpoint bus.Endpoint, receive func(any)) {
	topic := p.bus.topic(p.resolve(endpoint))
	receive = p.whileAlive(receive)
	topic.subscribers = append(topic.subscribers, receive)
	for _, body := range topic.latched {
		if body != nil {
			p.bus.queue = append(p.bus.queue, delivery{receive, body})
		}
	}
}

// ServeService treats a service as an action that never reports and cannot be
// cancelled.
func (p *port) ServeService(endpoint bus.Endpoint, serve bus.Responder) {
	p.ServeAction(endpoint, func(request any, _, reply func(any)) func() {
		serve(request, reply)
		return func() {}
	})
}

func (p *port) ConnectService(endpoint bus.Endpoint) bus.Responder {
	send := p.connect(endpoint, Request, Response)
	return func(request any, reply func(any)) { send(request, nil, reply) }
}

func (p *port) ServeAction(endpoint bus.Endpoint, serve bus.Pursuer) {
	name := p.resolve(endpoint)
	p.bus.servers[name] = server{p, serve}
	p.bus.queue = append(p.bus.queue, p.bus.unserved[name]...)
	delete(p.bus.unserved, name)
}

func (p *port) ConnectAction(endpoint bus.Endpoint) bus.Pursuer {
	return p.connect(endpoint, Goal, Result)
}

// connect returns the client's end of exchanges that open and close with the
// given kinds of message. Nothing follows the closing message.
func (p *port) connect(endpoint bus.Endpoint, opening, closing Kind) bus.Pursuer {
	name := p.resolve(endpoint)
	return func(goal any, report, finish func(any)) func() {
		report, finish = p.whileAlive(report), p.whileAlive(finish)
		p.bus.exchanges++
		exchange := p.bus.exchanges
		closed := false
		send := func(from string, kind Kind, body any, to func(any)) {
			if !closed {
				closed = kind == closing
				p.bus.send(Message{
					From: from, Space: p.space, Endpoint: endpoint, Kind: kind, Exchange: exchange, Body: body,
				}, to)
			}
		}

		var cancel func(any)
		var open func(any)
		open = func(any) {
			if server, ok := p.bus.servers[name]; !ok || server.port.dead {
				p.bus.unserved[name] = append(p.bus.unserved[name], delivery{to: open})
			} else if !closed {
				stop := server.pursue(goal,
					func(body any) { send(server.port.node, Feedback, body, report) },
					func(body any) { send(server.port.node, closing, body, finish) })
				cancel = server.port.whileAlive(func(any) { stop() })
			}
		}
		send(p.node, opening, goal, open)

		return func() {
			send(p.node, Cancel, nil, func(any) {
				if cancel == nil {
					send(p.node, closing, endpoint.Reply, finish)
				} else if !closed {
					cancel(nil)
				}
			})
		}
	}
}
