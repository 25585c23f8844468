package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// answerTime is how long the sender of an order waits for its outcome.
const answerTime = 5 * time.Second

// ofTheRobot lists the orders that a robot gets, besides the stop.
var ofTheRobot = []string{"send", "amend", "cancel", "release"}

// order is what an operator asks for. Each kind reads only its own fields.
type order struct {
	Do    string `json:"do"`
	Robot string `json:"robot"` // for a mission, in a team; empty for any

	Place   string `json:"place"` // or else the position
	X, Y    float64
	Mission string `json:"mission"` // an id

	Importance *float64 `json:"importance"`
	Deadline   *string  `json:"deadline"` // as in 90s; empty for none

	Door  string  `json:"door"`
	Speed float64 `json:"speed"`

	stops   int64 // that were asked for before it
	outcome chan outcome
	claimed atomic.Bool // by the bus, to carry it out; or by its sender, who has given up
}

type outcome struct {
	text string
	err  error
}

func (o *order) tell(text string, err error) {
	select {
	case o.outcome <- outcome{text, err}:
	default: // it has been answered
	}
}

// relay tells of a service's response.
func (o *order) relay(success bool, message string) {
	if success {
		o.tell(message, nil)
	} else {
		o.tell("", errors.New(message))
	}
}

// desk is the console's connections to the robots.
type desk struct {
	send     func(msgs.MissionGoal, func(error))
	amend    func(msgs.AmendRequest, func(msgs.AmendResponse))
	meddle   func(msgs.MeddleRequest, func(msgs.MeddleResponse))
	releases []func(struct{}, func(msgs.TriggerResponse))

	serves func(action string) bool // nil if all are sure to be served
	named  map[string]bool          // the missions so far
}

// Join gives the console a port to each robot, and ways to send and change missions.
func (l *Live) Join(
	ports []bus.Port, send func(msgs.MissionGoal, func(error)),
	amend func(msgs.AmendRequest, func(msgs.AmendResponse)),
) {
	l.desk = desk{
		send: send, amend: amend, meddle: sim.MeddleService.Client(ports[0]), named: map[string]bool{},
	}
	for _, port := range ports {
		l.brake.stops = append(l.brake.stops, msgs.EmergencyStopTopic.Publisher(port))
		l.desk.releases = append(l.desk.releases, msgs.ReleaseService.Client(port))
	}
}

// Connect is Join for a robot whose nodes run by themselves. An order for one that is not there is
// refused, so that it cannot take effect long after it was given.
func (l *Live) Connect(port bus.Port, serves func(action string) bool) {
	pursue := msgs.MissionAction.Client(port)
	l.Join([]bus.Port{port}, func(goal msgs.MissionGoal, answer func(error)) {
		pursue(goal, func(msgs.MissionFeedback) { answer(nil) }, func(result msgs.MissionResult) {
			if result.Succeeded() {
				answer(nil)
			} else {
				answer(errors.New(cmp.Or(result.Reason, "the deliberator has refused it")))
			}
		})
	}, msgs.AmendService.Client(port))
	l.desk.serves = serves
}

// submit hands an order to the bus's goroutine, and waits for its outcome.
func (l *Live) submit(o *order) (any, error) {
	say := func(text string) any { return map[string]string{"message": text} }
	if o.Do == "stop" {
		return say("the stop is latched"), l.brake.ask()
	}

	o.outcome, o.stops = make(chan outcome, 1), l.brake.asked.Load()
	select {
	case l.orders <- o:
	default:
		return nil, errors.New("too many orders are waiting; try again")
	}

	select {
	case result := <-o.outcome:
		return say(result.text), result.err
	case <-time.After(answerTime):
		if o.claimed.CompareAndSwap(false, true) {
			return nil, errors.New("the robot is not answering, so this was not done")
		}
		return nil, errors.New("the robot has not answered; this may yet be done")
	}
}

func (l *Live) obey(o *order) {
	if !o.claimed.CompareAndSwap(false, true) {
		return
	}

	d := &l.desk
	missing := func(action, node string) bool {
		absent := d.serves != nil && !d.serves(action)
		if absent {
			o.tell("", fmt.Errorf("no %s node is running in the console's namespace; start it", node))
		}
		return absent
	}

	switch o.Do {
	case "send", "amend", "cancel":
		if !missing(msgs.MissionAction.Name, "deliberator") {
			l.direct(o)
		}
	case "release":
		if !missing(msgs.SkillAction.Name, "skills") {
			l.release(o)
		}
	case "shut", "open", "box", "clear":
		l.meddle(o)
	case "pause", "resume", "speed":
		o.tell("", l.setPace(o))
	default:
		o.tell("", fmt.Errorf("there is no order %q", o.Do))
	}
}

