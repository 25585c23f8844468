package sim

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// MissionMissed is the verdict on a mission that the robot believes it has
// achieved, and has not.
const MissionMissed = "missed"

// Judge is the ground-truth check of one mission: it compares what the robot claims with what happened.
type Judge struct {
	now   func() time.Duration
	truth *groundTruth
	goal  msgs.MissionGoal
	tree  *task.Tree    // nil for a mission of goals, whose gotos the referee checks
	wrong func() string // returns the referee's first false arrival in a mission of goals

	referee *Referee
	site    *site.Site // the site that tree has its places from

	timing      calendar.Timing
	rescheduled bool      // its calendar has been changed
	start       time.Time // the date and time at which the port's clock read 0

	// The state of the current round.
	progress task.Progress
	released time.Duration
	due      time.Duration // 0 if there is no deadline
	claims   int           // how many of the claimed steps have been checked

	claimed   msgs.Progress // the robot's latest claim
	waited    time.Duration // the sum of this round's wait steps
	claimedAt time.Duration // the end of the last step, or the release
	fault     string        // the first false claim

	// Resumed is set for a mission from an earlier run. Its first progress is
	// taken on trust, and its times are not judged.
	Resumed bool
	heard   bool // a claim has come
}

// groundTruth is what a robot's claims are checked against.
type groundTruth struct {
	building *site.Site // the true map and walls
	floor    string
	pose     geom.Pose
	trail    trail
}

// Referee follows the true pose that any world publishes, and makes a Judge for each mission.
type Referee struct {
	port  bus.Port
	site  *site.Site
	start time.Time
	truth groundTruth

	wrong map[string]string // the first false arrival of each mission of goals, by id
}

// NewReferee returns a referee for a scenario's site and true building.
func NewReferee(port bus.Port, s *scenario.Scenario) *Referee {
	r := &Referee{port: port, site: s.Site, start: s.Start(), wrong: map[string]string{}}
	r.truth.building = s.Building()
	msgs.MoveTopic.Subscribe(port, func(m msgs.Move) {
		if m.Kind == msgs.MoveDone && m.Progress.Mind.Rules != 0 && r.wrong[m.ID] == "" {
			r.wrong[m.ID] = r.truth.misplaced(&m.Task[0])
		}
	})
	PoseTopic.Subscribe(port, func(truth Truth) {
		if floor := truth.Floor(r.site); floor != r.truth.floor {
			r.truth.floor, r.truth.trail = floor, trail{}
		}
		r.truth.pose = geom.NewPose(truth.Pose.Planar())
		r.truth.trail.add(port.Now(), r.truth.pose.Point)
	})
	return r
}

// SetSite has every mission judged by the newer site of a scenario from now on.
func (r *Referee) SetSite(s *scenario.Scenario) {
	r.site, r.truth.building, r.start = s.Site, s.Building(), r.start.In(s.Start().Location())
}

// Judge starts to judge a mission that is released now.
func (r *Referee) Judge(goal msgs.MissionGoal) (*Judge, error) {
	tree, err := task.New(task.Own(goal.Task, goal.Robot), r.site)
	if err != nil && len(goal.Goals) == 0 {
		return nil, fmt.Errorf("mission %q: %w", goal.Name, err)
	}
	timing, err := calendar.TimingOf(&goal)
	if err != nil {
		return nil, fmt.Errorf("mission %q: %w", goal.Name, err)
	}
	j := &Judge{
		now: r.port.Now, truth: &r.truth, goal: goal, tree: tree, timing: timing, start: r.start,
		wrong: func() string { return r.wrong[goal.ID] }, claimedAt: r.port.Now(),
		referee: r, site: r.site,
	}
	// the robot refuses one that is past
	release, allowed, _ := timing.First(r.start.Add(r.port.Now() - goal.Age + goal.Delay))
	j.startRound(release, allowed)
	return j, nil
}

// Again returns a new judge of j's mission, for a robot that takes the mission over. The rounds in p
// count as over, and no step of the current round as done.
func (r *Referee) Again(j *Judge, robot string, p msgs.Progress) (*Judge, error) {
	goal := j.goal
	goal.Robot = robot
	again, err := r.Judge(goal)
	if err != nil {
		return nil, err
	}

	again.released, again.Resumed = j.released, j.Resumed
	again.skipRounds(p.Rounds)
	if j.rescheduled && p.Rounds > 0 { // some of those rounds went by another calendar
		release := j.timing.Next(calendar.Time(p.Released, j.start.Location()).Add(-time.Millisecond))
		again.startRound(release, j.timing.Allowed(release))
	}
	again.claimed = msgs.Progress{Rounds: p.Rounds, Missed: p.Missed}
	again.claimedAt = again.released
	if p.Rounds == 0 {
		again.due = j.due
	}
	return again, nil
}

