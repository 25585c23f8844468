package deliberator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
)

// The limits of what is taken on.
const (
	maxMissions    = 10_000  // pending at once
	maxNodes       = 200_000 // in all their tasks
	maxFollowers   = 100     // goals for one mission
	maxLinks       = 100     // of one mission
	longestName    = 400     // bytes, of an id too
	shortestPeriod = time.Second
)

// desire takes on a mission, or rejects it with a reason.
func (d *Node) desire(
	goal msgs.MissionGoal, report func(msgs.MissionFeedback), finish func(msgs.MissionResult),
) (cancel func()) {
	defer d.flush()
	goal.Name = cmp.Or(goal.Name, "unnamed")

	if d.team == nil {
		return d.undertake(goal, nil, report, finish)
	}

	cancel, err := d.submit(goal, report, finish)
	if err != nil {
		d.reject(goal, err, finish)
		return func() {}
	}
	return cancel
}

func (d *Node) reject(goal msgs.MissionGoal, err error, finish func(msgs.MissionResult)) {
	d.port.Log().Warn("rejected", zap.String("mission", goal.Name), zap.Error(err))
	finish(msgs.MissionResult{Status: msgs.MissionRejected, Reason: err.Error()})
}

// undertake makes a goal this robot's own. The role is nil unless it is help.
func (d *Node) undertake(
	goal msgs.MissionGoal, role *help, report func(msgs.MissionFeedback), finish func(msgs.MissionResult),
) (cancel func()) {
	m, err := d.find(goal, finish)
	if err != nil {
		d.reject(goal, err, finish)
	}
	if m == nil {
		return func() {}
	}

	if m.help = role; role != nil && m.tree.Plain {
		d.intricate = append(d.intricate, m)
	}
	m.followers = append(m.followers, follower{report, finish})
	if m.admitted {
		d.feedBack(m)
	} else if d.byID[m.id] == nil {
		d.welcome(m)
		d.admitArrivals(d.clock.now())
	}

	return func() {
		d.withdraw(m, false, "")
		d.flush()
	}
}

// find returns the mission that a goal stands for, which may be a new one. For
// one that has ended, it gives the result again and returns nil.
func (d *Node) find(goal msgs.MissionGoal, finish func(msgs.MissionResult)) (*mission, error) {
	m, past := d.byID[goal.ID], d.history.byID[goal.ID]
	switch {
	case m == nil && past == nil:
		return d.create(goal)
	case m != nil && fingerprint(m.goal) != fingerprint(goal), past != nil && past.Print != fingerprint(goal):
		return nil, fmt.Errorf("the id %q belongs to another mission; give this one its own,"+
			" or use another journal", goal.ID)
	case m == nil:
		result := past.Result
		result.Earlier = true
		d.ledger.after(func() { finish(result) })
		return nil, nil
	case len(m.followers) >= maxFollowers:
		return nil, fmt.Errorf("%d goals follow this mission, which is the limit", maxFollowers)
	default:
		return m, nil
	}
}

// draft checks a goal, and returns the mission that it would be for a robot.
func (d *Node) draft(goal msgs.MissionGoal, robot string) (*mission, error) {
	if err := cmp.Or(d.checkRoom(goal), checkGoal(goal)); err != nil {
		return nil, err
	}

	s := standing{
		Released: d.clock.now() - goal.Age, Importance: goal.Importance, Progress: goal.Progress, Quality: 1,
	}
	p := &s.Progress
	p.Done, p.Failed, p.Qualities = slices.Clip(p.Done), slices.Clip(p.Failed), slices.Clip(p.Qualities)

	m, err := d.build(goal, robot, s)
	if err == nil {
		m.Due = later(m.release(), allowance(&goal))
	}
	return m, err
}

