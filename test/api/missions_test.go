package api_test

import (
	"fmt"
	"math"
	"net/url"
	"strings"
	"testing"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

func TestADeliveryIsOrderedOnceAndItsCustodyIsRecorded(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	r.expect("PUT missions/swabs?by=Ann", delivery, 201, `"ordered_by":"Ann (local)"`,
		`"places":["Ward","Lab"]`,
		`"ordered_at":"2027-03-26T`, `+01:00"`)
	r.expect("PUT missions/swabs", strings.ReplaceAll(delivery, " ", "\n\t"), 200, `"ordered_by":"Ann (local)"`)
	r.expect("PUT missions/swabs", strings.Replace(delivery, "Lab", "Store", 1), 409, "another mission")

	asked := r.await("swabs", func(m *v1.Mission) bool { return m.Prompt != nil })
	prompt := "POST prompts/" + url.PathEscape(asked.Prompt.ID) + "/answer"
	r.expect("GET prompts?place=Ward", "", 200, "Load the parcel")
	r.expect("GET prompts?place=Lab", "", 200, `"items":[]`)
	r.expect(prompt, `{"choice": "Maybe"}`, 422, "body.choice", "Loaded")
	r.expect(prompt+"?by=Ann", "", 200)
	r.await("swabs", func(m *v1.Mission) bool { return m.Prompt != nil && m.Prompt.Place == "Lab" })
	r.expect(prompt, "", 404, "has been answered")
	if m := get[v1.Mission](r, "missions/swabs"); m.Load.Since.Sub(m.Answers[0].At).Abs() > time.Second {
		t.Errorf("it was loaded at %s, and the books say %s", m.Answers[0].At, m.Load.Since)
	}
	r.expect("GET loads", "", 200, `"mission_id":"swabs"`)
	r.answer("swabs", "Lab", "?by=Bob", `{"choice": "received"}`)

	r.await("swabs", (*v1.Mission).Ended)
	r.expect("PUT missions/swabs", delivery, 200, `"status":"achieved"`, `"job":"deliver"`)
	r.expect("PUT missions/swabs", later, 409)
	r.expect("DELETE missions/swabs", "", 409, "ended already, as achieved")
	r.expectHistory("mission=swabs&type=mission.ordered,mission.ended,prompt.*,load",
		"mission.ordered Ann (local), prompt.asked Ward, prompt.answered Ward Ann (local), load.on Ward,"+
			" prompt.asked Lab, prompt.answered Lab Bob (local), load.off Lab, mission.ended")
	r.expect("GET report?format=csv", "", 200, "swabs", "Bob (local)")
	r.expect("GET /metrics", "", 200, `milou_missions_ended_total{status="achieved"} 1`)

	if result := r.end(); len(result.Missions) != 1 || !result.Succeeded() {
		t.Errorf("the judge has %+v", result.Missions)
	}
}

func TestABadRequestNamesItsFieldAndOrdersNothing(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	for body, words := range map[string][]string{
		`{"job": "deliver", "with": {"from": "Ward", "to": "Lba"}}`: {"body.with.to", `did you mean \"Lab\"`},
		`{"task": {"sequence": [{"goto": "Lab"}, {"goto": "X"}]}}`:  {"body.task.sequence[1].goto"},
		`{"task": {"goto": "Lab"}, "dedline": "5m"}`:                {"body.dedline", "deadline"},
		`{"task": {"goto": "Lab"}, "due": "2027-03-25 08:00"}`:      {"body.due", "not after its release"},
		`{"task": {"goto": "Lab"}, "after": "none"}`:                {"body.after", "send that one first"},
		`{"task": {"goto": "Lab"}, "robot": "r2"}`:                  {"body.robot", "milou"},
		`{"task": {"all": [{"goto": "Lab", "robot": "r2"}]}}`:       {"body.task", "unknown robot"},
		`{"task": {"goto": "Lab"}, "id": "other"}`:                  {"body.id"},
		`{"task": {"goto": "Lab"}`:                                  {"JSON"},
		strings.Repeat("[", 100_000):                                {"deep"},
	} {
		r.expect("PUT missions/m", body, 422, words...)
	}
	r.expect("PUT missions/m", strings.Repeat(" ", 2<<20), 413)
	r.expect("PUT missions/%FF", later, 422, "UTF-8")
	r.expect("GET missions?stauts=pending", "", 422, "query.stauts")
	r.expect("GET missions?status=pending&status=failed", "", 422, "query.status", "commas")
	r.expect("GET events?after=", "", 422, "query.after", "empty")
	r.expect("GET history?type=mission.endded", "", 422, "query.type", "mission.ended")
	r.expect("GET mission", "", 404, "openapi.json")
	r.expect("POST mode", "", 405, "GET or PUT")
	for _, method := range []string{"GET", "PATCH", "DELETE"} {
		r.expect(method+" missions/m", `{"pause": true}`, 404)
	}
	r.expect("GET missions", "", 200, `"items":[]`)
}

func TestAnIDMayBeAnyText(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	for _, id := range []string{"a/b", "50% #1?", "é \"x\" <b>", "{\"id\":1}"} {
		path := "missions/" + url.PathEscape(id)
		r.expect("PUT "+path, later, 201)
		r.expect("DELETE "+path, "", 200)
		if m := get[v1.Mission](r, path); m.ID != id || m.Status != "cancelled" {
			t.Errorf("%s is %+v", id, m)
		}
		r.expectHistory("type=mission.ordered,mission.ended&mission="+url.QueryEscape(id),
			"mission.ordered local, mission.ended")
	}
}

func TestAMissionIsChangedPausedAndCancelled(t *testing.T) {
	t.Parallel()
	for name, scenario := range map[string]string{"alone": alone, "in a team": pair} {
		t.Run(name, func(t *testing.T) {
			r := start(t, setup{scenario: scenario})
			const order = `{"task": {"goto": "Lab"}, "release": "5000h", "deadline": "10 minutes"}`
			r.expect("PUT missions/m", order, 201)
			m := get[v1.Mission](r, "missions/m")
			if (m.ReleasedAt.Sub(m.OrderedAt)-5000*time.Hour).Abs() > time.Second ||
				m.DueAt.Sub(m.ReleasedAt) != 10*time.Minute || m.Status != v1.Waiting {
				t.Errorf("got %+v", m)
			}

			r.expect("PATCH missions/m", `{"importance": 3, "due": "2027-12-24 18:00"}`, 200, `"importance":3`)
			due := get[v1.Mission](r, "missions/m").DueAt
			if want := time.Date(2027, 12, 24, 17, 0, 0, 0, time.UTC); due.Sub(want).Abs() > time.Second {
				t.Errorf("it is due at %s", due)
			}
			r.expect("PATCH missions/m", `{"due": "08:30"}`, 200)
			due = get[v1.Mission](r, "missions/m").DueAt.Round(time.Second)
			if due.Format("15:04") != "08:30" || due.Before(m.ReleasedAt) || due.Sub(m.ReleasedAt) > 24*time.Hour {
				t.Errorf("it is due at %s, and released at %s", due, m.ReleasedAt)
			}
			if text := r.expect("PATCH missions/m", `{"deadline": null}`, 200); strings.Contains(text, "due_at") {
				t.Error(text)
			}
			r.expect("PATCH missions/m", `{"pause": true}`, 200, `"status":"paused"`)
			r.expect("PATCH missions/m", `{"deadline": "1:30"}`, 422, "body.deadline", "write the units")
			r.expect("PATCH missions/m", `{}`, 422)

			r.expect("PUT missions/m", order, 200, `"importance":3`)
			r.expect("PUT missions/m", strings.Replace(order, "5000h", "4000h", 1), 409)
			r.expect("DELETE missions/m?by=Ann", "", 200)
			r.await("m", (*v1.Mission).Ended)
			r.expect("DELETE missions/m", "", 200, `"status":"cancelled"`)
			r.expect("PATCH missions/m", `{"pause": false}`, 409)
			r.expectHistory("type=command.given&mission=m",
				strings.Repeat("command.given local, ", 4)+"command.given Ann (local)")
		})
	}
}

func TestARoundIsDueAtTheNextUnlessItIsGivenADeadline(t *testing.T) {
	t.Parallel()
	for name, scenario := range map[string]string{"alone": alone, "in a team": pair} {
		t.Run(name, func(t *testing.T) {
			r := start(t, setup{scenario: scenario})
			r.expect("PUT missions/m", `{"task": {"wait": "500h"}, "every": "1000h"}`, 201)
			m := r.await("m", func(m *v1.Mission) bool { return m.Status == v1.Active })
			if m.DueAt.Sub(m.ReleasedAt).Round(time.Second) != 1000*time.Hour {
				t.Errorf("got %+v", m)
			}
			r.expect("PATCH missions/m", `{"due": "2027-04-30 12:00"}`, 200)
			due := get[v1.Mission](r, "missions/m").DueAt
			if want := time.Date(2027, 4, 30, 10, 0, 0, 0, time.UTC); due.Sub(want).Abs() > time.Minute {
				t.Errorf("it is due at %s", due)
			}
		})
	}
}

func TestABarCodeKeepsItsDigits(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	r.expect("PUT missions/m", strings.Replace(delivery, `"from"`, `"item": 12345678901234567891, "from"`, 1),
		201, `"item":"12345678901234567891"`)
}

func TestAMissionWaitsForItsRelease(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	r.expect("PUT missions/m", `{"task": {"goto": "Ward"}, "release": "1m", "deadline": "30s"}`, 201)
	m := r.await("m", (*v1.Mission).Ended)
	if m.Status != "achieved" || m.EndedAt.Sub(m.OrderedAt) < time.Minute || !r.end().Succeeded() {
		t.Errorf("got %+v, and the judge has %+v", m, r.end().Missions)
	}
}

func TestABatchIsTakenWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	batch := func(missions ...string) string { return `{"missions": [` + strings.Join(missions, ",") + `]}` }
	one := func(id, more string) string { return fmt.Sprintf(`{"id": %q, %s`, id, more+later[1:]) }
	for name, scenario := range map[string]string{"alone": alone, "in a team": pair} {
		t.Run(name, func(t *testing.T) {
			r := start(t, setup{scenario: scenario})
			r.expect("PUT missions/old", later, 201)

			r.expect("POST missions", batch(one("a", ""), `{"id": "b", "job": "x"}`, later), 422,
				"body.missions[1].job", "body.missions[2].id")
			r.expect("POST missions", batch(one("a", ""), one("b", `"needs": "c",`)), 422, "body.missions[1].needs")
			r.expect("POST missions", batch(one("a", ""), one("a", "")), 422, "body.missions[1].id")
			r.expect("POST missions", batch(one("a", ""), one("old", `"importance": 1,`)), 409, "missions[1].id")
			r.expect("POST missions", batch(), 422)
			r.expect("GET missions/a", "", 404)

			good := batch(one("a", ""), one("old", ""), one("b", `"needs": "a",`))
			r.expect("POST missions", good, 201, `"repeats":["old"]`)
			r.expect("POST missions", good, 200, `"repeats":["a","old","b"]`)
			r.expect("GET missions/b", "", 200, `"needs":["a"]`)
			r.expect("DELETE missions/a", "", 200)
			if b := r.await("b", (*v1.Mission).Ended); !strings.Contains(b.Reason, "needs mission a") {
				t.Errorf("got %+v", b)
			}
		})
	}
}

