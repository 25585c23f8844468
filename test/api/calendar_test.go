package api_test

import (
	"testing"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

const yearly = `missions: [{name: round, calendar: "0 8 1 12 *", deadline: 5m, times: 2, task: {goto: Ward}}]`

func TestRoundsFollowANewCalendarAndAreJudgedByIt(t *testing.T) {
	t.Parallel()
	for name, scenario := range map[string]string{"alone": alone, "in a team": pair} {
		t.Run(name, func(t *testing.T) {
			r := start(t, setup{scenario: scenario + yearly})
			r.await("round", func(m *v1.Mission) bool { return m.ReleasedAt.Month() == time.December })
			r.expect("PUT missions/once", later, 201)
			r.expect("GET missions?repeats=true", "", 200, `"items":[{"id":"round"`)
			r.expect("PATCH missions/once", `{"calendar": "@daily"}`, 422, "goes by no calendar")
			r.expect("DELETE missions/once", "", 200)
			r.expect("PATCH missions/round", `{"calendar": "8 o'clock"}`, 422, "body.calendar", "five fields")

			r.expect("PATCH missions/round", `{"calendar": "* * * * *"}`, 200, `"calendar":"* * * * *"`)
			m := r.await("round", (*v1.Mission).Ended)
			if judged := r.end().Missions[0]; m.Status != "achieved" || m.Rounds != 2 ||
				judged.Status != "achieved" {
				t.Errorf("got %+v, and the judge has %+v", m, judged)
			}
		})
	}
}

func TestANewCalendarOutlastsARestartWithTheSameScenario(t *testing.T) {
	t.Parallel()
	for name, scenario := range map[string]string{"alone": alone, "in a team": pair} {
		t.Run(name, func(t *testing.T) {
			same := setup{scenario: scenario + yearly, config: kept(t.TempDir())}
			changed := func(m *v1.Mission) bool {
				return m.Calendar == "30 9 1 12 *" &&
					m.ReleasedAt.Round(time.Minute).Format("01-02 15:04") == "12-01 09:30"
			}
			r := start(t, same)
			r.await("round", func(m *v1.Mission) bool { return m.Robot != "" && !m.Rough })
			r.expect("PATCH missions/round", `{"pause": true}`, 200)
			r.await("round", func(m *v1.Mission) bool { return m.Status == v1.Paused })
			r.expect("PATCH missions/round", `{"calendar": "30 9 1 12 *"}`, 200)
			r.await("round", changed)
			r.expect("PATCH missions/round", `{"due": "10:15"}`, 200)
			due := get[v1.Mission](r, "missions/round").DueAt.Round(time.Minute)
			if due.Format("01-02 15:04") != "12-01 10:15" {
				t.Errorf("its round is due at %s", due)
			}
			r.end()

			r = start(t, same)
			r.expect("PUT missions/m", `{"task": {"goto": "Store"}}`, 201)
			r.await("m", (*v1.Mission).Ended)
			if all := get[v1.Page[v1.Mission]](r, "missions?repeats=true").Items; len(all) != 1 ||
				!changed(&all[0]) {
				t.Errorf("got %+v", all)
			}
		})
	}
}
