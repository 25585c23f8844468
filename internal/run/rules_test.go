package run_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/msgs"
)

const yardRules = `
action look = do scan pre at(A) post seen
action fetch = do grip pre at(C) post got
action stray = goto Void failure lost

rule seen <- true | goto A; look
rule got <- true | goto B; wait 20s; goto C; fetch
rule rested <- not battery(low) | goto E; believe rested
rule back <- not lost | goto A; stray; believe back
rule back <- lost | goto D; believe back
rule never <- true | while true {}
rule ready <- true | goto C; tell go; believe ready
rule follows <- told(go) | goto D; believe follows
`

// withRules returns the text of a scenario in the yard, with yardRules.
func withRules(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "yard.rules")
	if err := os.WriteFile(path, []byte(yardRules), 0o600); err != nil {
		t.Fatal(err)
	}
	site := strings.Replace(yard, "places: {",
		"walls: [[3, 7, 4, 7], [4, 7, 4, 8], [4, 8, 3, 8], [3, 8, 3, 7]]\n  places: {Void: {at: [3.5, 7.5]}, ", 1)
	return site + "maintain: {battery: {driving: 1h, charging: 1h, dock: F}}\nrules: " + path + "\n" + text
}

func playRules(t *testing.T, text string, options run.Options) (_ *run.Result, story string) {
	t.Helper()
	s := parse(t, text)
	options.Roads = roadsOf(s)
	result := playConforming(t, s, options, text)
	for _, i := range result.Intentions {
		story += i.Goal + " "
	}
	for _, m := range result.Missions {
		story += fmt.Sprintf("; %s %s", m.Status, m.Reason)
	}
	return result, story
}

func TestMissionsOfGoals(t *testing.T) {
	for text, want := range map[string]string{
		"missions: [{goal: [seen, got]}]":                                "A B C ; achieved",
		"missions: [{goal: seen, every: 100s, times: 2}]":                "A A ; achieved",
		"missions: [{goal: back}]":                                       "A D ; achieved",
		"missions: [{goal: follows}, {goal: ready, release: 20s}]":       "C D ; achieved ; achieved",
		"missions: [{name: x, task: {goto: D}}, {goal: seen, needs: x}]": "D A ; achieved ; achieved",
		"missions: [{goal: rested}]\nworld: {battery: {charge: 21%}}":    "F E ; achieved",
		"missions: [{goal: follows}]": "; failed its rules are stuck: no" +
			" rule for follows applies",
		"missions: [{goal: follows, deadline: 9s}]": "; expired its deadline of 9 s" +
			" passed while no rule for follows",
		"missions: [{goal: never}, {task: {goto: A}}]\ngive_up_after: 20s": "A ; failed its rules ran for 20" +
			" s without an action; achieved",
		"missions: [{goal: seen}]\nworld: {skills: {scan: {fails: always}}}": "A ; failed gave up do scan" +
			" because it failed",
		"missions: [{goal: got, changes: [{at: 25s, cancel: true}]}]": "B ; cancelled during wait 20s",

		// An agent waits for as long as another that could tell it something is at work.
		"missions: [{goal: follows}, {goal: [got, ready]}]\ngive_up_after: 10s": "B C C D ; achieved ; achieved",

		// The robot is called away from its wait, and goes back to finish that.
		"missions: [{goal: got}, {release: 25s, importance: 9, deadline: 30s, task: {goto: E}}]": "B E B C ;" +
			" achieved ; achieved",

		// The timetable counts all that the rules will do, and so puts them before a nearer errand.
		"missions: [{task: {goto: A}}, {goal: got, deadline: 75s}]": "B C A ; achieved ; achieved",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			if _, story := playRules(t, withRules(t, text), run.Options{}); !strings.HasPrefix(story, want) {
				t.Errorf("%s: %s", text, story)
			}
		})
	}
}

func TestAnAgentGoesOnFromTheJournal(t *testing.T) {
	text := withRules(t, "missions: [{goal: [seen, got]}]")
	options := run.Options{State: t.TempDir()}
	calls := ""
	options.Observers = []func(local.Message){func(m local.Message) {
		if goal, is := m.Body.(msgs.SkillGoal); is {
			calls += goal.Skill + " "
		}
	}}

	_, first := playRules(t, strings.Replace(text, "12h", "80s", 1), options)
	result, second := playRules(t, text, options)
	if !strings.HasPrefix(first, "A B ; unfinished") || !result.Succeeded() ||
		!strings.HasPrefix(second, "B C") || calls != "scan grip " {
		t.Errorf("%s, then %s, with calls %s", first, second, calls)
	}
}

func TestAgentsOfATeamHearEachOtherOverABadRadio(t *testing.T) {
	s := readExample(t, "rules/handshake.yaml")
	s.World.Radio.Loss = 0.3
	s.Missions[1].Robot = ""
	if result := playConforming(t, s, run.Coarse(s.Site, s.Robot.Model), ""); !result.Succeeded() ||
		result.Missions[1].Finished < result.Missions[0].Finished {
		t.Error(result.Missions)
	}
}
