package load_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/job"
	"github.com/milou-robot/milou/msgs"
)

const delivery = `{"job": "deliver", "with": {"from": "desk", "to": "lab"}, "due": "2027-03-26T08:00:00Z"}`

func hospital(t testing.TB) *site.Site {
	t.Helper()
	file, err := load.Read("../../../examples/hospital/ward.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return file.Site
}

// orderAgain checks that the Written of each mission of a file gives the same goal. It returns their number.
func orderAgain(t *testing.T, file load.File) int {
	t.Helper()
	missions := file.Missions
	var s *site.Site
	if file.Scenario != nil {
		missions, s = file.Scenario.Missions, file.Scenario.Site
	}
	for _, m := range missions {
		again, err := load.Order(m.Written, m.ID, s)
		if err != nil {
			t.Errorf("%s: %v", m.Written, err)
		} else if diff := cmp.Diff(m.MissionGoal, again.MissionGoal); diff != "" {
			t.Errorf("%s: %s", m.Written, diff)
		}
		if again.Release != 0 || string(again.Written) != string(m.Written) {
			t.Errorf("%s became %s, with a release of %v", m.Written, again.Written, again.Release)
		}
	}
	return len(missions)
}

func TestEveryExampleGivesTheSameGoalsAsJSON(t *testing.T) {
	// One example leaves a job to a planner in Go.
	inspect := job.Planner{Job: "inspect", Plan: func(job.Order) ([]job.Method, error) {
		return []job.Method{{Task: job.Ask("Is all well?", "Yes")}}, nil
	}}
	missions := 0
	err := filepath.WalkDir("../../../examples", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".yaml" {
			if file, err := load.Read(path, inspect); err == nil {
				missions += orderAgain(t, file)
			} else {
				t.Errorf("%v", err)
			}
		}
		return err
	})
	if err != nil || missions < 40 {
		t.Errorf("%d missions, %v", missions, err)
	}
}

func TestEverySpellingOfYAMLSurvivesAsJSON(t *testing.T) {
	const missions = `missions:
  - &first
    name: 010
    id: True
    importance: 010
    release: 08:00
    deadline: 1e3
    task: &scan
      do: scan
      takes: {30s: 20%, 10: .8}
      with: {a: 010, b: yes, c: True, d: .5, e: +1, f: 1e400, g: ~, h: "12", i: 0x1F, j: .inf,
        k: [1., {l: -0}], with: "<\t\"\\é😀>", 1: 1.50, m: {}, n: []}
  - {<<: *first, name: .5, id: +1, release: 90, needs: [], changes: [{at: 2m, cancel: yes}]}
  - window: [08:00, 2027-03-26T08:00:00.5+01:00]
    task:
      sequence:
        - {<<: *scan, optional: yes, window: {opens: 08:00}}
        - {goto: {at: [+1, 2.], yaw: 90deg}, loads: 1., item: 1e400}
        - ask: |
            Two
            lines?
          choices: [True, no, 1.0, "null"]
          robot: milou
`
	for _, text := range []string{missions, ward + missions} {
		file, err := load.Parse("s.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if n := orderAgain(t, file); n != 3 {
			t.Errorf("%d missions", n)
		}
	}
}

func TestAnOrderIsReadInEveryFormOfJSON(t *testing.T) {
	m, err := load.Order([]byte("\r\n{\t\"importance\":2.5E+0,\"release\"\t:\n9e1,"+
		`"name":null, "id":"a\/1", "needs":"b","robot":"who",`+
		`"task":{"\u0061sk":"\ud83d\ude00 #: \"\\\t\u00e9 *x","timeout":"2 minutes"}} `),
		"a/1", nil)
	if err != nil {
		t.Fatal(err)
	}
	want := msgs.MissionGoal{ID: "a/1", Name: "a/1", Importance: 2.5, Robot: "who", Needs: []string{"b"},
		Task: []msgs.TaskNode{{Kind: "ask", Prompt: "😀 #: \"\\\té *x", Timeout: 2 * time.Minute}}}
	if diff := cmp.Diff(want, m.MissionGoal); diff != "" || m.Release != 90*time.Second {
		t.Error(diff, m.Release)
	}
}

func TestAnOrderKeepsItsTimesOfDay(t *testing.T) {
	const release, due = "1999-03-26T08:00:00.123456789+01:00", "1999-03-26t08:00:00z"
	m, err := load.Order([]byte(`{"job": "round", "release": "`+release+`", "due": "`+due+`"}`),
		"a", hospital(t))
	if err != nil || m.Release != 0 || m.ReleaseAt != release || m.DueAt != due {
		t.Errorf("%+v, %v", m, err)
	}
}