func (j *Judge) startRound(release time.Time, allowed time.Duration) {
	j.claims, j.waited, j.due = 0, 0, 0
	j.released = release.Sub(j.start)
	if j.tree != nil {
		j.progress = j.tree.Start()
	}
	if allowed > 0 {
		j.due = j.released + allowed
	}
}

// skipRounds starts the round that is some rounds after the present one.
func (j *Judge) skipRounds(rounds uint32) {
	release := j.start.Add(j.released + time.Duration(rounds)*j.goal.Every)
	for i := uint32(0); i < rounds && j.timing.ByCalendar(); i++ {
		release = j.timing.Next(release)
	}
	j.startRound(release, j.timing.Allowed(release))
}

// window returns when a step may start.
func (j *Judge) window(node *msgs.TaskNode) (opens, closes time.Duration) {
	opens, closes = j.released+node.Opens, scenario.Never/2
	if node.Closes > 0 {
		closes = j.released + node.Closes
	}
	first, last, _ := task.DatedWindow(node) // the task has been checked
	from, to := calendar.Between(first, last, j.start.Add(j.released))
	if last != nil {
		closes = min(closes, to.Sub(j.start))
	}
	return max(opens, from.Sub(j.start)), closes
}

// Amend applies a change of deadline or calendar that the user has asked for.
func (j *Judge) Amend(change msgs.AmendRequest) {
	changed := j.goal
	changed.Calendar = change.Calendar
	if timing, err := calendar.TimingOf(&changed); err == nil && timing.ByCalendar() && j.timing.ByCalendar() {
		j.goal, j.timing, j.rescheduled = changed, timing, true
		if j.released > j.now() {
			release := timing.Resume(j.start.Add(j.now()))
			j.startRound(release, timing.Allowed(release))
			j.claimedAt = min(j.claimedAt, j.released)
		}
	}
	if change.SetDeadline && change.Deadline == 0 {
		j.due = 0
	} else if change.SetDeadline {
		j.due = max(j.now(), j.released) + change.Deadline
	}
}

// Claim checks the steps and rounds that the robot says it has just done.
func (j *Judge) Claim(feedback msgs.MissionFeedback) {
	j.followSite()
	p := feedback.Progress
	trusted := j.Resumed && !j.heard
	if rounds := p.Rounds - j.claimed.Rounds; rounds > 0 {
		if p.Missed-j.claimed.Missed < rounds && !trusted && j.fault == "" {
			j.fault = j.judgeRound().Reason
		}
		j.skipRounds(rounds)
	}

	j.claimed = p
	j.heard = true
	if j.tree == nil {
		j.fault = cmp.Or(j.fault, j.wrong())
		return
	}

	for ; j.claims < len(p.Done); j.claims++ {
		step := int(p.Done[j.claims])
		if j.fault == "" && !trusted {
			j.fault = j.check(step)
		}
		j.tree.Retry(j.progress, step)
		j.tree.Finish(j.progress, step, task.Done)
	}
	for _, step := range p.Failed {
		if !j.tree.Plain && j.tree.Live(j.progress, int(step)) { // a failure may end a sum
			j.tree.Finish(j.progress, int(step), task.Failed)
		}
	}
}

// followSite takes the places from the referee's site, if that is newer.
func (j *Judge) followSite() {
	if j.site == j.referee.site {
		return
	}
	j.site = j.referee.site
	if tree, err := task.New(task.Own(j.goal.Task, j.goal.Robot), j.site); err == nil && j.tree != nil {
		j.tree = tree
	}
}

// check returns what is false in the claim that a step has just been done, or "" if the claim is true.
func (j *Judge) check(step int) (fault string) {
	if !j.tree.Allows(j.progress, step) {
		return "the robot did a step out of order"
	}

	node := j.tree.Nodes[step]
	took, served := j.now()-j.claimedAt, j.served(step)
	if node.Kind != task.Part { // a part is another robot's work, which overlaps this robot's
		j.claimedAt += took
	}
	stay := node.Wait + node.Service
	j.waited += node.Wait
	if node.Kind == msgs.TaskWait && j.interleaves(step) {
		took = j.now() - j.released - j.waited + stay // a wait may be split round other steps
	}

	opens, closes := j.window(&node)
	wrong := j.truth.misplaced(&node)
	if node.Via && j.passed(node.Place, j.now()-took) {
		wrong = ""
	}
	switch {
	case wrong != "":
		return wrong
	case j.Resumed:
		return ""
	case took < stay:
		return fmt.Sprintf("the robot cut a stay of %s short", text.Span(stay))
	case served+2*msgs.Cycle < node.Service: // the truth comes once a cycle, at each end of the service
		return fmt.Sprintf("the robot was at %s for only %s of a service of %s",
			node.Place, text.Span(served), text.Span(node.Service))
	case j.now()-stay < opens:
		return fmt.Sprintf("the robot began %s before its window opened", j.tree.Describe(step))
	case node.Kind == msgs.TaskGoto && j.now()-stay > closes+2*msgs.Cycle:
		return fmt.Sprintf("the robot began %s after its window closed", j.tree.Describe(step))
	default:
		return ""
	}
}

