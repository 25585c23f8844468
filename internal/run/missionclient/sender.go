package missionclient

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// The statuses of a mission whose end is not known.
const (
	Lost = "lost"

	// Scheduled and Misfit are the statuses with Sender.Detach: the mission has a place in the timetable,
	// or it has none.
	Scheduled = "scheduled"
	Misfit    = "misfit"
)

const (
	// firmWithin is how long a sender that detaches waits for a forecast that is not rough.
	firmWithin = 3 * time.Second

	// takenWithin is how long a sender that detaches waits for some robot of a team to take a mission.
	takenWithin = 15 * time.Second
)

// poorAdequacy is the adequacy below which a mission's trouble is reported.
const poorAdequacy = 0.5

// Result is how a mission ended.
type Result struct {
	Name     string  `json:"name"`
	Status   string  `json:"status"`
	Finished float64 `json:"finished"` // seconds from the start
	Reason   string  `json:"reason"`

	ID       string  `json:"id"`
	Expected float64 `json:"expected,omitempty"` // the latest forecast of the finish, in seconds from the start

	LeftOut string `json:"left_out,omitempty"` // the optional tasks that were left out, and why

	Aboard  string   `json:"aboard,omitempty"`  // the robot that still has its load
	Answers []Answer `json:"answers,omitempty"` // the latest answers to its prompts

	Robot     string `json:"robot,omitempty"`     // in a team, the robot that ended the mission
	Duplicate string `json:"duplicate,omitempty"` // in a team, any work that was done twice
}

// Sender sends a list of missions and their changes, and collects the results.
type Sender struct {
	// Detach makes a mission count as ended once the deliberator has said whether it fits.
	Detach bool

	changes  []scenario.Change // not yet sent, in order of time
	emit     func(line string)
	requests []*request // in the order of release
	sent     int        // how many of the requests have been sent
	open     int        // how many of the requests have not ended
	elapsed  func() time.Duration
}

// request is one mission, and what has been heard of it.
type request struct {
	scenario.Mission
	cancel   func() // nil until the mission is sent
	ended    bool
	result   Result
	feedback msgs.MissionFeedback // the latest feedback
	heard    bool                 // some feedback has come
	heardAt  time.Duration        // when the first feedback came
	news     News
}

// New returns a sender that passes each line of its report to emit.
func New(missions []scenario.Mission, emit func(line string)) *Sender {
	s := &Sender{emit: emit, open: len(missions), elapsed: func() time.Duration { return 0 }}
	s.changes = scenario.Changes(missions)
	for _, mission := range scenario.ByRelease(missions) {
		s.requests = append(s.requests, &request{Mission: mission, news: News{Name: mission.Name}, result: Result{
			Name: mission.Name, Status: Lost, Reason: "the deliberator did not answer," +
				" so the robot may still work on it",
		}})
	}
	return s
}

// Way is how a Sender reaches the robots. All its callbacks come on one goroutine.
type Way struct {
	Now   func() time.Duration
	Every func(period time.Duration, tick func())

	Send  func(*scenario.Mission, func(msgs.MissionFeedback), func(msgs.MissionResult)) (cancel func())
	Amend func(msgs.AmendRequest, func(msgs.AmendResponse))
}

// Over returns the way over a bus.
func Over(port bus.Port) Way {
	send := msgs.MissionAction.Client(port)
	return Way{
		Now: port.Now, Every: port.Every, Amend: msgs.AmendService.Client(port),
		Send: func(
			m *scenario.Mission, report func(msgs.MissionFeedback), finish func(msgs.MissionResult),
		) func() {
			return send(m.MissionGoal, report, finish)
		},
	}
}

// Start begins to send the missions. Their release times count from now.
func (s *Sender) Start(way Way) {
	began := way.Now()
	s.elapsed = func() time.Duration { return max(way.Now()-began, 0) }

	for _, r := range s.requests {
		if s.Detach && r.ReleaseAt == "" { // the robot waits for the release, so that the sender need not
			r.Delay, r.Release = r.Delay+r.Release, 0
		}
	}

	way.Every(msgs.Cycle, func() {
		for ; s.sent < len(s.requests) && s.requests[s.sent].Release <= s.elapsed(); s.sent++ {
			r := s.requests[s.sent]
			r.cancel = way.Send(&r.Mission,
				func(feedback msgs.MissionFeedback) { s.onFeedback(r, feedback) },
				func(result msgs.MissionResult) { s.onResult(r, result) })
		}

		for ; len(s.changes) > 0 && s.changes[0].At <= s.elapsed() && s.allHeard(); s.changes = s.changes[1:] {
			way.Amend(s.changes[0].AmendRequest, func(response msgs.AmendResponse) { s.Say(response.Message) })
		}
		for i := 0; s.Detach && len(s.changes) == 0 && i < s.sent; i++ {
			s.detach(s.requests[i])
		}
	})
}

