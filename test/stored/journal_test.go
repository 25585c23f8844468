package stored_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/journal"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator"
	"github.com/milou-robot/milou/sim"
)

// unpack puts a journal in a new state folder. It returns the folder, and what the deliberator reads there.
func unpack(t *testing.T, name string) (folder string, _ *deliberator.Saved) {
	t.Helper()
	folder = t.TempDir()
	database := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(fixture(name))))))
	if err := os.WriteFile(filepath.Join(folder, "journal.db"), database, 0o600); err != nil {
		t.Fatal(err)
	}

	j, entries, err := journal.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	if err := j.Close(); err != nil {
		t.Fatal(err)
	}
	return folder, must(deliberator.Read(entries))
}

// sent returns a scenario's mission as the user of a run sends it to a robot.
func sent(m scenario.Mission, robot string) msgs.MissionGoal {
	goal := m.MissionGoal
	goal.Robot = robot
	if goal.ID == "" {
		goal.ID = goal.Name
	}
	return goal
}

func TestTheJournalHoldsTheGoalsThatWereSent(t *testing.T) {
	_, saved := unpack(t, "journal.db.gz")

	var pending []msgs.MissionGoal
	for _, mission := range readScenario("journal.yaml").Missions[2:] {
		pending = append(pending, sent(mission, "milou"))
	}
	equal(t, "the pending goals", saved.Pending(), pending)
	if !saved.Knows("over-1") || !saved.Knows("dropped") {
		t.Error("a mission that ended is not known")
	}
}

func TestTheJournalResumesToTheEndOfItsMissions(t *testing.T) {
	folder, _ := unpack(t, "journal.db.gz")

	// Only the two missions that ended are sent again. The rest must come from the journal alone.
	s := readScenario("journal.yaml", "limit: 75s", "limit: 10m", ", changes: [{at: 1s, cancel: true}]", "")
	s.Missions = s.Missions[:2]

	calls := map[string][]string{} // by mission
	result := play(s, folder, func(m local.Message) {
		if call, ok := m.Body.(msgs.SkillGoal); ok {
			calls[call.Mission] = append(calls[call.Mission], call.Skill)
		}
	})

	// No mission takes its load on a second time.
	equal(t, "the calls", calls, map[string][]string{
		"laden": {"unload"}, "parts": {"unload"}, "rounds": {"ring"}, "withdrawn": {"unload"},
	})

	ends := map[string]run.Mission{}
	finished := map[string]float64{} // s after the restart, which is 75 s after the first start
	for _, m := range result.Missions {
		finished[m.Name] = m.Finished
		ends[m.Name] = run.Mission{
			Status: m.Status, Reason: m.Reason, Quality: m.Quality, Cost: m.Cost, Rounds: m.Rounds,
			Earlier: m.Earlier,
		}
	}
	equal(t, "the results", ends, map[string]run.Mission{
		"over":      {Status: "achieved", Quality: 0.5, Cost: 0.25, Earlier: true},
		"dropped":   {Status: "cancelled", Reason: "while the robot was busy with mission over", Earlier: true},
		"rounds":    {Status: "achieved", Quality: 1, Rounds: 2},
		"withdrawn": {Status: "cancelled", Reason: "after its load was off"},
		"parts":     {Status: "achieved", Quality: 1},
		"laden":     {Status: "achieved", Quality: 1},
		"linked":    {Status: "achieved", Quality: 1},
	})

	for _, want := range []struct {
		mission  string
		from, to float64 // s
		because  string
	}{
		{"laden", 33, 60, "33 s of its wait of 90 s are left"},
		{"rounds", 105, 120, "its second round is released at 105 s"},
		{"withdrawn", 165, 180, "the window for its delivery opens at 165 s"},
		{"linked", finished["withdrawn"], 240, "it comes after withdrawn"},
	} {
		if got := finished[want.mission]; got < want.from || got > want.to {
			t.Errorf("%s ends at %v s, but %s", want.mission, got, want.because)
		}
	}
}

func TestTheTeamJournalResumesToTheEndOfItsMissions(t *testing.T) {
	_, saved := unpack(t, "team-journal.db.gz")
	s := readScenario("team-journal.yaml")

	var pending []string
	for _, goal := range saved.Pending() {
		pending = append(pending, goal.ID)
	}
	equal(t, "fred's own pending missions", pending, []string{"parts", "barney#1.1"})

	// Both robots start again, and only fred has a journal. Nobody sends a mission, so barney can learn of
	// its own only from fred's copy of the team's table. A run keeps no journal for a team, hence the wiring.
	b := local.New(zap.NewNop())
	roads := run.Coarse(s.Site, s.Robot.Model).Roads
	for i, saved := range []*deliberator.Saved{saved, nil} {
		view := s.ForRobot(i)
		name := view.Robot.Name
		sim.Skills(b.PortIn(name, "skills"), view.World, 1, func(msgs.SkillGoal) error { return nil })
		sim.StartCoarse(b.PortIn(name, "coarse"), view, roads, 1)
		deliberator.Start(b.PortIn(name, "deliberator"), deliberator.Config{
			Site: view.Site, GiveUpAfter: &view.GiveUpAfter, Saved: saved,
			Name: name, Team: &deliberator.Team{Life: 2, Mates: view.Names()[1:]},
		})
	}
	b.RunUntil(3 * time.Minute)

	// Sending an id again gives its result, at any robot.
	results := map[string]msgs.MissionResult{}
	send := msgs.MissionAction.Client(b.PortIn("barney", "user"))
	for _, mission := range s.Missions {
		send(sent(mission, mission.Robot), func(msgs.MissionFeedback) {}, func(r msgs.MissionResult) {
			results[mission.Name] = r
		})
	}
	b.RunUntil(b.Now() + time.Second)
	equal(t, "the results", results, map[string]msgs.MissionResult{
		"over":      {Status: "achieved", Quality: 0.5, Robot: "fred", Earlier: true},
		"parts":     {Status: "achieved", Quality: 1, Robot: "fred", Earlier: true},
		"joint":     {Status: "achieved", Quality: 1, Robot: "barney", Earlier: true},
		"auctioned": {Status: "achieved", Quality: 1, Robot: "barney", Earlier: true},
	})
}
