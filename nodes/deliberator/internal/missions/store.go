// Package missions holds the deliberator's desires. A Mission has a task and its progress. The Store checks
// goals, keeps the missions that are pending and the results of those that have ended, and takes a mission
// through its rounds to its end. It writes every change to the ledger.
//
// The package does not choose what to do, and does not move the robot.
package missions

import (
	"cmp"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
)

// Reporter publishes what happens to missions. Package report implements it.
type Reporter interface {
	// Decide publishes a decision about a step.
	Decide(decision msgs.Decision, s Step)

	// Move publishes a change in the state of a mission.
	Move(m *Mission, move msgs.Move)

	// FeedBack tells a mission's senders how it is going.
	FeedBack(m *Mission)

	// Changed has the beliefs and the agenda published at the end of this cycle.
	Changed()

	// ProgressClause says how far an unfinished mission has come, such as "during goto A".
	ProgressClause(m *Mission) string
}

// Deps is what a Store works with.
type Deps struct {
	Beliefs  *beliefs.Beliefs
	Ledger   *ledger.Ledger
	Log      *zap.Logger
	Reporter Reporter
	Source   Source
	Books    Books

	Robot  string // this robot's name, which may be empty unless it is in a team
	InTeam bool

	// NewGoalMission builds a mission that has goals for the user's rules, and no task.
	NewGoalMission func(msgs.MissionGoal, ledger.MissionState) (*Mission, error)

	// Uninterruptible returns the step that the robot is at and may not leave, if there is one.
	Uninterruptible func() Step

	// BeforeChange is called before any change that bears on the timetable.
	BeforeChange func()

	// OnChange is told the id of a mission whose state, feedback or result has changed.
	OnChange func(id string)

	// OnRevised is told of a mission that has changed in a way that calls for a review.
	OnRevised func(*Mission)

	// OnRoundEnd is to stop all work on a mission's round. The event says how the round ended.
	OnRoundEnd func(m *Mission, event string)
}

// Store holds the missions. Each method that changes one calls BeforeChange first and writes to the ledger,
// so its callers need do neither.
type Store struct {
	Deps

	list    []*Mission // in the order of arrival, with any that have ended since Prune
	byID    map[string]*Mission
	watched []*Mission // help, and missions that are not plain
	laden   []*Mission // those with a load on the books
	history history

	nodes   int           // the number of nodes in the tasks of all pending missions
	order   uint64        // the last Order given to a mission or a result
	lapseAt time.Duration // no mission runs out of time before then
}

// Init prepares an empty store.
func (s *Store) Init(deps Deps) {
	*s = Store{Deps: deps, byID: map[string]*Mission{}, history: newHistory(deps.Ledger), lapseAt: clock.Never}
}

// All returns the missions in the order of arrival. It includes any that have ended since Prune was called.
func (s *Store) All() []*Mission { return s.list }

// Prune drops the missions that have ended from All.
func (s *Store) Prune() { s.list = slices.DeleteFunc(s.list, (*Mission).Ended) }

// Watched returns the pending missions that need attention in every cycle: help for other robots, and
// missions with a part, a link, a sum or a max in their task.
func (s *Store) Watched() []*Mission {
	s.watched = slices.DeleteFunc(s.watched, (*Mission).Ended)
	return s.watched
}

// Pending returns how many missions are pending.
func (s *Store) Pending() int { return len(s.byID) }

// Nodes returns how many nodes the tasks of the pending missions have.
func (s *Store) Nodes() int { return s.nodes }

// ByID returns a pending mission, or nil.
func (s *Store) ByID(id string) *Mission { return s.byID[id] }

// Named returns the pending missions of a name.
func (s *Store) Named(name string) (named []*Mission) {
	if _, known := s.history.lastNamed[name]; !known {
		return nil
	}
	for _, m := range s.list {
		if m.Name == name && !m.ended {
			named = append(named, m)
		}
	}
	return named
}

// RobotName returns what others call this robot.
func (s *Store) RobotName() string { return cmp.Or(s.Robot, msgs.DefaultRobot) }

// Undecided reports whether a mission has nothing for the robot to do until its source has thought.
func (s *Store) Undecided(m *Mission) bool {
	clause, _ := s.Source.Undecided(m)
	return clause != ""
}

// Invalidate has the scheduler's plan of a mission made afresh, because something that it rests on changes.
func (s *Store) Invalidate(m *Mission) {
	s.BeforeChange()
	m.planStale = true
}

// Save has a mission's state written to the journal.
func (s *Store) Save(m *Mission) {
	if !m.internal && !m.ended {
		s.noteLoad(m)
		s.Ledger.PutState(m.ID, &m.MissionState)
		s.OnChange(m.ID)
	}
}

// Tell gives a mission's senders some feedback, once what it reports is durable. The first feedback is the
// mission's acknowledgement.
func (s *Store) Tell(m *Mission, feedback msgs.MissionFeedback) {
	m.told = m.Forecast
	s.OnChange(m.ID)
	s.Ledger.After(func() {
		s.Acknowledge(m)
		for _, f := range m.followers {
			f.Report(feedback)
		}
	})
}

// Acknowledge notes that a mission is durable, and that its sender is about to be told so.
func (s *Store) Acknowledge(m *Mission) {
	if !m.acknowledged {
		m.acknowledged = true
		s.OnChange(m.ID)
	}
}

// Begin notes, durably, that a step with effects on the world is under way.
func (s *Store) Begin(step Step) {
	step.Mission.Progress.Begun = []int32{int32(step.Node)}
	s.Save(step.Mission)
	s.Reporter.FeedBack(step.Mission)
}

// PutOff has a prompt that nobody has answered wait until a time.
func (s *Store) PutOff(step Step, until time.Duration) {
	m := step.Mission
	s.Invalidate(m)
	if m.PutOff == nil {
		m.PutOff = map[int]ledger.PutOff{}
	}
	m.PutOff[step.Node] = ledger.PutOff{Tries: m.PutOff[step.Node].Tries + 1, Until: until}
	m.Progress.Begun, m.Recheck, m.restarted = nil, true, true
	delete(m.Served, step.Node)
	s.watchLapse(m)
	s.Save(m)
	s.Reporter.FeedBack(m)
}

// Replan gives a mission a new task, of which the node done stands for the work so far. The mission keeps its
// links to others.
func (s *Store) Replan(m *Mission, tree *task.Tree, done int) {
	s.BeforeChange()
	root := m.Root()
	s.nodes += len(tree.Nodes) - len(m.State)

	m.Tree = tree
	m.startRound()
	m.objectives[0], root.subPlans, root.unreachable = root, nil, ""
	m.Progress.Failed, m.Progress.Qualities = nil, nil
	m.SkipTo(done)
	m.Replanned = true
	s.Save(m)
}
