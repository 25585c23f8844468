package behave

import (
	"math"
	"slices"

	"github.com/milou-robot/milou/internal/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/robot"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/chart"
)

// Behaviour grades candidate controls.
type Behaviour struct {
	Name string

	// Consider looks at a cycle's situation, and returns the function that
	// says how much the behaviour likes each arc, from 0 to 1.
	Consider func(*Situation) func(*Arc) float64
}

// Rule says in what context to use a behaviour.
type Rule struct {
	When      string // the context in words
	Context   func(*Situation) float64
	Behaviour Behaviour
}

// Choice is the outcome of one cycle.
type Choice struct {
	Control     robot.Motion
	Conflict    float64
	Activations []msgs.Activation
}

const (
	// peakShare of the best preference is where its peak ends.
	peakShare = 0.85

	// The behaviours agree if some control gets agreement of what each could
	// have had alone. They are in full conflict if none gets discord.
	discord, agreement = 0.05, 0.4
)

// Controller blends behaviours for one robot.
type Controller struct {
	model  *robot.Model
	room   chart.Room
	skin   []geom.Point // probes round a body that is not a circle
	core   float64      // m; the radius of the largest circle within the body
	safety safety

	arcs       [candidates]Arc
	allowed    [candidates]bool
	preference [candidates]float64
	overlap    [candidates]float64
}

// NewController returns a controller.
func NewController(model *robot.Model, room chart.Room) *Controller {
	return &Controller{
		model: model,
		room:  room,
		skin:  newSkin(model.Body),
		core:  -model.Body.Gap(geom.Point{}),
		arcs:  newArcs(model),
		safety: safety{
			model: model, room: room, seesBehind: model.Sees(math.Pi), verdicts: map[robot.Motion]bool{},
		},
	}
}

// Horizon returns how far from the robot's centre Situation.Obstacles must reach.
func (c *Controller) Horizon(velocity robot.Motion) float64 { return c.safety.horizon(velocity) }

// Choose applies rules to a situation.
func (c *Controller) Choose(s *Situation, rules []Rule) Choice {
	c.prepare(s)

	var choice Choice
	for _, rule := range rules {
		if context := rule.Context(s); context > 0 {
			c.weigh(context, rule.Behaviour.Consider(s))
			choice.Activations = activate(choice.Activations, rule.Behaviour.Name, context)
		}
	}

	choice.Control = c.defuzzify()
	choice.Conflict = fuzzy.Falling(slices.Max(c.overlap[:]), discord, agreement)
	return choice
}

func (c *Controller) prepare(s *Situation) {
	s.model, s.room, s.lookahead = c.model, c.room, lookahead(c.model)
	if s.Clearance != nil {
		s.Gap = c.gap(s, s.Pose.Point, s.Pose.Heading())
		c.roll(s)
	}
	if len(s.Descent.Points) > 0 {
		s.Bearing, s.Pace = s.bearingFrom(s.Pose.Point, s.Pose.Heading(), 0), s.pace()
	}

	c.safety.prepare(s)
	for i := range c.arcs {
		c.allowed[i] = c.safety.allows(c.arcs[i].Control)
		c.preference[i], c.overlap[i] = 0, 0
		if c.allowed[i] {
			c.preference[i], c.overlap[i] = 1, 1
		}
	}
}

// weigh adds one behaviour's grades to the blend.
func (c *Controller) weigh(context float64, grade func(*Arc) float64) {
	var grades [candidates]float64
	for i := range c.arcs {
		if c.allowed[i] {
			grades[i] = fuzzy.If(context, grade(&c.arcs[i]))
		}
	}

	best := slices.Max(grades[:])
	for i, g := range grades {
		c.preference[i] = fuzzy.Both(c.preference[i], g)
		c.overlap[i] = fuzzy.And(c.overlap[i], fuzzy.Rising(g, 0, best))
	}
}

func activate(activations []msgs.Activation, name string, degree float64) []msgs.Activation {
	for i := range activations {
		if activations[i].Behaviour == name {
			activations[i].Degree = max(activations[i].Degree, degree)
			return activations
		}
	}
	return append(activations, msgs.Activation{Behaviour: name, Degree: degree})
}

// defuzzify returns the centroid of the best peak. The centroid of all would
// turn "left or right" into straight at the obstacle.
func (c *Controller) defuzzify() robot.Motion {
	top := slices.Max(c.preference[:])
	if top <= 0 {
		return robot.Motion{}
	}
	best := slices.Index(c.preference[:], top)

	var sum robot.Motion
	var mass float64
	var seen [candidates]bool
	var climb func(row, column int)
	climb = func(row, column int) {
		i := row*columns + column
		if row < 0 || row >= rows || column < 0 || column >= columns || seen[i] {
			return
		}
		seen[i] = true

		if height := c.preference[i] - peakShare*top; height > 0 {
			sum.Linear += height * c.arcs[i].Control.Linear
			sum.Angular += height * c.arcs[i].Control.Angular
			mass += height

			climb(row-1, column)
			climb(row+1, column)
			climb(row, column-1)
			climb(row, column+1)
		}
	}
	climb(best/columns, best%columns)

	centroid := robot.Motion{Linear: sum.Linear / mass, Angular: sum.Angular / mass}
	if c.safety.allows(centroid) {
		return centroid
	}
	return c.arcs[best].Control
}
