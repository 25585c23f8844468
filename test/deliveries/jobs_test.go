package deliveries_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/job"
)

const cleaning = `
jobs:
  clean:
    parameters: {room: place, deep: {type: flag, default: false}}
    methods:
      - {name: steam, when: $deep, task: {sequence: [goto: $room, wait: 20m]}}
      - {name: mop, when: not $deep, task: {sequence: [goto: $room, {do: hatch, takes: 4m, timeout: 5m}]}}
      - {name: wipe, quality: 0.5, task: {sequence: [goto: $room, wait: 1m]}}
  tidy:
    task: {all: [{job: clean, with: {room: ward}}, {job: clean, with: {room: store}}]}
  fetch:
    methods:
      - {name: from the lab, when: open(lab), task: {goto: lab}}
      - {name: from the store, when: open(store), quality: 0.5, task: {goto: store}}
`

func TestTheBestMethodThatThereIsTimeForIsTaken(t *testing.T) {
	d := play(t, cleaning+alone+`missions:
  - {name: calm, job: clean, with: {room: ward}}
  - {name: hurried, job: clean, with: {room: store}, release: 10m, deadline: 3m}
  - {name: deep, job: clean, with: {room: ward, deep: yes}, release: 20m}`)
	calm, hurried := d.achieves("calm", 4*minute, 5*minute), d.mission("hurried")
	if calm.Quality != 1 || hurried.Quality != 0.5 {
		t.Errorf("%+v and %+v", calm, hurried)
	}
	d.achieves("deep", 40*minute, 41*minute)
	d.says(`job clean is done by the method "wipe", as the timetable has no room for "mop"`)
}

func TestAnotherMethodIsTakenWhenOneFailsInAJobWithinAJob(t *testing.T) {
	d := play(t, cleaning+alone+"missions: [{name: m, job: tidy}]\nworld: {skills: {hatch: {fails: [1]}}}")
	if m := d.ends("m", "achieved"); m.Quality != 0.5 {
		t.Errorf("%+v", m)
	}
	d.says(`by the method "wipe", as "mop" has failed`)
}

func TestAMethodIsBegunOnlyWhileItsConditionHolds(t *testing.T) {
	hours := []string{"[18, 2]}", "[18, 2], hours: 09:00-17:00}", "[2, 7]}", "[2, 7], hours: 08:00-17:00}"}
	d := play(t, cleaning+alone+`starts: "07:00"
missions:
  - {name: night, job: fetch}
  - {name: early, job: fetch, release: "07:30", due: "08:30"}
  - {name: day, job: fetch, release: "09:10"}`, hours...)
	d.ends("night", "failed", "no method of job fetch applies")
	d.achieves("early", hour, hour+minute)
	d.visits("store lab")
	d.says(`as "from the lab" needs open(lab)`)
}

func TestASiteCanReplaceDeliver(t *testing.T) {
	d := play(t, alone+`jobs:
  deliver:
    parameters: {from: place, to: place}
    task: {sequence: [goto: $from, {do: hatch, loads: true}, goto: $to, {do: hatch, unloads: true}]}
missions: [{name: m, job: deliver, with: {from: ward, to: lab}}]`)
	if m := d.ends("m", "achieved"); len(m.Answers) > 0 {
		t.Errorf("someone was asked: %+v", m)
	}
}

func TestNoOtherMethodCollectsALoadThatIsAboard(t *testing.T) {
	d := play(t, alone+`jobs:
  bring:
    methods:
      - {task: `+carry+`}
      - quality: 0.5
        task: {sequence: [goto: ward, {do: hatch, loads: true}, goto: desk, {do: hatch, unloads: true}]}
missions: [{name: m, job: bring}]
world: {skills: {hatch: {fails: [2]}}}`)
	d.ends("m", "failed", "still carries its load")
	d.visits("ward lab")
}

func TestAPlannerInGoOffersMethodsBesideTheBuiltInOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "clinic.yaml")
	text := clinic + alone + "missions: [{name: m, job: deliver, with: {from: ward, to: lab}, deadline: 1m}]"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := load.Read(path, job.Planner{Job: "deliver", Plan: func(o job.Order) ([]job.Method, error) {
		return []job.Method{{Name: "by tube", Quality: 0.3, Task: job.Goto(o.Text("from"))}}, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	d := playWith(t, file.Scenario, roads())
	d.ends("m", "achieved")
	d.says(`by the method "by tube", as the timetable has no room for "by hand"`)
}

func TestAFaultInAJobOrAnOrderIsReportedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"missions: [{job: delivr}]":                                    `did you mean "deliver"`,
		"missions: [{job: deliver, with: {from: ward}}]":               `"to" of job deliver: it is missing`,
		"missions: [{job: deliver, with: {from: ward, to: labb}}]":     `did you mean "lab"`,
		"missions: [{job: deliver, with: {from: ward, to: ward}}]":     "the same place",
		"missions: [{job: deliver, with: {form: ward, to: lab}}]":      `did you mean "from"`,
		"jobs: {j: {task: {goto: $room}}}":                             "a dollar sign is written $$",
		"jobs: {j: {parameters: {n: count}, task: {wait: 1s}}}":        "count",
		"jobs: {j: {methods: [{when: shut(gate), task: {wait: 1s}}]}}": "gate",
		"missions: [{due: 10m, task: {goto: ward}}]":                   `write "deadline"`,
		"missions: [{calendar: 0 8 * *, task: {goto: ward}}]":          "five fields",
		"missions: [{release: 0830, task: {goto: ward}}]":              "as in 08:30",
		"missions: [{release: 25:00, task: {goto: ward}}]":             "is not a time",
		"missions: [{task: {ask: Ready, choices: [a, A]}}]":            "listed twice",
	} {
		_, err := load.Parse("clinic.yaml", []byte(clinic+alone+text))
		line := fmt.Sprintf("clinic.yaml:%d:", strings.Count(clinic+alone, "\n")+1)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), line) {
			t.Errorf("%s: got %v, and want %q", text, err, want)
		}
	}
}

func TestAJobThatUsesItselfIsRefused(t *testing.T) {
	_, err := load.Parse("clinic.yaml", []byte(clinic+alone+"jobs: {j: {task: {job: j}}}\nmissions: [job: j]"))
	if err == nil || !strings.Contains(err.Error(), "does not use itself") {
		t.Error(err)
	}
}
