package sim

import (
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
)

// Cues keeps a scenario's time for nodes that run in other processes, and sends its missions and their
// changes when they are due. The time begins when the navigator is ready or the robot moves, so that a
// slow start does not count.
type Cues struct {
	Age      time.Duration // the scenario's time
	Released int           // how many missions have been sent

	begun    bool
	log      *zap.Logger
	missions []scenario.Mission // in the order of release
	changes  []scenario.Change  // in order of time
	amend    func(msgs.AmendRequest, func(msgs.AmendResponse))
	send     bus.Pursuit[msgs.MissionGoal, msgs.MissionFeedback, msgs.MissionResult]
}

// NewCues returns the cues for a list of missions, which may be empty.
func NewCues(port bus.Port, missions []scenario.Mission) *Cues {
	c := &Cues{log: port.Log(), missions: scenario.ByRelease(missions)}
	if len(missions) > 0 {
		c.send = msgs.MissionAction.Client(port)
	}
	c.changes = scenario.Changes(missions)
	if len(c.changes) > 0 {
		c.amend = msgs.AmendService.Client(port)
	}
	msgs.StatusTopic.Subscribe(port, func(status msgs.NavigatorStatus) {
		c.begun = c.begun || status.State != msgs.StateHalted
	})
	return c
}

// Advance sends what is due, and moves the scenario's time on by span.
func (c *Cues) Advance(span time.Duration, moving bool) {
	c.begun = c.begun || moving
	if !c.begun {
		return
	}

	for ; c.Released < len(c.missions) && c.missions[c.Released].Release <= c.Age; c.Released++ {
		goal := c.missions[c.Released].MissionGoal
		goal.Replace = true
		c.send(goal, func(msgs.MissionFeedback) {}, func(msgs.MissionResult) {})
		c.log.Info("released", zap.String("mission", goal.Name))
	}

	// A change comes a little late, so that it cannot overtake its mission.
	for ; len(c.changes) > 0 && c.changes[0].At+msgs.Cycle < c.Age; c.changes = c.changes[1:] {
		if c.changes[0].At+msgs.Cycle+time.Second > c.Age { // an older change was sent before a restart
			c.amend(c.changes[0].AmendRequest, func(msgs.AmendResponse) {})
		}
	}
	c.Age += span
}
