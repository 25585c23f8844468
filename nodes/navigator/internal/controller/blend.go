package controller

import (
	"cmp"
	"math"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/staticmap"
	"github.com/milou-robot/milou/msgs"
)

// Behaviour grades candidate controls.
type Behaviour struct {
	Name string

	// Grade says how much the behaviour likes each arc in a situation.
	Grade func(*Situation, []*Arc)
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
	Conflict    float64           // how far the behaviours disagree, from 0 to 1
	Activations []msgs.Activation // valid until the next choice

	// SlowedByPeople is set if people keep the robot below the pace that the way allows.
	SlowedByPeople bool

	// Cautious is set if the robot keeps below that pace for people whom it may not have noticed.
	Cautious bool
}

const (
	// The best peak ends where the preference falls to peakShare of the best.
	peakShare = 0.85

	// The behaviours agree if some control gives each the share noConflict of its best grade.
	// They are in full conflict if no control gives each the share fullConflict.
	fullConflict, noConflict = 0.05, 0.4
)

// Controller blends behaviours for one robot.
type Controller struct {
	model     *robot.Model
	margins   staticmap.Margins
	inscribed float64 // m; the radius of the largest circle within the body
	safety    brakingCheck
	hiding    hidingPlaces

	fineSamples, coarseSamples []geom.Point

	limits      speedLimits // the limits that the arcs' controls were sampled for
	arcs        [candidates]Arc
	allowed     []*Arc
	activations []msgs.Activation
}

// New returns a controller for a robot.
func New(model *robot.Model, margins staticmap.Margins) *Controller {
	return &Controller{
		model:         model,
		margins:       margins,
		fineSamples:   footprintSamples(model.Body, fineSpacing),
		coarseSamples: footprintSamples(model.Body, coarseSpacing),
		inscribed:     -model.Body.Gap(geom.Point{}),
		safety: brakingCheck{
			model: model, margins: margins, seesBehind: model.Sees(math.Pi), outline: outline(model.Body),
		},
	}
}

// Horizon returns how far from the robot's centre Situation.Obstacles must reach.
func (c *Controller) Horizon(velocity robot.Motion) float64 { return c.safety.horizon(velocity) }

// Choose blends the rules' behaviours by their contexts, and returns the control to command.
func (c *Controller) Choose(s *Situation, rules []Rule) Choice {
	choice := Choice{Activations: c.activations[:0]}
	choice.SlowedByPeople, choice.Cautious = c.prepare(s)
	for _, rule := range rules {
		if context := rule.Context(s); context > 0 {
			rule.Behaviour.Grade(s, c.allowed)
			c.weigh(context)
			choice.Activations = activate(choice.Activations, rule.Behaviour.Name, context)
		}
	}
	c.activations = choice.Activations

	overlap := 0.0
	for _, arc := range c.allowed {
		overlap = max(overlap, arc.overlap)
	}
	choice.Control, choice.Conflict = c.defuzzify(), fuzzy.Falling(overlap, fullConflict, noConflict)
	return choice
}

// prepare completes a situation, and finds the arcs that are safe in it.
func (c *Controller) prepare(s *Situation) (slowed, cautious bool) {
	s.model, s.margins = c.model, c.margins
	limits, top := limitsAmongPeople(s), min(cmp.Or(s.Limit, math.Inf(1)), c.model.Speed.Linear)
	limits.forwards, limits.backwards = min(limits.forwards, top), min(limits.backwards, top)
	tracked := limits
	limits = limits.within(c.cautiousLimits(s, tracked.forwards))
	c.sampleControls(limits.forFineWork(s))

	if s.Clearance != nil {
		s.Gap = c.gap(s, s.Pose.Point, s.Pose.Heading(), math.Inf(1))
	}
	if len(s.Descent.Points) > 0 {
		pace := min(s.pace(), top)
		s.Bearing = s.bearingFrom(s.Pose.Point, s.Pose.Heading(), 0)
		slowed = tracked.forwards < pace || tracked.keepFromTurning(s) || s.Waiting
		cautious = limits.forwards < min(tracked.forwards, pace)
		s.Pace = max(min(pace, limits.forwards), c.margins.Speed(0))
	}

	c.safety.prepare(s)
	mayReverse := (s.Stuck || s.Cornered || s.Manoeuvring) && c.model.Reverses()
	c.allowed = c.allowed[:0]
	for i := range c.arcs {
		arc := &c.arcs[i]
		arc.allowed = (arc.Control.Linear >= 0 || mayReverse) &&
			c.safety.allows(arc.Control)
		arc.preference, arc.overlap = 0, 0
		if arc.allowed {
			arc.preference, arc.overlap = 1, 1
			c.allowed = append(c.allowed, arc)
		}
	}
	if s.Clearance != nil {
		c.simulateArcs(s)
	}
	return slowed, cautious
}

// weigh adds one behaviour's grades to the blend.
func (c *Controller) weigh(context float64) {
	best := 0.0
	for _, arc := range c.allowed {
		if arc.Grade = fuzzy.If(context, arc.Grade); arc.Grade > best {
			best = arc.Grade
		}
	}
	for _, arc := range c.allowed {
		arc.preference = fuzzy.Both(arc.preference, arc.Grade)
		arc.overlap = min(arc.overlap, fuzzy.Rising(arc.Grade, 0, best))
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
	best := 0
	for i := range c.arcs {
		if c.arcs[i].preference > c.arcs[best].preference {
			best = i
		}
	}
	top := c.arcs[best].preference
	if top <= 0 {
		return robot.Motion{}
	}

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

		if height := c.arcs[i].preference - peakShare*top; height > 0 {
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

// Preference describes the blend of the last choice.
func (c *Controller) Preference(header msgs.Header, chosen robot.Motion) msgs.Preference {
	const notAllowed = 255

	axes := make([]float32, rows+columns)
	p := msgs.Preference{
		Header: header, Speeds: axes[:rows:rows], Turns: axes[rows:], Grades: make([]uint8, candidates),
		Speed: chosen.Linear, Turn: chosen.Angular,
	}
	for i := range c.arcs {
		arc := &c.arcs[i]
		p.Speeds[i/columns], p.Turns[i%columns] = float32(arc.Control.Linear), float32(arc.Control.Angular)
		p.Grades[i] = notAllowed
		if arc.allowed {
			p.Grades[i] = uint8(math.Round(100 * arc.preference))
		}
	}
	return p
}
