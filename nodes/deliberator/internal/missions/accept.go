package missions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
)

// Accept takes on a goal for a follower. Help is nil unless the goal is a part of another robot's mission.
//
// A goal with the id of a pending mission follows that mission. A goal with the id of one that has ended gets
// its result again, and a goal that is refused gets the reason; the mission returned is then nil.
func (s *Store) Accept(goal msgs.MissionGoal, help *Help, f Follower) (m *Mission, isNew bool) {
	m, err := s.find(goal, f)
	if err != nil {
		s.Reject(goal, err, f)
	}
	if m == nil {
		return nil, false
	}

	m.Help = help
	if help != nil && m.Tree.Plain {
		s.watched = append(s.watched, m)
	}
	m.followers = append(m.followers, f)

	isNew = s.byID[m.ID] == nil
	if isNew {
		s.persist(m)
		s.register(m)
	} else {
		s.Reporter.FeedBack(m)
	}
	return m, isNew
}

// Reject answers a goal with the reason why it is not taken on.
func (s *Store) Reject(goal msgs.MissionGoal, err error, f Follower) {
	s.Log.Warn("rejected", zap.String("mission", goal.Name), zap.Error(err))
	f.Finish(msgs.MissionResult{Status: msgs.MissionRejected, Reason: err.Error()})
}

// find returns the mission that a goal stands for, which may be a new one. For a mission that has ended, it
// gives the follower the result again and returns nil. It also returns nil once the follower has revised one.
func (s *Store) find(goal msgs.MissionGoal, f Follower) (*Mission, error) {
	m, past := s.byID[goal.ID], s.history.byID[goal.ID]
	if m == nil && past == nil {
		return s.create(goal)
	}

	given := ledger.Fingerprint(goal)
	switch {
	case s.InTeam && m != nil: // the team has checked the goal, and may have amended it since
		return m, nil
	case m != nil && ledger.Fingerprint(m.Goal) != given && goal.Revise && ledger.Revises(goal, m.Goal):
		m.followers = append(m.followers, f)
		err := s.revise(m, goal)
		if err != nil {
			m.followers = m.followers[:len(m.followers)-1]
		}
		s.Reporter.FeedBack(m)
		return nil, err
	case s.differs(goal.ID, given):
		return nil, conflict(goal.ID)
	case m == nil:
		result := past.Result
		result.Earlier = true
		s.Ledger.After(func() { f.Finish(result) })
		return nil, nil
	case len(m.followers) >= maxFollowers:
		return nil, fmt.Errorf("%d goals follow this mission, which is the limit", maxFollowers)
	default:
		return m, nil
	}
}

// differs reports whether the mission of an id, pending or ended, has another print.
func (s *Store) differs(id string, given ledger.Print) bool {
	if m := s.byID[id]; m != nil {
		return ledger.Fingerprint(m.Goal) != given
	}
	past := s.history.byID[id]
	return past != nil && !s.InTeam && !past.Matches(given)
}

// ErrConflict is in the error for a goal whose id is taken.
var ErrConflict = errors.New(msgs.Conflict)

func conflict(id string) error {
	return fmt.Errorf("the id %q %w; give this one its own", id, ErrConflict)
}

// Holds reports whether a goal's mission is pending or remembered. It is an error if another has its id.
func (s *Store) Holds(goal msgs.MissionGoal) (bool, error) {
	if s.Knows(goal.ID) && s.differs(goal.ID, ledger.Fingerprint(goal)) {
		return false, conflict(goal.ID)
	}
	return s.Knows(goal.ID), nil
}

// CheckLink returns why a new mission could not be linked to an id or a name, if it could not.
func (s *Store) CheckLink(mention string) error {
	_, err := s.identify([]string{mention})
	return err
}

// create returns the new mission of a goal, with an id and with its links resolved.
func (s *Store) create(goal msgs.MissionGoal) (*Mission, error) {
	s.order++
	for goal.ID == "" {
		if id := fmt.Sprint("#", s.order); s.Knows(id) {
			s.order++
		} else {
			goal.ID = id
		}
	}

	m, err := s.Draft(goal, s.Robot)
	if err != nil {
		return nil, err
	}
	m.Order = s.order
	if m.Needs, err = s.identify(goal.Needs); err != nil {
		return nil, err
	}
	if m.ComesAfter, err = s.identify(goal.ComesAfter); err != nil {
		return nil, err
	}
	return m, nil
}

// Knows reports whether a mission is pending, or has ended and is remembered.
func (s *Store) Knows(id string) bool { return s.byID[id] != nil || s.history.byID[id] != nil }

