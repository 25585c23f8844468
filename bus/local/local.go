// Package local is the in-process bus. It runs in virtual time on the caller's
// goroutine, so the same nodes always exchange the same messages. It knows no
// message type and no node.
package local

import (
	"slices"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/milou-robot/milou/bus"
)

// Kind says what part a message plays.
type Kind string

// The kinds of message.
const (
	Publication Kind = "publication"
	Request     Kind = "request"
	Response    Kind = "response"
	Goal        Kind = "goal"
	Feedback    Kind = "feedback"
	Cancel      Kind = "cancel"
	Result      Kind = "result"
)

// Message is one message as it crosses the bus.
type Message struct {
	Time     time.Duration
	From     string // the sending node
	Space    string // the sending node's namespace
	Endpoint bus.Endpoint
	Kind     Kind
	Exchange uint64 // shared by the messages of one call or goal; 0 for a publication
	Body     any
}

// Bus connects nodes in one process. Messages arrive in the order of sending,
// and take no time. Timers that are due together fire in the order in which
// they were made, each after the messages from the one before.
type Bus struct {
	log       *zap.Logger
	now       time.Duration
	ports     []*port
	timers    []*timer
	topics    map[string]*topic
	servers   map[string]server
	unserved  map[string][]delivery // the goals and requests that wait for a server, by its name
	exchanges uint64                // how many calls and goals there have been
	queue     []delivery
	taps      []func(Message)
}

type timer struct {
	due, period time.Duration
	tick        func()
	port        *port
}

type topic struct {
	subscribers []func(any)
	latched     []any // each publisher's last message
}

type server struct {
	port   *port
	pursue bus.Pursuer
}

type delivery struct {
	to   func(any)
	body any
}

// New returns a bus whose clock reads 0.
func New(log *zap.Logger) *Bus {
	b := &Bus{topics: map[string]*topic{}, servers: map[string]server{}, unserved: map[string][]delivery{}}
	b.log = log.WithOptions(zap.WithClock(logClock{zapcore.DefaultClock, b}))
	return b
}

// logClock stamps logs with virtual time, counted from the Unix epoch.
type logClock struct {
	zapcore.Clock
	bus *Bus
}

func (c logClock) Now() time.Time { return time.Unix(0, 0).Add(c.bus.now) }

// Port connects a node that has no namespace.
func (b *Bus) Port(node string) bus.Port { return b.PortIn("", node) }

// PortIn connects a node under a namespace. Only the names that start with a slash cross namespaces.
func (b *Bus) PortIn(space, node string) bus.Port {
	p := &port{bus: b, space: space, node: node, log: b.log.Named(space).Named(node)}
	b.ports = append(b.ports, p)
	return p
}

// Kill ends the named nodes of a namespace at once. The bus never calls them again.
func (b *Bus) Kill(space string, nodes ...string) {
	for _, p := range b.ports {
		p.dead = p.dead || p.space == space && slices.Contains(nodes, p.node)
	}
}

// Tap has every message shown to watch as it is sent.
func (b *Bus) Tap(watch func(Message)) { b.taps = append(b.taps, watch) }

// Now returns the virtual time.
func (b *Bus) Now() time.Duration { return b.now }

// RunUntil delivers all messages and fires all timers up to and including the
// given time.
func (b *Bus) RunUntil(end time.Duration) {
	b.deliver()
	for {
		next := end + 1
		for _, t := range b.timers {
			next = min(next, t.due)
		}
		if next > end {
			b.now = max(b.now, end)
			return
		}

		b.now = next
		for i := 0; i < len(b.timers); i++ {
			if t := b.timers[i]; t.due == next {
				t.due += t.period
				if !t.port.dead {
					t.tick()
					b.deliver()
				}
			}
		}
	}
}

// Skip moves the clock on without firing the timers, as if the nodes had stalled.
func (b *Bus) Skip(span time.Duration) {
	b.now += span
	for _, t := range b.timers {
		t.due += span
	}
}

func (b *Bus) deliver() {
	for i := 0; i < len(b.queue); i++ {
		b.queue[i].to(b.queue[i].body)
	}
	clear(b.queue)
	b.queue = b.queue[:0]
}

func (b *Bus) send(message Message, receivers ...func(any)) {
	message.Time = b.now
	for _, watch := range b.taps {
		watch(message)
	}
	for _, receive := range receivers {
		b.queue = append(b.queue, delivery{receive, message.Body})
	}
}

func (b *Bus) topic(name string) *topic {
	if b.topics[name] == nil {
		b.topics[name] = &topic{}
	}
	return b.topics[name]
}
