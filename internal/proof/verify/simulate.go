package verify

import (
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
	"github.com/milou-robot/milou/sim"
)

// simulate finds the time of each door event in turn, and then plays the whole script.
func (s *script) simulate() (*Counterexample, error) {
	doorEvents := s.doorEvents
	s.doorEvents = nil
	for _, c := range doorEvents {
		if !c.immediate() {
			if err := s.findTime(&c); err != nil {
				return nil, err
			}
		}
		s.doorEvents = append(s.doorEvents, c)
	}

	c := &Counterexample{
		Text: s.text(), Remark: "The simulator plays these events; it does not judge this property.",
	}
	if !s.judged() {
		_, err := s.scenario()
		return c, err
	}

	outcome, err := s.confirm()
	c.agreement, c.Remark = outcome.agreement, outcome.remark
	c.Fails = c.agreement >= failsOtherwise
	return c, err
}

// findTime plays the script so far, to find when a door event is due. If it is never due, it comes with
// the event before it.
func (s *script) findTime(c *doorEvent) error {
	const (
		doorMargin = 0.3             // m by which the robot is to be clear of the door
		seen       = 5 * time.Second // the least time for which a door stays shut
	)

	for _, earlier := range s.doorEvents {
		c.at = max(c.at, earlier.at)
		if c.opens && earlier.door == c.door {
			c.at = max(c.at, earlier.at+seen)
		}
	}
	steps := 0
	robot := s.system.Robots()[c.robot]
	floor := s.system.Floors[c.robot]
	return s.play(func(m local.Message) bool {
		if move, is := m.Body.(msgs.Move); is && (move.Kind == msgs.MoveDone || move.Kind == msgs.MoveFailed) {
			steps++
		}
		truth, is := m.Body.(sim.Truth)
		if !is || steps < c.steps || m.Time < c.at || m.Space != "" && m.Space != robot.Name {
			return false
		}

		pose := geom.NewPose(truth.Pose.Planar())
		at := floorplan.Position{Floor: truth.Floor(s.system.Site), Point: pose.Point}
		door := s.system.Door(c.door)
		clearOfDoor := door.IsLift || door.Floor != at.Floor ||
			door.Distance(at.Point) > robot.Model.Body.Reach()+doorMargin
		due := floor.AreaAt(at) == c.area && clearOfDoor
		switch lift := s.system.Site.CabinAt(at.Floor, at.Point); {
		case due && lift != nil && lift.Name == door.Name: // it stops here only if it fails on its way here
			c.at = max(c.at, m.Time-lift.Takes/2)
		case due:
			c.at = m.Time
		}
		return due
	})
}

// play runs the script as it stands, until enough returns true of a message.
func (s *script) play(enough func(local.Message) bool) error {
	played, err := s.scenario()
	if err != nil {
		return err
	}

	var atlas *navigator.Atlas // a run builds the atlases of several floors itself
	if len(played.Site.Floors) == 0 {
		atlas = s.system.Floors[0].Building.Atlas("")
	}
	interrupt := make(chan struct{})
	over := false
	_, err = run.Run(played, run.Options{
		Seed: defaultSeed, Behaviours: s.behaviours, Atlas: atlas, Interrupt: interrupt,
		Observers: []func(local.Message){func(m local.Message) {
			if !over && enough(m) {
				over = true
				close(interrupt)
			}
		}},
	})
	return err
}