// identify turns ids or names into the ids of missions, pending or past. A name means the last to have it.
func (s *Store) identify(mentions []string) (ids []string, _ error) {
	for _, id := range mentions {
		if !s.Knows(id) {
			named, ok := s.history.lastNamed[id]
			if !ok {
				return nil, fmt.Errorf("it is linked to %q, which is no mission's id or name; send that one first",
					id)
			}
			id = named
		}
		if other := s.byID[id]; other != nil && other.Goal.Repeats() {
			return nil, fmt.Errorf("it cannot be linked to %s, which repeats", other.Name)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// Draft checks a goal, and returns the mission that it would be for a robot. It takes nothing on.
func (s *Store) Draft(goal msgs.MissionGoal, robot string) (*Mission, error) {
	if task.HasJobs(goal.Task) {
		var err error
		if goal.Task, _, err = task.Expand(goal.Task, s.Beliefs.Site); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(s.CheckRoom(1, len(goal.Task)), checkGoal(goal)); err != nil {
		return nil, err
	}

	state := newState(goal.Importance)
	state.Progress = clipped(goal.Progress)
	m, err := s.build(goal, robot, state)
	if err == nil {
		m.timing.orderedAt += goal.Delay - goal.Age
		err = m.placeFirst()
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// build returns a mission as far as it has come. With an error, the mission is nil.
func (s *Store) build(goal msgs.MissionGoal, robot string, state ledger.MissionState) (*Mission, error) {
	var m *Mission
	var err error
	if len(goal.Goals) > 0 {
		m, err = s.NewGoalMission(goal, state)
	} else {
		var tree *task.Tree
		if tree, err = task.New(task.Own(goal.Task, robot), s.Beliefs.Site); err == nil {
			m = New(goal, tree, state)
		}
	}

	if err == nil {
		m.timing = timing{day: s.Beliefs.Day, orderedAt: s.Beliefs.Now()}
		err = m.readTiming()
		err = cmp.Or(err, s.checkRobots(goal, m.Tree), m.replay())
	}
	if err != nil {
		return nil, err
	}
	m.timing.byDay = m.timing.Dated() || slices.ContainsFunc(m.Tree.Nodes, func(node msgs.TaskNode) bool {
		return node.OpensAt+node.ClosesAt != "" || s.Beliefs.Hours.Kept(node.Place.Name)
	})
	return m, nil
}

// persist puts a new mission in the ledger, in place of any that it replaces. The mission is durable once the
// ledger has been flushed, and only then does Tell acknowledge it.
func (s *Store) persist(m *Mission) {
	if m.Goal.Replace {
		for _, other := range s.Named(m.Name) {
			s.Withdraw(other, false, "a newer mission of that name came ")
		}
	}
	s.Ledger.PutGoal(&m.Goal)
	s.Save(m)
}

// register makes a mission pending, and links it to the missions that it needs or follows.
func (s *Store) register(m *Mission) {
	s.list = append(s.list, m)
	s.byID[m.ID], s.history.lastNamed[m.Name] = m, m.ID
	s.nodes += len(m.State)
	s.noteLoad(m)
	s.watchLapse(m)
	s.Reporter.Changed()
	s.Reporter.Move(m, msgs.Move{Kind: msgs.MoveTake})

	for _, id := range m.ComesAfter {
		if other := s.byID[id]; other != nil {
			m.Root().follow(other.Root())
		}
	}
	for _, id := range m.Needs {
		if other := s.byID[id]; other != nil {
			m.Root().need(other.Root())
		} else if past := s.history.byID[id]; past != nil && !past.Result.Succeeded() {
			s.End(m, msgs.MissionFailed, unmetNeed(past.Name, past.Result.Status))
		}
	}

	if !m.Tree.Plain {
		s.watched = append(s.watched, m)
	}
}

// Resume takes up what a journal held, and calls resumed with each mission that is pending again. A mission
// that was accepted for another site fails.
func (s *Store) Resume(saved *ledger.Saved, siteName string, resumed func(*Mission)) {
	s.order = s.history.restore(saved.Pasts)

	pending := saved.Pending()
	if len(pending) > 0 {
		s.order = max(s.order, saved.States[pending[len(pending)-1].ID].Order)
		s.Log.Info("resuming from the journal", zap.Int("missions", len(pending)))
	}

	for _, goal := range pending {
		if !s.InTeam && saved.Head.Site == siteName && goal.Robot != "" {
			goal.Robot = s.Robot // the robot may have been renamed
		}
		m, err := s.build(goal, s.Robot, *saved.States[goal.ID])
		if err == nil && saved.Head.Site != siteName {
			err = fmt.Errorf("it was accepted for the site %s, and this is %s", saved.Head.Site, siteName)
		}
		if err == nil {
			m.acknowledged, m.timing.resumed = true, true
			s.register(m)
			resumed(m)
			continue
		}

		reason := "it cannot be resumed: " + err.Error()
		if load := s.loadOf(&goal, goal.Task, saved.States[goal.ID]); load.ID != "" {
			reason = s.book(load, msgs.MissionFailed, reason)
		}
		s.Log.Warn(msgs.MissionFailed, zap.String("mission", goal.Name), zap.String("reason", reason))
		s.history.lastNamed[goal.Name] = goal.ID
		s.archive(goal, &saved.States[goal.ID].Progress,
			msgs.MissionResult{Status: msgs.MissionFailed, Reason: reason, Aboard: s.aboard(goal.ID)})
	}
}

// RejectUnacknowledged ends the missions that could not be made durable. Their senders are told at once,
// since the journal cannot be waited for.
func (s *Store) RejectUnacknowledged(fault error) {
	result := msgs.MissionResult{Status: msgs.MissionRejected, Reason: notDurable(fault).Error()}
	for _, m := range s.list {
		if m.acknowledged || m.ended {
			continue
		}
		followers := m.followers
		m.followers = nil
		s.End(m, result.Status, result.Reason)
		for _, f := range followers {
			f.Finish(result)
		}
	}
}
