package navigator

import (
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/localise"
	"github.com/milou-robot/milou/nodes/navigator/internal/monitor"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
)

// lookAgain is how long a lost robot waits between searches.
const lookAgain = 5 * time.Second

var (
	checking = monitor.Trouble{
		Cause:  msgs.CauseLost,
		Reason: "what the robot senses does not fit the map, so it is checking where it is",
		Remedy: "wait a few seconds, or " + monitor.TellPose,
	}
	lost = monitor.Trouble{
		Cause:  msgs.CauseLost,
		Reason: "the robot is lost, as if it had been carried off or started at a wrong pose",
		Remedy: monitor.TellPose + ", or move it to where it sees more of the building",
	}
)

// recovery is the work of a robot that doubts its pose. It stands still meanwhile.
type recovery struct {
	vigil  localise.Vigil
	tally  localise.Tally // of this cycle
	driven float64        // m in this cycle

	view       *localise.View // nil while the pose is trusted
	search     *localise.Search
	viewedFrom geom.Pose     // as the filter had it
	searchAt   time.Duration // the soonest
	lost       bool          // a search has failed
	told       bool          // the pose was given to a robot that was lost
}

// watches reports whether readings are to be compared with the map.
func (w *whereabouts) watches() bool { return w.placed && !w.claim.Yielded && !w.chart.Blank() }

// trust starts afresh from a pose.
func (w *whereabouts) trust(filter *localise.Filter) {
	w.filter, w.recovery = filter, recovery{vigil: localise.NewVigil()}
}

// keepWatch does a cycle's work of checking the pose, and of finding it again.
func (w *whereabouts) keepWatch(now time.Duration, budget *planner.Budget) {
	const standing = 0.01 // m/s and rad/s

	if !w.watches() {
		w.recovery = recovery{vigil: localise.NewVigil()}
		return
	}
	w.vigil.Observe(w.tally, w.driven)
	w.tally, w.driven = localise.Tally{}, 0

	// Sonar needs several readings from one spot, and someone may be driving the robot.
	blurred := w.chart.Model.Lidar == nil &&
		max(math.Abs(w.velocity.Linear), math.Abs(w.velocity.Angular)) > standing
	switch {
	case w.search != nil:
		if finding, pose, done := w.search.Work((*int)(budget)); done {
			w.take(finding, pose.Then(w.viewedFrom.MoveTo(w.filter.Pose())), now)
		}
	case w.view == nil && !w.vigil.Alarmed():
	case w.view == nil || blurred || now < w.searchAt:
		w.view = &localise.View{}
	case w.view.Complete():
		w.viewedFrom, _ = w.poseAt(w.view.Stamp)
		w.search = localise.NewSearch(&w.chart.Solids, w.chart.Unfenced, w.chart.Room.HalfWidth, w.view,
			w.viewedFrom)
	}
}

// gathers reports whether readings are wanted for a search.
func (w *whereabouts) gathers() bool { return w.view != nil && w.search == nil }

func (w *whereabouts) take(finding localise.Finding, pose geom.Pose, now time.Duration) {
	const slight = 0.1 // m and rad; the filter mends that much itself

	off := w.filter.Pose().MoveTo(pose)
	w.view, w.search = nil, nil

	switch wasLost := w.lost; {
	case finding == localise.Elsewhere || finding == localise.Here && max(off.Length(), math.Abs(off.Yaw)) > slight:
		w.port.Log().Warn("relocalised", zap.String("at", text.Position(pose.X, pose.Y)))
		w.trust(localise.New(&w.chart.Solids, pose))
		w.leapt, w.movedAt = true, now
		if finding == localise.Elsewhere && w.chart.Model.Lidar == nil {
			w.vigil.Excuse(false) // a few echoes can fit by chance
		}

	case finding == localise.Here || w.told || finding == localise.Unproven && !wasLost && !w.vigil.Refuted():
		w.vigil.Excuse(finding == localise.Here || w.told)
		w.lost, w.told, w.leapt = false, false, wasLost

	default:
		w.view, w.searchAt, w.lost = &localise.View{}, now+lookAgain, true
	}
}

// bewilderment says why the pose is not trusted, if it is not.
func (w *whereabouts) bewilderment() monitor.Trouble {
	switch {
	case w.lost:
		return lost
	case w.view != nil:
		return checking
	default:
		return monitor.Trouble{}
	}
}
