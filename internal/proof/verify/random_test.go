package verify_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
)

// flat has a hall, with two rooms in a ring and a closet behind one of them.
const flat = `
site:
  bounds: [0, 0, 9, 6]
  walls: [[0, 3, 1, 3], [2.2, 3, 4, 3], [5.2, 3, 9, 3],
    [3, 3, 3, 4], [3, 5.2, 3, 6], [6, 3, 6, 4], [6, 5.2, 6, 6]]
  places: {Hall: {at: [1, 1]}, A: {at: [1.5, 4.6]}, B: {at: [4.5, 4.6]}, Closet: {at: [7.5, 4.6]}}
  doors:
    a: {from: [1, 3], to: [2.2, 3]}
    b: {from: [4, 3], to: [5.2, 3]}
    ab: {from: [3, 4], to: [3, 5.2]}
    c: {from: [6, 4], to: [6, 5.2]}
  skills: {grip: {takes: 2s}, shove: {takes: 2s, drives: true}}
robots: [{name: milou, model: turtlebot4, start: [1, 1, 0]}]
give_up_after: 40s
`

// read reads a scenario that may name the rule file r.rules.
func read(t *testing.T, scenario, rules string) load.File {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "r.rules"), []byte(rules), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := load.Parse(filepath.Join(folder, "s.yaml"), []byte(scenario))
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, scenario, rules)
	}
	return file
}

// generator writes random programs for the flat.
type generator struct {
	*rand.Rand
	sensing bool
}

func (a generator) one(of ...string) string { return of[a.IntN(len(of))] }

func (a generator) some(chance float64, of ...string) (chosen []string) {
	for _, item := range of {
		if a.Float64() < chance {
			chosen = append(chosen, item)
		}
	}
	return chosen
}

func (a generator) own() string { return a.one("p", "q", "r", "s") }

func (a generator) effect() string { return a.one("", "", "not ") + a.own() }

func (a generator) formula(depth int) string {
	switch kind := a.IntN(10); {
	case depth > 0 && kind < 3:
		return "(" + a.formula(depth-1) + a.one(" and ", " or ", " or ") + a.formula(depth-1) + ")"
	case kind < 5 && a.sensing:
		return a.one("", "not ", "not ") + a.one("at(A)", "at(B)", "at(Hall)", "shut(a)", "shut(c)")
	default:
		return a.one("", "not ", "not ") + a.own()
	}
}

func (a generator) guard() string { return a.one("true", a.formula(1)) }

func (a generator) binding() string {
	return a.one("goto Hall", "goto A", "goto B", "goto Closet", "do grip", "do grip", "do shove", "wait 1s")
}

func (a generator) plan(depth int) string {
	var steps []string
	for range 1 + a.IntN(2) {
		switch kind := a.IntN(12); {
		case depth > 0 && kind < 2:
			steps = append(steps, fmt.Sprintf("if %s { %s } else { %s }", a.formula(1), a.plan(depth-1), a.plan(0)))
		case depth > 0 && kind < 3:
			steps = append(steps, fmt.Sprintf("while %s { %s }", a.formula(0), a.plan(depth-1)))
		default:
			steps = append(steps, a.one("x", "y", "z", a.binding(), "believe "+a.effect()))
		}
	}
	return strings.Join(steps, "; ")
}

// program returns a scenario and its rules.
func program(seed int) (scenario, rules string) {
	a := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 8))}
	a.sensing = a.IntN(3) > 0

	rules = "beliefs not p, not q, " + a.one("", "not ") + "r, " + a.one("", "not ") + "s\n"
	for _, name := range []string{"x", "y", "z"} {
		rules += fmt.Sprintf("action %s = %s pre %s post %s", name, a.binding(), a.guard(), a.effect())
		rules += a.one("", " pre "+a.formula(0)+" post "+a.effect()) + a.one("\n", " failure "+a.effect()+"\n")
	}
	for _, goal := range append([]string{"p", "q"}, a.some(0.4, "p", "q")...) {
		rules += fmt.Sprintf("rule %s <- %s | %s%s\n", goal, a.guard(), a.plan(1),
			a.one("", "; believe "+goal, "; believe "+goal))
	}

	return flat + fmt.Sprintf(`
rules: {file: r.rules, strategy: %s, resolution: %s}
missions: [{name: m, goal: %s}]
assume: {may_close: [%s], may_fail: [%s]}
properties:
  - missions
  - always: %s
  - after_every: %s
  - after_some: %s
  - eventually: %s
  - {eventually: %s, within: %d}
`, a.one("atomic", "interleaved"), a.one("depth", "breadth"), a.one("p", "[p, q]"),
		strings.Join(a.some(0.3, "a", "b", "ab", "c"), ", "), strings.Join(a.some(0.3, "grip", "shove"), ", "),
		a.formula(1)+" or "+a.formula(1), a.formula(1), a.one(a.formula(1), "failed(m)"), a.formula(0),
		a.one("p", "not goal(p)", "achieved(m)"), 2+a.IntN(8)), rules
}
