package cli

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/device/drivers"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/sheet"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/internal/text"
)

type checkCommand struct {
	File string `arg:"" help:"The file to check."`
	Site string `placeholder:"FILE" help:"The site or scenario to check a spreadsheet against."`
	output
}

// summary describes a valid file: as text for people, and as facts for --json.
type summary struct {
	text  string
	facts map[string]any
}

func (c *checkCommand) Run(known drivers.Set, own Program) error {
	if sheet.Is(c.File) {
		return c.checkSheet(own)
	}
	if c.Site != "" {
		return c.refuse(errors.New("--site goes with a spreadsheet, such as orders.csv"))
	}

	var warnings []*yamlfile.Problem
	found, err := checkRecording(c.File)
	if errors.Is(err, recording.ErrNotRecording) {
		found, warnings, err = checkYAML(c.File, known, own)
	}
	if err != nil {
		return c.refuse(err)
	}

	warn(warnings)
	if c.JSON {
		found.facts["warnings"] = append([]*yamlfile.Problem{}, warnings...)
		return printJSON(found.facts)
	}
	_, err = fmt.Printf("%s is a good %s: %s.\n", c.File, found.facts["kind"], found.text)
	return err
}

func checkRecording(path string) (summary, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return summary{}, recording.ErrNotRecording
	}
	file, err := os.Open(path)
	if err != nil {
		return summary{}, recording.ErrNotRecording
	}
	defer file.Close()

	counts := map[string]int{}
	contents, err := recording.Read(bufio.NewReader(file), func(entry recording.Entry) { counts[entry.Name]++ })
	if err != nil {
		return summary{}, fmt.Errorf("%s: %w", path, err)
	}

	line := fmt.Sprintf("%s over %s of %s, with seed %d", text.Count(contents.Messages, "message"),
		text.Span(contents.Length), contents.Scenario, contents.Seed)
	if contents.CutOff {
		line += "; its end is cut off"
	}
	return summary{line, map[string]any{
		"kind": "recording", "version": contents.Version, "scenario": contents.Scenario,
		"seed": contents.Seed, "time": contents.Length.Seconds(), "messages": contents.Messages,
		"names": counts, "cut_off": contents.CutOff,
	}}, nil
}

func checkYAML(path string, known drivers.Set, own Program) (summary, []*yamlfile.Problem, error) {
	if config.Recognise(path) {
		found, err := checkConfig(path)
		return found, nil, err
	}
	file, err := load.Read(path, own.Planners...)
	if model := file.Model(); model != nil {
		_, _, err = known.Check(model)
	}

	switch {
	case err != nil:
		return summary{}, nil, err
	case file.Map != nil:
		return describeMap(file.Map), file.Warnings, nil
	case file.Site != nil:
		alike, err := checkSite(path, file.Site)
		return describeSite(file.Site), slices.Concat(file.Warnings, alike), err
	case file.Missions != nil:
		line := text.Count(len(file.Missions), "mission") + ` for "milou send"; a run needs a site too`
		facts := map[string]any{"kind": "mission list", "missions": len(file.Missions)}
		return summary{line, facts}, file.Warnings, nil
	case file.Policy != nil:
		line := fmt.Sprintf("a policy of %s", text.Count(len(file.Policy), "rule"))
		return summary{line, map[string]any{"kind": "policy", "rules": len(file.Policy)}}, file.Warnings, nil
	case file.Agent != nil:
		line := fmt.Sprintf("%s, for %s", text.Count(len(file.Agent.States), "state"),
			text.Count(len(file.Agent.Missions), "mission"))
		facts := map[string]any{"kind": "synthesised policy", "states": len(file.Agent.States)}
		return summary{line, facts}, file.Warnings, nil
	case file.Rules != nil:
		rules, goals := len(file.Rules.Rules), file.Rules.GoalNames(^uint64(0))
		line := fmt.Sprintf("%s, for %s; check a scenario that names it for its places, doors and skills",
			text.Count(rules, "rule"), text.List(goals, "and"))
		return summary{line, map[string]any{"kind": "rule file", "rules": rules, "goals": goals}}, file.Warnings,
			nil
	case file.Robot != nil:
		return describeRobot(file.Robot), file.Warnings, nil
	}

	doubts, err := checkPlaces(path, file.Scenario)
	return describeScenario(file.Scenario), slices.Concat(file.Warnings, doubts), err
}

