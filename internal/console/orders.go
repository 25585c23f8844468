package console

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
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

// orderTimeout is how long the sender of an order waits for its outcome.
const orderTimeout = 5 * time.Second

// robotOrders lists the orders that go to a robot, other than the stop.
var robotOrders = []string{"send", "amend", "cancel", "release", "answer", "hold", "unload", "mode"}

// order is what an operator asks for. Each kind reads only its own fields.
type order struct {
	Do    string `json:"do"`
	Robot string `json:"robot"` // the robot of a team that is to do a mission; empty for any

	Place   string `json:"place"` // the goal; if empty, X and Y give it
	X, Y    float64
	Floor   string `json:"floor"`   // of X and Y, in a building that has floors
	Mission string `json:"mission"` // the id of the mission to change

	Job  string            `json:"job"`  // the job to order, in place of a goal
	With map[string]string `json:"with"` // its arguments

	Paused *bool  `json:"paused"` // of the mission to change, or of the robot to hold
	Prompt string `json:"prompt"` // the id of the prompt to answer
	Choice string `json:"choice"`
	Load   string `json:"load"` // the id of the load that has been taken off
	Went   string `json:"went"`
	Mode   string `json:"mode"` // of the team

	Importance *float64 `json:"importance"`
	Deadline   *string  `json:"deadline"` // as in 90s; empty for none

	Door  string  `json:"door"`
	Speed float64 `json:"speed"`

	stops   int64 // how many stops had been asked for before this order
	outcome chan outcome
	claimed atomic.Bool // set by the bus to carry the order out, or by the sender to give it up
}

type outcome struct {
	text string
	err  error
}

func (o *order) reply(text string, err error) {
	select {
	case o.outcome <- outcome{text, err}:
	default: // the order has had its reply
	}
}

// relay replies with a service's response.
func (o *order) relay(success bool, message string) {
	if success {
		o.reply(message, nil)
	} else {
		o.reply("", errors.New(message))
	}
}

// clients holds the console's connections to the robots.
type clients struct {
	send     func(msgs.MissionGoal, func(error))
	amend    func(msgs.AmendRequest, func(msgs.AmendResponse))
	meddle   func(msgs.MeddleRequest, func(msgs.MeddleResponse))
	releases []func(struct{}, func(msgs.TriggerResponse))
	desks    []desk // by robot

	serves func(action string) bool // whether an action has a server; nil if all do
	named  map[string]bool          // the names of the missions that have been sent
}

// Join implements run.Operator.
func (l *Live) Join(
	ports []bus.Port, send func(msgs.MissionGoal, func(error)),
	amend func(msgs.AmendRequest, func(msgs.AmendResponse)),
) {
	l.clients = clients{
		send: send, amend: amend, meddle: sim.MeddleService.Client(ports[0]), named: map[string]bool{},
	}
	for _, port := range ports {
		l.estop.publishers = append(l.estop.publishers, msgs.EmergencyStopTopic.Publisher(port))
		l.clients.releases = append(l.clients.releases, msgs.ReleaseService.Client(port))
		l.clients.desks = append(l.clients.desks, newDesk(port))
	}
}

// Connect is like Join, for a robot whose nodes run in other processes. An order for a node that is not
// running is refused, so that it cannot take effect long after it was given.
func (l *Live) Connect(port bus.Port, serves func(action string) bool) {
	sendGoal := msgs.MissionAction.Client(port)
	l.Join([]bus.Port{port}, func(goal msgs.MissionGoal, answer func(error)) {
		sendGoal(goal, func(msgs.MissionFeedback) { answer(nil) }, func(result msgs.MissionResult) {
			if result.Succeeded() {
				answer(nil)
			} else {
				answer(errors.New(cmp.Or(result.Reason, "the deliberator has refused it")))
			}
		})
	}, msgs.AmendService.Client(port))
	l.clients.serves = serves
}

// submit hands an order to the bus's goroutine, and waits for its outcome.
func (l *Live) submit(o *order) (any, error) {
	say := func(text string) any { return map[string]string{"message": text} }
	if o.Do == "stop" {
		return say("the stop is latched"), l.estop.request()
	}

	o.outcome = make(chan outcome, 1)
	o.stops = l.estop.asked.Load()
	select {
	case l.orders <- o:
	default:
		return nil, errors.New("too many orders are waiting; try again")
	}

	select {
	case result := <-o.outcome:
		return say(result.text), result.err
	case <-time.After(orderTimeout):
		if o.claimed.CompareAndSwap(false, true) {
			return nil, errors.New("the robot is not answering, so this was not done")
		}
		return nil, errors.New("the robot has not answered; this may yet be done")
	}
}

// execute carries out an order, unless its sender has given it up.
func (l *Live) execute(o *order) {
	if !o.claimed.CompareAndSwap(false, true) {
		return
	}

	c := &l.clients
	missing := func(action, node string) bool {
		absent := c.serves != nil && !c.serves(action)
		if absent {
			o.reply("", fmt.Errorf("no %s node is running in the console's namespace; start it", node))
		}
		return absent
	}

	switch o.Do {
	case "send", "amend", "cancel":
		if !missing(msgs.MissionAction.Name, "deliberator") {
			l.orderMission(o)
		}
	case "mode": // every robot is told, in case one is dead or out of the others' reach
		for i := 0; i < len(c.desks) && !missing(msgs.MissionAction.Name, "deliberator"); i++ {
			c.desks[i].pass(o)
		}
	case "answer", "hold", "unload":
		if !missing(msgs.MissionAction.Name, "deliberator") {
			c.desks[max(0, slices.Index(l.scene.Names(), o.Robot))].pass(o)
		}
	case "release":
		if !missing(msgs.SkillAction.Name, "skills") {
			l.release(o)
		}
	case "shut", "open", "box", "clear":
		l.meddle(o)
	case "pause", "resume", "speed":
		o.reply("", l.setPace(o))
	default:
		o.reply("", fmt.Errorf("there is no order %q", o.Do))
	}
}

