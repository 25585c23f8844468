package navigator

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/planning/monitor"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/controller"
	"github.com/milou-robot/milou/nodes/navigator/internal/manoeuvre"
)

// manoeuvrePause is how long the robot tries its other behaviours, after it has found no manoeuvre.
const manoeuvrePause = 2500 * time.Millisecond

// A robot that is stuck within parkingRange metres of its goal seeks a heading at which it fits there.
const parkingRange = 0.6

// manoeuvres is what a robot needs to get out of a tight spot.
type manoeuvres struct {
	model     *robot.Model
	trail     *manoeuvre.Trail
	search    *manoeuvre.Search
	obstacles []geom.Point // scratch space

	unheeded time.Duration // grows while the robot is told to move and does not
	waited   time.Duration // how long the robot has waited to reverse, since it last drove freely
}

// manoeuvring is the state of one manoeuvre.
type manoeuvring struct {
	searching bool
	searched  bool        // the path comes from a search, and does not just retrace the trail
	stepsBack bool        // the path leads away from someone who has pinned the robot
	squeezing bool        // the search is for a path with the least gap, since there is none with the usual one
	inVain    bool        // the last search found no move
	berth     *geom.Point // the goal, if the manoeuvre is to park on it
	path      *manoeuvre.Path
	pause     time.Duration // how much longer no search is begun, since the last was in vain
}

func (m *manoeuvring) underWay() bool { return m.searching || m.path != nil }

func newManoeuvres(model *robot.Model) manoeuvres {
	kept := longestStepBack
	if !model.Sees(math.Pi) {
		kept = model.BlindReverse.Distance
	}
	return manoeuvres{model: model, trail: manoeuvre.NewTrail(kept), search: manoeuvre.NewSearch(model.Body)}
}

func (v *manoeuvres) mayReverse(to geom.Pose) bool {
	return v.model.Reverses() && (v.model.Sees(math.Pi) || v.trail.Covers(to))
}

// work does a cycle's work of getting out of a tight spot, if the robot is in one. It reports whether a
// manoeuvre takes the place of the route's B-plan.
func (v *manoeuvres) work(a surroundings, g *activeGoal, s *controller.Situation) bool {
	m := &g.manoeuvring
	m.pause -= msgs.Cycle
	if s.Cornered && !a.costmap.Model.Sees(math.Pi) {
		s.Cornered = false // it cannot see to back out, but may go back the way that it came
		waits := g.standstill.Lasted() < faceToFace && a.bystanders.closeInFront(a.costmap.Model.Body, s.Pose)
		if !m.underWay() && !s.Stuck && !waits {
			m.path, m.searched = v.retrace(a, s.Pose), false
		}
	}
	trapped := s.Stuck || g.cornered && g.progress.Stalled() > startingUp && !g.progress.Waiting() ||
		g.standstill.Lasted() > standOff && v.nosedIn(a, s.Pose) // it would be stuck with nobody there too
	if trapped && !m.underWay() && m.pause <= 0 && len(s.Descent.Points) > 1 {
		m.squeezing, m.berth = false, nil
		if s.ToGo < parkingRange {
			m.berth = &g.route.Goal.Target
		}
		v.seek(a, m, s)
	}

	if m.searching {
		v.continueSearch(a, m, s)
	}
	if m.path != nil {
		var outcome manoeuvre.Outcome
		if len(s.People) > 0 || a.team.heldUp() {
			m.path.Wait()
		}
		if s.Steer, outcome = m.path.Follow(s.Pose); outcome != manoeuvre.Following {
			m.path = nil
			g.progress.EndEscape(outcome == manoeuvre.Finished)
		} else if v.waitsToReverse(a, s) {
			v.reconsider(a, g, s)
		}
	}
	s.Manoeuvring, m.stepsBack = m.underWay(), m.stepsBack && m.underWay()
	return s.Manoeuvring
}

// nosedIn reports whether something on the map keeps an oblong robot from driving straight on.
func (v *manoeuvres) nosedIn(a surroundings, pose geom.Pose) bool {
	const stride = 0.06 // m

	ahead, margins := pose.Roll(stride, 0), &a.costmap.Margins
	v.obstacles = a.costmap.AppendEdges(v.obstacles[:0], geom.BoxAround(ahead.Point).Grow(2*margins.Reach))
	return !v.model.Body.Round() && slices.ContainsFunc(v.obstacles, func(p geom.Point) bool {
		return v.model.Body.Gap(ahead.ToLocal(p)) < min(margins.Margin, v.model.Body.Gap(pose.ToLocal(p)))
	})
}

func (v *manoeuvres) seek(a surroundings, m *manoeuvring, s *controller.Situation) {
	const tracking = 0.008 // m that the robot may be off its path

	gap := a.costmap.Margins.Margin + tracking
	if m.squeezing {
		gap = controller.ManoeuvreGap + tracking
	}
	// One echo is too noisy to plan by. The braking check still heeds it.
	box := geom.BoxAround(s.Pose.Point).Grow(manoeuvre.Range + a.costmap.Margins.Reach + gap)
	v.obstacles = a.appendObstacles(v.obstacles[:0], box, s.Pose, a.costmap.Model.Lidar != nil)
	v.search.Begin(manoeuvre.Problem{
		Start: s.Pose, Way: s.Descent.Open(), Berth: m.berth, Obstacles: v.obstacles, Gap: gap,
		MayReverse: v.mayReverse, ShunsReverse: a.perception.Wary && !v.model.Sees(math.Pi),
	})
	m.searching, m.searched = true, true
}

func (v *manoeuvres) continueSearch(a surroundings, m *manoeuvring, s *controller.Situation) {
	path, done := v.search.Work(new(int(maxCycleBudget))) // the robot stands meanwhile
	m.path, m.searching, m.inVain = path, !done, done && path == nil
	if done && path == nil && !m.squeezing && len(s.Descent.Points) > 1 {
		m.squeezing = true
		v.seek(a, m, s)
	} else if done && path == nil {
		m.pause = manoeuvrePause
	}
}

// trapped is for a robot that has got no further on its route. It reports whether that is for want of any
// safe move, which no other route would mend, and why. Gap is the metres from its body to the nearest
// obstacle.
func (v *manoeuvres) trapped(a surroundings, g *activeGoal, gap float64) (monitor.Trouble, bool) {
	const sameSpot = 0.1 // m

	pose, before := a.pose, g.stuckAt
	g.stuckAt = &pose.Point
	switch {
	case a.fences.depthIfOver(pose) != nil:
		return monitor.OverKeepOut, true
	case (before == nil || before.Distance(pose.Point) > sameSpot) && !g.manoeuvring.inVain:
		return monitor.Trouble{}, false
	case v.unheeded > startingUp && gap > a.costmap.Margins.Margin:
		return monitor.Held, true
	default:
		return monitor.Wedged, true
	}
}

// observe takes in a cycle's pose, command and measured velocity.
func (v *manoeuvres) observe(pose geom.Pose, command, velocity robot.Motion) {
	const slow = 0.03  // m/s of the fastest part of the body
	const freely = 0.2 // m/s; faster than any manoeuvre

	v.trail.Add(pose)
	if velocity.Linear > freely {
		v.waited = 0
	}
	speed := func(m robot.Motion) float64 {
		return math.Abs(m.Linear) +
			math.Abs(m.Angular)*v.model.Body.Reach()
	}
	switch {
	case speed(velocity) > slow:
		v.unheeded = max(0, v.unheeded-2*msgs.Cycle)
	case speed(command) > slow:
		v.unheeded = min(v.unheeded+msgs.Cycle, 2*startingUp)
	}
}
