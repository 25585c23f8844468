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
	"github.com/milou-robot/milou/internal/rosmsg/intake"
)

const (
	// maxSilence is how long a bus.Live topic may have no message. Discovery takes less.
	maxSilence = 3 * time.Second

	// A battery reports seldom, and its stamps are not used.
	batteryType, maxBatterySilence = "sensor_msgs/msg/BatteryState", 15 * time.Second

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

	receivers []func(any)
	twin      *link // the subscription to the topic's other name, if it has one

	heardAt  time.Duration // when the last message came, in steady wall time
	peerless int           // for how many reports in a row the link has had no peer

	timing     intake.Clock
	stamped    bool          // a message with a stamp has come since the last report
	stamp, age time.Duration // of the last such message
}

// noteMessage records when a message of a bus.Live topic came, and how far its stamp was from the clock.
func (l *link) noteMessage(n *Node, message any) {
	if l.Delivery != bus.Live {
		return
	}
	l.heardAt = n.bus.wall.steady()
	if l.twin != nil {
		l.twin.heardAt = l.heardAt
	}

	if header := reflect.ValueOf(message).FieldByName("Header"); header.IsValid() && n.clock.heard &&
		l.Type != batteryType {
		l.stamped, l.stamp = true, time.Duration(header.FieldByName("Stamp").Int())
		end := l.stamp
		if scan, ok := message.(interface{ Sweep() time.Duration }); ok {
			end += scan.Sweep()
		}
		l.age = n.Now() - l.timing.Take(end, n.Now())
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
	if finding := l.wrongTime(n); finding.Text != "" {
		faults = append(faults, finding)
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
	patience := maxSilence
	if l.Type == batteryType {
		patience = maxBatterySilence
	}
	switch {
	case l.outgoing || l.Delivery != bus.Live || n.bus.wall.steady()-l.heardAt < patience:
		return ""
	case l.Name == clockTopic.Name && publishers == 0:
		return "nothing publishes it, and use_sim_time is true; start the simulator, or set that to false"
	case publishers == 0:
		return "nothing publishes it; start the node that should, or remap the topic"
	default:
		return "it has a publisher, but no messages come"
	}
}

// wrongTime says what is wrong with the stamps of the messages, if anything. The nodes allow for a steady
// offset, so that alone is no error.
func (l *link) wrongTime(n *Node) Finding {
	const sameSimTime = "; give both the same use_sim_time"

	level, behind := Warning, l.timing.Offset+l.age
	if l.age.Abs() > intake.MaxDelay {
		level = Error
	}
	switch {
	case !l.stamped || level == Warning && l.timing.Offset == 0:
		return Finding{}
	case l.stamp == 0:
		return Finding{Error, "not stamped; set header.stamp to the time of measurement"}
	case behind < -clockMismatch && n.Simulated():
		return Finding{level, "stamped with wall-clock time, but this node uses simulated time" + sameSimTime}
	case l.stamp < clockMismatch && !n.Simulated():
		return Finding{level, "stamped with simulated time, but this node uses the wall clock" + sameSimTime}
	case level == Warning:
		return Finding{OK, "stamped by another clock, whose offset is allowed for"}
	case l.age < 0:
		return Finding{Error, "stamped ahead of this node's clock; synchronise the computers' clocks"}
	default:
		return Finding{Error, fmt.Sprintf(
			"stamped over %s ago; synchronise the computers' clocks, or find the delay", intake.MaxDelay)}
	}
}
