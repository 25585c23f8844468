package load_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/msgs"
)

const ward = `site: {bounds: [0, 0, 9, 9], places: {A: {at: [3, 1]}},` +
	` zones: {wet: {polygon: [[5, 5], [6, 5], [6, 6]]}}}
robots: [{model: nomad200, start: [1, 1, 0]}]
skills: {scan: {takes: 20s}}
`

func TestAMissionWithEveryKeyIsRead(t *testing.T) {
	file, err := load.Parse("s.yaml", []byte(ward+`maintain:
  keep_out: wet
  battery: {reserve: 25 %, driving: 1h, charging: 2h, dock: A}
missions:
  - id: job-7
    every: 1h
    times: 2
    window: {opens: 1m}
    task:
      do: scan
      with: {text: '12', code: 007, dose: .5, on: yes, lit: true, at: [1, -2.5e3], quote: 'say "x"'}
      retries: 0
      emergency: {goto: A, service: 5, window: [2m, 3m], loads: yes}
`))
	if err != nil {
		t.Fatal(err)
	}

	s := file.Scenario
	want := msgs.MissionGoal{ID: "job-7", Name: "errand-1", Every: time.Hour, Times: 2, Task: []msgs.TaskNode{
		{Kind: "sequence", Opens: time.Minute},
		{Kind: "any"},
		{Kind: "do", Parent: 1, Skill: "scan", Retries: -1,
			Arguments: `{"at":[1,-2.5e3],"code":"007","dose":0.5,"lit":true,` +
				`"on":"yes","quote":"say \"x\"","text":"12"}`},
		{Kind: "goto", Parent: 1, Place: msgs.Place{Name: "A"}, Service: 5 * time.Second,
			Opens: 2 * time.Minute, Closes: 3 * time.Minute, Quality: 0.2, Emergency: true, Loads: true},
	}}
	if diff := cmp.Diff(want, s.Missions[0].MissionGoal); diff != "" {
		t.Error(diff)
	}
	r := s.Site.Reserve
	if r.Share != 0.25 || r.Standing != 4*time.Hour || s.Site.Zones[0].Traversability != 0 {
		t.Errorf("%+v, %+v", r, s.Site.Zones)
	}
}

func TestAFaultyMissionIsRefusedAtItsLineWithARemedy(t *testing.T) {
	for text, want := range map[string]string{
		"missions: [task: {do: scna}]":                                   `"scna"; did you mean "scan"`,
		"missions: [task: {do: {skill: scan}}]":                          `settings beside it`,
		"missions: [task: {wait: 5, service: 5}]":                        `"service" goes with goto`,
		"missions: [task: {do: scan, timeout: 5s}]":                      "over its time-out",
		"missions: [task: {do: scan, with: 5}]":                          "arguments have names",
		"missions: [task: {goto: A, window: [5m, 1m]}]":                  "closes before it opens",
		"missions: [task: {goto: A, window: 5m}]":                        "a window is [opens, closes]",
		"missions: [{window: [0, 5], task: {goto: A, window: [9, 10]}}]": "before it opens at 9 s",
		"missions: [{deadline: 1m, task: {goto: A, window: [5m, 6m]}}]":  "is due, at 60 s",
		"missions: [task: {goto: A, quality: 50}]":                       "from 0% to 100%",
		"missions: [{times: 3, task: {goto: A}}]":                        `needs "every"`,
		"missions: [{needs: later, task: {goto: A}}]":                    "list that first",
		"missions: [{id: a, task: {wait: 1}}, {id: a, task: {wait: 1}}]": `two missions have the id "a"`,
		"missions: [{changes: [at: 5s], task: {goto: A}}]":               "cancel: true",
		"missions: [task: {via: []}]":                                    "list at least one place",
		"missions: [task: {goto: A, optional: maybe}]":                   "should be true or false",
		"missions: [goto: A]":                                            `goes under the mission's "task"`,
		"missions: [task: {goto: [A, A]}]":                               `under "sequence"`,
		"missions: [{release: 0900, task: {goto: A}}]":                   "as in 08:30",
		"missions: [task: {goto: A, window: [09:00, 10:90]}]":            "is not a time",
		"missions: [{release: 8.30, task: {goto: A}}]":                   "as in 08:30",
		"maintain: {keep_out: [dry]}":                                    `unknown zone "dry"`,
		"maintain: {battery: {dock: A}}":                                 "how long a full battery lasts",
		"maintain: {battery: {dock: A, reserve: 20}}":                    "from 0% to 100%",
		"world: {battery: {charge: 50%}}":                                `under "maintain"`,
		"world: {skills: {scan: {fails: [0]}}}":                          "from 1 to",
	} {
		_, err := load.Parse("s.yaml", []byte(ward+text))
		if err == nil || !strings.HasPrefix(err.Error(), "s.yaml:4:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
