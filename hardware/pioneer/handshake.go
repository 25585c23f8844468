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
	// retryAfter is how long a step of the handshake may go unanswered.
	retryAfter = 300 * time.Millisecond

	// triesPerRate is how many times a handshake is tried at each baud rate.
	triesPerRate = 2
)

// handshake is the state of the connection.
type handshake struct {
	rates   []int         // the baud rates that the robot may be using
	tries   int           // how many times a handshake has been tried
	askedAt time.Duration // when the last packet of the handshake was sent
	stopped bool          // the last packet sent to the silent robot was an order to stop

	open       bool  // the handshake is complete
	unfinished bool  // the robot has answered a step, and sent no status since
	units      units // the units of the robot's subtype
	refusal    error // why the driver cannot work the robot that answered
}

func rates(config hardware.Config) []int {
	if baud := config.Number("baud"); baud > 0 {
		return []int{int(baud)}
	}
	return []int{9600, 38400, 19200, 115200, 57600}
}

// tryHandshake asks a silent robot to shake hands.
//
// If the robot still has the connection open, it takes the first packet of the handshake for a
// pulse, which feeds its watchdog. So tries then take turns with orders to stop. The connection
// goes on if the robot is heard again, and no motion is lost. Before there is a connection, any
// other packet would upset the handshake.
func (r *robot) tryHandshake() {
	moving := r.sent != hardware.Velocity{}
	if (r.Now()-r.askedAt).Abs() < retryAfter && !moving {
		return
	}

	if r.unfinished { // the robot may be past the handshake, and deaf to a new one
		r.unfinished, r.open = false, false
		r.sendHandshake(p2os.Frame(p2os.Close))
		return
	}
	r.stopped = moving || r.open && !r.stopped
	if r.stopped {
		r.sent = hardware.Velocity{}
		r.sendHandshake(p2os.Frame(p2os.Stop))
		return
	}
	if len(r.rates) > 1 {
		r.line.SetBaud(r.rates[r.tries/triesPerRate%len(r.rates)])
	}
	r.tries++
	r.sendHandshake(p2os.Frame(p2os.Pulse))
}

func (r *robot) sendHandshake(packets []byte) {
	r.askedAt = r.Now()
	r.line.Write(packets)
}

// keepRate ends the search for the baud rate, since the robot has been understood.
func (r *robot) keepRate() {
	r.rates = []int{r.rates[max(r.tries-1, 0)/triesPerRate%len(r.rates)]}
}

// onStrayStatus ends a connection that an earlier program left open. A backlog of such packets is answered
// once, or the answers would clog the line.
func (r *robot) onStrayStatus(first bool) {
	r.keepRate()
	if first {
		r.line.Write(p2os.Frame(p2os.Close))
	}
}

// onReply goes on with the handshake. Other kinds of packet are ignored.
func (r *robot) onReply(payload []byte) {
	step := payload[0]
	if step > p2os.Close {
		return
	}
	r.keepRate()
	if r.open {
		r.Warn("the robot's controller was reset, or dropped the connection")
	}
	r.open = false
	r.unfinished = true
	if step < p2os.Close {
		r.sendHandshake(p2os.Frame(step + 1))
		return
	}

	names := append(strings.Split(string(payload[1:]), "\x00"), "", "") // name, type and subtype
	subtype := strings.ToLower(names[2])
	r.units, r.open = subtypes[subtype]
	if !r.open {
		r.refusal = errors.New(text.Unknown("subtype of Pioneer", subtype, slices.Sorted(maps.Keys(subtypes))))
		r.sendHandshake(p2os.Frame(p2os.Close))
		return
	}

	r.refusal = nil
	r.counting = false
	r.openConnection()
}

// openConnection opens the connection, and gives the firmware the robot file's limits.
func (r *robot) openConnection() {
	speed, acceleration := r.config.Speed, r.config.Acceleration
	r.sendHandshake(slices.Concat(
		p2os.Command(p2os.Open, 1),
		p2os.Command(p2os.Enable, 1),
		p2os.Command(p2os.SetV, millimetres(speed.Linear)),
		p2os.Command(p2os.SetRV, degrees(speed.Angular)),
		p2os.Command(p2os.SetA, millimetres(acceleration.Linear)),
		p2os.Command(p2os.SetA, -millimetres(acceleration.Linear)),
		p2os.Command(p2os.SetRA, degrees(acceleration.Angular)),
		p2os.Command(p2os.SetRA, -degrees(acceleration.Angular)),
	))
}
