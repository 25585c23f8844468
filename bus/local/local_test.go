package local_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/internal/bustest"
	"github.com/milou-robot/milou/bus/local"
)

// transcript is what happened, in order, with its time.
type transcript struct {
	*local.Bus
	lines []string
}

func newTranscript() *transcript { return &transcript{Bus: local.New(zap.NewNop())} }

func (s *transcript) note(what string) { s.lines = append(s.lines, fmt.Sprint(s.Now(), " ", what)) }

func (s *transcript) expect(t *testing.T, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, s.lines); diff != "" {
		t.Error(diff)
	}
}

func TestMessagesArriveAfterTheSenderReturnsAndBeforeTheNextTimer(t *testing.T) {
	s := newTranscript()
	news := bus.Topic[string]{Name: "news"}
	publish := news.Publisher(s.Port("a"))

	s.Port("a").Every(2*time.Second, func() { publish("heard"); s.note("sent") })
	s.Port("b").Every(time.Second, func() { s.note("tick") })
	news.Subscribe(s.Port("b"), s.note)

	s.RunUntil(2 * time.Second)
	s.expect(t, "0s sent", "0s heard", "0s tick", "1s tick", "2s sent", "2s heard", "2s tick")
}

type rig struct{ *local.Bus }

func (r rig) Advance(span time.Duration) { r.RunUntil(r.Now() + span) }

func TestConformance(t *testing.T) {
	bustest.Conform(t, func(*testing.T) bustest.Rig { return rig{local.New(zap.NewNop())} })
}

func TestATapSeesEachMessageOfAnAction(t *testing.T) {
	s := newTranscript()
	s.Tap(func(m local.Message) { s.note(fmt.Sprint(m.From, " sends ", m.Kind, " ", m.Exchange)) })

	job := bus.Action[string, string, string]{Name: "job"}
	job.Serve(s.Port("server"), func(goal string, report, finish func(string)) func() {
		report("working on " + goal)
		return func() { finish("stopped"); report("too late") }
	})

	cancel := job.Client(s.Port("client"))("tea", s.note, s.note)
	s.RunUntil(time.Second)
	cancel()
	s.RunUntil(time.Second)
	cancel()

	s.expect(t, "0s client sends goal 1", "0s server sends feedback 1", "0s working on tea",
		"1s client sends cancel 1", "1s server sends result 1", "1s stopped")
}
