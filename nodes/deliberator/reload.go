package deliberator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// This file is what a deliberator must say and do so that another, with a new site, can take its place.

// Busy says what the robot is in the middle of that a new deliberator could not take over. It is empty if
// there is nothing.
func (d *Node) Busy() string {
	c := d.core
	switch i := c.Executive.Intention(); {
	case c.Ledger.Fault() != nil:
		return c.Fault()
	case c.Beliefs.Status.Lift != "" && !c.Beliefs.Silent():
		return "the robot is in lift " + c.Beliefs.Status.Lift
	case i.Uninterruptible(), i != nil && (i.Mission.Help != nil || len(i.Mission.Parts) > 0):
		return fmt.Sprintf("the robot is at %s for mission %s", i.Step, i.Mission.Name)
	case !c.Executive.Settled(), i == nil && !c.Executive.Free():
		return "a skill that was cancelled has yet to stop"
	default:
		return ""
	}
}

// Retire is like Stop, for a deliberator whose successor is about to start. The last write has the time, so
// that the successor need not doubt its clock.
func (d *Node) Retire() {
	d.core.Ledger.PutHead()
	d.Stop()
}

// Succeed gives a deliberator that has just started the time of day of the one that retired for it. No time
// was lost between them, so no mission need wait for the clock.
func (d *Node) Succeed(retired *Node) {
	if day := retired.core.Beliefs.Day; day.Known() {
		d.core.OnTimeOfDay(msgs.TimeOfDay{Seconds: day.Seconds(), Synchronised: day.Stamp().Confirmed})
	}
}

// CheckLoads returns an error if a load that is on the books is bound for a place that a new site lacks.
func (d *Node) CheckLoads(next *site.Site) error {
	for _, load := range d.Loads() {
		bound := strings.Split(strings.ReplaceAll(load.Destination, " and ", ", "), ", ")
		for _, name := range d.core.Beliefs.Site.PlaceNames() {
			if _, kept := next.Place(name); !kept && (load.Destination == name || slices.Contains(bound, name)) {
				return fmt.Errorf("the load of mission %s is bound for %s, which is gone; keep that place, or clear"+
					" the load", load.Mission, name)
			}
		}
	}
	return nil
}

// CheckPending returns an error if a mission that a journal has pending could not go on in a new site.
func CheckPending(saved *Saved, robot string, next *site.Site) error {
	for _, goal := range saved.Pending() {
		mind := &saved.States[goal.ID].Progress.Mind
		if err := CheckGoal(goal, robot, next); err != nil {
			return err
		}
		if mind.Rules != 0 {
			if _, err := next.Rules.Restore(goal.Name, mind); err != nil {
				return stranded(goal, err)
			}
		}
	}
	for _, goal := range OfTeam(saved).Pending() {
		if err := CheckGoal(goal, goal.Robot, next); err != nil {
			return err
		}
	}
	return nil
}

// CheckGoal returns an error if a mission needs something that a new site lacks.
func CheckGoal(goal msgs.MissionGoal, robot string, next *site.Site) (err error) {
	switch {
	case len(goal.Goals) > 0 && next.Rules == nil:
		err = errors.New("the site has no rules")
	case len(goal.Goals) > 0:
		_, err = next.Rules.GoalSet(goal.Goals)
	default:
		err = checkTask(goal.Task, robot, next)
	}
	if err != nil {
		return stranded(goal, err)
	}
	return nil
}

// checkTask checks a task with its jobs as the site now has them. A mission keeps the methods that it was
// accepted with, so those are checked too.
func checkTask(nodes []msgs.TaskNode, robot string, next *site.Site) error {
	if ordered := task.Collapse(nodes); task.HasJobs(ordered) {
		expanded, _, err := task.Expand(ordered, next)
		if err != nil {
			return err
		}
		if task.HasJobs(nodes) {
			nodes = expanded
		}
	}
	_, err := task.New(task.Own(nodes, robot), next)
	return err
}

func stranded(goal msgs.MissionGoal, err error) error {
	return fmt.Errorf("mission %s could not go on: %w; keep what it needs, or cancel it first",
		cmp.Or(goal.Name, goal.ID), err)
}
