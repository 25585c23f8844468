package dryrun

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// closedDoors follows the doors that the site lists as closed, to say which missions they hold up.
type closedDoors struct {
	doors  []site.Door
	events []scenario.DoorEvent // of those doors alone, in order of time

	working map[string]string // the mission that each robot is working on
	met     map[string][]int  // by mission: the doors at which a robot has waited
}

// newClosedDoors finds the doors that the site lists as closed. A scenario has each as an event that shuts it
// at the start, and as an assumption: closed for good, or briefly if the world soon opens it.
func newClosedDoors(s *scenario.Scenario) *closedDoors {
	d := &closedDoors{doors: s.Site.Doors, working: map[string]string{}, met: map[string][]int{}}
	listed := slices.Clone(s.Assume.Closed)
	for _, door := range s.Assume.MayCloseBriefly {
		opensSoon := func(e scenario.DoorEvent) bool { return e.Door == door && !e.Shut && e.At < s.GiveUpAfter }
		if slices.Contains(s.World.Events, scenario.DoorEvent{Door: door, Shut: true}) &&
			slices.ContainsFunc(s.World.Events, opensSoon) {
			listed = append(listed, door)
		}
	}

	for _, e := range s.World.Events {
		if slices.Contains(listed, e.Door) {
			d.events = append(d.events, e)
		}
	}
	return d
}

func (d *closedDoors) see(message local.Message) {
	switch body := message.Body.(type) {
	case msgs.Agenda:
		d.working[message.Space] = body.Mission
	case msgs.NavigatorStatus:
		if body.State != msgs.StateBlocked {
			return
		}
		mission := d.working[message.Space]
		for i, door := range d.doors {
			if slices.Contains(body.ShutDoors, door.Name) && body.Reason == "door "+door.Name+" is closed" &&
				!slices.Contains(d.met[mission], i) {
				d.met[mission] = append(d.met[mission], i)
			}
		}
	}
}

// explain returns what to add to the reason why a mission did not fit, given the second at which it ended. It
// is empty unless the mission has waited at a door.
func (d *closedDoors) explain(mission string, ended float64) (reason string) {
	for _, door := range d.met[mission] {
		reason += "; the site lists door " + d.doors[door].Name + " as closed, and " +
			d.opening(door, time.Duration(ended*float64(time.Second)))
	}
	return reason
}

// opening says when a door opens. If it is shut at the given time, that is when it next opens. Otherwise it
// is when it last did.
func (d *closedDoors) opening(door int, at time.Duration) string {
	said, shut := "nothing opens it", true
	for _, e := range d.events {
		if e.Door != door || e.Shut == shut {
			continue
		}
		if e.At > at && !shut {
			break
		}
		shut = e.Shut
		if shut {
			said = "the world shuts it again for good at " + text.Clock(e.At.Seconds())
		} else {
			said = "the world opens it at " + text.Clock(e.At.Seconds())
		}
	}
	return said
}