func describeMap(m *load.Map) summary {
	served := m.Served
	free, occupied, unknown := served.Count(grid.Free), served.Count(grid.Occupied), served.Count(grid.Unknown)
	grey := free - m.Count(grid.Free)
	extent := m.Extent()

	line := fmt.Sprintf("%d x %d cells of %g m, with %d free, %d occupied and %d unknown;"+
		" x runs from %.2f to %.2f, and y from %.2f to %.2f",
		m.Width, m.Height, m.Resolution, free, occupied, unknown,
		extent.Min.X, extent.Max.X, extent.Min.Y, extent.Max.Y)
	if grey > 0 {
		line += fmt.Sprintf(". Those are map_server's counts. Milou takes the unexplored grey in %s for"+
			" unknown, so it uses %d free and %d unknown", text.Count(grey, "free cell"), free-grey, unknown+grey)
	}
	return summary{line, map[string]any{
		"kind": "map", "width": m.Width, "height": m.Height, "resolution": m.Resolution, "mode": m.Mode,
		"origin": []float64{m.Origin.X, m.Origin.Y, m.Origin.Yaw},
		"free":   free, "occupied": occupied, "unknown": unknown,
		"used": map[string]int{"free": free - grey, "occupied": occupied, "unknown": unknown + grey},
	}}
}

func describeSite(s *site.Site) summary {
	if len(s.Floors) > 0 {
		return describeBuilding(s)
	}
	size := s.Bounds.Size()
	extent := fmt.Sprintf("%.1f m x %.1f m", size.X, size.Y)
	if s.AwaitsMap {
		extent = "a map from the map topic"
	}
	facts := siteFacts(s)
	facts["kind"] = "site"
	return summary{extent + ", with " + countMarks(s), facts}
}

func countMarks(s *site.Site) string {
	return fmt.Sprintf("%s, %s and %s",
		text.Count(len(s.Places), "place"), text.Count(len(s.Doors), "door"), text.Count(len(s.Zones), "zone"))
}

func siteFacts(s *site.Site) map[string]any {
	return map[string]any{
		"bounds": []float64{s.Bounds.Min.X, s.Bounds.Min.Y, s.Bounds.Max.X, s.Bounds.Max.Y},
		"walls":  len(s.Walls), "places": len(s.Places), "doors": len(s.Doors), "zones": len(s.Zones),
	}
}

func describeRobot(m *robot.Model) summary {
	var sensors []string
	sonars, rays := 0, 0
	if m.Sonar != nil {
		sonars = len(m.Sonar.Mounts)
		sensors = append(sensors, text.Count(sonars, "sonar"))
	}
	if m.Lidar != nil {
		rays = m.Lidar.Rays
		sensors = append(sensors, "a lidar of "+text.Count(rays, "ray"))
	}

	line := fmt.Sprintf("%s, %.3g m wide, with %s", m.Name, 2*m.Body.HalfWidth(), text.List(sensors, "and"))
	return summary{line, map[string]any{"kind": "robot", "model": m.Name, "sonars": sonars, "rays": rays}}
}

func describeScenario(s *scenario.Scenario) summary {
	found := describeSite(s.Site)
	robots := "a " + s.Robot.Model.Name
	if len(s.Mates) > 0 {
		robots = "the team of " + text.List(s.Names(), "and")
	}
	found.text = fmt.Sprintf("%s for %s, on a site of %s", text.Count(len(s.Missions), "mission"), robots,
		found.text)
	found.facts["robots"] = s.Names()
	maps.Copy(
		found.facts,
		map[string]any{"kind": "scenario", "missions": len(s.Missions), "model": s.Robot.Model.Name},
	)
	return found
}
