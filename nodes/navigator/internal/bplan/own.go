package bplan

import (
	"fmt"
	"math"

	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
)

// Own makes rules of the user's behaviours, and contains their faults.
type Own struct {
	Rules []controller.Rule

	// Fault says which behaviour has failed, and how. It stands until it is cleared.
	Fault string

	view      behaviour.Situation
	clearance *grid.Clearance
}

// NewOwn takes some behaviours.
func NewOwn(behaviours []behaviour.Behaviour) *Own {
	o := &Own{}
	o.view.Clearance = func(x, y float64) float64 { return o.clearance.At(geom.Point{X: x, Y: y}) }

	for _, b := range behaviours {
		context := func(s *controller.Situation) float64 {
			if underWay(s) == 0 {
				return 0
			}
			defer o.contain(b.Name)
			o.show(s)
			return truthOf(b.Context(&o.view))
		}

		grade := func(_ *controller.Situation, arcs []*controller.Arc) {
			defer o.contain(b.Name)
			for _, arc := range arcs {
				arc.Grade = truthOf(b.Grade(&o.view, arcOf(arc)))
			}
		}
		o.Rules = append(o.Rules, controller.Rule{
			When: b.When, Context: context, Behaviour: controller.Behaviour{Name: b.Name, Grade: grade},
		})
	}
	return o
}

func (o *Own) contain(name string) {
	if cause := recover(); cause != nil {
		o.Fault = fmt.Sprintf("behaviour %q failed: %v", name, cause)
	}
}

func truthOf(answer float64) float64 {
	if math.IsNaN(answer) {
		panic("it returned NaN")
	}
	return geom.Clamp(answer, 0, 1)
}

func (o *Own) show(s *controller.Situation) {
	const furthest = 2.5 // m

	v, left := &o.view, s.Course.Left()
	o.clearance = s.Clearance
	v.Pose = behaviour.Pose{X: s.Pose.X, Y: s.Pose.Y, Yaw: s.Pose.Yaw}
	v.Velocity =
		behaviour.Control(s.Velocity)
	v.ToGo, v.Course, v.Pace, v.Zone = s.ToGo, s.Course.Angle(), s.Pace, s.Zone
	v.Left = s.Clearance.Run(s.Pose.Point, left, grid.Pitch, furthest)
	v.Right = s.Clearance.Run(s.Pose.Point, left.Scale(-1), grid.Pitch, furthest)

	v.People = v.People[:0]
	for _, p := range s.People {
		v.People = append(v.People, behaviour.Person{X: p.At.X, Y: p.At.Y, VX: p.Velocity.X, VY: p.Velocity.Y})
	}
}

func arcOf(arc *controller.Arc) behaviour.Arc {
	pose := func(m *controller.Moment) behaviour.Pose {
		return behaviour.Pose{X: m.At.X, Y: m.At.Y, Yaw: m.Heading.Angle()}
	}
	return behaviour.Arc{
		Control: behaviour.Control(arc.Control), Middle: pose(arc.Middle()), End: pose(arc.End()),
	}
}
