package missions

import (
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
)

// Mission is a desire: a task, and how far the robot has come with it.
type Mission struct {
	ledger.MissionState
	ID, Name string
	Goal     msgs.MissionGoal

	Tree  *task.Tree
	State task.Progress // the state of each node of Tree, in this round
	Parts []*Part       // the parts of Tree that are for other robots
	Help  *Help         // nil unless this mission is a part of another robot's

	// SourceState belongs to the Source that chooses this mission's steps.
	SourceState any

	// StandsFor is set if this is no mission of the store's, but keeps room for a coming round of one.
	StandsFor *Mission

	Scheduling
	timing timing

	objectives []*Objective     // by node; nil until planned
	attempts   map[int]*Attempt // by node, once a step has been tried
	qualities  task.Outcomes    // what the steps that are done came to
	cargo      task.Cargo
	loads      bool // a step loads, and the round has yet to settle its books

	lastLeftOut string // what the last round of a mission that repeats left out

	planStale bool // the mission has changed since Job was given its plan
	restarted bool // the mission has started afresh, so its place in the timetable is void
	ended     bool

	// OnOwnFloor is set for an internal mission whose journeys take no lift.
	OnOwnFloor bool

	internal bool
	onEnd    func(msgs.MissionResult) // for an internal mission; may be nil

	followers    []Follower
	acknowledged bool     // its followers have been told that it is durable
	told         Forecast // what its followers were last told
}

// Scheduling is a mission's standing with the agenda.
type Scheduling struct {
	Job      schedule.Job
	Forecast Forecast

	Admitted  bool // the scheduler knows of the mission
	Recheck   bool // the next detailed review is to offer it a place
	Delayed   bool // meta-level control has put it aside
	Dormant   bool // it has nothing for this robot to do at present, so Job has no plan
	Replanned bool // its source has given it a new task, which has yet to be given a place

	Held string // why it may not be worked on for now, if there is a reason

	Conditional bool  // the agenda watches the conditions of its methods
	Barred      []int // the methods whose conditions do not hold

	StandIns []*Mission // for its coming rounds, in order
}

// Forecast is what the timetable holds for a mission.
type Forecast struct {
	Finish      float64 // s on the deliberator's clock
	Unscheduled string  // why the mission has no place in the timetable, if it has none
	Awaits      string  // a closure with no end that the finish waits for, so that it is only a guess
	Impossible  bool    // no amount of time would be enough
	Crowded     bool    // it would fit but for other missions
	Rough       bool    // the forecast rests on straight lines, and not on the navigator's estimates
}

// Follower is a sender of a mission's goal.
type Follower struct {
	Report func(msgs.MissionFeedback)
	Finish func(msgs.MissionResult)
}

// New returns a mission with no step marked. The Store replays the progress of any that it takes on.
func New(goal msgs.MissionGoal, tree *task.Tree, state ledger.MissionState) *Mission {
	m := &Mission{MissionState: state, ID: goal.ID, Name: goal.Name, Goal: goal, Tree: tree}
	m.Job.Owner, m.Job.Worth = m, state.Importance+1
	m.startRound()
	return m
}

func newState(importance float64) ledger.MissionState {
	return ledger.MissionState{Importance: importance, Quality: 1}
}

// NewInternal starts a mission of the deliberator's own, such as docking, and returns its first step. Such
// a mission is in no store, journal or timetable. Its steps must be valid on the site. onEnd may be nil.
func NewInternal(
	b *beliefs.Beliefs, name string, onEnd func(msgs.MissionResult), steps ...msgs.TaskNode,
) Step {
	goal := msgs.MissionGoal{Name: name, Task: append([]msgs.TaskNode{{Kind: msgs.TaskSequence}}, steps...)}
	tree, _ := task.New(goal.Task, b.Site)
	m := New(goal, tree, ledger.MissionState{Released: b.Now(), Due: clock.Never})
	m.internal, m.onEnd = true, onEnd
	return m.Step(1)
}

// Of returns the mission of one of the scheduler's jobs.
func Of(job *schedule.Job) *Mission { return job.Owner.(*Mission) }

// Internal reports whether the mission is the deliberator's own.
func (m *Mission) Internal() bool { return m.internal }

// Ended reports whether the mission has been given its result.
func (m *Mission) Ended() bool { return m.ended }

// Acknowledged reports whether the mission's senders have been told that it is durable.
func (m *Mission) Acknowledged() bool { return m.acknowledged }

// Told returns the forecast that the mission's senders were last given.
func (m *Mission) Told() Forecast { return m.told }

// PlanStale reports whether the mission has changed since PlanRevised was last called.
func (m *Mission) PlanStale() bool { return m.planStale }

// Restarted reports whether the mission has started afresh since PlanRevised was last called.
func (m *Mission) Restarted() bool { return m.restarted }

// PlanRevised notes that the mission's job has a plan which is up to date.
func (m *Mission) PlanRevised() { m.planStale, m.restarted = false, false }

// lapse returns when the mission next runs out of time. If that is because a window closes, and not
// because of the deadline, it also returns the step with that window.
func (m *Mission) lapse() (at time.Duration, closing *Step) {
	at = m.Due
	for _, node := range m.Tree.Remaining(m.State) {
		s := m.Step(node)
		if _, closes := s.Window(); closes < at && m.Served[node] == 0 {
			at, closing = closes, &s
		}
	}
	return at, closing
}
