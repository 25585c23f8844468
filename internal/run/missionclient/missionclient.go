// Package missionclient plays the user of a running robot: it sends missions, each at
// its release, and tells how they go. It knows no site and no particular bus.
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

	// These are for a sender that detaches.
	Scheduled = "scheduled"
	Misfit    = "misfit"
)

// firmWithin is how long a sender that detaches waits for an answer that is not rough, and
// takenWithin for a robot of a team to give any.
const firmWithin, takenWithin = 3 * time.Second, 15 * time.Second

// poor is the adequacy below which trouble is told of.
const poor = 0.5

// Result is how a mission ended.
type Result struct {
	Name     string  `json:"name"`
	Status   string  `json:"status"`
	Finished float64 `json:"finished"` // seconds from the start
	Reason   string  `json:"reason"`

	ID       string  `json:"id"`
	Expected float64 `json:"expected,omitempty"` // the finish, as last told

	Robot     string `json:"robot,omitempty"`
	Duplicate string `json:"duplicate,omitempty"`
}

// Sender sends some missions.
type Sender struct {
	// Detach has a mission count as ended once it has its answer.
	Detach bool

	changes []scenario.Change
	tell    func(line string)
	errands []*errand // in the order of release
	sent    int
	open    int
	elapsed func() time.Duration
}

type errand struct {
	scenario.Mission
	cancel  func()
	ended   bool
	result  Result
	told    msgs.MissionFeedback
	heard   bool
	heardAt time.Duration
	news    News
}

// New returns a sender that tells the story line by line.
func New(missions []scenario.Mission, tell func(line string)) *Sender {
	s := &Sender{tell: tell, open: len(missions), elapsed: func() time.Duration { return 0 }}
	s.changes = scenario.Changes(missions)
	for _, mission := range scenario.ByRelease(missions) {
		s.errands = append(s.errands, &errand{Mission: mission, news: News{Name: mission.Name}, result: Result{
			Name: mission.Name, Status: Lost, Reason: "the deliberator did not answer," +
				" so the robot may still work on it",
		}})
	}
	return s
}

// Start begins to send. Releases count from now.
func (s *Sender) Start(port bus.Port) {
	began, send := port.Now(), msgs.MissionAction.Client(port)
	amend := msgs.AmendService.Client(port)
	s.elapsed = func() time.Duration { return max(port.Now()-began, 0) }

	port.Every(msgs.Cycle, func() {
		for ; s.sent < len(s.errands) && s.errands[s.sent].Release <= s.elapsed(); s.sent++ {
			e := s.errands[s.sent]
			e.cancel = send(e.MissionGoal,
				func(feedback msgs.MissionFeedback) { s.follow(e, feedback) },
				func(result msgs.MissionResult) { s.end(e, result) })
		}

		for ; len(s.changes) > 0 && s.changes[0].At <= s.elapsed() && s.allHeard(); s.changes = s.changes[1:] {
			amend(s.changes[0].AmendRequest, func(response msgs.AmendResponse) { s.Say(response.Message) })
		}
		for i := 0; s.Detach && len(s.changes) == 0 && i < s.sent; i++ {
			s.detach(s.errands[i])
		}
	})
}

// allHeard reports whether each mission that has been sent is known to the deliberator.
func (s *Sender) allHeard() bool {
	return !slices.ContainsFunc(s.errands[:s.sent], func(e *errand) bool { return !e.heard && !e.ended })
}

func (s *Sender) detach(e *errand) {
	patience, untaken := firmWithin, e.told.Misfit == "" && math.IsInf(e.told.ExpectedFinish, 1)
	if untaken {
		patience = takenWithin
	}
	if e.ended || !e.heard || e.told.Rough && s.elapsed()-e.heardAt < patience {
		return
	}

	e.told.Rough = untaken
	for _, line := range e.news.Take(e.told) {
		s.Say(line)
	}
	e.ended, s.open = true, s.open-1
	if e.result.Status, e.result.Reason = Scheduled, e.told.Misfit; e.told.Misfit != "" {
		e.result.Status = Misfit
	}
}

// Withdraw cancels the missions that have not ended.
func (s *Sender) Withdraw() {
	for _, e := range slices.Backward(s.errands) {
		if e.cancel == nil {
			s.end(e, msgs.MissionResult{Status: msgs.MissionCancelled, Reason: "before it was sent"})
		} else if !e.ended {
			e.cancel()
		}
	}
	s.sent = len(s.errands)
}

// Open returns how many missions have not ended.
func (s *Sender) Open() int { return s.open }

// Results returns one for each mission, in the order of release.
func (s *Sender) Results() []Result {
	results := make([]Result, len(s.errands))
	for i, e := range s.errands {
		results[i] = e.result
	}
	return results
}

// Say adds a line to the story.
func (s *Sender) Say(text string) { s.tell(fmt.Sprintf("%7.1f s  %s", s.elapsed().Seconds(), text)) }

func (s *Sender) say(e *errand, text string) { s.Say(e.Name + ": " + text) }

func (s *Sender) follow(e *errand, feedback msgs.MissionFeedback) {
	if feedback.Adequacy >= poor {
		feedback.Trouble = ""
	}

	switch {
	case !e.heard && feedback.Step == "":
		s.say(e, "accepted")
	case len(feedback.Progress.Done) > len(e.told.Progress.Done) && e.told.Step != "":
		s.say(e, "done with "+e.told.Step)
	case feedback.Step == "" && e.told.Step != "":
		s.say(e, "waiting its turn")
	}
	for _, line := range e.news.Take(feedback) {
		s.Say(line)
	}
	if feedback.Step != "" && (feedback.Step != e.told.Step ||
		len(feedback.Progress.Done) > len(e.told.Progress.Done)) {
		s.say(e, feedback.Step+": "+feedback.Reason)
	}
	if feedback.Trouble != "" && feedback.Trouble != e.told.Trouble {
		s.say(e, fmt.Sprintf("adequacy is %s: %s", text.Degree(feedback.Adequacy), feedback.Trouble))
	}

	if e.result.ID, e.result.Expected = feedback.ID, 0; !math.IsInf(feedback.ExpectedFinish, 1) {
		e.result.Expected = math.Round(10*(s.elapsed().Seconds()+feedback.ExpectedFinish)) / 10
	}
	if !e.heard {
		e.heardAt, e.result.Reason = s.elapsed(), "it had not ended, as when it has a load to deliver"
	}
	e.told, e.heard = feedback, true
}

func (s *Sender) end(e *errand, result msgs.MissionResult) {
	if e.ended {
		return
	}
	if result.Status == "" {
		result.Reason = "the deliberator does not know it; it has started afresh"
	}

	e.ended, s.open = true, s.open-1
	finished := s.elapsed().Round(time.Millisecond).Seconds()
	e.result.Status, e.result.Finished, e.result.Reason = cmp.Or(result.Status, Lost), finished, result.Reason
	if result.Earlier {
		s.say(e, "it had ended already, and is not done again")
	}
	if e.result.Robot, e.result.Duplicate = result.Robot, result.Duplicate; result.Duplicate != "" {
		s.say(e, "work was done twice: "+result.Duplicate)
	}
	if result.Reason == "" {
		s.say(e, e.result.Status)
	} else {
		s.say(e, e.result.Status+": "+result.Reason)
	}
}
