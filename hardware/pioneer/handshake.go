package pioneer

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/device/p2os"
	"github.com/milou-robot/milou/internal/text"
)

const (
	// askAgain is how long a step of the handshake may go unanswered.
	askAgain = 300 * time.Millisecond

	// triesPerRate calls are made at each baud rate.
	triesPerRate = 2
)

// handshake is the state of the connection.
type handshake struct {
	rates   []int // those still in question
	calls   int   // that went unanswered
	askedAt time.Duration
	stopped bool // the last that was sent in silence was an order to stop

	open       bool
	unfinished bool // the robot has answered a step, and sent no status since
	units      units
	refusal    error // of the robot that answered
}

func rates(config hardware.Config) []int {
	if baud := config.Number("baud"); baud > 0 {
		return []int{int(baud)}
	}
	return []int{9600, 38400, 19200, 115200, 57600}
}

// call asks a silent robot to shake hands. If the robot still has the connection
// open, it takes a call for a pulse, which feeds its watchdog. So then calls take
// turns with orders to stop. The connection goes on if the robot is heard again,
// and no motion is lost. Before there is one, any other packet would upset the
// handshake.
func (r *robot) call() {
	moving := r.sent != hardware.Velocity{}
	if (r.Now()-r.askedAt).Abs() < askAgain && !moving {
		return
	}

	if r.unfinished { // the robot may be past the handshake, and deaf to a new one
		r.unfinished, r.open = false, false
		r.ask(p2os.Frame(p2os.Close))
		return
	}
	if r.stopped = moving || r.open && !r.stopped; r.stopped {
		r.sent = hardware.Velocity{}
		r.ask(p2os.Frame(p2os.Stop))
		return
	}
	if len(r.rates) > 1 {
		r.line.SetBaud(r.rates[r.calls/triesPerRate%len(r.rates)])
	}
	r.calls++
	r.ask(p2os.Frame(p2os.Pulse))
}

func (r *robot) ask(packets []byte) {
	r.askedAt = r.Now()
	r.line.Write(packets)
}

// keepRate ends the search for the baud rate, since the robot has been understood.
func (r *robot) keepRate() {
	r.rates = []int{r.rates[max(r.calls-1, 0)/triesPerRate%len(r.rates)]}
}

// takeStrayStatus ends a connection that an earlier program left open.
func (r *robot) takeStrayStatus() {
	r.keepRate()
	r.line.Write(p2os.Frame(p2os.Close))
}

// takeReply goes on with the handshake. Other kinds of packet are ignored.
func (r *robot) takeReply(payload []byte) {
	step := payload[0]
	if step > p2os.Close {
		return
	}
	if r.keepRate(); r.open {
		r.Warn("the robot's controller was reset, or dropped the connection")
	}
	if r.open, r.unfinished = false, true; step < p2os.Close {
		r.ask(p2os.Frame(step + 1))
		return
	}

	names := append(strings.Split(string(payload[1:]), "\x00"), "", "") // name, type and subtype
	subtype := strings.ToLower(names[2])
	if r.units, r.open = subtypes[subtype]; !r.open {
		r.refusal = errors.New(text.Unknown("subtype of Pioneer", subtype, slices.Sorted(maps.Keys(subtypes))))
		r.ask(p2os.Frame(p2os.Close))
		return
	}

	r.refusal, r.counting = nil, false
	r.begin()
}

// begin opens the connection, and gives the firmware the robot file's limits.
func (r *robot) begin() {
	speed, change := r.config.Speed, r.config.Acceleration
	r.ask(slices.Concat(
		p2os.Command(p2os.Open, 1),
		p2os.Command(p2os.Enable, 1),
		p2os.Command(p2os.SetV, millimetres(speed.Linear)),
		p2os.Command(p2os.SetRV, degrees(speed.Angular)),
		p2os.Command(p2os.SetA, millimetres(change.Linear)),
		p2os.Command(p2os.SetA, -millimetres(change.Linear)),
		p2os.Command(p2os.SetRA, degrees(change.Angular)),
		p2os.Command(p2os.SetRA, -degrees(change.Angular)),
	))
}
