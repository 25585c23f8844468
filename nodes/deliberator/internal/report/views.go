package report

import (
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/clock"
	"github.com/milou-robot/milou/nodes/deliberator/internal/events"
	"github.com/milou-robot/milou/nodes/deliberator/internal/executive"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

const (
	maxShown = 100 // missions in the agenda, and objectives on the blackboard
	maxNext  = 8   // possible next steps that are listed for one mission
	maxThen  = 24  // steps that are listed from the start of a timetable
)

// Show publishes what the deliberator believes, desires and intends, if that is due. It is
// called every cycle.
func (r *Reporter) Show() {
	now := r.Beliefs.Now()
	if now < r.showAt {
		return
	}
	r.showAt = now + showPeriod

	header := r.Beliefs.Header()
	header.FrameID = msgs.MapFrame
	r.Topics.Beliefs(r.beliefs(header))
	r.Topics.Agenda(r.agenda(header))
	if r.blackboardStale {
		r.ShowBlackboard(nil)
	}
	if r.Beliefs.Suspended() && !r.suspended {
		r.ShowTimetable()
	}
	r.ShowTeam(header)
	r.showHandOvers(header)

	if i := r.Executive.Intention(); i != nil {
		r.FeedBack(i.Mission)
	}
}

// showHandOvers publishes the prompt while there is one, and the books when they change.
func (r *Reporter) showHandOvers(header msgs.Header) {
	if prompt := r.Executive.Prompt(); prompt.ID != "" || r.prompt.ID != "" || r.loads == nil {
		r.prompt = prompt
		r.Topics.Prompt(prompt)
	}

	aboard, cleared := r.Books.All()
	if r.loads == nil || !slices.Equal(aboard, r.loads.Loads) || !slices.Equal(cleared, r.loads.Cleared) {
		r.loads = &msgs.Loads{Header: header, Loads: aboard, Cleared: cleared, Capacity: r.Beliefs.Capacity}
		r.Topics.Loads(*r.loads)
	}
}

func (r *Reporter) beliefs(header msgs.Header) msgs.Beliefs {
	b := r.Beliefs
	view := msgs.Beliefs{
		Header: header, NavigatorHeard: !b.Silent(), Pose: b.Status.Pose, ShutDoors: b.Status.ShutDoors,
	}

	position := b.Position()
	for _, place := range b.Site.Places {
		if b.Heard() && geom.Finite(b.Status.Uncertainty) &&
			b.Site.IsAt(b.Status.Floor, position, task.Goal(place)) {
			view.At = append(view.At, place.Name)
		}
	}

	for _, m := range r.Missions.All() {
		for node, attempt := range m.Attempts() {
			if !m.Ended() && !m.State.Over(node) && attempt.BlockedFor(b.Worked()) > 0 {
				view.ShutOut = append(view.ShutOut, m.Step(node).Name())
			}
		}
	}
	slices.Sort(view.ShutOut)
	view.ShutOut = slices.Compact(view.ShutOut)
	return view
}

func (r *Reporter) agenda(header msgs.Header) msgs.Agenda {
	i := r.Executive.Intention()
	then := slices.DeleteFunc(firstSteps(r.Timetable.Stops()), func(s missions.Step) bool {
		return s.Mission.Ended() || s.Mission.StandsFor != nil || s.Mission.State.Over(s.Node) || i.Is(s)
	})
	view := msgs.Agenda{
		Header: header, Pending: uint32(r.Missions.Pending()), Activity: r.activity(),
		Reason: r.Executive.Resting(), Then: describe(then), PausedBy: r.Beliefs.PausedBy,
		Mode: r.Beliefs.Mode, ModeBy: r.Beliefs.ModeBy, Refuge: r.Refuge(), Closed: r.Beliefs.Hours.Closed(),
	}
	if i != nil {
		view.Mission, view.Step, view.Reason = i.Mission.Name, i.String(), i.Reason()
	}

	for _, m := range r.Missions.All() {
		if len(view.Desires) == maxShown {
			break
		}
		if !m.Ended() {
			view.Desires = append(view.Desires, r.desire(m))
		}
	}
	return view
}

func (r *Reporter) desire(m *missions.Mission) msgs.Desire {
	next := m.Next()
	finish, misfit, _ := r.forecast(m)
	return msgs.Desire{
		ID: m.ID, Name: m.Name, Lead: m.Lead(), Importance: m.Importance, Paused: m.Paused,
		TimeLeft:       orInfinite(clock.Seconds(m.Due)) - r.Beliefs.Now().Seconds(),
		ExpectedFinish: finish, Misfit: misfit,
		Next: describe(m.Steps(next[:min(len(next), maxNext)])),
	}
}

// activity returns what the robot is doing.
func (r *Reporter) activity() string {
	switch i := r.Executive.Intention(); {
	case i.In(executive.Driving):
		return msgs.ActivityDrive
	case i.In(executive.Staying, executive.Holding):
		return msgs.ActivityStay
	case i.In(executive.Calling):
		return msgs.ActivityCall
	case i.In(executive.Asking):
		return msgs.ActivityAsk
	case i.In(executive.Gated) && r.Meta.Debt() > 0:
		return msgs.ActivityControl
	case i != nil:
		return msgs.ActivityIdle
	case r.Beliefs.Docked:
		return msgs.ActivityCharge
	case r.Executive.Resting() == "" && (r.Timetable.Reviewing() || !r.Events.Empty()):
		return msgs.ActivityControl
	default:
		return msgs.ActivityIdle
	}
}

// ShowBlackboard publishes the objectives, with the events that a review has just dealt with.
func (r *Reporter) ShowBlackboard(dealtWith events.List) {
	board, all := msgs.Blackboard{Header: r.Beliefs.Header()}, r.Missions.All()
	for _, e := range dealtWith {
		board.Events = append(board.Events, e.Text)
	}
	for _, m := range all[:min(len(all), maxShown)] {
		board.Objectives = m.List(board.Objectives, maxShown)
	}
	r.Topics.Blackboard(board)
	r.blackboardStale = false
}

// firstSteps returns the first few steps of a timetable.
func firstSteps(stops []schedule.Stop) (steps []missions.Step) {
	for i := 0; i < len(stops) && len(steps) < maxThen; i++ {
		nodes := stops[i].Steps
		steps = append(steps, missions.Of(stops[i].Job()).Steps(nodes[:min(len(nodes), maxThen-len(steps))])...)
	}
	return steps
}

func describe(steps []missions.Step) []string {
	texts := make([]string, len(steps))
	for i, s := range steps {
		texts[i] = s.String()
	}
	return texts
}
