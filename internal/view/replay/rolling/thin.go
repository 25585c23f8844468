package rolling

import (
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/sim"
)

// The periods at which topics are sampled. Each divides the next, so that samples share their chunks.
const (
	fast = 500 * time.Millisecond
	slow = time.Second
	rare = 5 * time.Second
	idle = 10 * time.Second // for what a robot senses while it has nowhere to go

	// learning is for the learned map, which may be large.
	learning = time.Minute
)

const (
	// maxTopics limits the topics that are followed, since anyone may publish the state of a new lift.
	maxTopics = 1 << 14

	// adequacyStep is a fall of adequacy that the chart must show, however short it is.
	adequacyStep = 0.1

	// restRadius is how far the pose of a robot at rest may wander, in m.
	restRadius = 0.05
)

// thinner passes on every event, and samples the topics that hold a state. A change of state that the log
// speaks of is passed on at once, so that "milou explain" says what it would of a full recording.
type thinner struct {
	write   func(m local.Message, latched bool)
	topics  []*topic // in the order of their first messages
	byKey   map[topicKey]*topic
	resting map[string]bool // by namespace: the robot has nowhere to go
	sampled time.Duration
}

type topicKey struct{ space, name, lift string }

// topic is the latest message on a topic.
type topic struct {
	local.Message
	unwritten bool
	written   any // the last body that was written
}

func newThinner(write func(local.Message, bool)) *thinner {
	return &thinner{write: write, byKey: map[topicKey]*topic{}, resting: map[string]bool{}}
}

func (t *thinner) see(m local.Message) {
	if m.Time/fast != t.sampled/fast {
		t.sample(m.Time)
	}
	if isEvent(&m) {
		t.flushContext(&m)
		t.write(reduced(m), false)
		return
	}
	if period(m.Body, false) == 0 || m.Kind != local.Publication {
		return
	}

	key := topicKey{space: m.Space, name: m.Endpoint.Name}
	if lift, is := m.Body.(msgs.LiftState); is {
		key.lift = lift.Name
	}
	kept := t.byKey[key]
	if kept == nil {
		if len(t.topics) == maxTopics {
			return
		}
		kept = &topic{}
		t.topics, t.byKey[key] = append(t.topics, kept), kept
	}
	if status, is := m.Body.(msgs.NavigatorStatus); is {
		t.resting[m.Space] = rests(kept.written, &status)
	}
	kept.Message, kept.unwritten = m, true
	if kept.written == nil || isNews(kept.written, m.Body) {
		t.pass(kept, m.Time)
	}
}

// rests reports whether a robot has nowhere to go, and has not been moved since its last written status.
func rests(written any, status *msgs.NavigatorStatus) bool {
	before, _ := written.(msgs.NavigatorStatus)
	from, to := before.Pose.Position, status.Pose.Position
	return (status.State == msgs.StateIdle || status.State == msgs.StateArrived) &&
		math.Hypot(to.X-from.X, to.Y-from.Y) < restRadius
}

// sample writes the topics whose period has ended.
func (t *thinner) sample(now time.Duration) {
	for _, kept := range t.topics {
		if every := period(kept.Body, t.resting[kept.Space]); now/every != t.sampled/every {
			t.pass(kept, now)
		}
	}
	t.sampled = now
}

// flush writes all that is unwritten.
func (t *thinner) flush(now time.Duration) {
	for _, kept := range t.topics {
		t.pass(kept, now)
	}
}

// flushContext writes what the log quotes beside an event.
func (t *thinner) flushContext(event *local.Message) {
	for _, name := range []string{msgs.StatusTopic.Name, msgs.AgendaTopic.Name} {
		if kept := t.byKey[topicKey{space: event.Space, name: name}]; kept != nil {
			t.pass(kept, event.Time)
		}
	}
}

func (t *thinner) pass(kept *topic, now time.Duration) {
	if kept.unwritten {
		kept.Time, kept.unwritten, kept.written = now, false, kept.Body
		t.write(reduced(kept.Message), true)
	}
}

// latest returns the last message of each topic. The emergency stop comes first, since the log does not
// report a halt that it explains.
func (t *thinner) latest() (messages []local.Message) {
	for _, kept := range t.topics {
		if _, first := kept.Body.(msgs.SkillsStatus); first {
			messages = slices.Insert(messages, 0, reduced(kept.Message))
		} else {
			messages = append(messages, reduced(kept.Message))
		}
	}
	return messages
}

// isEvent reports whether the log is made from a message that holds no state.
func isEvent(m *local.Message) bool {
	switch m.Body.(type) {
	case msgs.Decision, msgs.Move, msgs.BPlan, msgs.WorldEvent, msgs.AmendRequest, telemetry.Verdict:
		return true
	default:
		return false
	}
}

// period returns how often a message that holds a state is sampled, or 0 if no replay shows it.
func period(body any, resting bool) time.Duration {
	var busy time.Duration
	switch body.(type) {
	case msgs.LiftState:
		return slow // a replay shows a lift as silent after 3 s
	case msgs.MapChanges:
		return learning
	case msgs.NavigatorStatus, sim.Truth, msgs.World, msgs.LaserScan, msgs.Range:
		busy = fast
	case msgs.Preference, msgs.Path:
		busy = slow
	case msgs.Agenda, msgs.Timetable, msgs.Blackboard, msgs.Prompt, msgs.Loads, msgs.SkillsStatus,
		msgs.BatteryState:
		busy = rare
	default:
		return 0
	}
	if resting {
		return idle
	}
	return busy
}

// isNews reports whether a message differs from the last that was written in a way that cannot wait.
func isNews(written, body any) bool {
	switch b := body.(type) {
	case msgs.NavigatorStatus:
		a, _ := written.(msgs.NavigatorStatus)
		return a.State != b.State || a.Cause != b.Cause || a.Floor != b.Floor || a.Lift != b.Lift ||
			b.Cause == msgs.CauseLift && a.Reason != b.Reason || b.Adequacy < a.Adequacy-adequacyStep
	case msgs.SkillsStatus:
		a, _ := written.(msgs.SkillsStatus)
		return a.EmergencyStop != b.EmergencyStop || a.Hold != b.Hold
	case msgs.Agenda:
		a, _ := written.(msgs.Agenda)
		alike := func(x, y msgs.Desire) bool {
			return x.ID == y.ID && x.Paused == y.Paused && (x.Misfit == "") == (y.Misfit == "")
		}
		return a.Mission != b.Mission || a.Step != b.Step || a.Activity != b.Activity || a.Mode != b.Mode ||
			a.PausedBy != b.PausedBy || !slices.EqualFunc(a.Desires, b.Desires, alike)
	case msgs.Prompt:
		a, _ := written.(msgs.Prompt)
		return a.ID != b.ID
	case msgs.Loads:
		return !reflect.DeepEqual(written, body)
	case msgs.Path:
		a, _ := written.(msgs.Path)
		return (len(a.Poses) == 0) != (len(b.Poses) == 0)
	default:
		return false
	}
}
