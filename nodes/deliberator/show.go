package deliberator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/msgs"
)

const (
	// showPeriod is how often beliefs, agenda and feedback go out, besides at
	// each change of mind.
	showPeriod = time.Second

	// mostShown missions are listed in the agenda.
	mostShown = 100
)

// show publishes what the deliberator believes, desires and intends.
func (d *Node) show(now time.Duration) {
	d.showAt = now + showPeriod
	header := msgs.Header{Stamp: d.port.Now(), FrameID: msgs.MapFrame}

	beliefs := d.beliefs(now)
	agenda := d.agenda(now)
	beliefs.Header, agenda.Header = header, header
	d.confide(beliefs)
	d.outline(agenda)

	if d.intention != nil {
		d.feedBack(d.intention.mission)
	}
}

func (d *Node) beliefs(now time.Duration) msgs.Beliefs {
	beliefs := msgs.Beliefs{
		NavigatorHeard: now-d.statusAt <= silence,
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
		for _, node := range m.plan.next {
			if m.records[node].blockedFor(now) > 0 {
				beliefs.ShutOut = append(beliefs.ShutOut, step{m, node}.name())
			}
		}
	}
	slices.Sort(beliefs.ShutOut)
	beliefs.ShutOut = slices.Compact(beliefs.ShutOut)
	return beliefs
}

func (d *Node) agenda(now time.Duration) msgs.Agenda {
	agenda := msgs.Agenda{Pending: uint32(len(d.desires))}
	if i := d.intention; i != nil {
		agenda.Mission, agenda.Step, agenda.Reason, agenda.Then = i.mission.name, i.String(), i.reason, i.then
	}

	for _, m := range d.desires[:min(len(d.desires), mostShown)] {
		desire := msgs.Desire{
			Name:       m.name,
			Importance: m.worth - 1,
			TimeLeft:   math.Inf(1),
			Next:       describe(stepsOf(m, m.plan.next[:min(len(m.plan.next), mostOptions)])),
		}
		if m.due != noDeadline {
			desire.TimeLeft = (m.due - now).Seconds()
		}
		agenda.Desires = append(agenda.Desires, desire)
	}
	return agenda
}

// feedBack tells the sender of a mission how it is going.
func (d *Node) feedBack(m *mission) {
	feedback := msgs.MissionFeedback{
		Progress: msgs.Progress{Done: slices.Clip(m.done)}, DistanceToGo: math.Inf(1), TimeToGo: math.Inf(1), Adequacy: 1,
	}
	now, i := d.clock.now(), d.intention
	inHand := i != nil && i.mission == m
	if inHand {
		feedback.Step, feedback.Reason = i.String(), i.reason
	}

	switch status := d.status; {
	case inHand && i.isWait():
		feedback.DistanceToGo, feedback.TimeToGo = 0, (i.until - now).Seconds()
	case d.Fault() != "":
		feedback.Adequacy, feedback.Trouble = 0, d.Fault()
	case inHand && status.IntentionID == d.sent.ID:
		feedback.DistanceToGo, feedback.TimeToGo = status.DistanceToGo, status.TimeToGo
		feedback.Adequacy, feedback.Trouble = status.Adequacy, status.Reason
	case status.State == msgs.StateHalted:
		feedback.Adequacy, feedback.Trouble = 0, status.Reason
	}
	m.report(feedback)
}

func describe(steps []step) []string {
	texts := make([]string, len(steps))
	for i, s := range steps {
		texts[i] = s.String()
	}
	return texts
}
