package skills

import (
	"errors"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/msgs"
)

var (
	errStaleBumpers = errors.New("the bumpers are stale")
	errLifted       = errors.New("a wheel is off the floor")
)

// bumperSkill publishes each change in the bumpers' state, and tells the guard.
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
	read, err := b.device.Contact()
	if err != nil {
		return err
	}
	if stale(now, read.Stamp, msgs.ReadingLife) {
		return errStaleBumpers
	}
	b.guard.addContact(now, read)

	contact := msgs.Contact{
		Front: read.Front, Rear: read.Rear, Stalled: read.Stalled,
		Cliff: read.Cliff && !read.Lifted, Bearing: read.Bearing,
	}
	if b.published == nil || contact != *b.published {
		b.published = new(contact)
		contact.Header = msgs.Header{Stamp: read.Stamp, FrameID: msgs.BaseFrame}
		b.publish(contact)
	}
	if read.Lifted {
		return errLifted
	}
	return nil
}
