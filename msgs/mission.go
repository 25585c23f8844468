package msgs

import "time"

// The kinds of node in a task tree.
const (
	TaskSequence = "sequence" // its children, in order
	TaskAll      = "all"      // its children, in any order
	TaskAny      = "any"      // one of its children
	TaskGoto     = "goto"
	TaskWait     = "wait"
)

// TaskNode is one node of a task tree. A tree is a list in which the root
// comes first and each node comes after its parent. Siblings keep their order.
type TaskNode struct {
	Kind   string
	Parent int32 // an index into the list; ignored for the root

	// Place is where a goto leads. A name is looked up in the site. A radius
	// of 0 means the named place's own, or else the default.
	Place Place

	Wait time.Duration
}

// MissionGoal asks for a task to be done.
type MissionGoal struct {
	Name       string
	Importance float64       // 0 or more; on time, the mission is worth this + 1
	Deadline   time.Duration // counted from receipt; 0 is none
	Task       []TaskNode
}

// MissionFeedback reports that a step of the task is done.
type MissionFeedback struct {
	Step int32 // an index into the task
}

// The ways in which a mission ends.
const (
	MissionAchieved  = "achieved"  // done, and on time
	MissionFailed    = "failed"    // a goal stayed unreachable
	MissionExpired   = "expired"   // the deadline passed
	MissionCancelled = "cancelled" // its sender withdrew it
	MissionRejected  = "rejected"  // it was malformed, or one too many
)

// MissionResult says how a mission ended.
type MissionResult struct {
	Status string
	Reason string // empty only if it was achieved
}

// The outcomes of deliberation.
const (
	DecisionAdopt  = "adopt"   // took up a step
	DecisionSwitch = "switch"  // left an unfinished step for another
	DecisionKeep   = "keep"    // thought again, and changed nothing
	DecisionGiveUp = "give up" // dropped a step as unreachable
)

// Decision records one point of deliberation.
type Decision struct {
	Header  Header
	Outcome string
	Mission string
	Step    string   // as in "goto Lab" or "wait 5s"
	Trigger string   // what made the deliberator think
	Reason  string   // why it came out so
	Options []Option // what was compared, best first
}

// Option is one step that could come next, with the best future found after it.
type Option struct {
	Mission string
	Step    string
	Order   []string // the steps, starting with this one
	Value   float64  // the worth of the missions that would be on time
	Cost    float64  // s; the mean time to finish, worsened by low goodness
}
