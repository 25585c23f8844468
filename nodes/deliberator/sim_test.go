package deliberator_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// street is a scenario whose places lie along one line. The robot starts at 0.
const street = `
site:
  bounds: [-100, -1, 100, 1]
  places: {A: {at: [10, 0]}, B: {at: [-20, 0]}, C: {at: [30, 0]}, Lab: {at: [-25, 0]}}
  skills: {scan: {takes: 60s}, glance: {takes: 5s}, grip: {takes: 2s, timeout: 10s},
    ring: {repeatable: true}, berth: {drives: true, repeatable: true}}
robots: [{model: nomad200, start: [0, 0, 0]}]
missions:
`

// sim runs a deliberator against a fake navigator, which moves along the street at 1 m/s and reports what
// the test tells it to.
type sim struct {
	*local.Bus
	scenario *scenario.Scenario

	at        float64 // the robot's position along the street, in metres
	intention msgs.Intention
	renewed   time.Duration // when the intention was last received

	// trouble holds, by place, a function that may change a status, and returns whether the robot moves.
	trouble map[string]func(*msgs.NavigatorStatus) (moves bool)
	// ways holds, by place, a function that may change the estimate of each leg to or from there.
	ways          map[string]func(*msgs.LegEstimate)
	dropEstimates bool // requests for estimates get no answer

	jumpedBack time.Duration // how far the deliberator's clock has been set back

	// answers holds the results of the next calls, by skill. A nil result hangs. Any further call succeeds.
	answers map[string][]*msgs.SkillResult
	calls   []string

	history   []string // the decisions and results so far, with their times
	decisions []msgs.Decision
	feedback  []msgs.MissionFeedback
	results   map[string]msgs.MissionResult
	cancel    map[string]func()
}

// offsetPort is a port whose clock can be set back.
type offsetPort struct {
	bus.Port
	back *time.Duration
}

func (p offsetPort) Now() time.Duration { return p.Port.Now() - *p.back }

func newSim(t *testing.T, missions ...string) *sim {
	t.Helper()
	return newSimWith(t, deliberator.Config{}, missions...)
}

func newSimWith(t *testing.T, config deliberator.Config, missions ...string) *sim {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte(street+"  - "+strings.Join(missions, "\n  - ")))
	if err != nil {
		t.Fatal(err)
	}

	s := &sim{
		Bus:      local.New(zap.NewNop()),
		scenario: file.Scenario,
		trouble:  map[string]func(*msgs.NavigatorStatus) bool{},
		ways:     map[string]func(*msgs.LegEstimate){},
		results:  map[string]msgs.MissionResult{},
		cancel:   map[string]func(){},
		answers:  map[string][]*msgs.SkillResult{},
	}

	port := s.Port("fake")
	report := msgs.StatusTopic.Publisher(port)
	port.Every(msgs.Cycle, func() {
		s.release()
		report(s.drive())
	})
	msgs.IntentionTopic.Subscribe(port, func(i msgs.Intention) { s.intention, s.renewed = i, s.Now() })
	msgs.EstimateService.Serve(port, s.estimate)
	msgs.DecisionTopic.Subscribe(port, func(d msgs.Decision) {
		s.decisions = append(s.decisions, d)
		s.record(d.Outcome + " " + d.Step)
	})

	s.serveSkills(port)

	config.Site, config.Speed, config.GiveUpAfter = s.scenario.Site, 1.4, &s.scenario.GiveUpAfter
	deliberator.Start(offsetPort{s.Port("deliberator"), &s.jumpedBack}, config)
	return s
}

func (s *sim) serveSkills(port bus.Port) {
	var due time.Duration
	var answer func()
	port.Every(msgs.Cycle, func() {
		if call := answer; call != nil && s.Now() >= due {
			answer = nil
			call()
		}
	})

	msgs.SkillAction.Serve(port, func(
		goal msgs.SkillGoal, _ func(msgs.SkillFeedback), finish func(msgs.SkillResult),
	) func() {
		result := &msgs.SkillResult{Success: true}
		if next := s.answers[goal.Skill]; len(next) > 0 {
			result, s.answers[goal.Skill] = next[0], next[1:]
		}
		s.calls = append(s.calls, goal.Skill+goal.Arguments)
		if result != nil {
			due, answer = s.Now()+goal.Takes, func() { finish(*result) }
		}
		return func() { due, answer = 0, func() { finish(msgs.SkillResult{Reason: "it was cancelled"}) } }
	})
}

func (s *sim) amend(request msgs.AmendRequest) (response msgs.AmendResponse) {
	msgs.AmendService.Client(s.Port("user"))(request, func(r msgs.AmendResponse) { response = r })
	s.RunUntil(s.Now())
	return response
}

