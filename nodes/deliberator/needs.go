package deliberator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// Work is the missions that a robot has yet to do, for a check against a new site.
type Work struct {
	Robot      string
	Saved      *Saved
	Unreleased []msgs.MissionGoal // those that no journal has yet
}

// Need is a place that a mission has yet to go to, as an old site has it and as a new one does.
type Need struct {
	Mission   msgs.MissionGoal
	Old, Next msgs.Place
}

// Refusal returns the error for a need that cannot be met.
func (n Need) Refusal(why string) error { return stranded(n.Mission, errors.New(why)) }

// Where returns the robot's floor and position, if the navigator has told them.
func (d *Node) Where() (floor string, at geom.Point, known bool) {
	b := &d.core.Beliefs
	return b.Status.Floor, b.Position(), b.Status.State != ""
}

// Needs returns the places that the robot may yet have to go to. Another robot's missions are left out.
func (w Work) Needs(old, next *site.Site) (needs []Need) {
	for _, goal := range w.Saved.Pending() {
		needs = append(needs, w.needsOf(goal, w.Saved.States[goal.ID].Progress, old, next)...)
	}
	unowned := slices.DeleteFunc(OfTeam(w.Saved).Pending(), func(goal msgs.MissionGoal) bool {
		kept := w.Saved.Team[goal.ID]
		return kept != nil && kept.Mission.Owner != ""
	})
	for _, goal := range slices.Concat(unowned, w.Unreleased) {
		if goal.Robot == "" || goal.Robot == w.Robot {
			needs = append(needs, w.needsOf(goal, msgs.Progress{}, old, next)...)
		}
	}
	return needs
}

// needsOf returns the needs of one mission. A task that the new site cannot read has none: CheckGoal refuses
// that.
func (w Work) needsOf(goal msgs.MissionGoal, made msgs.Progress, old, next *site.Site) (needs []Need) {
	nodes, err := goal.Task, error(nil)
	if task.HasJobs(nodes) {
		nodes, _, err = task.Expand(nodes, next)
	}
	if err != nil || len(nodes) == 0 {
		return nil
	}
	nodes = task.Own(nodes, w.Robot)
	tree, err := task.New(nodes, next)
	if err != nil {
		return nil
	}
	before, err := task.New(nodes, old)
	if err != nil { // a job has gained a place
		before = tree
	}

	progress := tree.Start()
	if lastRound := !goal.Repeats() || made.Rounds+1 == goal.Times; lastRound {
		finish := func(steps []int32, outcome task.State) {
			for _, step := range steps {
				if int(step) < len(tree.Nodes) {
					tree.Finish(progress, int(step), outcome)
				}
			}
		}
		finish(made.Failed, task.Failed)
		finish(made.Done, task.Done)
	}
	for _, step := range tree.Remaining(progress) {
		if node := &tree.Nodes[step]; node.Kind == msgs.TaskGoto {
			needs = append(needs, Need{goal, before.Nodes[step].Place, node.Place})
		}
	}
	return needs
}

// CheckZone returns an error if a new site has another time zone, while a mission goes by the time of day.
// The times of that mission have been worked out in the old zone.
func (w Work) CheckZone(old, next *site.Site) error {
	from, to := cmp.Or(old.TimeZone, time.UTC).String(), cmp.Or(next.TimeZone, time.UTC).String()
	if from == to {
		return nil
	}
	dated := func(node msgs.TaskNode) bool { return node.OpensAt+node.ClosesAt != "" }
	for _, goal := range slices.Concat(w.Saved.Pending(), OfTeam(w.Saved).Pending(), w.Unreleased) {
		if goal.ReleaseAt+goal.DueAt+goal.Calendar != "" || slices.ContainsFunc(goal.Task, dated) {
			return fmt.Errorf("mission %s goes by the time of day in %s, and the time zone would become %s;"+
				" keep the zone, or cancel the mission and order it again after the reload",
				cmp.Or(goal.Name, goal.ID), from, to)
		}
	}
	return nil
}
