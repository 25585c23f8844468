package run_test

import (
	"errors"
	"testing"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/store/eventlog"
)

func TestAContinuedRunGoesOnFromTheLastTimeOfDay(t *testing.T) {
	t.Parallel()
	const ada = "{name: ada, model: nomad200, start: [1, 1, 0]}"
	const bo = "{name: bo, model: nomad200, start: [3, 1, 0]}"

	for _, robots := range []string{ada, ada + ", " + bo} {
		folder := t.TempDir()
		s := parse(t, `
site: {bounds: [0, 0, 4, 2], timezone: America/Denver}
robots: [`+robots+`]
starts: 2027-03-26 08:00
limit: 100s
missions:
  - {name: early, release: 2027-03-26 08:01, due: 2027-03-26 08:02, task: {wait: 1s}}
  - {name: late, release: "08:02", task: {wait: 1s}}`)
		play := func() (began time.Duration, _ *run.Result) {
			later, err := run.Continued(s, folder)
			if err != nil {
				t.Fatal(err)
			}
			r, err := run.Run(later, run.Options{State: folder, Roads: roadsOf(s)})
			if err != nil {
				t.Fatal(err)
			}
			return later.Start().Sub(s.Start()), r
		}

		if began, r := play(); began != 0 || r.Achieved() != 1 {
			t.Fatalf("the first run begins after %v: %+v", began, r.Missions)
		}
		began, r := play()
		if late := r.Missions[1]; began != 100*time.Second || !r.Succeeded() || !r.Missions[0].Earlier ||
			late.Finished < 20 || late.Finished > 30 {
			t.Errorf("the second run begins after %v: %+v", began, r.Missions)
		}

		// The list has finished, so its missions are new, and the date of one has passed.
		log, err := eventlog.Open(folder, eventlog.Retention{})
		if err == nil {
			event := v1.Event{Type: v1.SiteReloaded, At: s.Start().Add(time.Hour)}
			err = errors.Join(log.Append([]v1.Event{event}), log.Close())
		}
		if err != nil {
			t.Fatal(err)
		}
		if began, r := play(); began != time.Hour || r.Missions[0].Status != "expired" {
			t.Errorf("the third run begins after %v: %+v", began, r.Missions)
		}
	}
}