// lastFeedback returns the latest feedback on a mission.
func (s *sim) lastFeedback(id string) (latest msgs.MissionFeedback) {
	for _, feedback := range s.feedback {
		if feedback.ID == id {
			latest = feedback
		}
	}
	return latest
}

func (s *sim) record(what string) {
	s.history = append(s.history, fmt.Sprintf("%.0fs %s", s.Now().Seconds(), what))
}

func (s *sim) release() {
	for _, mission := range s.scenario.Missions {
		if mission.Release == s.Now() {
			mission.ID = mission.Name
			s.send(mission.MissionGoal)
		}
		for _, change := range mission.Changes {
			if change.At == s.Now() {
				msgs.AmendService.Client(s.Port("user"))(change.AmendRequest, func(msgs.AmendResponse) {})
			}
		}
	}
}

func (s *sim) send(goal msgs.MissionGoal) {
	send := msgs.MissionAction.Client(s.Port("user"))
	s.cancel[goal.Name] = send(goal, s.feedBack, func(result msgs.MissionResult) {
		s.results[goal.Name] = result
		s.record(goal.Name + " " + result.Status)
	})
}

func (s *sim) feedBack(f msgs.MissionFeedback) { s.feedback = append(s.feedback, f) }

func (s *sim) drive() msgs.NavigatorStatus {
	status := msgs.NavigatorStatus{
		IntentionID: s.intention.ID, State: msgs.StateIdle, Adequacy: 1, Competence: 1,
	}
	if s.intention.ID == 0 || s.intention.Stay {
		return status
	}

	left := s.intention.Goal.X - s.at
	status.State, status.DistanceToGo = msgs.StateDriving, math.Abs(left)
	trouble := s.trouble[s.intention.Goal.Name]

	switch {
	case trouble != nil && !trouble(&status):
	case math.Abs(left) < 0.05:
		status.State, status.Satisfaction = msgs.StateArrived, 1
	default:
		s.at += math.Copysign(0.1, left)
	}
	status.Pose = msgs.PlanarPose(s.at, 0, 0)
	return status
}

func (s *sim) estimate(request msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
	var response msgs.EstimateResponse
	for _, leg := range request.Legs {
		if leg.FromRobot {
			leg.Start.X = s.at
		}
		length := math.Abs(leg.End.X - leg.Start.X)

		estimate := msgs.LegEstimate{Direct: msgs.WaySummary{Possible: true, Time: length, Goodness: 1}}
		for _, end := range []string{leg.Start.Name, leg.End.Name} {
			if change := s.ways[end]; change != nil {
				change(&estimate)
			}
		}
		response.Estimates = append(response.Estimates, estimate)
	}
	if !s.dropEstimates {
		reply(response)
	}
}

// forceDetour makes the direct way to a place shut from now on, with a poor detour.
func (s *sim) forceDetour(place string) {
	seen := s.Now()
	s.trouble[place] = func(status *msgs.NavigatorStatus) bool {
		status.Adequacy, status.Reason = 0.2, "the way leads through the cellar"
		return true
	}
	s.ways[place] = func(e *msgs.LegEstimate) {
		e.Obstruction, e.SeenAt, e.TimeToReach = "door front", seen, e.Direct.Time
		e.Detour = msgs.WaySummary{Possible: true, Time: e.Direct.Time + 60, Goodness: 0.2}
	}
}

// shut makes every way to a place shut from now on.
func (s *sim) shut(place string) {
	s.trouble[place] = func(status *msgs.NavigatorStatus) bool {
		status.State, status.Reason = msgs.StateBlocked, "door front is shut"
		status.Adequacy, status.Competence = 0, 0
		status.DistanceToGo = math.Inf(1)
		return false
	}
	s.ways[place] = func(e *msgs.LegEstimate) { e.Obstruction, e.SeenAt = "door front", s.Now() }
}

func (s *sim) reopen(place string) {
	delete(s.trouble, place)
	delete(s.ways, place)
}

// expect runs on for half an hour, and checks the whole history.
func (s *sim) expect(t *testing.T, want ...string) {
	t.Helper()
	s.RunUntil(s.Now() + 30*time.Minute)
	if diff := cmp.Diff(want, s.history); diff != "" {
		t.Error(diff)
	}

	for _, decision := range s.decisions {
		if decision.Trigger == "" || decision.Reason == "" {
			t.Errorf("a decision is unexplained: %+v", decision)
		}
	}
}

func mentions(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q does not mention %q", text, want)
		}
	}
}