func (l *Live) release(o *order) {
	if !l.brake.yields(o.stops) {
		o.tell("", errors.New("the stop has been pressed again, so it stays"))
		return
	}
	for _, release := range l.desk.releases {
		release(struct{}{}, func(r msgs.TriggerResponse) {
			o.relay(r.Success, cmp.Or(r.Message, "the stop is released"))
		})
	}
}

// direct sends or changes a mission.
func (l *Live) direct(o *order) {
	change := msgs.AmendRequest{
		Mission: o.Mission, Cancel: o.Do == "cancel",
		SetImportance: o.Importance != nil, SetDeadline: o.Deadline != nil,
	}
	if change.SetImportance {
		if change.Importance = *o.Importance; change.Importance < 0 || change.Importance > task.MaxImportance {
			o.tell("", errors.New("importance is from 0 to a million"))
			return
		}
	}
	if change.SetDeadline && strings.TrimSpace(*o.Deadline) != "" {
		var err error
		change.Deadline, err = text.ParseSpan(strings.TrimSpace(*o.Deadline))
		if err != nil || change.Deadline <= 0 || change.Deadline > text.LongestSpan {
			o.tell("", fmt.Errorf("%.40q is not a deadline; write it as in 90s or 10m, or leave it empty",
				*o.Deadline))
			return
		}
	}

	if o.Do != "send" {
		l.desk.amend(change, func(r msgs.AmendResponse) { o.relay(r.Success, r.Message) })
		return
	}
	goal, err := l.goal(o)
	if err != nil {
		o.tell("", err)
		return
	}
	goal.Importance, goal.Deadline = change.Importance, change.Deadline
	l.desk.send(goal, func(err error) { o.tell("mission "+goal.Name+" is sent", err) })
}

func (l *Live) goal(o *order) (msgs.MissionGoal, error) {
	place, bounds := msgs.Place{Name: o.Place}, l.scene.Bounds
	if o.Place == "" {
		place.X, place.Y = o.X, o.Y
	}
	switch x, y := telemetry.Number(o.X), telemetry.Number(o.Y); {
	case o.Robot != "" && !slices.Contains(l.scene.Names(), o.Robot):
		return msgs.MissionGoal{}, errors.New(text.Unknown("robot", o.Robot, l.scene.Names()))
	case o.Place == "" && (x < bounds[0][0] || y < bounds[0][1] || x > bounds[1][0] || y > bounds[1][1]):
		return msgs.MissionGoal{}, fmt.Errorf("%s is outside the site", place)
	}

	name := place.String() + " trip"
	for n := 2; l.desk.named[name] || l.chronicle.Knows(name); n++ {
		name = fmt.Sprint(place, " trip ", n)
	}
	l.desk.named[name] = true
	return msgs.MissionGoal{
		ID: "console-" + rand.Text(), Name: name, Robot: o.Robot,
		Task: []msgs.TaskNode{{Kind: msgs.TaskGoto, Place: place}},
	}, nil
}

func (l *Live) meddle(o *order) {
	if state := l.chronicle.State(); !state.Simulated() {
		o.tell("", errors.New("only the built-in simulator's world can be changed"))
		return
	}

	request := msgs.MeddleRequest{DropBox: o.Do == "box", X: o.X, Y: o.Y, ClearBoxes: o.Do == "clear"}
	if o.Do == "shut" || o.Do == "open" {
		request.Door, request.Shut = o.Door, o.Do == "shut"
	}
	l.desk.meddle(request, func(r msgs.MeddleResponse) { o.relay(r.Success, r.Message) })
}

func (l *Live) setPace(o *order) error {
	p := l.pace
	switch {
	case p == nil:
		return errors.New(`only "milou sim" can be paused or sped up from here`)
	case o.Do != "speed":
		p.Paused = o.Do == "pause"
		return nil
	case o.Speed < slowest || o.Speed > fastest:
		return fmt.Errorf("the speed is from %g to %g times real time", slowest, fastest)
	default:
		p.Speed, p.since = o.Speed, time.Time{}
		return nil
	}
}