// allHeard reports whether each mission that has been sent is known to the deliberator.
func (s *Sender) allHeard() bool {
	return !slices.ContainsFunc(s.requests[:s.sent], func(r *request) bool { return !r.heard && !r.ended })
}

// detach ends a request whose forecast is firm, or has been awaited long enough.
func (s *Sender) detach(r *request) {
	timeout := firmWithin
	untaken := r.feedback.Misfit == "" && math.IsInf(r.feedback.ExpectedFinish, 1)
	if untaken {
		timeout = takenWithin
	}
	if r.ended || !r.heard || r.feedback.Rough && s.elapsed()-r.heardAt < timeout {
		return
	}

	r.feedback.Rough = untaken
	for _, line := range r.news.Take(r.feedback) {
		s.Say(line)
	}
	r.ended = true
	s.open--
	r.result.Status, r.result.Reason = Scheduled, r.feedback.Misfit
	if r.feedback.Misfit != "" {
		r.result.Status = Misfit
	}
}

// Withdraw cancels the missions that have not ended.
func (s *Sender) Withdraw() {
	for _, r := range slices.Backward(s.requests) {
		if r.cancel == nil {
			s.onResult(r, msgs.MissionResult{Status: msgs.MissionCancelled, Reason: "before it was sent"})
		} else if !r.ended {
			r.cancel()
			r.result.Reason = "it had not ended: it has a load to deliver first, or the cancellation has not" +
				" reached the robot. Repeat that with milou cancel " + cmp.Or(r.result.ID, r.ID, r.Name)
		}
	}
	s.sent = len(s.requests)
}

// Open returns how many missions have not ended.
func (s *Sender) Open() int { return s.open }

// Results returns the result of each mission, in the order of release.
func (s *Sender) Results() []Result {
	results := make([]Result, len(s.requests))
	for i, r := range s.requests {
		results[i] = r.result
	}
	return results
}

// Say adds a line to the report, stamped with the time since Start.
func (s *Sender) Say(text string) { s.emit(fmt.Sprintf("%7.1f s  %s", s.elapsed().Seconds(), text)) }

func (s *Sender) sayOf(r *request, text string) { s.Say(r.Name + ": " + text) }

func (s *Sender) onFeedback(r *request, feedback msgs.MissionFeedback) {
	if feedback.Adequacy >= poorAdequacy {
		feedback.Trouble = ""
	}

	switch {
	case !r.heard && feedback.Step == "":
		s.sayOf(r, "accepted")
	case len(feedback.Progress.Done) > len(r.feedback.Progress.Done) && r.feedback.Step != "":
		s.sayOf(r, "done with "+r.feedback.Step)
	case feedback.Step == "" && r.feedback.Step != "":
		s.sayOf(r, "waiting its turn")
	}
	for _, line := range r.news.Take(feedback) {
		s.Say(line)
	}
	if feedback.Step != "" && (feedback.Step != r.feedback.Step ||
		len(feedback.Progress.Done) > len(r.feedback.Progress.Done)) {
		s.sayOf(r, feedback.Step+": "+feedback.Reason)
	}
	if feedback.Trouble != "" && feedback.Trouble != r.feedback.Trouble {
		s.sayOf(r, fmt.Sprintf("adequacy is %s: %s", text.Degree(feedback.Adequacy), feedback.Trouble))
	}

	r.result.ID = feedback.ID
	r.result.Expected = 0
	if !math.IsInf(feedback.ExpectedFinish, 1) {
		r.result.Expected = math.Round(10*(s.elapsed().Seconds()+feedback.ExpectedFinish)) / 10
	}
	if !r.heard {
		r.heardAt = s.elapsed()
	}
	r.feedback, r.heard = feedback, true
}

func (s *Sender) onResult(r *request, result msgs.MissionResult) {
	if r.ended {
		return
	}
	if result.Status == "" {
		result.Reason = "the deliberator does not know it; it has started afresh"
	}

	r.ended, r.result.ID = true, cmp.Or(r.result.ID, r.ID)
	s.open--
	finished := s.elapsed().Round(time.Millisecond).Seconds()
	r.result.Status, r.result.Finished, r.result.Reason = cmp.Or(result.Status, Lost), finished, result.Reason
	if result.Earlier {
		s.sayOf(r, "it had ended already, and is not done again")
	}
	r.result.Robot, r.result.LeftOut = result.Robot, result.LeftOut
	r.result.Aboard, r.result.Answers = result.Aboard, AnswersOf(result.Receipts)
	if result.LeftOut != "" {
		s.sayOf(r, "it left out "+result.LeftOut)
	}
	r.result.Duplicate = result.Duplicate
	if result.Duplicate != "" {
		s.sayOf(r, "work was done twice: "+result.Duplicate)
	}
	if result.Reason == "" {
		s.sayOf(r, r.result.Status)
	} else {
		s.sayOf(r, r.result.Status+": "+result.Reason)
	}
}
