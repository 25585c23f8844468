package building

import (
	"time"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/msgs"
)

// reopenPause is how soon a door that shuts by itself is opened again, while a robot wants it. Such doors
// stay open for some five seconds.
const reopenPause = 2 * time.Second

// skillDoor is a door that the user's skills work. It is open while any robot wants it.
type skillDoor struct {
	name   string
	skills site.DoorSkills
	caller *caller
	claims claims

	// closeAt is when the door is next to be closed, if no robot wants it. At the start it may have been left
	// open for a robot that is in the doorway, so that robot has a whole lease in which to ask again.
	closeAt time.Duration
	closing bool // the last call was to close the door
	closed  bool

	opened   bool
	openedAt time.Duration
}

func newSkillDoor(described site.Door, c *caller) *skillDoor {
	return &skillDoor{name: described.Name, skills: described.Skills, caller: c, closeAt: msgs.AccessLease}
}

func (d *skillDoor) request(access msgs.Access) {
	d.claims.take(access, d.caller.age)
	d.cycle()
}

func (d *skillDoor) cycle() {
	now, shutsItself := d.caller.age, d.skills.Close == ""
	d.claims.expire(now)
	d.caller.watch()

	switch wanted := len(d.claims) > 0; {
	case !d.caller.free():
		// A door that is closing is stopped for a robot. One that is opening is left to finish.
		if wanted && d.closing {
			d.caller.cancel()
		}
	case wanted && (!d.opened || shutsItself && now-d.openedAt >= reopenPause):
		d.closing, d.closed, d.closeAt = false, false, now
		d.caller.call(order{skill: d.skills.Open, door: d.name}, func() {
			d.opened, d.openedAt = true, d.caller.age
		})
	case !wanted && !shutsItself && !d.closed && now >= d.closeAt:
		d.closing, d.opened = true, false
		d.caller.call(order{skill: d.skills.Close, door: d.name}, func() { d.closed = true })
	}
}

func (d *skillDoor) fault() string { return d.caller.faultOf("door " + d.name) }
