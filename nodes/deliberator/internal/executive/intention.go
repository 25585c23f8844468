package executive

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/missions"
)

// Phase is how far the robot has come with a step.
type Phase int

// The phases.
const (
	Driving Phase = iota // to a goto's place, or back to the place of a wait or a do
	Early                // the robot is in place, and the step's window has yet to open
	Staying              // for a goto's service time, or a wait
	Calling              // a skill is at work
	Asking               // a prompt waits for its answer
	Gated                // the step may not start yet: thinking must be paid for, or another robot waited for
	Holding              // the robot stays for another robot's sake
)

// Intention is the step that the robot is committed to. Only the Executive changes one.
type Intention struct {
	missions.Step
	reason string

	phase   Phase
	since   time.Duration // when the phase began
	until   time.Duration // when the phase is expected to end
	savedAt time.Duration // when the time served was last put in the journal

	// For a call or a prompt: when it was first expected to end, and its overrun at the last review.
	expected, reviewedOver time.Duration

	preemptible bool // the service must give way to charging

	journey journey
	call    call
}

// Reason says why the step was chosen.
func (i *Intention) Reason() string { return i.reason }

// Phase returns how far the robot has come with the step.
func (i *Intention) Phase() Phase { return i.phase }

// Until returns when the phase is expected to end.
func (i *Intention) Until() time.Duration { return i.until }

// Goal returns the place that the robot is driving to.
func (i *Intention) Goal() msgs.Place { return i.journey.goal }

// Avoids returns the doors that the journey may not use.
func (i *Intention) Avoids() []string { return i.journey.avoid }

// In reports whether there is an intention, and it is in one of some phases. It may be called on nil.
func (i *Intention) In(phases ...Phase) bool { return i != nil && slices.Contains(phases, i.phase) }

// For reports whether there is an intention, and it is a step of a mission. It may be called on nil.
func (i *Intention) For(m *missions.Mission) bool { return i != nil && i.Mission == m }

// Is reports whether there is an intention, and it is a given step. It may be called on nil.
func (i *Intention) Is(s missions.Step) bool { return i != nil && i.Step == s }

// Uninterruptible reports whether the robot is at work that nothing may interrupt: a call, a prompt, a hold,
// or a goto's service. It may be called on nil.
func (i *Intention) Uninterruptible() bool {
	return i.In(Calling, Asking, Holding) || i.In(Staying) && i.IsGoto() && !i.preemptible
}

// Binds reports whether the robot is at uninterruptible work for a mission. It may be called on nil.
func (i *Intention) Binds(m *missions.Mission) bool { return i.Uninterruptible() && i.Mission == m }

func (i *Intention) enter(p Phase, now, until time.Duration) {
	i.phase, i.since, i.until = p, now, until
	i.expected, i.reviewedOver = until, 0
}

// serve counts the time that has been stayed since the last count.
func (i *Intention) serve(now time.Duration) {
	i.Serve(now - i.since)
	i.since = now
}