func (l *Live) release(o *order) {
	if !l.estop.allowRelease(o.stops) {
		o.reply("", errors.New("the stop has been pressed again, so it stays"))
		return
	}
	for _, release := range l.clients.releases {
		release(struct{}{}, func(r msgs.TriggerResponse) {
			o.relay(r.Success, cmp.Or(r.Message, "the stop is released"))
		})
	}
}

// orderMission sends, changes or cancels a mission.
func (l *Live) orderMission(o *order) {
	change := msgs.AmendRequest{
		Mission: o.Mission, Cancel: o.Do == "cancel",
		SetImportance: o.Importance != nil, SetDeadline: o.Deadline != nil,
		SetPaused: o.Paused != nil, Paused: o.Paused != nil && *o.Paused,
	}
	if change.SetImportance {
		change.Importance = *o.Importance
		if change.Importance < 0 || change.Importance > task.MaxImportance {
			o.reply("", errors.New("importance is from 0 to a million"))
			return
		}
	}
	if change.SetDeadline && strings.TrimSpace(*o.Deadline) != "" {
		var err error
		change.Deadline, err = text.ParseSpan(strings.TrimSpace(*o.Deadline))
		if err != nil || change.Deadline <= 0 || change.Deadline > text.LongestSpan {
			o.reply("", fmt.Errorf("%.40q is not a deadline; write it as in 90s or 10m, or leave it empty",
				*o.Deadline))
			return
		}
	}

	if o.Do != "send" {
		l.clients.amend(change, func(r msgs.AmendResponse) { o.relay(r.Success, r.Message) })
		return
	}
	goal, err := l.goal(o)
	if err != nil {
		o.reply("", err)
		return
	}
	goal.Importance, goal.Deadline = change.Importance, change.Deadline
	l.clients.send(goal, func(err error) { o.reply("mission "+goal.Name+" is sent", err) })
}

// goal returns the mission for a "send" order, under a name that no other mission has.
func (l *Live) goal(o *order) (msgs.MissionGoal, error) {
	place := msgs.Place{Name: o.Place}
	ground := l.scene.On(o.Floor)
	if ground == nil {
		return msgs.MissionGoal{}, errors.New(text.Unknown("floor", o.Floor, l.scene.FloorNames()))
	}
	bounds := ground.Bounds
	if o.Place == "" {
		place.Floor, place.X, place.Y = o.Floor, o.X, o.Y
	}
	switch x, y := telemetry.Number(o.X), telemetry.Number(o.Y); {
	case o.Robot != "" && !slices.Contains(l.scene.Names(), o.Robot):
		return msgs.MissionGoal{}, errors.New(text.Unknown("robot", o.Robot, l.scene.Names()))
	case o.Place+o.Job == "" && (x < bounds[0][0] || y < bounds[0][1] || x > bounds[1][0] || y > bounds[1][1]):
		return msgs.MissionGoal{}, fmt.Errorf("%s is outside the site", place)
	}

	stem, step := place.String()+" trip", msgs.TaskNode{Kind: msgs.TaskGoto, Place: place}
	if o.Job != "" {
		arguments, _ := json.Marshal(o.With) // it has only texts
		stem, step = o.Job, msgs.TaskNode{Kind: msgs.TaskJob, Job: o.Job, Arguments: string(arguments)}
	}
	name := stem
	for n := 2; l.clients.named[name] || l.telemetry.Knows(name); n++ {
		name = fmt.Sprint(stem, " ", n)
	}
	l.clients.named[name] = true
	return msgs.MissionGoal{ID: "console-" + rand.Text(), Name: name, Robot: o.Robot,
		Task: []msgs.TaskNode{step}}, nil
}

// meddle changes the simulated world, by a door or a box.
func (l *Live) meddle(o *order) {
	if state := l.telemetry.State(); !state.Simulated() {
		o.reply("", errors.New("only the built-in simulator's world can be changed"))
		return
	}

	if l.scene.On(o.Floor) == nil {
		o.reply("", errors.New(text.Unknown("floor", o.Floor, l.scene.FloorNames())))
		return
	}

	request := msgs.MeddleRequest{
		DropBox: o.Do == "box", X: o.X, Y: o.Y, ClearBoxes: o.Do == "clear", Floor: o.Floor,
	}
	if o.Do == "shut" || o.Do == "open" {
		request.Door, request.Shut = o.Door, o.Do == "shut"
	}
	l.clients.meddle(request, func(r msgs.MeddleResponse) { o.relay(r.Success, r.Message) })
}

func (l *Live) setPace(o *order) error {
	p := l.pace
	switch {
	case p == nil:
		return errors.New(`only "milou sim" can be paused or sped up from here`)
	case o.Do != "speed":
		p.Paused = o.Do == "pause"
		return nil
	case o.Speed < minSpeed || o.Speed > maxSpeed:
		return fmt.Errorf("the speed is from %g to %g times real time", minSpeed, maxSpeed)
	default:
		p.Speed, p.wallStart = o.Speed, time.Time{}
		return nil
	}
}
