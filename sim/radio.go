package sim

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// radioStream keeps the radio's random draws apart from others with the same seed.
const radioStream = 0x4ad10

// receiver is a node's port, behind a radio.
type receiver struct {
	bus.Port
	radio  scenario.Radio
	robot  string
	random *rand.Rand
	late   []lateMessage
}

type lateMessage struct {
	due     time.Duration
	message any
	receive func(any)
}

// Radio wraps a port in a simulated radio, which loses, delays and repeats the messages from other robots
// and from the building.
func Radio(port bus.Port, radio scenario.Radio, robot string, seed uint64) bus.Port {
	r := &receiver{Port: port, radio: radio, robot: robot, random: rand.New(rand.NewPCG(seed, radioStream))}
	if radio.Delay > 0 {
		port.Every(msgs.Cycle, r.deliver)
	}
	return r
}

func (r *receiver) Subscribe(topic bus.Endpoint, receive func(any)) {
	if topic.Delivery != bus.Lossy {
		r.Port.Subscribe(topic, receive)
		return
	}

	r.Port.Subscribe(topic, func(message any) {
		if r.cutOff(sender(message)) || r.random.Float64() < r.radio.Loss {
			return
		}
		r.pass(message, receive)
		if r.random.Float64() < r.radio.Repeat {
			r.pass(message, receive)
		}
	})
}

func sender(message any) string {
	switch m := message.(type) {
	case msgs.Gossip:
		return m.Robot
	case msgs.Traffic:
		return m.Robot
	case msgs.Access:
		return m.Robot
	default:
		return "" // the building
	}
}

// cutOff reports whether a partition separates this robot from the sender.
func (r *receiver) cutOff(from string) bool {
	for _, p := range slices.Backward(r.radio.Partitions) {
		if p.At <= r.Now() {
			return slices.Contains(p.CutOff, from) != slices.Contains(p.CutOff, r.robot)
		}
	}
	return false
}

func (r *receiver) pass(message any, receive func(any)) {
	if r.radio.Delay == 0 {
		receive(message)
		return
	}
	delay := time.Duration(r.random.Int64N(int64(r.radio.Delay)))
	r.late = append(r.late, lateMessage{r.Now() + delay, message, receive})
}

func (r *receiver) deliver() {
	r.late = slices.DeleteFunc(r.late, func(m lateMessage) bool {
		if m.due <= r.Now() {
			m.receive(m.message)
		}
		return m.due <= r.Now()
	})
}
