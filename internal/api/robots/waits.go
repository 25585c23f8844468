package robots

import (
	"math"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

// A robot below standingSpeed, in m/s, and turningSpeed, in rad/s, stands.
const standingSpeed, turningSpeed = 0.05, 0.1

// waits measures how long a robot stands for each door and lift that it asks for. Time in a cabin is no wait.
type waits struct{ held []wait }

// wait is one request, from its first message until it is released or lapses.
type wait struct {
	kind, name string
	askedAt    time.Duration
	stood      time.Duration
}

func (w wait) event() v1.Event {
	return v1.Event{Type: v1.RobotWaited, Kind: w.kind, Place: w.name, Seconds: round(w.stood.Seconds())}
}

// hear takes in a request, and returns the event of a wait that it ends.
func (w *waits) hear(request msgs.Access, now time.Duration) []v1.Event {
	i := slices.IndexFunc(w.held, func(held wait) bool { return held.name == request.Name })
	switch {
	case request.Release && i >= 0:
		ended := w.held[i].event()
		w.held = slices.Delete(w.held, i, i+1)
		return []v1.Event{ended}
	case request.Release:
	case i >= 0:
		w.held[i].askedAt = now
	case request.Floor == "": // a door comes first, since a robot that asks for both stands for the door
		w.held = slices.Insert(w.held, 0, wait{kind: v1.WaitDoor, name: request.Name, askedAt: now})
	default:
		w.held = append(w.held, wait{kind: v1.WaitLift, name: request.Name, askedAt: now})
	}
	return nil
}

// follow counts the time between two statuses, and returns the events of the requests that have lapsed.
func (w *waits) follow(before, status *msgs.NavigatorStatus, elapsed, now time.Duration) (events []v1.Event) {
	if len(w.held) == 0 {
		return nil
	}
	from, to := geom.NewPose(before.Pose.Planar()), geom.NewPose(status.Pose.Planar())
	stands := from.Distance(to.Point) < standingSpeed*elapsed.Seconds() &&
		math.Abs(geom.Wrap(to.Yaw-from.Yaw)) < turningSpeed*elapsed.Seconds()
	if stands && status.Lift == "" && status.State != msgs.StateHalted {
		w.held[0].stood += elapsed
	}

	w.held = slices.DeleteFunc(w.held, func(held wait) bool {
		lapsed := now-held.askedAt > msgs.AccessLease
		if lapsed {
			events = append(events, held.event())
		}
		return lapsed
	})
	return events
}