func TestListsArePagedAndFilteredWhileMissionsEnd(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone, config: kept(t.TempDir())})
	for i := range 7 {
		r.expect(fmt.Sprintf("PUT missions/m%d?by=p%d", i, i%2), later, 201)
	}
	r.expect("PUT missions/last", strings.Replace(later, "Store", "Lab", 1), 201)

	ids := func(query string, between func()) (all string) {
		for cursor := ""; ; between() {
			page := get[v1.Page[v1.Mission]](r, "missions?limit=3&cursor="+cursor+"&"+query)
			for _, m := range page.Items {
				all += m.ID + " "
			}
			if page.Next == "" {
				return strings.TrimSpace(all)
			}
			cursor = page.Next
		}
	}
	cancel := func() { r.expect("DELETE missions/m1", "", 200); r.expect("DELETE missions/m6", "", 200) }
	if got := ids("", cancel); got != "last m6 m5 m4 m3 m2 m1 m0" {
		t.Error(got)
	}
	for query, want := range map[string]string{
		"status=ended": "m6 m1", "status=failed,cancelled": "m6 m1",
		"status=pending&place=Store": "m5 m4 m3 m2 m0",
		"search=LAB":                 "last", "search=p9": "", "name=m3": "m3", "job=deliver": "",
		"ordered_by=local&status=ended": "m6 m1", "to=2027-03-26T06:00:00Z": "",
	} {
		if got := ids(query, func() {}); got != want {
			t.Errorf("%s: %q, want %q", query, got, want)
		}
	}

	first := get[v1.Page[v1.Place]](r, "places?limit=2")
	rest := get[v1.Page[v1.Place]](r, "places?limit=2&cursor="+first.Next)
	if len(first.Items) != 2 || len(rest.Items) != 1 || rest.Items[0].Name != "Ward" || rest.Next != "" {
		t.Errorf("got %+v and %+v", first, rest)
	}
	r.expect("GET jobs", "", 200, `{"name":"from","type":"place","required":true}`)
}

