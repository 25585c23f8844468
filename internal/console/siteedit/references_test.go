package siteedit_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
)

// In these files, a name with a 1 in it is a reference, and a 9 stands for a 1 that is none.
const (
	ruled = `bounds: [0, 0, 9, 4]
places:
  A1: {at: [2, 2], hours: "08:00-17:00"}
  B1: {at: [4.5, 2]}
doors:
  d1: {from: [3, 1.5], to: [3, 2.5], automatic: true}
zones:
  z1: {polygon: [[6, 0], [8, 0], [8, 4]], one_way: 90deg, speed: 0.3, no_stopping: true}
parking: [A1, B1]   # by A9
evacuate_to: B1
return_to: A1
maintain: {keep_out: z1, battery: {dock: [B1, A1], driving: 2h, charging: 1h}}
jobs:
  outer: {parameters: {where: [A1, B1]}, task: {job: visit, with: {to: $where, say: A9}}}
  visit:
    parameters: {to: {type: place, default: B1}, say: text}
    methods:
      - {when: not shut(d1) and $to != A1, task: {sequence: [{goto: B1}, {goto: $to}]}}
      - {when: $say == A9 or at(A1), task: {goto: A1}}
`
	day = `site: ../site.yaml
rules: day.rules
robots: [{name: A9, model: p3dx, start: [1, 1, 0], dock: A1}]
missions:
  - {name: "会议室 é", task: {sequence: [{ask: A9}, {goto: A1, label: A9}, {via: [A1, B1]}]}}
  - {name: A9, job: deliver, with: {from: A1, to: B1, item: A9}}
  - job: outer
    with:
      where: B1   # not A9
  - goal: at(B1)
world:
  prompts: {A1: {takes: 1m}}
  events: [{at: 1m, close: d1}, {at: 2m, open: d1}, {at: 3m, closure: z1}, {at: 4m, reopen: z1}]
assume: {may_close: [d1], may_refuse: B1, chances: {d1: 10%}}
properties:
  - always: not at(A1) or not shut(d1)
`
	dayRules = "# goto A9\nrule at(B1) <- not shut(d1) |\n  goto A1\n  goto B1\n"
)

func openRuled(t *testing.T) *page {
	t.Helper()
	return open(t, "site.yaml", named(ruled, "A1"), "days/day.yaml", named(day, "A1"),
		"days/day.rules", named(dayRules, "A1"), "other.yaml", "site: elsewhere/site.yaml\nparking: A1\n")
}

// named returns a text with other names for A1, and for any more that are given in pairs.
func named(text, a string, more ...string) string {
	return replaced(text, append(more, "A1", a, "A9", "A1")...)
}

func TestReferencesFollowARenameIntoEveryScenarioOfTheSite(t *testing.T) {
	p := openRuled(t)
	p.edit("place A1").Name, p.edit("place B1").Name = "B1", "lab"
	p.edit("door d1").Name, p.edit("zone z1").Name = "gate", "lane"
	p.save()

	for path, text := range map[string]string{
		"site.yaml": ruled, "days/day.yaml": day, "days/day.rules": dayRules,
	} {
		want := named(text, "B1", "B1", "lab", "d1", "gate", "z1", "lane")
		if got := replaced(read(path), `"`, ""); got != replaced(want, `"`, "") {
			t.Errorf("%s has:\n%s\nwant:\n%s", path, got, want)
		}
	}
	p.wrote("other.yaml", "site: elsewhere/site.yaml\nparking: A1\n")
}

func TestAnyNameCanBeGivenAndTakenBack(t *testing.T) {
	p := openRuled(t)
	old := "A1"
	for _, name := range []string{`a, "b": #c`, "not", "5 $ shop", "007", "Bob's café", "A1"} {
		p.edit("place " + old).Name = name
		p.save()
		if s := must(load.Read("days/day.yaml")).Scenario; s.Missions[0].Task[2].Place.Name != name {
			t.Errorf("%s:\n%s", name, read("days/day.yaml"))
		}
		old = name
	}
}

func TestADeletionListsItsUsers(t *testing.T) {
	p := openRuled(t)
	p.delete("door d1")
	p.refuses("door d1 is used by days/day.yaml:")
	want := []string{
		"days/day.rules:2 (rules)", "days/day.yaml:13 (close)", "days/day.yaml:13 (open)",
		"days/day.yaml:14 (chances)", "days/day.yaml:14 (may_close)", "days/day.yaml:16 (always)",
		"site.yaml:18 (when)",
	}
	if got := slices.Sorted(slices.Values(p.find("door d1").Users)); !slices.Equal(got, want) {
		t.Error(got)
	}

	p.delete("door d1")
	p.add("doors", "d1", "5 1 5 2")
	p.save()
	if !strings.Contains(read("site.yaml"), "d1: {from: [5, 1], to: [5, 2]}") {
		t.Error(read("site.yaml"))
	}
}

func TestEveryMarkOfSomeExamplesCanBeRenamed(t *testing.T) {
	folder := t.TempDir()
	must(0, os.CopyFS(folder, os.DirFS("../../../examples")))
	t.Chdir(folder)
	for _, path := range []string{
		"factory.yaml", "floors/site.yaml", "hospital/day.yaml", "office/site.yaml", "rules/site.yaml",
		"team/site.yaml",
	} {
		p := reopen(t, path)
		for _, m := range p.marks {
			if m.Name != "" && m.Kind != "stops" {
				p.edit(m.String()).Name += " 2"
			}
		}
		p.save()
		for _, other := range must(filepath.Glob(filepath.Join(filepath.Dir(path), "*.yaml"))) {
			if _, err := load.Read(other); err != nil {
				t.Error(err)
			}
		}
	}
}
