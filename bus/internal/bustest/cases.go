package bustest

import (
	"fmt"
	"math"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/msgs"
)

func inOrder(s *fixture) {
	news := stringTopic("news", bus.Reliable)
	publish := news.Publisher(s.Port("a"))
	news.Subscribe(s.Port("b"), s.noteText)
	others := 0
	news.Subscribe(s.Port("c"), func(msgs.String) { others++ })
	s.Advance(settleTime)

	for _, word := range []string{"one", "two", "three"} {
		publish(msgs.String{Data: word})
	}
	s.note("sent")
	s.expect("sent", "one", "two", "three")
	if others != 3 {
		s.Errorf("the second subscriber got %d", others)
	}
}

func whole(s *fixture) {
	publish := msgs.BPlanTopic.Publisher(s.Port("a"))
	var got *msgs.BPlan
	msgs.BPlanTopic.Subscribe(s.Port("b"), func(plan msgs.BPlan) { got = &plan })

	for _, sent := range []msgs.BPlan{{
		Header:      msgs.Header{Stamp: -1500 * time.Millisecond, FrameID: "map"},
		IntentionID: math.MaxUint64, Cause: "la porte « é » %s", Failed: true,
		Ways: []msgs.WaySummary{{Time: math.Inf(1), Via: []string{"", "b"}}, {Possible: true}},
	}, {Ways: []msgs.WaySummary{{}, {}}}, {}} {
		got = nil
		publish(sent)
		s.until(func() bool { return got != nil })
		if diff := cmp.Diff(&sent, got); diff != "" {
			s.Error(diff)
		}
	}
}

func latched(s *fixture) {
	early, late := s.Port("early"), s.Port("late")
	for _, delivery := range []bus.Delivery{bus.Reliable, bus.Live, bus.Latched, bus.Kept} {
		topic := stringTopic(fmt.Sprint("topic", delivery), delivery)
		for range 2 {
			publish := topic.Publisher(early)
			publish(msgs.String{Data: "old"})
			publish(msgs.String{Data: topic.Name})
		}
		topic.Subscribe(late, s.noteText)
	}
	s.expect("topic2", "topic2")
}

func periodic(s *fixture) {
	const period = 50 * time.Millisecond

	port, ticks := s.Port("a"), 0
	start := port.Now()
	port.Every(period, func() {
		if early := time.Duration(ticks)*period - (port.Now() - start); early > 0 {
			s.Errorf("tick %d is %s early", ticks, early)
		}
		ticks++
		if ticks == 5 {
			s.note("five")
		}
	})
	s.expect("five")
}

func request(s *fixture) {
	ask := msgs.EstimateService.Client(s.Port("client"))
	ask(msgs.EstimateRequest{Legs: make([]msgs.Leg, 3)}, func(response msgs.EstimateResponse) {
		s.note(fmt.Sprint(len(response.Estimates), " estimates"))
	})
	s.expect()

	var answer func()
	msgs.EstimateService.Serve(s.Port("server"),
		func(r msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
			s.note("asked")
			answer = func() { reply(msgs.EstimateResponse{Estimates: make([]msgs.LegEstimate, len(r.Legs))}) }
		})
	s.expect("asked")

	answer()
	answer()
	s.expect("3 estimates")
}

// send sends a mission, and notes what comes of it.
func (s *fixture) send(name string) (cancel func()) {
	return msgs.MissionAction.Client(s.Port(name))(msgs.MissionGoal{Name: name},
		func(feedback msgs.MissionFeedback) { s.note(name + " hears " + feedback.Step) },
		func(result msgs.MissionResult) { s.note(name + " ends " + result.Status) })
}

// servedMission is a mission as its server holds it.
type servedMission struct {
	report func(msgs.MissionFeedback)
	finish func(msgs.MissionResult)
}

func (s *fixture) serve() map[string]servedMission {
	missions := map[string]servedMission{}
	msgs.MissionAction.Serve(s.Port("server"), func(
		goal msgs.MissionGoal, report func(msgs.MissionFeedback), finish func(msgs.MissionResult),
	) func() {
		missions[goal.Name] = servedMission{report, finish}
		s.note("got " + goal.Name)
		return func() { finish(msgs.MissionResult{Status: msgs.MissionCancelled}) }
	})
	return missions
}

func goals(s *fixture) {
	s.send("tea")
	s.expect()
	missions := s.serve()
	s.expect("got tea")
	s.send("post")
	s.expect("got post")

	missions["post"].report(msgs.MissionFeedback{Step: "walk"})
	s.expect("post hears walk")
	missions["tea"].finish(msgs.MissionResult{Status: msgs.MissionFailed})
	missions["tea"].finish(msgs.MissionResult{Status: msgs.MissionAchieved})
	s.expect("tea ends failed")
	missions["post"].finish(msgs.MissionResult{Status: msgs.MissionAchieved})
	s.expect("post ends achieved")
}

func cancelled(s *fixture) {
	missions := s.serve()
	cancel := s.send("tea")
	s.expect("got tea")

	missions["tea"].report(msgs.MissionFeedback{Step: "boil"})
	s.expect("tea hears boil")
	cancel()
	s.expect("tea ends cancelled")

	missions["tea"].report(msgs.MissionFeedback{Step: "too late"})
	cancel()
	s.expect()
}

func unserved(s *fixture) {
	s.send("tea")()
	s.note("withdrawn")
	s.expect("withdrawn", "tea ends ")

	s.serve()
	s.expect()
}
