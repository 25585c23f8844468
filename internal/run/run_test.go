package run_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

var models = []string{"nomad200", "p3dx", "turtlebot4", "jackal"}

// played is a finished run, with every cycle of it.
type played struct {
	*run.Result
	samples []trace.Sample
}

func readExample(t *testing.T, path string) *scenario.Scenario {
	t.Helper()
	file, err := load.Read("../../examples/" + path)
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

func parse(t *testing.T, text string) *scenario.Scenario {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file.Scenario
}

// play runs a scenario, and checks what must hold of every run.
func play(t *testing.T, s *scenario.Scenario, seed uint64) played {
	t.Helper()
	return playWith(t, s, run.Options{Seed: seed})
}

func playWith(t *testing.T, s *scenario.Scenario, options run.Options) played {
	t.Helper()
	seed := options.Seed
	var r played
	keep := trace.Sampler(func(sample trace.Sample) { r.samples = append(r.samples, sample) })

	var err error
	options.Observers = append(options.Observers, keep)
	if r.Result, err = run.Run(s, options); err != nil {
		t.Fatal(err)
	}

	if r.Collisions > 0 {
		t.Errorf("seed %d: %d collisions", seed, r.Collisions)
	}
	for _, mission := range r.Missions {
		if mission.Status == "" || (mission.Reason == "") != (mission.Status == msgs.MissionAchieved) {
			t.Errorf("seed %d: a mission ends as %+v", seed, mission)
		}
	}
	if i := slices.IndexFunc(r.samples, func(s trace.Sample) bool { return !consistent(s.Status) }); i >= 0 {
		t.Errorf("seed %d: a status is inconsistent: %+v", seed, r.samples[i].Status)
	}
	return r
}

// consistent checks the invariants of a status. Among them is that a stuck robot never looks as if it
// has arrived.
func consistent(s msgs.NavigatorStatus) bool {
	for _, degree := range []float64{s.Satisfaction, s.Adequacy, s.Goodness, s.Competence, s.Conflict} {
		if !(degree >= 0 && degree <= 1) {
			return false
		}
	}
	arrived := s.State == msgs.StateArrived
	return s.Adequacy == min(s.Goodness, s.Competence, 1-s.Conflict) &&
		(s.Adequacy > 0.9 || s.Reason != "" && s.Cause != "" && s.Remedy != "") && len(s.Behaviours) > 0 &&
		arrived == (s.Satisfaction == 1) && arrived == (s.TimeToGo == 0) && arrived == (s.DistanceToGo == 0)
}

func (r played) goals() string {
	var goals []string
	for _, intention := range r.Intentions {
		goals = append(goals, intention.Goal)
	}
	return strings.Join(goals, " ")
}

func (r played) expectSuccess(t *testing.T) {
	t.Helper()
	if !r.Succeeded() {
		t.Errorf("seed %d: %+v", r.Seed, r.Missions)
	}
}

func (r played) expectFailure(t *testing.T, reasons ...string) {
	t.Helper()
	mission := r.Missions[0]
	for _, reason := range reasons {
		if mission.Status != msgs.MissionFailed || !strings.Contains(mission.Reason, reason) {
			t.Errorf("seed %d: got %+v, want a failure with %q", r.Seed, mission, reason)
		}
	}
}

// under returns the part of the run under one intention, counted from 1.
func (r played) under(intention uint64) played {
	r.samples = slices.DeleteFunc(slices.Clone(r.samples), func(s trace.Sample) bool {
		return s.Status.IntentionID != intention
	})
	return r
}

func (r played) enters(zone site.Zone) bool {
	return r.ever(func(s trace.Sample) bool { return zone.Polygon.Contains(s.Pose.Point) })
}

func (r played) crosses(door site.Door) bool {
	for i := 1; i < len(r.samples); i++ {
		if door.Crosses(geom.Segment{From: r.samples[i-1].Pose.Point, To: r.samples[i].Pose.Point}) {
			return true
		}
	}
	return false
}

// uses reports whether a behaviour was ever wholly active.
func (r played) uses(behaviour string) bool {
	return r.ever(func(s trace.Sample) bool {
		return slices.Contains(s.Status.Behaviours, msgs.Activation{Behaviour: behaviour, Degree: 1})
	})
}

// eachModel runs a test for every built-in robot, with MODEL in the text filled in.
func eachModel(t *testing.T, text string, test func(*testing.T, *scenario.Scenario)) {
	t.Helper()
	t.Parallel()
	for _, model := range models {
		t.Run(model, func(t *testing.T) { test(t, parse(t, strings.ReplaceAll(text, "MODEL", model))) })
	}
}