// passed reports whether the robot has truly been at a place since a time.
func (j *Judge) passed(place msgs.Place, since time.Duration) bool {
	return j.truth.trail.timeWhere(since, j.now(), func(p geom.Point) bool {
		return j.truth.building.IsAt(j.truth.floor, p, place)
	}) > 0
}

// served returns how long the robot has truly been at the place of a goto with a service. It counts from
// the last step, or from the release if the service may be split round other steps.
func (j *Judge) served(step int) time.Duration {
	node, since := &j.tree.Nodes[step], j.claimedAt
	if node.Kind != msgs.TaskGoto || node.Service == 0 {
		return node.Service
	}
	if j.interleaves(step) {
		since = j.released
	}

	place := node.Place
	place.Radius += trailStep
	return j.truth.trail.timeWhere(since, j.now(), func(p geom.Point) bool {
		return j.truth.building.IsAt(j.truth.floor, p, place)
	})
}

// misplaced says how the robot misses the place or heading of a goto. It returns "" if the pose is good,
// or if the step is no goto.
func (t *groundTruth) misplaced(node *msgs.TaskNode) string {
	centre := geom.Point{X: node.Place.X, Y: node.Place.Y}
	off, askew := t.pose.Distance(centre), math.Abs(geom.Wrap(t.pose.Yaw-node.Place.Yaw))

	switch {
	case node.Kind == msgs.TaskGoto && node.Place.Floor != t.floor:
		return fmt.Sprintf("the robot believed that it was at %s, but was on floor %s", node.Place, t.floor)
	case node.Kind == msgs.TaskGoto && off > node.Place.Radius:
		return fmt.Sprintf("the robot believed that it was at %s, but was %.2f m away and the radius is %g m",
			node.Place, off, node.Place.Radius)
	case node.Kind == msgs.TaskGoto && t.building.On(t.floor).BehindWall(t.pose.Point, centre):
		return fmt.Sprintf("the robot believed that it was at %s, but was behind a wall from it", node.Place)
	case node.Kind == msgs.TaskGoto && node.Place.YawTolerance > 0 && askew > node.Place.YawTolerance:
		return fmt.Sprintf("the robot believed that it had the heading of %s, but was %.2f rad off"+
			" and the tolerance is %.2f rad", node.Place, askew, node.Place.YawTolerance)
	default:
		return ""
	}
}

// interleaves reports whether other steps of the mission may come in the middle of this step.
func (j *Judge) interleaves(step int) bool {
	for step != 0 {
		step = int(j.tree.Nodes[step].Parent)
		if j.tree.Nodes[step].Kind != msgs.TaskSequence {
			return true
		}
	}
	return false
}

// Fault returns the first false claim, if there has been one.
func (j *Judge) Fault() string { return j.fault }

// judgeRound judges a round that the robot claims to have achieved. The zero result means that the
// claim is true.
func (j *Judge) judgeRound() msgs.MissionResult {
	if j.tree != nil {
		j.tree.LeaveOut(j.progress, 0)
	}
	switch late := j.now() - j.due; {
	case j.tree != nil && j.progress[0] != task.Done:
		return msgs.MissionResult{Status: MissionMissed, Reason: "the robot left steps undone"}
	case j.due > 0 && late > 0 && !j.Resumed:
		return msgs.MissionResult{Status: msgs.MissionExpired, Reason: text.Span(late) + " late"}
	default:
		return msgs.MissionResult{}
	}
}

// Verdict returns the true result of a mission that has just ended.
func (j *Judge) Verdict(claimed msgs.MissionResult) msgs.MissionResult {
	switch {
	case claimed.Status != msgs.MissionAchieved || claimed.Earlier:
		return claimed
	case j.fault != "":
		return msgs.MissionResult{Status: MissionMissed, Reason: j.fault}
	case j.goal.Repeats() && j.claims == 0:
		return claimed
	}
	if verdict := j.judgeRound(); verdict.Status != "" {
		verdict.Receipts = claimed.Receipts
		return verdict
	}
	return claimed
}

// CutShort returns the verdict on a mission that repeats without end, when the run ends. It returns
// false for any other mission, or if no round is over.
func (j *Judge) CutShort() (msgs.MissionResult, bool) {
	p := j.claimed
	switch {
	case !j.goal.Repeats() || j.goal.Times > 0 || p.Rounds == 0:
		return msgs.MissionResult{}, false
	case p.Missed > 0:
		return msgs.MissionResult{Status: msgs.MissionFailed, Reason: task.Missed(p)}, true
	case j.fault != "":
		return msgs.MissionResult{Status: MissionMissed, Reason: j.fault}, true
	default:
		return msgs.MissionResult{Status: msgs.MissionAchieved}, true
	}
}
