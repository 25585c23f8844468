package skills

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/msgs"
)

var errStaleBumpers = errors.New("the bumpers are stale")

// bumperSkill publishes each change in what the robot feels, and tells the guard.
type bumperSkill struct {
	device    hardware.Bumpers
	guard     *guard
	publish   func(msgs.Contact)
	published *msgs.Contact
}

func newBumperSkill(port bus.Port, device hardware.Bumpers, guard *guard) *bumperSkill {
	return &bumperSkill{device: device, guard: guard, publish: msgs.ContactTopic.Publisher(port)}
}

func (b *bumperSkill) poll(now time.Duration) error {
	felt, err := b.device.Contact()
	if err != nil {
		return err
	}
	if stale(now, felt.Stamp, msgs.ReadingLife) {
		return errStaleBumpers
	}
	b.guard.feel(now, felt)

	contact := msgs.Contact{Front: felt.Front, Rear: felt.Rear, Stalled: felt.Stalled}
	if b.published == nil || contact != *b.published {
		b.published = new(contact)
		contact.Header = msgs.Header{Stamp: felt.Stamp, FrameID: msgs.BaseFrame}
		b.publish(contact)
	}
	return nil
}