// build returns a mission as far as it has come. With an error it is nil.
func (d *Node) build(goal msgs.MissionGoal, robot string, s standing) (m *mission, err error) {
	if len(goal.Goals) > 0 {
		m, err = d.plant(goal, s)
	} else if tree, flaw := task.New(task.Own(goal.Task, robot), d.Site); flaw != nil {
		err = flaw
	} else {
		m = newMission(goal, tree, s)
	}

	if err == nil {
		err = cmp.Or(d.checkRobots(goal, m.tree), m.replay())
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (d *Node) create(goal msgs.MissionGoal) (*mission, error) {
	d.order++
	for goal.ID == "" {
		if id := fmt.Sprint("#", d.order); d.byID[id] == nil && d.history.byID[id] == nil {
			goal.ID = id
		} else {
			d.order++
		}
	}

	m, err := d.draft(goal, d.Name)
	if err != nil {
		return nil, err
	}
	m.Order = d.order
	if m.Needs, err = d.identify(goal.Needs); err != nil {
		return nil, err
	}
	if m.ComesAfter, err = d.identify(goal.ComesAfter); err != nil {
		return nil, err
	}
	return m, nil
}

func (d *Node) checkRoom(goal msgs.MissionGoal) error {
	switch {
	case d.ledger.fault != nil:
		return fmt.Errorf("it cannot be made durable: %w", d.ledger.fault)
	case len(d.byID) >= maxMissions:
		return fmt.Errorf("%d missions are pending, which is the limit; send it again when some have ended",
			maxMissions)
	case d.nodes+len(goal.Task) > maxNodes:
		return fmt.Errorf("the pending missions would have over %d tasks, which is the limit;"+
			" send it again when some have ended", maxNodes)
	}
	return nil
}

func checkGoal(goal msgs.MissionGoal) error {
	const longestSeries = 100 * task.Longest

	switch {
	case len(goal.ID) > longestName || len(goal.Name) > longestName || len(goal.Robot) > longestName:
		return fmt.Errorf("an id or a name has at most %d bytes", longestName)
	case goal.Deadline < 0 || goal.Age < 0 || goal.Age > longestSeries:
		return errors.New("a deadline or an age cannot be negative")
	case goal.Every != 0 && (goal.Every < shortestPeriod || goal.Every > task.Longest):
		return errors.New("every is from a second to a year")
	case goal.Every == 0 && (goal.Times > 1 || goal.Progress.Rounds > 0):
		return errors.New("times needs every, the period of the rounds")
	case goal.Every > 0 && time.Duration(goal.Progress.Rounds) > longestSeries/goal.Every:
		return errors.New("it is given as having had more rounds than it can have")
	case len(goal.Needs)+len(goal.ComesAfter) > maxLinks:
		return fmt.Errorf("a mission has at most %d links to others", maxLinks)
	case goal.Every > 0 && len(goal.Needs)+len(goal.ComesAfter) > 0:
		return errors.New("a mission that repeats cannot be linked to another")
	}
	return checkImportance(goal.Importance)
}

func checkImportance(importance float64) error {
	if !(importance >= 0 && importance <= task.MaxImportance) {
		return errors.New("importance must be a number, from 0 to a million")
	}
	return nil
}

// identify returns the ids of missions, pending or past. A name means the last to have it.
func (d *Node) identify(mentions []string) (ids []string, _ error) {
	for _, id := range mentions {
		if d.byID[id] == nil && d.history.byID[id] == nil {
			named, ok := d.history.lastNamed[id]
			if !ok {
				return nil, fmt.Errorf("it is linked to %q, which is no mission's id or name; send that one first",
					id)
			}
			id = named
		}
		if other := d.byID[id]; other != nil && other.goal.Every > 0 {
			return nil, fmt.Errorf("it cannot be linked to %s, which repeats", other.name)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// welcome takes on a new mission.
func (d *Node) welcome(m *mission) {
	if m.goal.Replace {
		for _, other := range d.named(m.name) {
			d.withdraw(other, false, "a newer mission of that name came ")
		}
	}
	d.ledger.open(m)
	d.enter(m)
}

// named returns the pending missions of a name.
func (d *Node) named(name string) (missions []*mission) {
	if _, ok := d.history.lastNamed[name]; !ok {
		return nil
	}
	for _, m := range d.desires {
		if m.name == name && !m.ended {
			missions = append(missions, m)
		}
	}
	return missions
}

// enter puts a mission on the blackboard, new or from the journal, and has it
// wait for a place in the timetable.
func (d *Node) enter(m *mission) {
	d.desires, d.byID[m.id], d.history.lastNamed[m.name] = append(d.desires, m), m, m.id
	d.nodes, d.showAt, d.lapseAt = d.nodes+len(m.state), 0, min(d.lapseAt, d.lapseOf(m))

	if d.tellMove(m, msgs.Move{Kind: msgs.MoveTake}); m.reasoner != nil {
		d.reasoners = append(d.reasoners, m)
	}

	for _, id := range m.ComesAfter {
		if other := d.byID[id]; other != nil {
			m.root().comesAfter(other.root())
		}
	}
	for _, id := range m.Needs {
		if other := d.byID[id]; other != nil {
			m.root().needs(other.root())
		} else if past := d.history.byID[id]; past != nil && !past.Result.Succeeded() {
			d.end(m, msgs.MissionFailed, unmet(past.Name, past.Result.Status))
		}
	}

	if !m.tree.Plain {
		d.intricate = append(d.intricate, m)
	}

	arrive := func() { d.arrivals = append(d.arrivals, m) }
	switch d.doubt(m); {
	case m.ended:
	case m.help != nil:
		d.scout([]*mission{m}, arrive)
	default:
		arrive()
		d.conclude(m)
	}
}

func unmet(name, status string) string {
	return fmt.Sprintf("it needs mission %s, which ended as %s", name, status)
}
