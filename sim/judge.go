package sim

import (
	"fmt"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/site"
	"github.com/milou-robot/milou/internal/task"
	"github.com/milou-robot/milou/internal/words"
	"github.com/milou-robot/milou/msgs"
)

// MissionMissed is the verdict on a mission that the robot believes it has
// achieved, and has not.
const MissionMissed = "missed"

// Judge holds what the robot says of one mission against the truth.
type Judge struct {
	now      func() time.Duration
	truth    func() geom.Pose
	tree     *task.Tree
	progress task.Progress
	released time.Duration
	deadline time.Duration

	claims    int
	claimedAt time.Duration // the end of the last step, or the release
	fault     string        // the first false claim
}

// Referee follows the true pose that any world publishes.
type Referee struct {
	port bus.Port
	site *site.Site
	pose geom.Pose
}

// NewReferee returns one for a site.
func NewReferee(port bus.Port, s *site.Site) *Referee {
	r := &Referee{port: port, site: s}
	PoseTopic.Subscribe(port, func(truth Truth) { r.pose = geom.NewPose(truth.Pose.Planar()) })
	return r
}

// Judge starts to judge a mission that is released now.
func (r *Referee) Judge(goal msgs.MissionGoal) (*Judge, error) {
	tree, err := task.New(goal.Task, r.site)
	if err != nil {
		return nil, fmt.Errorf("mission %q: %w", goal.Name, err)
	}
	return &Judge{
		now: r.port.Now, truth: func() geom.Pose { return r.pose }, tree: tree, progress: tree.Start(),
		released: r.port.Now(), deadline: goal.Deadline, claimedAt: r.port.Now(),
	}, nil
}

// Claim checks the robot's word on the steps that it has just done.
func (j *Judge) Claim(feedback msgs.MissionFeedback) {
	for ; j.claims < len(feedback.Progress.Done); j.claims++ {
		j.check(int(feedback.Progress.Done[j.claims]))
	}
}

func (j *Judge) check(step int) {
	if j.fault != "" {
		return
	}

	if !j.tree.Allows(j.progress, step) {
		j.fault = "the robot did a step out of order"
		return
	}
	j.tree.Finish(j.progress, step, task.Done)

	node, took := j.tree.Nodes[step], j.now()-j.claimedAt
	j.claimedAt += took
	if node.Kind == msgs.TaskWait && took < node.Wait {
		j.fault = fmt.Sprintf("the robot cut a wait of %s short", words.Span(node.Wait))
	}
	if node.Kind == msgs.TaskGoto {
		off := j.truth().Distance(geom.Point{X: node.Place.X, Y: node.Place.Y})
		if off > node.Place.Radius {
			j.fault = fmt.Sprintf("the robot believed that it was at %s, but was %.2f m away"+
				" and the radius is %g m", node.Place, off, node.Place.Radius)
		}
	}
}

// Verdict returns the true result of a mission that has just ended.
func (j *Judge) Verdict(claimed msgs.MissionResult) msgs.MissionResult {
	late := j.now() - j.released - j.deadline

	switch {
	case claimed.Status != msgs.MissionAchieved:
		return claimed
	case j.fault != "":
		return msgs.MissionResult{Status: MissionMissed, Reason: j.fault}
	case j.progress[0] != task.Done:
		return msgs.MissionResult{Status: MissionMissed, Reason: "the robot left steps undone"}
	case j.deadline > 0 && late > 0:
		return msgs.MissionResult{Status: msgs.MissionExpired, Reason: words.Span(late) + " late"}
	default:
		return claimed
	}
}
