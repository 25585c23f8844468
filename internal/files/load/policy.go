package load

import (
	"slices"
	"strconv"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
)

var synthesisedKeys = []string{"agent", "start", "floor", "uncertain", "for", "last_release", "states"}

// ReadPolicy reads a file that "milou synthesize" has written, for a site.
func ReadPolicy(path string, s *site.Site) (*policy.Policy, error) {
	r := &reader{}
	top, err := r.open(path)
	if err != nil {
		return nil, cannotOpen(path, err)
	}
	p := readSynthesisedPolicy(top, s)
	if r.report.Err == nil {
		return p, nil
	}
	return nil, r.report.Err
}

// readSynthesisedPolicy reads a policy of "milou synthesize". It checks the names of doors and
// places against the site, unless that is nil.
func readSynthesisedPolicy(top yamlfile.Value, s *site.Site) *policy.Policy {
	if version := top.Key("agent"); !version.Given() {
		top.Failf(`this is not a policy of "milou synthesize", which starts with "agent: %d"`,
			policy.Version)
	} else if n := version.Int(1, maxEvents); n > policy.Version {
		version.Failf("this policy has version %d, and this Milou reads up to %d; use a newer Milou, or"+
			" synthesise it again", n, policy.Version)
	}

	p := &policy.Policy{Start: point(top.Only(synthesisedKeys...).Key("start"))}
	p.Floor = readPolicyFloor(top, s, "the start")
	for _, door := range top.Key("uncertain").List(maxNamed) {
		p.Doors = append(p.Doors, door.Name())
		if s != nil && s.Lift(door.Name()) == nil {
			doorIndex(door, s)
		}
	}
	for _, mission := range top.Key("for").List(maxMissions) {
		p.Missions = append(p.Missions, mission.Name())
	}

	p.LastRelease = positiveDuration(top.Key("last_release"), 0)

	entries := top.Key("states").Entries(policy.MaxStates)
	if len(entries) == 0 {
		top.Key("states").Failf("a policy has at least one state")
	}
	for i, entry := range entries {
		if entry.Key.Name() != strconv.Itoa(i+1) {
			entry.Key.Failf("states are numbered in order from 1, so this one is %d", i+1)
		}
		p.States = append(p.States, readPolicyState(entry.Value, p, len(entries), s))
	}
	return p
}

// readPolicyFloor reads the floor of a position. It checks it against the site, unless that is nil.
func readPolicyFloor(of yamlfile.Value, s *site.Site, what string) string {
	switch {
	case s != nil:
		return readFloor(of, s, what).Floor
	case of.Has("floor"):
		return of.Key("floor").Name()
	default:
		return ""
	}
}

func readPolicyState(v yamlfile.Value, p *policy.Policy, count int, s *site.Site) policy.State {
	next := func(key string) int {
		if !v.Has(key) {
			return policy.None
		}
		return v.Key(key).Int(1, count) - 1
	}
	among := func(name yamlfile.Value, kind string, known []string) string {
		if complaint := complainIfUnknown(kind, name.Name(), known); complaint != "" {
			name.Failf("%s", complaint)
		}
		return name.Name()
	}

	others := []string{"mission", "node", "to", "floor", "then", "else", "docks"}
	kind, name := v.Only(slices.Concat(policy.Kinds, others)...).OneOf(policy.Kinds...)
	state := policy.State{Action: policy.Action{Kind: kind}, Then: next("then"), Else: next("else")}
	state.Docks = v.Key("docks").BoolOr(false)
	switch {
	case kind == policy.Step || kind == policy.GiveUp:
		state.Name, state.Node = name.Text("a step, as in goto Lab"), v.Key("node").Int(0, task.MaxNodes)
		state.Mission = among(v.Key("mission"), "mission", p.Missions)
	case kind == policy.Pass:
		state.Name, state.To = among(name, "uncertain door", p.Doors), point(v.Key("to"))
		state.Floor = readPolicyFloor(v, s, `"to"`)
	case kind == policy.Ride:
		state.Name, state.To = among(name, "uncertain lift", p.Doors), point(v.Key("to"))
		state.Floor = readPolicyFloor(v, s, `"to"`)
	case kind == policy.Goto && s != nil:
		state.Name = among(name, "place", s.PlaceNames())
	}
	return state
}
