package conformance_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/proof/conformance"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/msgs"
)

func example(t *testing.T, name string) *scenario.Scenario {
	t.Helper()
	file, err := load.Read(filepath.Join("../../../examples", name))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

// messages returns the messages of a coarse run.
func messages(t *testing.T, s *scenario.Scenario) (all []local.Message) {
	t.Helper()
	options := run.Coarse(s.Site, s.Robot.Model)
	options.Observers = []func(local.Message){func(m local.Message) { all = append(all, m) }}
	if _, err := run.Run(s, options); err != nil {
		t.Fatal(err)
	}
	return all
}

func verdict(t *testing.T, s *scenario.Scenario, run []local.Message) *conformance.Report {
	t.Helper()
	c := conformance.New(s)
	for _, m := range run {
		c.See(m)
	}
	report, err := c.Report()
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// altered returns a run in which a fault has been applied to every message of one type.
func altered[Body any](run []local.Message, fault func(*Body)) (changed []local.Message) {
	for _, m := range run {
		if body, is := m.Body.(Body); is {
			fault(&body)
			m.Body = body
		}
		changed = append(changed, m)
	}
	return changed
}

func TestPlantedFaultsAreCaught(t *testing.T) {
	office, courier := example(t, "office/open.yaml"), example(t, "rules/courier.yaml")
	courier.World.Events = nil
	errand, rules := messages(t, office), messages(t, courier)

	for want, c := range map[string]struct {
		s   *scenario.Scenario
		run []local.Message
	}{
		"satisfaction has not reached 1": {office, altered(errand, func(s *msgs.NavigatorStatus) {
			s.Satisfaction = min(s.Satisfaction, 0.9)
		})},
		"no mission has a step there":  {office, altered(errand, func(i *msgs.Intention) { i.Goal.X++ })},
		"does not allow that step now": {office, altered(errand, func(m *msgs.Move) { m.Index = 4 })},
		"nothing has been found against it": {office, altered(errand, func(m *msgs.Move) {
			m.Kind = strings.Replace(m.Kind, msgs.MoveDone, msgs.MoveFailed, 1)
		})},
		"it is not achieved": {office, altered(errand, func(m *msgs.Move) {
			if m.Kind == msgs.MoveDone {
				m.Kind, m.Text = msgs.MoveEnd, msgs.MissionAchieved
			}
		})},
		"that skill has not succeeded": {courier, altered(rules, func(r *msgs.SkillResult) {
			r.Success = false
		})},
		"no mission has such a call": {courier, altered(rules, func(g *msgs.SkillGoal) { g.Skill = "ring" })},
		"believes served, for which it has no ground": {courier, altered(rules, func(m *msgs.Move) {
			if m.Progress.Mind.Cycles == 2 {
				m.Progress.Mind.Beliefs = []string{"served"}
			}
		})},
	} {
		if r := verdict(t, c.s, c.run); r.Conforms || !strings.Contains(r.Fault.Reason, want) {
			t.Errorf("want %q, got %+v", want, r.Fault)
		}
	}
	if r := verdict(t, courier, rules); !r.Conforms || len(r.Unassumed) > 0 {
		t.Errorf("with no fault: %+v", r)
	}
}

func TestAGoalMayBeGivenUpOnceAdequacyIsZero(t *testing.T) {
	s := example(t, "office/shut.yaml")
	run := messages(t, s)
	hopeful := altered(run, func(s *msgs.NavigatorStatus) { s.Adequacy = 0.1 })
	if !verdict(t, s, run).Conforms || verdict(t, s, hopeful).Conforms {
		t.Error(verdict(t, s, run).Fault, verdict(t, s, hopeful).Fault)
	}
}

func TestAnAgentOfAnotherArchitectureIsCaught(t *testing.T) {
	for name, want := range map[string]string{"rules/deliveries.yaml": "atomic execution",
		"rules/alarm.yaml": "depth resolution"} {
		claimed, actual := example(t, name), example(t, name)
		actual.Site.Rules = actual.Site.Rules.Under(apl.Interleaved, apl.Depth)
		if name == "rules/alarm.yaml" {
			actual.Site.Rules = actual.Site.Rules.Under(apl.Atomic, apl.Breadth)
		}
		if r := verdict(t, claimed, messages(t, actual)); r.Conforms || !strings.Contains(r.Fault.Reason, want) {
			t.Errorf("%s: %+v", name, r.Fault)
		}
	}
}

// recorded returns the verdict on the recording of a full run.
func recorded(t *testing.T, s *scenario.Scenario) *conformance.Report {
	t.Helper()
	var file bytes.Buffer
	writer := recording.NewWriter(&file, "s.yaml", 1)
	_, err := run.Run(s, run.Options{Seed: 1, Observers: []func(local.Message){writer.See}})
	if err != nil || writer.Close(nil) != nil {
		t.Fatal(err)
	}
	report, err := conformance.Check(s, &file)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestARecordingSaysWhereTheWorldLeftTheAssumptions(t *testing.T) {
	t.Parallel()
	s := example(t, "rules/courier.yaml")
	s.Assume = scenario.Assumptions{}
	if r := recorded(t, s); !r.Conforms ||
		strings.Join(r.Unassumed, "; ") != "door store-door was shut; skill load failed" {
		t.Errorf("%+v", r)
	}
}
