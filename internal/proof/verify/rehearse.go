package verify

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/proof/transition"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// rehearse gives each cue its time in turn, and then plays the whole.
func (s *script) rehearse() (*Counterexample, error) {
	cues := s.cues
	s.cues = nil
	for _, c := range cues {
		if !c.immediate() {
			if err := s.time(&c); err != nil {
				return nil, err
			}
		}
		s.cues = append(s.cues, c)
	}

	c := &Counterexample{
		Text: s.text(), Remark: "The simulator plays these events; it does not judge this property.",
	}
	if !s.judged() {
		_, err := s.scenario()
		return c, err
	}

	err := s.play(func(m local.Message) bool {
		switch body := m.Body.(type) {
		case msgs.WorldEvent:
			c.Fails = c.Fails || body.Breach && s.finding.kind == scenario.Maintenance
		case msgs.Move:
			c.Fails = c.Fails || body.Kind == msgs.MoveEnd && body.Text != msgs.MissionAchieved &&
				s.finding.kind == scenario.Missions && s.blames(body.Mission)
		}
		return c.Fails
	})
	if c.Remark = "It fails in the simulator too."; !c.Fails {
		c.Remark = "With these events the simulator did not fail: the deliberator took another order, or" +
			" another way, than this run. Other timing could still bring it about."
	}
	return c, err
}

// blames reports whether the run leaves a mission unachieved.
func (s *script) blames(name string) bool {
	events := slices.Concat(s.finding.lead, s.finding.loop)
	if len(events) == 0 {
		return true
	}

	last := events[len(events)-1].After
	for i, e := range s.system.Errands {
		if m := &last.Missions[i]; e.Name == name {
			return m.Status == transition.Failed || !failed(last) && !m.Over()
		}
	}
	return false
}

// time finds when a cue is due. If it never is, it comes with the one before.
func (s *script) time(c *cue) error {
	const (
		berth = 0.3             // m that the robot is to be clear of the door by
		seen  = 5 * time.Second // that a door stays shut at least
	)

	for _, earlier := range s.cues {
		if c.at = max(c.at, earlier.at); c.opens && earlier.door == c.door {
			c.at = max(c.at, earlier.at+seen)
		}
	}
	steps, robot, floor := 0, s.system.Robots()[c.robot], s.system.Floors[c.robot]
	return s.play(func(m local.Message) bool {
		if move, is := m.Body.(msgs.Move); is && (move.Kind == msgs.MoveDone || move.Kind == msgs.MoveFailed) {
			steps++
		}
		truth, is := m.Body.(sim.Truth)
		if !is || steps < c.steps || m.Time < c.at || m.Space != "" && m.Space != robot.Name {
			return false
		}

		at := geom.NewPose(truth.Pose.Planar()).Point
		due := floor.AreaAt(at) == c.area && s.system.Door(c.door).Distance(at) > robot.Model.Body.Reach()+berth
		if due {
			c.at = m.Time
		}
		return due
	})
}

// play runs the script as it stands, until an onlooker has seen enough.
func (s *script) play(enough func(local.Message) bool) error {
	played, err := s.scenario()
	if err != nil {
		return err
	}

	interrupt, over := make(chan struct{}), false
	_, err = run.Run(played, run.Options{
		Seed: 1, Atlas: s.system.Floors[0].Atlas, Interrupt: interrupt,
		Onlookers: []func(local.Message){func(m local.Message) {
			if !over && enough(m) {
				over = true
				close(interrupt)
			}
		}},
	})
	return err
}
