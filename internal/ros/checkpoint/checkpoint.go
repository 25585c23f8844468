// Package checkpoint lets a node carry on after a restart, with no file. Each node
// publishes a checkpoint when its state changes, the others hold on to the last,
// and a node that starts asks for its own. So state lasts for as long as any
// node runs. The package knows nothing of what a checkpoint holds.
package checkpoint

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/msgs"
)

// period is how often a node asks for its checkpoint, or looks whether its state has changed.
const period = 100 * time.Millisecond

// repeatPeriod is how often an unchanged checkpoint goes out, for a node that missed it.
const repeatPeriod = time.Second

// maxHeld is how many other nodes' checkpoints are kept. It is more than there are nodes.
const maxHeld = 16

var topic = bus.Topic[msgs.Checkpoint]{Name: "checkpoint", Type: "milou_msgs/msg/Checkpoint"}

// Keeper publishes one node's checkpoints, and holds the checkpoints of the other nodes.
type Keeper struct {
	publish func(msgs.Checkpoint)
	log     *zap.Logger
	held    map[string]msgs.Checkpoint // the other nodes' checkpoints, by node

	own         msgs.Checkpoint // this node's checkpoint, as last published
	begin       func([]byte)    // receives the recalled state; nil unless the node is waiting for it
	waitLeft    time.Duration   // how much longer the node waits for its checkpoint
	sinceRepeat time.Duration   // the time since own was last repeated
	save        func() []byte   // returns the node's state; nil until Keep is called
}

// Start has a node hold the checkpoints of the others. The port keeps wall time.
// A node with no state of its own still calls Recall, which makes it known.
func Start(port bus.Port, node string) *Keeper {
	k := &Keeper{
		publish: topic.Publisher(port), log: port.Log(),
		held: map[string]msgs.Checkpoint{}, own: msgs.Checkpoint{Node: node},
	}
	topic.Subscribe(port, k.onCheckpoint)
	port.Every(period, k.tick)
	return k
}

// Recall asks for the node's checkpoint, and later calls begin once. The state
// is nil if none came in time, or if it was saved under another key.
func (k *Keeper) Recall(key string, timeout time.Duration, begin func(state []byte)) {
	k.own.Key = key
	k.waitLeft, k.begin = timeout, begin
}

// Keep has the node's state published whenever it differs from the last checkpoint.
func (k *Keeper) Keep(save func() []byte) { k.save = save }

// Flush publishes the node's state now, if it has changed.
func (k *Keeper) Flush() {
	if k.save == nil {
		return
	}
	if state := k.save(); !bytes.Equal(state, k.own.State) {
		k.own.State = state
		k.publish(k.own)
	}
}

func (k *Keeper) tick() {
	switch {
	case k.begin == nil:
		k.Flush()
		k.sinceRepeat += period
		if k.sinceRepeat >= repeatPeriod && k.own.State != nil {
			k.sinceRepeat = 0
			k.publish(k.own)
		}
	case k.waitLeft <= 0:
		k.resume(nil)
	default:
		k.waitLeft -= period
		k.publish(msgs.Checkpoint{Node: k.own.Node, Wanted: true})
	}
}

func (k *Keeper) resume(state []byte) {
	begin := k.begin
	k.begin = nil
	begin(state)
}

func (k *Keeper) onCheckpoint(message msgs.Checkpoint) {
	_, holds := k.held[message.Node]
	switch own := message.Node == k.own.Node; {
	case own && message.Returned && k.begin != nil && message.Key == k.own.Key:
		k.resume(message.State)
	case own && message.Returned && k.begin != nil:
		k.log.Warn("starting afresh, since the settings differ from those before the restart",
			zap.String("before", message.Key), zap.String("now", k.own.Key))
		k.resume(nil)
	case own:
	case message.Wanted:
		k.publishAll()
	case holds && !message.Returned, !holds && len(k.held) < maxHeld:
		k.held[message.Node] = message
	}
}

// publishAll gives a node that has just started every checkpoint: its own, and those of the other
// nodes, which it is to hold.
func (k *Keeper) publishAll() {
	if k.own.State != nil {
		k.publish(k.own)
	}
	for _, node := range slices.Sorted(maps.Keys(k.held)) {
		held := k.held[node]
		held.Returned = true
		k.publish(held)
	}
}