func TestAQuoteForetellsTheFinishAndCommitsToNothing(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: alone})
	const trip = `{"task": {"goto": "Lab", "service": "20s"}}`
	quote := decode[v1.Quote](r, r.expect("POST quotes", trip, 200))
	r.expect("POST quotes", `{"task": {"goto": "Lab"}, "deadline": "3s"}`, 200, `"fits":false`, "it needs")
	r.expect("POST quotes", `{"task": {"goto": "Lob"}}`, 422, "body.task.goto")
	r.expectHistory("", "service.started")

	r.expect("PUT missions/m", trip, 201)
	r.expect("POST quotes", `{"id": "m", "task": {"goto": "Lab"}, "robot": "r2"}`, 422, "body.robot")
	m := r.await("m", (*v1.Mission).Ended)
	if took := m.EndedAt.Sub(m.OrderedAt).Seconds(); !quote.Fits || math.Abs(took-quote.ExpectedIn) > took/4 {
		t.Errorf("it took %g s, and the quote was %+v", took, quote)
	}

	const slot = `{"release": "2027-06-01 08:00", "deadline": "15m", "task": {"goto": "Ward", "service": "10m"}`
	r.expect("PUT missions/minor", slot+"}", 201)
	r.expect("POST quotes", slot+`, "importance": 5}`, 200, `"displaces":["minor"]`)
	if minor := get[v1.Mission](r, "missions/minor"); minor.Misfit != "" {
		t.Error(minor.Misfit)
	}
}

