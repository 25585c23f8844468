package deliberator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/planning/schedule"
	"github.com/milou-robot/milou/msgs"
)

const (
	// showPeriod is how often beliefs, agenda and feedback go out, besides at
	// each change of mind.
	showPeriod = time.Second

	// maxShown missions are listed in the agenda.
	maxShown = 100
)

// show publishes what the deliberator believes, desires and intends.
func (d *Node) show(now time.Duration) {
	d.showAt = now + showPeriod
	header := msgs.Header{Stamp: d.port.Now(), FrameID: msgs.MapFrame}

	beliefs := d.beliefs(now)
	agenda := d.agenda(now)
	beliefs.Header, agenda.Header = header, header
	d.confide(beliefs)
	if d.listAgenda(agenda); d.boardOld {
		d.showBlackboard(nil)
	}
	if d.team != nil {
		status := d.team.Status()
		status.Header = header
		d.listTeam(status)
	}

	if d.intention != nil {
		d.feedBack(d.intention.mission)
	}
}

func (d *Node) beliefs(now time.Duration) msgs.Beliefs {
	beliefs := msgs.Beliefs{
		NavigatorHeard: !d.silent(now),
		Pose:           d.status.Pose,
		ShutDoors:      d.status.ShutDoors,
	}

	robot := geom.NewPose(d.status.Pose.Planar())
	for _, place := range d.Site.Places {
		if d.heard && geom.Finite(d.status.Uncertainty) && robot.Distance(place.At) <= place.Radius {
			beliefs.At = append(beliefs.At, place.Name)
		}
	}

	for _, m := range d.desires {
		for node, record := range m.records {
			if !m.ended && !m.state.Over(node) && record.blockedFor(now) > 0 {
				beliefs.ShutOut = append(beliefs.ShutOut, step{m, node}.name())
			}
		}
	}
	slices.Sort(beliefs.ShutOut)
	beliefs.ShutOut = slices.Compact(beliefs.ShutOut)
	return beliefs
}

func (d *Node) agenda(now time.Duration) msgs.Agenda {
	const maxNext = 8

	agenda := msgs.Agenda{Pending: uint32(len(d.byID)), Activity: d.activity(), Reason: d.resting}
	then := slices.DeleteFunc(firstSteps(d.tour), func(s step) bool {
		return s.mission.ended || s.mission.state.Over(s.node) || d.intention != nil && s == d.intention.step
	})
	if agenda.Then = describe(then); d.intention != nil {
		i := d.intention
		agenda.Mission, agenda.Step, agenda.Reason = i.mission.name, i.String(), i.reason
	}

	for _, m := range d.desires {
		if len(agenda.Desires) == maxShown {
			break
		}
		if next := m.tree.Next(m.state); !m.ended {
			agenda.Desires = append(agenda.Desires, msgs.Desire{
				ID: m.id, Name: m.name, Lead: m.lead(), Importance: m.Importance,
				TimeLeft: until(inSeconds(m.Due), now), ExpectedFinish: m.expectedFinish(now),
				Misfit: m.outlook.misfit, Next: describe(stepsOf(m, next[:min(len(next), maxNext)])),
			})
		}
	}
	return agenda
}

// activity returns what the robot is doing.
func (d *Node) activity() string {
	switch i := d.intention; {
	case i != nil && i.phase == poised && d.meta.debt > 0:
		return msgs.ActivityControl
	case i != nil:
		return [...]string{
			driving: msgs.ActivityDrive, early: msgs.ActivityIdle, staying: msgs.ActivityStay,
			calling: msgs.ActivityCall, poised: msgs.ActivityIdle, holding: msgs.ActivityStay,
		}[i.phase]
	case d.power.docked:
		return msgs.ActivityCharge
	case d.resting == "" && (d.review != nil || len(d.events) > 0):
		return msgs.ActivityControl
	default:
		return msgs.ActivityIdle
	}
}

// until returns the seconds to a time of the scheduler's.
func until(at float64, now time.Duration) float64 {
	if at > schedule.Never/2 {
		return math.Inf(1)
	}
	return at - inSeconds(now)
}

func (m *mission) expectedFinish(now time.Duration) float64 {
	if m.outlook.misfit != "" || !m.admitted {
		return math.Inf(1)
	}
	return max(0, until(m.outlook.finish, now))
}

// feedBack tells the senders of a mission how it is going, once that is durable.
func (d *Node) feedBack(m *mission) {
	if m.ended || !m.admitted {
		return
	}

	now, i := d.clock.now(), d.intention
	feedback := msgs.MissionFeedback{
		ID: m.id, Progress: m.progress(),
		ExpectedFinish: m.expectedFinish(now), Misfit: m.outlook.misfit, Rough: m.outlook.rough,
		DistanceToGo: math.Inf(1), TimeToGo: math.Inf(1), Adequacy: 1,
	}
	current := i != nil && i.mission == m
	if current {
		feedback.Step, feedback.Reason = i.String(), i.reason
	} else if m.ponders() && m.reasoner.stuck {
		feedback.Trouble = "it waits " + m.reasoner.pondering()
	}

	switch status := d.status; {
	case current && i.phase != driving:
		feedback.DistanceToGo, feedback.TimeToGo = 0, max(0, i.until-now).Seconds()
	case d.Fault() != "":
		feedback.Adequacy, feedback.Trouble = 0, d.Fault()
	case current && status.IntentionID == d.sent.ID:
		feedback.DistanceToGo, feedback.TimeToGo = status.DistanceToGo, status.TimeToGo
		feedback.Adequacy, feedback.Trouble = status.Adequacy, status.Reason
	case status.State == msgs.StateHalted:
		feedback.Adequacy, feedback.Trouble = 0, status.Reason
	}

	m.told = m.outlook
	d.ledger.after(func() {
		m.acknowledged = true
		for _, f := range m.followers {
			f.report(feedback)
		}
	})
}

func (d *Node) showBlackboard(dealtWith events) {
	board := msgs.Blackboard{Header: msgs.Header{Stamp: d.port.Now()}}
	for _, e := range dealtWith {
		board.Events = append(board.Events, e.text)
	}
	for _, m := range d.desires[:min(len(d.desires), maxShown)] {
		board.Objectives = m.root().list(board.Objectives, 0, maxShown)
	}
	d.listBoard(board)
	d.boardOld = false
}
