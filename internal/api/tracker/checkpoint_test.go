package tracker

import (
	"context"
	"errors"
	"testing"
	"time"

	"go.uber.org/zap"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/msgs"
)

// A service that keeps crashing must not have ever more events to read at each start.
func TestTheEventsOfEarlierLivesCountTowardsACheckpoint(t *testing.T) {
	log, err := eventlog.Open(t.TempDir(), eventlog.Retention{})
	if err != nil {
		t.Fatal(err)
	}
	first, unsaved := newState(), make([]v1.Event, checkpointEvery+2)
	if err := log.Append(unsaved[:1]); err != nil {
		t.Fatal(err)
	}
	first.Number = log.Last()
	if err := errors.Join(first.save(log), log.Append(unsaved[1:])); err != nil {
		t.Fatal(err)
	}

	tracker, err := Start(Config{
		Log: log, Logger: zap.NewNop(), Now: time.Now, Site: func() *site.Site { return &site.Site{} },
		OnRobots: func([]string) {}, OnEvent: func(*v1.Event) {},
		Roster: func(ctx context.Context, request msgs.RosterRequest) (msgs.RosterResponse, error) {
			if request.Wait {
				<-ctx.Done()
			}
			return msgs.RosterResponse{Mode: msgs.ModeWork}, ctx.Err()
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	<-tracker.Ready()
	if s, _, err := restore(log); err != nil || s.saved != log.Last() {
		t.Errorf("the next start would read %d events (%v)", log.Last()-s.saved, err)
	}
	if err := errors.Join(tracker.Close(), log.Close()); err != nil {
		t.Error(err)
	}
}
