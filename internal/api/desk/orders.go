package desk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/api/access"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// maxFaults is how many faults of a batch are told at once.
const maxFaults = 50

// read returns the goal of a mission as in a file, in JSON. With an empty id, it has its own. mayRepeat is
// false for a quote, which is of a new mission whatever its id.
func (d *Desk) read(written []byte, id, by string, mayRepeat bool) (msgs.MissionGoal, *Fault) {
	var parts struct {
		ID   string
		Task json.RawMessage
	}
	_ = json.Unmarshal(written, &parts) // load.Order says what is wrong

	s, repeat := d.Site(), mayRepeat && d.Tracker.Mission(cmp.Or(id, parts.ID)) != nil
	if repeat { // it must be answered as before, even if the site has changed since
		s = nil
	}
	m, err := load.Order(written, id, s)
	if err != nil {
		problem := &yamlfile.Problem{Message: err.Error()}
		errors.As(err, &problem)
		return m.MissionGoal, &Fault{problem.Field, problem.Message}
	}
	if fault := d.checkRobots(&m.MissionGoal); fault != nil && !repeat {
		return m.MissionGoal, fault
	}

	goal := m.MissionGoal
	goal.By, goal.Delay = by, m.Release
	if !bytes.Equal(parts.Task, []byte("null")) {
		goal.Written = string(parts.Task)
	}
	return goal, nil
}

// checkRobots checks that the team has each robot that a goal names.
func (d *Desk) checkRobots(goal *msgs.MissionGoal) *Fault {
	names := d.Client.Names()
	if goal.Robot != "" && !slices.Contains(names, goal.Robot) {
		return &Fault{"robot", text.Unknown("robot", goal.Robot, names)}
	}
	for i := range goal.Task {
		if robot := goal.Task[i].Robot; robot != "" && !slices.Contains(names, robot) {
			return &Fault{"task", text.Unknown("robot", robot, names)}
		}
	}
	return nil
}

// Order orders a mission under an id. It returns once that is durable. created is false for a repeat.
func (d *Desk) Order(ctx context.Context, id string, written []byte) (_ v1.Mission, created bool, _ error) {
	batch, err := d.order(ctx, id, []json.RawMessage{written})
	if err != nil {
		return v1.Mission{}, false, err
	}
	return batch.Missions[0], len(batch.Repeats) == 0, nil
}

// OrderAll orders several missions that have their own ids, all or none.
func (d *Desk) OrderAll(ctx context.Context, written []json.RawMessage) (*v1.Batch, error) {
	if len(written) == 0 || len(written) > msgs.MaxBatch {
		return nil, Refuse(http.StatusUnprocessableEntity, "missions",
			"list from 1 to %d missions, and send any more in another request", msgs.MaxBatch)
	}
	return d.order(ctx, "", written)
}

func (d *Desk) order(ctx context.Context, id string, written []json.RawMessage) (*v1.Batch, error) {
	by, err := Allow(ctx, access.Order)
	if err := cmp.Or(err, d.Ready(ctx)); err != nil {
		return nil, err
	}
	located := func(index int, f Fault) Fault {
		if id == "" {
			f.Field = strings.TrimSuffix(fmt.Sprintf("missions[%d].%s", index, f.Field), ".")
		}
		return f
	}

	goals, refusal := make([]msgs.MissionGoal, len(written)), &Refusal{Status: http.StatusUnprocessableEntity}
	for i := 0; i < len(written) && len(refusal.Faults) < maxFaults; i++ {
		goal, fault := d.read(written[i], id, by, true)
		if fault == nil && goal.ID == "" {
			fault = &Fault{"id", `the mission has no "id"; give it one, so that it is safe to send again`}
		}
		if fault != nil {
			refusal.Faults = append(refusal.Faults, located(i, *fault))
		}
		goals[i] = goal
	}
	if refusal.Faults != nil {
		return nil, refusal
	}

	response, err := d.Client.Submit(ctx, goals)
	if err != nil {
		return nil, refusalOf(err, 0, "")
	}
	if response.Refusal != "" {
		status, fault := refusedBy(&response, &goals[response.Index])
		return nil, &Refusal{status, []Fault{located(int(response.Index), fault)}}
	}

	d.OnOrder()
	batch := &v1.Batch{Missions: d.Tracker.Take(&response)}
	for i, created := range response.Created {
		if !created {
			batch.Repeats = append(batch.Repeats, goals[i].ID)
		}
	}
	return batch, nil
}

// refusedBy returns the status and the fault for a deliberator's refusal of a goal.
func refusedBy(response *msgs.SubmitResponse, goal *msgs.MissionGoal) (status int, _ Fault) {
	switch response.Refusal {
	case msgs.RefusalConflict:
		return http.StatusConflict, Fault{"id", response.Reason}
	case msgs.RefusalUnavailable:
		return http.StatusServiceUnavailable, Fault{"", response.Reason}
	default:
		return http.StatusUnprocessableEntity, Fault{missionclient.FieldOf(response.Reason, goal),
			response.Reason}
	}
}

// Quote says what would become of a mission if it were ordered now.
func (d *Desk) Quote(ctx context.Context, written []byte) (v1.Quote, error) {
	by, err := Allow(ctx, access.Order)
	if err := cmp.Or(err, d.Ready(ctx)); err != nil {
		return v1.Quote{}, err
	}
	goal, fault := d.read(written, "", by, false)
	if fault != nil {
		return v1.Quote{}, &Refusal{http.StatusUnprocessableEntity, []Fault{*fault}}
	}

	goal.ID = "" // it is not the mission that may have that id
	robot, answer, err := d.Client.Quote(ctx, goal)
	switch {
	case err != nil:
		return v1.Quote{}, refusalOf(err, 0, "")
	case answer.Rejection != "":
		return v1.Quote{},
			Refuse(http.StatusUnprocessableEntity, missionclient.FieldOf(answer.Rejection, &goal), "%s",
				answer.Rejection)
	case answer.Misfit != "":
		return v1.Quote{Misfit: answer.Misfit}, nil
	}
	seconds := math.Round(answer.Finish)
	return v1.Quote{
		Fits: true, Robot: robot, Displaces: answer.Displaces, ExpectedIn: seconds,
		ExpectedAt: d.Watch.Now().Add(time.Duration(seconds) * time.Second),
	}, nil
}
