package bplan

import (
	"fmt"
	"math"

	"github.com/milou-robot/milou/behaviour"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
)

// UserBehaviours turns the user's behaviours into rules, and catches their panics.
type UserBehaviours struct {
	Rules []controller.Rule

	// Fault says which behaviour has failed, and how. It stands until it is cleared.
	Fault string

	view      behaviour.Situation
	clearance *grid.Clearance
}

// NewUserBehaviours returns a rule for each of the user's behaviours.
func NewUserBehaviours(behaviours []behaviour.Behaviour) *UserBehaviours {
	u := &UserBehaviours{}
	u.view.Clearance = func(x, y float64) float64 { return u.clearance.At(geom.Point{X: x, Y: y}) }

	for _, b := range behaviours {
		context := func(s *controller.Situation) float64 {
			if underWay(s) == 0 {
				return 0
			}
			defer u.recoverFault(b.Name)
			u.updateView(s)
			return truthOf(b.Context(&u.view))
		}

		grade := func(_ *controller.Situation, arcs []*controller.Arc) {
			defer u.recoverFault(b.Name)
			for _, arc := range arcs {
				arc.Grade = truthOf(b.Grade(&u.view, arcOf(arc)))
			}
		}
		u.Rules = append(u.Rules, controller.Rule{
			When: b.When, Context: context, Behaviour: controller.Behaviour{Name: b.Name, Grade: grade},
		})
	}
	return u
}

func (u *UserBehaviours) recoverFault(name string) {
	if cause := recover(); cause != nil {
		u.Fault = fmt.Sprintf("behaviour %q failed: %v", name, cause)
	}
}

func truthOf(answer float64) float64 {
	if math.IsNaN(answer) {
		panic("it returned NaN")
	}
	return geom.Clamp(answer, 0, 1)
}

// updateView copies a situation into the form that the user's behaviours see.
func (u *UserBehaviours) updateView(s *controller.Situation) {
	const furthest = 2.5 // m

	v, left := &u.view, s.Course.Left()
	u.clearance = s.Clearance
	v.Pose = behaviour.Pose{X: s.Pose.X, Y: s.Pose.Y, Yaw: s.Pose.Yaw}
	v.Velocity = behaviour.Control(s.Velocity)
	v.ToGo, v.Course, v.Pace, v.Zone = s.ToGo, s.Course.Angle(), s.Pace, s.Zone
	v.Left = s.Clearance.Run(s.Pose.Point, left, grid.Pitch, furthest)
	v.Right = s.Clearance.Run(s.Pose.Point, left.Scale(-1), grid.Pitch, furthest)

	v.People = v.People[:0]
	for _, p := range s.People {
		v.People = append(v.People, behaviour.Person{X: p.At.X, Y: p.At.Y, VX: p.Velocity.X, VY: p.Velocity.Y})
	}
}

func arcOf(arc *controller.Arc) behaviour.Arc {
	pose := func(m *controller.TrajectoryPoint) behaviour.Pose {
		return behaviour.Pose{X: m.At.X, Y: m.At.Y, Yaw: m.Heading.Angle()}
	}
	return behaviour.Arc{
		Control: behaviour.Control(arc.Control), Middle: pose(arc.Middle()), End: pose(arc.End()),
	}
}
