package missions

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/nodes/deliberator/internal/team"
)

// Stage is how far the negotiation over a Part has come.
type Stage int

// The stages.
const (
	Unasked   Stage = iota
	Informing       // this robot waits to hear of the helper's load
	Offered         // this robot waits for the helper's answer
	Agreed          // the helper has committed
	Engaged         // the part is done, and the helper stays for the step that it enables
)

// Part is a subtask of this robot's mission that another robot, the helper, must do. Package negotiation
// keeps it up to date.
type Part struct {
	Step
	Stage Stage

	// Since is when the stage began. For a part that is Unasked, it is the soonest that it may be asked for.
	Since time.Duration

	// OfferID is the id of the offer in the team's table, while one is open.
	OfferID string

	// Promised is when the helper expects to be done, in seconds on the deliberator's clock.
	Promised float64

	// Trouble says why the last negotiation or commitment fell through.
	Trouble string
}

// Part returns the part at a node, or nil if the node is none.
func (m *Mission) Part(node int) *Part {
	if at := slices.IndexFunc(m.Parts, func(p *Part) bool { return p.Node == node }); at >= 0 {
		return m.Parts[at]
	}
	return nil
}

// Helper names the robot that is to do the part.
func (p *Part) Helper() string { return p.Task().Robot }

// Stake returns the share of the mission's worth that hangs on the part.
func (p *Part) Stake() float64 {
	m := p.Mission
	without := slices.Clone(m.State)
	m.Tree.Finish(without, p.Node, task.Failed)
	return 1 - m.Tree.Best(without, m.qualities, 0)/cmp.Or(m.Best(0), 1)
}

// Help marks a mission as this robot's part in the mission of another robot, the lead.
type Help struct {
	team.Help
	Committed bool // this robot has agreed to it
	Engaged   bool // the lead has begun the step that it enables

	// Counter is the counter-offer that goes with a refusal: how long after its release it could be done.
	Counter time.Duration

	// ClearedBy is when the lead is expected to let gated help start, once the lead is late with that.
	// Pause is by how much that time was last put off.
	ClearedBy, Pause time.Duration
}

// Lead names the robot whose mission this one is a part of, or is empty.
func (m *Mission) Lead() string {
	if m.Help == nil {
		return ""
	}
	return m.Help.Lead
}
