package missions

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// The limits of what is taken on.
const (
	maxMissions     = 10_000  // missions pending at once
	maxNodes        = 200_000 // nodes in the tasks of all pending missions
	maxFollowers    = 100     // goals that follow one mission
	maxLinks        = 100     // missions that one mission needs or follows
	maxNameBytes    = 400     // in a name or an id
	maxWrittenBytes = 1 << 20
	minPeriod       = time.Second
	maxSeries       = 100 * task.Longest // from a mission's first release to its last round
)

// CheckRoom returns why some more missions, with some nodes in all, cannot be taken on now, if they cannot.
func (s *Store) CheckRoom(missions, nodes int) error {
	switch {
	case s.Ledger.Fault() != nil:
		return notDurable(s.Ledger.Fault())
	case len(s.byID)+missions > maxMissions:
		return fmt.Errorf("%d missions are pending, and the limit is %d; send it again when some have ended",
			len(s.byID), maxMissions)
	case s.nodes+nodes > maxNodes:
		return fmt.Errorf("the pending missions would have over %d tasks, which is the limit;"+
			" send it again when some have ended", maxNodes)
	}
	return nil
}

func notDurable(fault error) error { return fmt.Errorf("it cannot be made durable: %w", fault) }

// checkGoal checks all of a goal but its task, which task.New checks.
func checkGoal(goal msgs.MissionGoal) error {
	switch {
	case max(len(goal.ID), len(goal.Name), len(goal.Robot), len(goal.By)) > maxNameBytes:
		return fmt.Errorf("an id or a name has at most %d bytes", maxNameBytes)
	case goal.Deadline < 0 || goal.Age < 0 || goal.Age > maxSeries:
		return errors.New("a deadline or an age cannot be negative")
	case goal.Delay < 0 || goal.Delay > task.Longest:
		return errors.New("a delay is from 0 to a year")
	case len(goal.Written) > maxWrittenBytes:
		return fmt.Errorf("a task is written in at most %d bytes", maxWrittenBytes)
	case !(goal.Ordered >= 0 && goal.Ordered < 2*maxSeries.Seconds()):
		return errors.New("it is given as ordered at no real time")
	case goal.Every != 0 && (goal.Every < minPeriod || goal.Every > task.Longest):
		return errors.New("every is from a second to a year")
	case !goal.Repeats() && (goal.Times > 1 || goal.Progress.Rounds > 0):
		return errors.New("times needs every or calendar, which says when the rounds are")
	case max(len(goal.ReleaseAt), len(goal.DueAt), len(goal.Calendar)) > maxNameBytes:
		return fmt.Errorf("a time or a calendar has at most %d bytes", maxNameBytes)
	case !(goal.Progress.Released >= 0 && goal.Progress.Released < 2*maxSeries.Seconds()):
		return errors.New("it is given as released at no real time")
	case goal.Every > 0 && time.Duration(goal.Progress.Rounds) > maxSeries/goal.Every:
		return errors.New("it is given as having had more rounds than it can have")
	case len(goal.Needs)+len(goal.ComesAfter) > maxLinks:
		return fmt.Errorf("a mission has at most %d links to others", maxLinks)
	case goal.Repeats() && len(goal.Needs)+len(goal.ComesAfter) > 0:
		return errors.New("a mission that repeats cannot be linked to another")
	}
	return checkImportance(goal.Importance)
}

// checkRobots refuses a task that needs robots which this one cannot ask.
func (s *Store) checkRobots(goal msgs.MissionGoal, tree *task.Tree) error {
	other := goal.Robot
	if other == s.Robot || s.Robot == "" {
		other = ""
	}
	if parts := tree.Parts(); len(parts) > 0 {
		other = tree.Nodes[parts[0]].Robot
	}
	if !s.InTeam && other != "" {
		return fmt.Errorf("it needs the robot %s, and this one is in no team", other)
	}
	return nil
}

// CheckAmendment checks a request to cancel or change a mission.
func CheckAmendment(request msgs.AmendRequest) error {
	switch {
	case request.Empty():
		return errors.New("nothing is asked; set cancel, set_importance, set_deadline, calendar or set_paused")
	case request.Deadline < 0:
		return errors.New("a deadline cannot be negative")
	case request.Calendar != "":
		_, err := calendar.ParseCron(request.Calendar)
		return cmp.Or(err, checkImportance(request.Importance))
	default:
		return checkImportance(request.Importance)
	}
}

func checkImportance(importance float64) error {
	if !(importance >= 0 && importance <= task.MaxImportance) {
		return errors.New("importance must be a number, from 0 to a million")
	}
	return nil
}
