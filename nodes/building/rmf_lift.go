package building

import (
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/rosmsg/rmfmsgs"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

const (
	// openLife is how long a report of an open door is passed on. It allows for one lost report.
	openLife = 2500 * time.Millisecond

	// The end of a session is sent at least endCount times. The supervisor may hold a session that the lift
	// does not show, and then nothing confirms its end.
	endCount = 3
)

// liftSupervisor is the connection to Open-RMF's lift supervisor and lifts.
type liftSupervisor struct {
	*clock
	fleet   fleet
	port    bus.Port
	publish func(rmfmsgs.LiftRequest)
	lifts   map[string]*rmfLift
}

func newLiftSupervisor(port bus.Port, c *clock, f fleet) *liftSupervisor {
	s := &liftSupervisor{
		clock: c, fleet: f, port: port, publish: rmfmsgs.LiftRequestTopic.Publisher(port),
		lifts: map[string]*rmfLift{},
	}
	rmfmsgs.LiftStateTopic.Subscribe(port, func(report rmfmsgs.LiftState) {
		if l := s.lifts[report.LiftName]; l != nil {
			l.hear(report)
		}
	})
	return s
}

func (s *liftSupervisor) add(described *site.Lift) *rmfLift {
	s.lifts[described.Name] = &rmfLift{Lift: described, supervisor: s}
	return s.lifts[described.Name]
}

// rmfLift is a lift that Open-RMF works. The supervisor keeps no queue, so the robots queue here and only the
// first is asked for. The supervisor's sessions never expire, so each is ended from here.
type rmfLift struct {
	*site.Lift
	supervisor *liftSupervisor

	claims claims
	asked  claim // the last request, while its session has not been ended
	sentAt time.Duration
	ending ending

	report  rmfmsgs.LiftState
	heard   bool
	heardAt time.Duration
	floor   string // the last of the site's stops at which the lift has been
}

// ending is a session that is being ended. Its robot is empty if there is none.
type ending struct {
	robot string
	sent  int
	due   time.Duration
}

func (l *rmfLift) request(access msgs.Access) {
	if access.Release || l.Stop(access.Floor) != nil {
		l.claims.take(access, l.supervisor.age)
	}
	if access.Release && access.Robot == l.shown() {
		l.end(access.Robot)
	}
}

// shown returns the robot whose session the lift last showed, if it was one of this fleet.
func (l *rmfLift) shown() string { return l.supervisor.fleet.robot(l.report.SessionID) }

func (l *rmfLift) hear(report rmfmsgs.LiftState) {
	l.report, l.heard, l.heardAt = report, true, l.supervisor.age
	if l.Stop(report.CurrentFloor) != nil {
		l.floor = report.CurrentFloor
	}
}

func (l *rmfLift) cycle() {
	for _, robot := range l.claims.expire(l.supervisor.age) {
		l.supervisor.port.Log().Warn("a claim has lapsed", zap.String("lift", l.Name), zap.String("robot", robot))
	}
	if l.reportedService() != msgs.ServiceWorking {
		l.claims = nil
	}
	if l.asked.robot != "" && !l.claims.has(l.asked.robot) {
		l.end(l.asked.robot)
	}

	// A session that nothing here has asked for dates from before a restart. Its robot may be in the cabin, so
	// it keeps the lift, and has a whole lease in which to ask again.
	shown := l.shown()
	unclaimed := shown != "" && !l.claims.has(shown)
	if unclaimed && (l.supervisor.age > msgs.AccessLease || l.reportedService() != msgs.ServiceWorking) {
		l.end(shown)
	}
	if shown != l.ending.robot {
		l.claims.promote(shown)
	}

	l.repeatEnd()
	if first := l.claims.first(); l.heard && first.robot != "" && first.robot != l.ending.robot && !unclaimed {
		l.ask(first)
	}
}

// ask sends a robot's request, if it is new or due again. The supervisor drops it while another holds the
// lift.
func (l *rmfLift) ask(c claim) {
	if l.asked.robot != "" && l.asked.robot != c.robot {
		l.send(l.asked.robot, rmfmsgs.EndSession, l.report.CurrentFloor)
	}
	if c.renewed = 0; c != l.asked || l.supervisor.age-l.sentAt >= repeatPause {
		l.send(c.robot, rmfmsgs.RequestAGV, c.floor)
		l.asked, l.sentAt = c, l.supervisor.age
	}
}

// end begins to end a robot's session, unless that has begun.
func (l *rmfLift) end(robot string) {
	if l.asked.robot == robot {
		l.asked = claim{}
	}
	if l.ending.robot != robot {
		l.ending = ending{robot: robot}
		l.repeatEnd()
	}
}

// repeatEnd sends the end of a session until it has been sent often enough, and the lift shows it no more.
func (l *rmfLift) repeatEnd() {
	switch e := &l.ending; {
	case e.robot == "":
	case e.sent >= endCount && l.shown() != e.robot:
		*e = ending{}
	case l.supervisor.age >= e.due:
		l.send(e.robot, rmfmsgs.EndSession, l.report.CurrentFloor)
		e.sent, e.due = e.sent+1, l.supervisor.age+repeatPause
	}
}

func (l *rmfLift) send(robot string, kind uint8, floor string) {
	request := rmfmsgs.LiftRequest{
		LiftName: l.Name, RequestTime: l.supervisor.port.Now(), SessionID: l.supervisor.fleet.session(robot),
		RequestType: kind, DestinationFloor: floor,
	}
	if kind == rmfmsgs.RequestAGV {
		request.DoorState = rmfmsgs.DoorOpen
	}
	l.supervisor.publish(request)
}

func (l *rmfLift) reportedService() string {
	switch l.report.CurrentMode {
	case rmfmsgs.ModeFire:
		return msgs.ServiceFire
	case rmfmsgs.ModeOffline, rmfmsgs.ModeEmergency:
		return msgs.ServiceOffline
	default:
		return msgs.ServiceWorking
	}
}

func (l *rmfLift) silent() bool { return l.supervisor.age-l.heardAt > silence }

func (l *rmfLift) state() (msgs.LiftState, bool) {
	r := &l.report
	moving := r.MotionState == rmfmsgs.MovingUp || r.MotionState == rmfmsgs.MovingDown
	fresh := l.supervisor.age-l.heardAt <= openLife
	state := msgs.LiftState{
		Name: l.Name, Floor: l.floor, Service: l.reportedService(),
		Open: fresh && !moving && r.DoorState == rmfmsgs.DoorOpen && l.Stop(r.CurrentFloor) != nil,
	}

	switch shown := l.shown(); {
	case state.Service != msgs.ServiceWorking:
	case l.silent():
		state.Service = msgs.ServiceOffline
	case shown == "" && r.SessionID != "":
		state.Holder = "Open-RMF's " + r.SessionID // which no robot here can take for its own name
	case shown != l.ending.robot:
		state.Holder = shown
	}
	return state, l.heard || l.silent()
}

func (l *rmfLift) fault() string {
	switch service := l.reportedService(); {
	case l.silent():
		return fmt.Sprintf("lift %s says nothing on %s; start its adapter, or check its name",
			l.Name, rmfmsgs.LiftStateTopic.Name)
	case service == msgs.ServiceFire:
		return "lift " + l.Name + " is in fire mode"
	case service == msgs.ServiceOffline:
		return "lift " + l.Name + " is out of service"
	}
	for _, stop := range l.Stops {
		if floors := l.report.AvailableFloors; len(floors) > 0 && !slices.Contains(floors, stop.Floor) {
			return fmt.Sprintf("lift %s serves %s, and not %s; give the site's floors those names",
				l.Name, text.List(floors, "and"), stop.Floor)
		}
	}
	return ""
}
