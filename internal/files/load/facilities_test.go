package load_test

import (
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
)

const workedBySkills = `
floors:
  ground:
    bounds: [0, 0, 12, 6]
    doors:
      gate: {from: [4, 2], to: [4, 3], automatic: {open: unlatch, close: latch}}
      hatch: {from: [6, 2], to: [6, 3], automatic: {rmf: side door}}
  upper: {bounds: [0, 0, 12, 6]}
lifts:
  main:
    skills: {call: fetch, release: dismiss}
    stops:
      ground: {cabin: [11, 3], door: {from: [10, 2.4], to: [10, 3.6]}}
      upper: {cabin: [11, 3], door: {from: [10, 2.4], to: [10, 3.6]}}
skills:
  unlatch: {with: {door: $door, fee: $$1}}
  latch: {}
  fetch: {with: {to: $floor}}
  dismiss: {}
  chime: {}
`

func TestDoorsAndLiftsNameTheirSkills(t *testing.T) {
	byFloor := edited(t, workedBySkills, "call: fetch", "call: {ground: fetch, upper: latch}")
	for text, upper := range map[string]string{workedBySkills: "fetch", byFloor: "latch"} {
		file, err := load.Parse("site.yaml", []byte(text))
		if err == nil {
			err = validate(t, "site", []byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
		s := file.Site
		if !s.Doors[0].Automatic || s.Doors[0].Skills.Close != "latch" || s.Doors[1].RMFName != "side door" ||
			s.Lifts[0].Skills.Call["upper"] != upper || len(s.FacilitySkills()) != 4 {
			t.Errorf("doors %+v, lifts %+v", s.Doors, s.Lifts)
		}
	}
}

func TestMistakesInTheSkillsOfDoorsAndLifts(t *testing.T) {
	for _, c := range []struct{ old, replacement, line, want string }{
		{"open: unlatch", "open: unlach", ":6:", `did you mean "unlatch"`},
		{"open: unlatch, ", "", ":6:", "needs one of open or rmf"},
		{"rmf: side door", "rmf: side door, close: latch", ":7:", "Open-RMF shuts this door"},
		{"  latch: {}", "  latch: {drives: true}", ":6:", "drives the robot"},
		{"door: $door", "door: $floor", ":6:", "can use only $door"},
		{"call: fetch, ", "", ":11:", "name the skill that brings the cabin"},
		{"to: $floor", "to: 2", ":11:", "is not told the floor"},
		{"call: fetch", "call: {ground: fetch}", ":11:", "add one for upper"},
		{"call: fetch", "call: {ground: fetch, upper: fetch, roof: fetch}", ":11:", `unknown key "roof"`},
		{"release: dismiss", "release: fetch", ":11:", "can use only $lift"},
	} {
		_, err := load.Parse("site.yaml", []byte(edited(t, workedBySkills, c.old, c.replacement)))
		expectError(t, err, c.line, c.want)
	}
}