func TestAFaultyOrderNamesItsFieldAndRemedy(t *testing.T) {
	s := hospital(t)
	deep := func(n int) string { return `{"with":` + strings.Repeat("[", n) + strings.Repeat("]", n) + "}" }
	for _, c := range []struct{ written, field, message string }{
		{`{"job": "deliver", "with": {"from": "desk", "to": "lba"}}`, "with.to", `did you mean "lab"`},
		{`{"job": "deliver", "with": {"from": "desk"}}`, "with.to", "missing"},
		{`{"job": "deliver"}`, "with.from", "missing"},
		{`{"job": "deliver", "with": {"form": "desk"}}`, "with.form", `did you mean "from"`},
		{`{"job": "delivre"}`, "job", `did you mean "deliver"`},
		{`{"task": {"sequence": [{"goto": "lab"}, {"goto": "x"}]}}`, "task.sequence[1].goto", "unknown place"},
		{`{"task": {"goto": {"at": [1, "y"]}}}`, "task.goto.at[1]", "number"},
		{`{"task": {"do": "dokc"}}`, "task.do", `did you mean "dock"`},
		{`{"task": {"all": {"goto": "lab"}}}`, "task.all", "[brackets]"},
		{`{}`, "task", "needs one of goto"},
		{`{"job": "round", "dedline": null}`, "dedline", `did you mean "deadline"`},
		{`{"job": "round", "id": "b"}`, "id", "make them agree"},
		{`{"job": "round", "changes": [{"at": 1, "cancel": true}]}`, "changes", "PATCH"},
		{`{"job": "round", "due": "09:00", "deadline": 5}`, "due", "remove one"},
		{`{"job": "round", "window": ["08:00", "25:00"]}`, "window[1]", "not a time"},
		{`{"job": "round", "job": "round"}`, "job", "twice"},
		{`{"job": "round", "importance": 1e999}`, "importance", "too large"},
		{`{"<<": {"job": "round"}}`, "<<", "unknown key"},
		{`[]`, "", "an object"},
		{`null`, "", "empty"},
		{``, "", "not valid JSON"},
		{`{job: round}`, "", "at byte 2"},
		{`{"job": "round",}`, "", "not valid JSON"},
		{`{"job": "round"} {}`, "", "not valid JSON"},
		{"{\"name\": \"\xe9\"}", "", "UTF-8"},
		{deep(100), "with" + strings.Repeat("[0]", 63), "nested more than 64 deep"},
		{deep(100_000), "", "nested more than 64 deep"},
		{`{"needs": [` + strings.Repeat("1,", 100_000) + "1]}", "needs", "more than 100000 values"},
		{`{"task": {"ask": "a\u0000b"}}`, "task.ask", "NUL"},
		{deep(load.MaxOrderBytes), "", "over 1024 KiB"},
	} {
		_, err := load.Order([]byte(c.written), "a", s)
		problem, is := errors.AsType[*yamlfile.Problem](err)
		if !is || problem.Field != c.field || !strings.Contains(problem.Message, c.message) {
			t.Errorf("%.80s: got %#v, want %q and %q", c.written, err, c.field, c.message)
		}
	}
	_, err := load.Order([]byte(delivery), "a\nb", s)
	if err == nil || !strings.HasPrefix(err.Error(), "id: ") {
		t.Errorf("an id of two lines: %v", err)
	}
}

func TestOrdersAreReadSideBySide(t *testing.T) {
	s := hospital(t)
	var group sync.WaitGroup
	for _, place := range []string{"bay-1", "bay-2", "bay-3", "desk"} {
		group.Go(func() {
			for range 20 {
				m, err := load.Order([]byte(`{"job": "clean", "with": {"bay": "`+place+`"}}`), place, s)
				if err != nil || m.Task[3].Place.Name != place {
					t.Errorf("%s: %+v, %v", place, m.Task, err)
				}
			}
		})
	}
	group.Wait()
}

func TestASpanIsReadAsPeopleTypeIt(t *testing.T) {
	for written, want := range map[string]time.Duration{
		"90": 90 * time.Second, "90s": 90 * time.Second, " 10 Min": 10 * time.Minute, "250 ms": time.Second / 4,
		"10 minutes": 10 * time.Minute, "1h 30m": 90 * time.Minute, "1.5 hrs": 90 * time.Minute,
		"1 hour and 30 mins": 90 * time.Minute, "1 min, 30 sec": 90 * time.Second,
		"1,5h": 90 * time.Minute, "1 day 2 hours": 26 * time.Hour,
	} {
		if got, err := load.Span(written); got != want || err != nil {
			t.Errorf("%q: %v, %v", written, got, err)
		}
	}
	for written, want := range map[string]string{
		"1:30": "hours and minutes, or", "1h30": "not a duration", "1 5m": "not a duration", "": "not a duration",
		"1 month": "not a duration", "1,500s": "not a duration", "-1s": "from 0s", "9000h": "to a year",
	} {
		if _, err := load.Span(written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", written, err)
		}
	}
}

func BenchmarkOrder(b *testing.B) {
	s := hospital(b)
	for b.Loop() {
		if _, err := load.Order([]byte(delivery), "a", s); err != nil {
			b.Fatal(err)
		}
	}
}
