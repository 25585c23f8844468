//go:build ros2

package ros2

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2/internal/rcl"
)

const (
	// maxSilence is how long a bus.Live topic may have no message. Discovery takes less.
	maxSilence = 3 * time.Second

	// maxSkew is how far a live message's stamp may be from the node's clock.
	maxSkew = 300 * time.Millisecond

	// clockMismatch is a skew too large to be between two computers' clocks. It tells wall time from
	// simulated time, which counts from 0.
	clockMismatch = 365 * 24 * time.Hour
)

// link is a publisher or subscription, as it is examined for the faults with
// which ROS 2 silently delivers nothing.
type link struct {
	bus.Endpoint
	fullName string
	qos      rcl.QoS
	outgoing bool

	heardAt  time.Duration // when the last message came, in steady wall time
	peerless int           // for how many reports in a row the link has had no peer

	// If stamped is set, stamp and skew belong to the message since the last report whose stamp was
	// nearest to the node's clock.
	stamped     bool
	stamp, skew time.Duration
}

// noteMessage records when a message of a bus.Live topic came, and how far its stamp was from the clock.
func (l *link) noteMessage(n *Node, message any) {
	if l.Delivery != bus.Live {
		return
	}
	l.heardAt = n.bus.wall.steady()

	if header := reflect.ValueOf(message).FieldByName("Header"); header.IsValid() && n.clock.heard {
		stamp := time.Duration(header.FieldByName("Stamp").Int())
		if sweep, ok := message.(interface {
			End(time.Duration) time.Duration
		}); ok {
			stamp = sweep.End(n.Now())
		}
		if skew := stamp - n.Now(); !l.stamped || skew.Abs() < l.skew.Abs() {
			l.stamped, l.stamp, l.skew = true, stamp, skew
		}
	}
}

// examineLinks returns one finding for all the topics that share a fault.
func (n *Node) examineLinks() (findings []Finding) {
	var faults []Finding
	topics := map[Finding][]string{}
	for _, l := range n.health.links {
		for _, fault := range l.examine(n) {
			if topics[fault] == nil {
				faults = append(faults, fault)
			}
			if !slices.Contains(topics[fault], l.fullName) {
				topics[fault] = append(topics[fault], l.fullName)
			}
		}
	}

	for _, fault := range faults {
		names := slices.Sorted(slices.Values(topics[fault]))
		if len(names) > 3 {
			names = append(names[:2], fmt.Sprintf("and %d more", len(names)-2))
		}
		findings = append(findings, Finding{fault.Level, strings.Join(names, ", ") + ": " + fault.Text})
	}
	return findings
}

func (l *link) examine(n *Node) (faults []Finding) {
	list := n.rcl.Publishers
	if l.outgoing {
		list = n.rcl.Subscribers
	}
	peers, err := list(l.fullName)
	if err != nil {
		return []Finding{{Warning, "cannot read the graph: " + err.Error()}}
	}
	l.peerless++
	if len(peers) > 0 {
		l.peerless = 0
	}

	// A subscriber's mistake is no fault of this node, unless the node depends on that subscriber.
	advice, needed := n.health.needed[l.Name]
	level := Error
	if l.outgoing && !needed {
		level = Warning
	}
	for _, peer := range peers {
		if text := l.mismatch(peer); text != "" {
			if peer.Type != l.Type && needed {
				text += "; " + advice
			}
			faults = append(faults, Finding{level, text})
		}
	}
	if !l.outgoing && l.Name == clockTopic.Name && len(peers) > 1 {
		faults = append(faults, Finding{Warning, "it has several publishers; if more than one runs, remap it"})
	}

	if needed && time.Duration(l.peerless)*reportPeriod > maxSilence {
		faults = append(faults,
			Finding{Error, "nothing subscribes; start the node that should, or remap the topic"})
	}
	if text := l.silence(n, len(peers)); text != "" && len(faults) == 0 {
		faults = append(faults, Finding{Error, text})
	}
	if text := l.wrongTime(n); text != "" {
		faults = append(faults, Finding{Error, text})
	}
	l.stamped = false
	return faults
}

// mismatch says why a peer's type or QoS keeps it from the link, or returns "".
func (l *link) mismatch(peer rcl.Peer) string {
	does, offered, asked := "publishes", peer.QoS, l.qos
	if l.outgoing {
		does, offered, asked = "subscribes", l.qos, peer.QoS
	}

	switch {
	case peer.Type != l.Type:
		return fmt.Sprintf("type mismatch: %s %s with %s, and this node uses %s", peer.Node, does, peer.Type,
			l.Type)
	case offered.BestEffort && !asked.BestEffort:
		return fmt.Sprintf("QoS mismatch in reliability: %s publishes best effort; make it reliable", peer.Node)
	case !offered.TransientLocal && asked.TransientLocal && l.outgoing:
		return fmt.Sprintf("QoS mismatch in durability: %s asks for transient local; make it volatile", peer.Node)
	case !offered.TransientLocal && asked.TransientLocal:
		return fmt.Sprintf("QoS mismatch in durability: %s publishes volatile; make it transient local",
			peer.Node)
	case asked.Deadline || asked.Liveliness:
		return fmt.Sprintf("QoS mismatch: %s asks for a deadline or liveliness; leave them at default", peer.Node)
	default:
		return ""
	}
}

// silence says why a bus.Live subscription has had no messages, or returns "" if it has had some.
func (l *link) silence(n *Node, publishers int) string {
	switch {
	case l.outgoing || l.Delivery != bus.Live || n.bus.wall.steady()-l.heardAt < maxSilence:
		return ""
	case l.Name == clockTopic.Name && publishers == 0:
		return "nothing publishes it, and use_sim_time is true; start the simulator, or set that to false"
	case publishers == 0:
		return "nothing publishes it; start the node that should, or remap the topic"
	default:
		return "it has a publisher, but no messages come"
	}
}

// wrongTime says what is wrong with the stamps of the messages, or returns "".
func (l *link) wrongTime(n *Node) string {
	switch {
	case !l.stamped || l.skew.Abs() <= maxSkew:
		return ""
	case l.skew > clockMismatch && n.Simulated():
		return "stamped with wall-clock time, but this node uses simulated time;" +
			" give both the same use_sim_time"
	case l.stamp == 0:
		return "not stamped; set header.stamp to the time of measurement"
	case l.skew < -clockMismatch && !n.Simulated():
		return "stamped with simulated time, but this node uses the wall clock; give both the same use_sim_time"
	case l.skew > 0:
		return "stamped ahead of this node's clock; synchronise the computers' clocks"
	default:
		return fmt.Sprintf("stamped over %s ago; synchronise the computers' clocks, or find the delay", maxSkew)
	}
}
