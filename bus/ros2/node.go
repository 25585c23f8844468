//go:build ros2

package ros2

import (
	"strings"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2/internal/rcl"
)

// maxTaken bounds what one endpoint delivers in one spinOnce, so that a flood cannot starve the timers.
const maxTaken = 20

// Node is a ROS 2 node, and a bus.Port.
type Node struct {
	bus   *Bus
	rcl   *rcl.Node
	log   *zap.Logger
	clock clock

	awaitingClock []func() // to call once the node knows the time
	sources       []source
	servers       []*actionServer
	keepGoals     func() // saves the goals before a client is answered; may be nil
	parameters    []Parameter
	health        health
	aliases       map[string]string // the second names of topics
}

// source is a subscription, service or client.
type source struct {
	name  string
	ready *bool
	take  func() (some bool, err error) // delivers one message
}

var _ bus.Port = (*Node)(nil)

var clockTopic = bus.Endpoint{
	Name: "/clock", Type: "rosgraph_msgs/msg/Clock", Delivery: bus.Live, Body: clockMessage{},
}

type clockMessage struct{ Clock time.Duration }

// Node starts a node, and fills in its parameters. The argument simulated is the default of
// use_sim_time.
func (b *Bus) Node(name string, simulated bool, parameters ...Parameter) (*Node, error) {
	n, err := b.BareNode(name)
	if err != nil {
		return nil, err
	}
	n.clock.simulated = simulated

	n.parameters = append([]Parameter{{
		Name: "use_sim_time", Description: "Take the time from /clock.", Value: &n.clock.simulated,
	}}, parameters...)
	if err := n.applySettings(); err != nil {
		return nil, err
	}
	n.serveParameters()
	n.serveTypes()

	if n.clock.simulated {
		n.Subscribe(clockTopic, func(message any) { n.clock.set(message.(clockMessage).Clock) })
	}
	n.startDiagnostics()
	return n, b.err
}

// BareNode starts a node with no parameters and no diagnostics. It can publish though the bus does not spin.
func (b *Bus) BareNode(name string) (*Node, error) {
	handle, err := b.context.NewNode(name)
	if err != nil {
		return nil, err
	}
	n := &Node{bus: b, rcl: handle, log: zap.New(newLogCore(handle.Logger))}
	n.health.needed, n.aliases = map[string]string{}, map[string]string{}
	b.nodes = append(b.nodes, n)
	return n, nil
}

// Name returns the node's name with its namespace.
func (n *Node) Name() string { return n.rcl.Name }

// Simulated reports whether the node takes its time from /clock.
func (n *Node) Simulated() bool { return n.clock.simulated }

// Now returns the time since the Unix epoch, or the time on /clock.
func (n *Node) Now() time.Duration { return n.clock.now() }

// Every calls tick once a period.
func (n *Node) Every(period time.Duration, tick func()) { n.clock.every(period, tick) }

// Log returns the logger, which writes to the console and /rosout.
func (n *Node) Log() *zap.Logger { return n.log }

// WhenClocked has Spin call start once the node knows the time.
func (n *Node) WhenClocked(start func()) { n.awaitingClock = append(n.awaitingClock, start) }

// Wall returns the node as a port that keeps wall time, whatever use_sim_time says.
func (n *Node) Wall() bus.Port { return wallPort{n} }

type wallPort struct{ *Node }

func (p wallPort) Now() time.Duration { return p.bus.wall.now() }

func (p wallPort) Every(period time.Duration, tick func()) { p.bus.wall.every(period, tick) }

// spinOnce delivers the messages that have come, /clock first, and then fires the timers.
func (n *Node) spinOnce() {
	for _, s := range n.sources {
		for i := 0; *s.ready && i < maxTaken && n.bus.err == nil; i++ {
			var err error
			if *s.ready, err = s.take(); err != nil {
				n.health.noteIncident("cannot read a message on " + s.name + ": " + err.Error())
			}
		}
	}
	if n.bus.err != nil {
		return
	}

	n.clock.now() // reading the wall clock sets heard
	if n.clock.heard {
		waiting := n.awaitingClock
		n.awaitingClock = nil
		for _, start := range waiting {
			start()
		}
	}
	n.clock.fire()
}

// logCore passes zap's entries to ROS 2, which decides what levels to keep.
type logCore struct {
	zapcore.LevelEnabler
	encoder zapcore.Encoder
	logger  string
}

func newLogCore(logger string) zapcore.Core {
	return logCore{zap.DebugLevel, zapcore.NewConsoleEncoder(zapcore.EncoderConfig{
		MessageKey: "message", ConsoleSeparator: " ", EncodeDuration: zapcore.StringDurationEncoder,
	}), logger}
}

func (c logCore) With(fields []zapcore.Field) zapcore.Core {
	c.encoder = c.encoder.Clone()
	for _, field := range fields {
		field.AddTo(c.encoder)
	}
	return c
}

func (c logCore) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	return checked.AddCore(entry, c)
}

func (c logCore) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	line, err := c.encoder.EncodeEntry(entry, fields)
	if err != nil {
		return err
	}
	defer line.Free()

	severity := 10 * (int(min(entry.Level, zap.DPanicLevel)-zap.DebugLevel) + 1)
	rcl.Log(c.logger, severity, strings.TrimSpace(line.String()))
	return nil
}

func (logCore) Sync() error { return nil }
