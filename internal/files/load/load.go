// Package load reads the files that users write: scenarios, missions, sites, robots, rules,
// policies and ROS maps. Whatever it returns has been checked. It runs nothing.
//
// The package also holds the JSON Schema that editors check those files against. A key that is
// added to a reader here must be added to scenario.schema.json too.
package load

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/apl"
	"github.com/milou-robot/milou/internal/model/policy"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/job"
)

// File is the contents of a file of any kind. Exactly one field of the first group is set.
type File struct {
	Scenario *scenario.Scenario
	Site     *site.Site
	Robot    *robot.Model
	Map      *Map
	Missions []scenario.Mission // a file that holds only missions, for "milou send"
	Policy   meta.Policy        // a meta-level policy, from "milou train"
	Agent    *policy.Policy     // a policy from "milou synthesize"
	Rules    *apl.Program

	// Shut holds the events that shut the doors which a site marks as closed.
	Shut []scenario.DoorEvent

	Top      yamlfile.Value // the top value, if the file is YAML
	Warnings []*yamlfile.Problem
	Sources  []string // the paths of the file and of every file that it refers to
}

// Model returns the robot of a robot file or a scenario, or else nil.
func (f File) Model() *robot.Model {
	if f.Scenario != nil {
		return f.Scenario.Robot.Model
	}
	return f.Robot
}

// reader reads one file and every file that it refers to.
type reader struct {
	report   yamlfile.Report
	planners []job.Planner
	sources  []string          // the paths that have been opened
	drafts   map[string]string // by path, texts to read in place of the saved files
}

// Read reads a file of any kind that File can hold. It tells the kind of a YAML file by its keys.
// The planners are added to a site's jobs. An error is a *yamlfile.Problem.
func Read(path string, planners ...job.Planner) (File, error) {
	return ReadDrafts(path, nil, planners...)
}

// ReadDrafts is like Read, but takes the text of a YAML file from drafts if its path is there.
func ReadDrafts(path string, drafts map[string]string, planners ...job.Planner) (File, error) {
	r := &reader{drafts: drafts, planners: planners}
	if filepath.Ext(path) == RulesSuffix {
		program, err := r.program(path)
		if err != nil {
			return File{}, cannotOpen(path, err)
		}
		return r.finish(File{Rules: program})
	}

	top, err := r.open(path)
	if err != nil {
		return File{}, cannotOpen(path, err)
	}
	return r.file(top)
}

func cannotOpen(path string, err error) error {
	return &yamlfile.Problem{File: path, Message: "cannot open it: " + err.Error()}
}

// Parse is like Read, for a YAML file that is already in memory.
func Parse(path string, text []byte) (File, error) {
	r := &reader{}
	return r.file(r.report.Read(path, bytes.NewReader(text)))
}

func (r *reader) file(top yamlfile.Value) (File, error) {
	file := File{Top: top}
	switch kind := likeliestKind(top); {
	case kind == &mapKeys:
		file.Map = r.rosMap(top)
	case kind == &metaPolicyKeys:
		file.Policy = readMetaPolicy(top)
	case kind == &synthesisedKeys:
		file.Agent = readSynthesisedPolicy(top, nil)
	case kind == &siteKeys:
		file.Site, file.Shut = r.site(top, top.Key("site"))
	case kind == &robotKeys:
		file.Robot = readModel(top)
	case top.Has("missions") && !top.Has("site") && !top.Has("robots") && !top.Has("world"):
		file.Missions = readMissionList(top)
	default:
		file.Scenario = r.scenario(top)
	}
	return r.finish(file)
}

// finish returns the first error, or else the file with its warnings and sources.
func (r *reader) finish(file File) (File, error) {
	if r.report.Err != nil {
		return File{}, r.report.Err
	}
	file.Warnings, file.Sources = r.report.Warnings, r.sources
	return file, nil
}

// likeliestKind returns the list of keys that the file has most of, so that a
// misspelt key does not change what the file is taken for.
func likeliestKind(top yamlfile.Value) *[]string {
	kinds := []*[]string{&scenarioKeys, &siteKeys, &robotKeys, &mapKeys, &metaPolicyKeys, &synthesisedKeys}
	best, bestCount := &scenarioKeys, 0
	for _, keys := range kinds {
		count := 0
		for _, key := range *keys {
			if top.Has(key) {
				count++
			}
		}
		if count > bestCount {
			best, bestCount = keys, count
		}
	}
	return best
}

func (r *reader) open(path string) (yamlfile.Value, error) {
	if text, drafted := r.drafts[path]; drafted {
		return r.report.Read(path, strings.NewReader(text)), nil
	}

	file, err := os.Open(path)
	if err != nil {
		return yamlfile.Value{}, yamlfile.Cause(err)
	}
	defer file.Close()

	r.sources = append(r.sources, path)
	return r.report.Read(path, file), nil
}

// openNamed opens the YAML file that a value names. On failure it returns the value itself, which
// by then reads as empty.
func (r *reader) openNamed(name yamlfile.Value, kind string) yamlfile.Value {
	path := name.ResolvePath("the path of a " + kind + " file")
	if name.Failed() {
		return name
	}

	top, err := r.open(path)
	if err != nil {
		name.Failf("cannot open the %s file %s: %v; paths are relative to this file", kind, path, err)
		return name
	}
	return top
}
