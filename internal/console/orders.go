package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/desk"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// order is what an operator asks for. Each kind reads only its own fields.
type order struct {
	Do    string `json:"do"`
	ID    string `json:"id"`    // chosen by the page, so that a mission that is sent again is not done twice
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
	Deadline   *string  `json:"deadline"` // as readDeadline takes it

	Door  string  `json:"door"`
	Speed float64 `json:"speed"`
}

// submit carries out an order, on an HTTP handler's goroutine.
func (l *Live) submit(ctx context.Context, o *order) (any, error) {
	d := l.desk
	switch o.Do {
	case "stop":
		return d.Stop(ctx)
	case "release":
		return d.Release(ctx)
	case "send":
		return l.send(ctx, o)
	case "amend", "cancel":
		return l.amend(ctx, o)
	case "answer":
		return d.Answer(ctx, o.Prompt, o.Choice)
	case "hold":
		return d.Pause(ctx, o.Robot, o.Paused != nil && *o.Paused)
	case "mode":
		return d.SetMode(ctx, o.Mode)
	case "unload":
		return d.Clear(ctx, o.Load, o.Went)
	case "shut", "open", "box", "clear":
		return l.inSimulator(ctx, o, l.changeWorld)
	case "pause", "resume", "speed":
		return l.inSimulator(ctx, o, l.setPace)
	default:
		return nil, fmt.Errorf("there is no order %q", o.Do)
	}
}

// send orders a mission, as a program would over the API.
func (l *Live) send(ctx context.Context, o *order) (v1.Outcome, error) {
	id := "console-" + cmp.Or(o.ID, rand.Text())
	if m := l.desk.Tracker.Mission(id); m != nil {
		return v1.Outcome{Message: "mission " + m.Name + " is sent"}, nil
	}

	mission := map[string]any{"importance": o.Importance}
	if o.Robot != "" {
		mission["robot"] = o.Robot
	}
	deadline, err := readDeadline(o.Deadline, l.desk.Watch.Now())
	if err != nil {
		return v1.Outcome{}, err
	} else if deadline > 0 {
		mission["deadline"] = deadline.Seconds()
	}

	stem := o.Job
	switch {
	case o.Job != "":
		mission["job"], mission["with"] = o.Job, o.With
	case o.Place != "":
		stem, mission["task"] = o.Place+" trip", map[string]any{"goto": o.Place}
	default:
		point := map[string]any{"at": []float64{o.X, o.Y}}
		if o.Floor != "" {
			point["floor"] = o.Floor
		}
		stem = msgs.Place{Floor: o.Floor, X: o.X, Y: o.Y}.String() + " trip"
		mission["task"] = map[string]any{"goto": point}
	}
	name, err := l.names.use(stem, l.desk.Tracker.Pending(), func(name string) error {
		mission["name"] = name
		written, _ := json.Marshal(mission) // it has only texts, and numbers that came as JSON
		_, _, err := l.desk.Order(ctx, id, written)
		return err
	})
	return v1.Outcome{Message: "mission " + name + " is sent"}, err
}

// names numbers the missions that the console sends, so that their reasons can be told apart.
type names struct {
	sync.Mutex
	given map[string]int // by stem
}

// use orders a mission under a name that no pending mission has, and that has not been given of late.
func (n *names) use(stem string, pending []*v1.Mission, order func(name string) error) (string, error) {
	const maxStems = 1000

	taken := map[string]bool{}
	for _, m := range pending {
		taken[m.Name] = true
	}
	n.Lock()
	defer n.Unlock()
	if n.given == nil || len(n.given) > maxStems {
		n.given = map[string]int{}
	}

	name, number := stem, 1
	for number <= n.given[stem] || taken[name] {
		number++
		name = fmt.Sprint(stem, " ", number)
	}
	err := order(name)
	if err == nil {
		n.given[stem] = number
	}
	return name, err
}

func (l *Live) amend(ctx context.Context, o *order) (_ v1.Outcome, err error) {
	change := msgs.AmendRequest{
		Mission: o.Mission, Cancel: o.Do == "cancel",
		SetImportance: o.Importance != nil, Importance: *cmp.Or(o.Importance, new(0.0)),
		SetPaused: o.Paused != nil, Paused: o.Paused != nil && *o.Paused, SetDeadline: o.Deadline != nil,
	}
	now := l.desk.Watch.Now()
	if change.Deadline, err = readDeadline(o.Deadline, now); err != nil {
		return v1.Outcome{}, err
	}

	// The robot counts a deadline from the mission's release, if that is still to come.
	if m := l.desk.Tracker.Mission(o.Mission); m != nil && change.Deadline > 0 && m.ReleasedAt.After(now) {
		change.Deadline -= m.ReleasedAt.Sub(now)
		if change.Deadline <= 0 {
			return v1.Outcome{}, fmt.Errorf("mission %s may not begin before %s; give it longer", m.Name,
				calendar.Describe(m.ReleasedAt, now))
		}
	}
	_, outcome, err := l.desk.Amend(ctx, change)
	return outcome, err
}

// inSimulator carries out an operator's order for the simulator, on the bus's goroutine.
func (l *Live) inSimulator(
	ctx context.Context, o *order, do func(o *order, answer func(string, error)),
) (v1.Outcome, error) {
	if _, err := desk.Allow(ctx, access.Operate); err != nil {
		return v1.Outcome{}, err
	}
	said, err := missionclient.OnBus(ctx, l.desk.Client, func(answer func(string, error)) { do(o, answer) })
	return v1.Outcome{Message: said}, err
}

// changeWorld changes the simulated world, by a door or a box.
func (l *Live) changeWorld(o *order, answer func(string, error)) {
	if state := l.telemetry.State(); !state.Simulated() {
		answer("", errors.New("only the built-in simulator's world can be changed"))
		return
	}
	if l.scene.On(o.Floor) == nil {
		answer("", errors.New(text.Unknown("floor", o.Floor, l.scene.FloorNames())))
		return
	}

	request := msgs.MeddleRequest{
		DropBox: o.Do == "box", X: o.X, Y: o.Y, ClearBoxes: o.Do == "clear", Floor: o.Floor,
	}
	if o.Do == "shut" || o.Do == "open" {
		request.Door, request.Shut = o.Door, o.Do == "shut"
	}
	l.meddle(request, func(r msgs.MeddleResponse) { answer(missionclient.Outcome(r, nil)) })
}

func (l *Live) setPace(o *order, answer func(string, error)) {
	switch {
	case l.pace == nil:
		answer("", errors.New(`only "milou sim" can be paused or sped up from here`))
	case o.Do == "speed":
		answer("", l.pace.SetSpeed(o.Speed))
	default:
		l.pace.Paused = o.Do == "pause"
		answer("", nil)
	}
}
