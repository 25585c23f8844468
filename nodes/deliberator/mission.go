package deliberator

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// never is when a mission without a deadline is due.
const never = time.Duration(math.MaxInt64)

// standing is all of a mission that changes, and must outlast a restart. Its
// times are on the deliberator's clock.
type standing struct {
	Order      uint64        `cbor:"Order"`    // of arrival
	Released   time.Duration `cbor:"Released"` // the first round
	Due        time.Duration `cbor:"Due"`      // this round
	Importance float64       `cbor:"Importance"`

	Progress msgs.Progress         `cbor:"Progress"`
	Served   map[int]time.Duration `cbor:"Served"`  // of a wait or a service that is not over
	Quality  float64               `cbor:"Quality"` // the least so far

	// Needs and ComesAfter hold the ids of missions.
	Needs      []string `cbor:"Needs"`
	ComesAfter []string `cbor:"ComesAfter"`

	// Withdrawn is set if it is to end as soon as it has delivered its load.
	Withdrawn bool `cbor:"Withdrawn"`

	// Tardy is set if a step of this round has been begun after its window closed.
	Tardy bool `cbor:"Tardy"`
}

// mission is a desire.
type mission struct {
	standing
	id, name string
	goal     msgs.MissionGoal
	chore    bool // it is the deliberator's own, and in no timetable

	tree       *task.Tree
	state      task.Progress
	objectives []*objective    // by node; nil until planned
	records    map[int]*record // by step, once it has been tried
	got        task.Outcomes
	deals      []*deal // one for each part
	help       *help   // nil unless it is a part of another robot's mission
	cargo      task.Cargo
	reasoner   *reasoner // nil unless it is a mission of goals

	job      schedule.Job
	admitted bool // the scheduler knows of it
	stale    bool // its job's plan is out of date
	restart  bool // and its place in the timetable too
	recheck  bool // it is to be offered a place again
	aside    bool // meta-level control has delayed it
	dormant  bool // all that is left of it is with other robots, so it has no plan
	ended    bool

	outlook, told outlook
	acknowledged  bool
	followers     []follower
}

// follower is a goal that stands for a mission.
type follower struct {
	report func(msgs.MissionFeedback)
	finish func(msgs.MissionResult)
}

// outlook is what the timetable holds for a mission.
type outlook struct {
	finish  float64 // on the deliberator's clock
	misfit  string  // why it holds nothing
	forEver bool    // no time would be enough
	crowded bool    // it would fit but for other missions
	rough   bool
}

func newMission(goal msgs.MissionGoal, tree *task.Tree, s standing) *mission {
	m := &mission{standing: s, id: goal.ID, name: goal.Name, goal: goal, tree: tree}
	m.job.Owner, m.job.Worth = m, s.Importance+1
	m.startRound()
	return m
}

func (m *mission) root() *objective { return m.objectives[0] }

// progress returns the mission's, for a message.
func (m *mission) progress() msgs.Progress {
	p := m.Progress
	p.Done, p.Failed, p.Qualities = slices.Clip(p.Done), slices.Clip(p.Failed), slices.Clip(p.Qualities)
	return p
}

// startRound forgets all steps.
func (m *mission) startRound() {
	m.state, m.records, m.cargo = m.tree.Start(), nil, task.Cargo{}
	m.objectives = make([]*objective, len(m.tree.Nodes))
	m.objectives[0] = &objective{step: step{m, 0}}
	m.stale, m.restart, m.recheck = true, true, true

	m.got, m.deals = nil, nil
	for _, part := range m.tree.Parts() {
		m.deals = append(m.deals, &deal{step: step{m, part}, wantedAt: -1})
	}
}

// release returns when the present round is released.
func (m *mission) release() time.Duration {
	return m.Released + time.Duration(m.Progress.Rounds)*m.goal.Every
}

// allowance returns how long a round has, or 0 for no limit.
func allowance(goal *msgs.MissionGoal) time.Duration {
	if goal.Deadline > 0 {
		return goal.Deadline
	}
	return goal.Every
}

// later returns the end of a time allowed, of which 0 is no limit.
func later(from, allowed time.Duration) time.Duration {
	if allowed == 0 || allowed >= never-max(from, 0) {
		return never
	}
	return from + allowed
}

// mark ends a step, in all but the lists of the mission's progress.
func (m *mission) mark(node int, outcome task.State) {
	m.tree.Finish(m.state, node, outcome)
	m.reach(node)
	m.stale, m.recheck = true, true

	if t := &m.tree.Nodes[node]; outcome == task.Done {
		if quality, told := m.got[node]; m.tree.Plain && told {
			m.Quality = min(m.Quality, quality)
		} else if m.tree.Plain {
			m.Quality = min(m.Quality, t.Quality)
		}
		m.cargo = m.tree.Carry(m.cargo, node)
	}
	if m.state[0] == task.Done {
		m.Quality = min(m.Quality, m.secured(0))
	}
}

// realise notes the quality of a step that is about to be listed as done.
func (m *mission) realise(node int, quality float64) {
	p := &m.Progress
	p.Qualities = append(slices.Concat(p.Qualities, make([]float64, len(p.Done)-len(p.Qualities))), quality)
	m.remember(node, quality)
}

func (m *mission) remember(node int, quality float64) {
	if m.got == nil {
		m.got = task.Outcomes{}
	}
	m.got[node] = quality
}

// replay marks the steps that the mission's progress lists.
func (m *mission) replay() error {
	p := &m.Progress
	if len(p.Qualities) > len(p.Done) || !(p.Cost >= 0) {
		return errors.New("progress has at most one quality for each step that is done, and a cost of 0 or more")
	}
	for _, node := range slices.Concat(p.Failed, p.Begun) {
		if node < 0 || int(node) >= len(m.state) || !m.tree.IsStep(int(node)) || slices.Contains(p.Done, node) {
			return fmt.Errorf("node %d is given as failed or begun, but is not a step that is left", node)
		}
	}

	for i, node := range p.Done {
		if !m.tree.Allows(m.state, int(node)) { // a failure may have ended a sum
			m.replayFailures(func(failed int) bool { return m.tree.Allows(m.state, failed) })
		}
		if !m.tree.Allows(m.state, int(node)) {
			return fmt.Errorf("node %d is given as done, but is not a step that could come then", node)
		}
		if i < len(p.Qualities) && p.Qualities[i] > 0 {
			m.remember(int(node), min(1, p.Qualities[i]))
		}
		m.mark(int(node), task.Done)
	}
	m.replayFailures(func(failed int) bool { return !m.state.Over(failed) })
	return nil
}

func (m *mission) replayFailures(due func(node int) bool) {
	for _, node := range m.Progress.Failed {
		if due(int(node)) {
			m.mark(int(node), task.Failed)
			m.objectives[node].unreachable = "it was given up before a restart"
		}
	}
}

// lapse returns when the mission next runs out of time, and the step whose
// window then closes, if that is not the deadline.
func (m *mission) lapse() (at time.Duration, closing *step) {
	at = m.Due
	for _, node := range m.tree.Remaining(m.state) {
		s := step{m, node}
		if _, closes := s.window(); closes < at && m.Served[node] == 0 {
			at, closing = closes, &s
		}
	}
	return at, closing
}

func (m *mission) lateness() string {
	return fmt.Sprintf("its deadline of %s passed", text.Span(m.Due-m.release()))
}
