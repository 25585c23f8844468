package monitor

import (
	"time"

	"github.com/milou-robot/milou/behaviour/fuzzy"
	"github.com/milou-robot/milou/msgs"
)

// ReplanCompetence is the competence of a plan that has failed, while a fair one may yet replace it.
const ReplanCompetence = 0.25

// Timeliness compares a journey with what its plan promised.
type Timeliness struct {
	promised   float64 // s; 0 before there is a plan
	spent      float64 // s since the journey began
	peopleTime float64 // s for which people slowed the robot
	crowded    float64 // the share of the last few seconds for which people slowed the robot

	// After a setback, next is the new plan's promise. It takes effect once renewal seconds are spent.
	setback       Trouble
	next, renewal float64
}

// Promise records a plan that is expected to take the given seconds. A new plan is held to the promise of
// the plan that it replaces. After a setback, that lasts only long enough to report what the setback costs.
func (t *Timeliness) Promise(seconds float64, setback Trouble) {
	const report = 3.0 // s

	if t.promised == 0 {
		*t = Timeliness{promised: seconds}
	} else if setback.Reason != "" {
		setback.Reason += ", and the way round is longer"
		t.setback, t.next, t.renewal = setback, t.spent+seconds, t.spent+report
	}
}

// Observe adds a cycle of driving or planning.
func (t *Timeliness) Observe(slowed bool) {
	const memory = 3 * time.Second

	t.spent += msgs.Cycle.Seconds()
	if t.next > 0 && t.spent > t.renewal {
		t.promised, t.next = max(t.promised, t.next), 0
	}
	t.peopleTime += msgs.Cycle.Seconds() * fuzzy.Crisp(slowed)
	t.crowded += (fuzzy.Crisp(slowed) - t.crowded) * float64(msgs.Cycle) / float64(memory)
}

// Degree is the truth that the plan is keeping to its time, with toGo seconds left. Lateness
// alone never makes a plan hopeless.
func (t *Timeliness) Degree(toGo float64) Degree {
	const (
		grace        = 1.0       // s that any estimate may be out by
		prompt, late = 1.05, 1.6 // times the promise
		slight       = 0.05      // the truth of a plan that has reached late
	)

	// People who are still slowing the robot are expected to do so for as long again.
	crowd := t.crowded * t.peopleTime
	expected := t.spent + toGo + crowd
	ratio := expected / (t.promised + grace)
	truth := slight*min(1, late/ratio) + (1-slight)*fuzzy.Falling(ratio, prompt, late)

	switch {
	case t.next > 0:
		return Full.And(truth, t.setback)
	case t.peopleTime+crowd > (expected-t.promised)/2:
		return Full.And(truth, People)
	default:
		return Full.And(truth, Late)
	}
}
