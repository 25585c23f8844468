package deliberator

import (
	"time"

	"github.com/milou-robot/milou/bus"
)

// flushingPort is a port that flushes the ledger at the end of every call from the bus. So the changes that
// one call makes go into one write, and no handler can forget to start that write.
type flushingPort struct {
	bus.Port
	flush func()
}

func (p flushingPort) after(handle func()) func() {
	return func() {
		handle()
		p.flush()
	}
}

func (p flushingPort) afterMessage(handle func(any)) func(any) {
	return func(message any) {
		handle(message)
		p.flush()
	}
}

func (p flushingPort) Every(period time.Duration, tick func()) { p.Port.Every(period, p.after(tick)) }

func (p flushingPort) Subscribe(topic bus.Endpoint, receive func(any)) {
	p.Port.Subscribe(topic, p.afterMessage(receive))
}

func (p flushingPort) ServeService(service bus.Endpoint, serve bus.Responder) {
	p.Port.ServeService(service, func(request any, reply func(any)) {
		serve(request, reply)
		p.flush()
	})
}

func (p flushingPort) ConnectService(service bus.Endpoint) bus.Responder {
	call := p.Port.ConnectService(service)
	return func(request any, reply func(any)) { call(request, p.afterMessage(reply)) }
}

func (p flushingPort) ServeAction(action bus.Endpoint, serve bus.Pursuer) {
	p.Port.ServeAction(action, func(goal any, report, finish func(any)) (cancel func()) {
		defer p.flush()
		return p.after(serve(goal, report, finish))
	})
}

func (p flushingPort) ConnectAction(action bus.Endpoint) bus.Pursuer {
	send := p.Port.ConnectAction(action)
	return func(goal any, report, finish func(any)) (cancel func()) {
		return send(goal, p.afterMessage(report), p.afterMessage(finish))
	}
}
