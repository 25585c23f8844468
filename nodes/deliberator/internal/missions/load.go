package missions

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
)

// Books keeps the loads that outlive their missions. Package custody implements it.
type Books interface {
	// Strand puts on the books a load whose round has ended.
	Strand(msgs.Load)

	// Stranded returns the stranded loads that are aboard this robot.
	Stranded() []msgs.Load
}

// Loaded reports whether the robot carries something for a mission, or a skill or a service is taking it on.
func (s *Store) Loaded(m *Mission) bool {
	busy := s.Uninterruptible()
	return m.cargo.Loads > 0 || busy.Mission == m && busy.Task().Loads && busy.Task().Kind != msgs.TaskAsk
}

// Laden returns the pending missions that have a load on the books.
func (s *Store) Laden() []*Mission {
	s.laden = slices.DeleteFunc(s.laden, func(m *Mission) bool { return m.ended || m.Load.ID == "" })
	return slices.Clone(s.laden)
}

// Room returns the room that the mission's loads take, by the steps that are done.
func (m *Mission) Room() float64 {
	if m.cargo.Loads == 0 {
		return 0
	}
	return task.Room(m.Tree.Nodes, m.Progress.Done)
}

// Loads reports whether a step of the mission takes a load on.
func (m *Mission) Loads() bool { return m.loads }

// RoomInUse returns the room that all loads aboard take.
func (s *Store) RoomInUse() (room float64) {
	for _, m := range s.Laden() {
		room += m.Room()
	}
	for _, load := range s.Books.Stranded() {
		room += load.Size
	}
	return room
}

// noteLoad brings a mission's entry in the books up to date with its progress.
func (s *Store) noteLoad(m *Mission) {
	if !m.loads {
		return
	}
	before := m.Load
	m.Load = s.loadOf(&m.Goal, m.Tree.Nodes, &m.MissionState)
	if m.Load.ID != "" && !slices.Contains(s.laden, m) {
		s.laden = append(s.laden, m)
	}
	if m.Load != before {
		s.Reporter.Changed()
	}
}

// loadOf returns what the robot carries for a mission. Its task need not be valid on the site.
func (s *Store) loadOf(goal *msgs.MissionGoal, nodes []msgs.TaskNode, state *ledger.MissionState) msgs.Load {
	load, p := state.Load, &state.Progress
	aboard := task.Aboard(nodes, p.Done)
	if load.Unsure && len(aboard) > 0 {
		load.Since = s.Beliefs.Day.Seconds()
	}
	load.Unsure = len(aboard) == 0
	for node := range nodes {
		if nodes[node].Loads && (slices.Contains(p.Begun, int32(node)) || state.Served[node] > 0) {
			aboard = append(aboard, node)
		}
	}
	if len(aboard) == 0 {
		return msgs.Load{}
	}
	if load.ID == "" {
		load.ID, load.Since = fmt.Sprintf("%s@%d", goal.ID, s.Beliefs.Day.Now().Unix()), s.Beliefs.Day.Seconds()
	}
	load.Robot, load.MissionID, load.Mission = s.RobotName(), goal.ID, goal.Name

	list := func(of func(loading int) string) string {
		var names []string
		for _, loading := range aboard {
			if name := of(loading); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		return text.List(names, "and")
	}
	load.Item = list(func(loading int) string { return nodes[loading].Item })
	load.Origin = list(func(loading int) string { return placeBefore(nodes, loading) })
	load.Destination = list(func(loading int) string { return destination(nodes, loading) })
	load.Size = 0
	for _, loading := range aboard {
		load.Size += task.Taken(&nodes[loading])
	}
	return load
}

// destination names the place of the first step that may take off the load of another.
func destination(nodes []msgs.TaskNode, loading int) string {
	for node := loading + 1; node < len(nodes); node++ {
		if slices.Contains(task.Sources(nodes, node), loading) {
			return placeBefore(nodes, node)
		}
	}
	return ""
}

// placeBefore names the place of the last goto that is written at or before a node.
func placeBefore(nodes []msgs.TaskNode, node int) string {
	for _, n := range slices.Backward(nodes[:node+1]) {
		if n.Kind == msgs.TaskGoto {
			return n.Place.String()
		}
	}
	return ""
}

// strand hands any load that a round leaves aboard over to the books. It returns the round's reason, with a
// clause about that.
func (s *Store) strand(m *Mission, status, reason string) string {
	load, busy := m.Load, s.Uninterruptible()
	delivered := m.State[0] == task.Done && !m.stranded() // by a task with no step that unloads
	withdrawn := load.Unsure && busy.Mission == m && busy.Task().Kind == msgs.TaskAsk
	m.Load, m.loads = msgs.Load{}, false
	if load.ID == "" || delivered || withdrawn {
		return reason
	}
	return s.book(load, status, reason)
}

func (s *Store) book(load msgs.Load, status, reason string) string {
	load.Stranded = status + ": " + reason
	s.Books.Strand(load)
	if load.Unsure {
		return reason + "; the robot may carry its load"
	}
	return reason + "; the robot still carries its load"
}

// aboard names this robot if it has a stranded load of a mission.
func (s *Store) aboard(id string) (robot string) {
	if slices.ContainsFunc(s.Books.Stranded(), func(load msgs.Load) bool { return load.MissionID == id }) {
		return s.RobotName()
	}
	return ""
}

// Relieve cancels a mission's round, because someone has taken its load off by hand.
func (s *Store) Relieve(m *Mission, reason string) {
	m.Load, m.loads = msgs.Load{}, false
	s.EndRound(m, msgs.MissionCancelled, reason)
}

// limitTimeAboard starts or ends the limit on a load's time aboard, after a step is listed as done.
func (m *Mission) limitTimeAboard(step Step, now time.Duration) {
	if len(m.UnloadBy) > 0 {
		aboard := task.Aboard(m.Tree.Nodes, m.Progress.Done)
		off := func(node int, _ time.Duration) bool { return !slices.Contains(aboard, node) }
		maps.DeleteFunc(m.UnloadBy, off)
	}
	if limit := step.Task().MaxAboard; limit > 0 {
		if m.UnloadBy == nil {
			m.UnloadBy = map[int]time.Duration{}
		}
		m.UnloadBy[step.Node] = now + limit
	}
}

// NoteLate notes that a step with a load aboard starts after its window has closed.
func (s Step) NoteLate(now time.Duration) {
	s.Mission.Tardy, s.Mission.Overstay = true, max(s.Mission.Overstay, now-s.unloadBy())
}