func TestATeamQuotesByItsBestRobotAndAnyPromptCanBeAnswered(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: pair})
	r.expect("POST quotes", `{"task": {"goto": "Lab"}}`, 200, `"robot":"bo"`)
	r.expect("POST quotes", `{"task": {"goto": "Lab"}, "robot": "ada"}`, 200, `"robot":"ada"`)
	r.expect("GET robots", "", 200, `"name":"ada"`, `"name":"bo"`)

	r.expect("PUT missions/m", `{"robot": "bo", `+delivery[1:], 201, `"robot":"bo"`)
	r.answer("m", "Ward", "", "")
	r.answer("m", "Lab", "", "")
	r.expectHistory("mission=m&type=mission.ordered,mission.ended,load",
		"mission.ordered local, load.on Ward, load.off Lab, mission.ended")
	if result := r.end(); !result.Succeeded() || result.Missions[0].Robot != "bo" {
		t.Errorf("the judge has %+v", result.Missions)
	}
}

func TestOneRobotsPartIsNoMissionOfItsOwn(t *testing.T) {
	t.Parallel()
	r := start(t, setup{scenario: pair})
	r.expect("PUT missions/m",
		`{"robot": "ada", "task": {"all": [{"goto": "Ward"}, {"goto": "Lab", "robot": "bo"}]}}`,
		201)
	if m := r.await("m", (*v1.Mission).Ended); m.Status != "achieved" {
		t.Errorf("got %+v", m)
	}
	r.expectHistory("type=mission.ordered,mission.ended", "mission.ordered local, mission.ended")
}

func TestTheScenariosOwnRoundsAreFollowed(t *testing.T) {
	t.Parallel()
	r := start(t,
		setup{scenario: alone + "missions: [{name: round, every: 40s, times: 2, task: {goto: Ward}}]"})
	if m := r.await("round", (*v1.Mission).Ended); m.Rounds != 2 || m.Every != 40 || m.Status != "achieved" {
		t.Errorf("got %+v", m)
	}
	r.expectHistory("type=mission.ordered,mission.ended", "mission.ordered, mission.ended")
}
