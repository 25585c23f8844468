package siteedit

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/proof/floorplan"
	"github.com/milou-robot/milou/msgs"
)

// DefaultModel is the robot model to use if none is named.
const DefaultModel = "turtlebot4"

// maxVisited is the most places that the first mission visits.
const maxVisited = 3

const scenarioText = `# A scenario: a site, a robot, and what it is to do. It is in metres and radians.
#
#   milou sim FILE --console    watch it, and send more missions
#   milou edit FILE             mark places, doors, zones, docks, floors and lifts
#   milou verify FILE           prove that the missions are achieved

site: %s

robots:
  - name: milou
    model: %s    # nomad200, p3dx, turtlebot4 or jackal; or the path of a robot file
    start: [%s, 0]    # x, y and yaw on the map%s

missions:
  - name: tour
    importance: 1    # on time, a mission is worth its importance + 1
    deadline: %gm    # counted from its release
    task:
      all:    # in any order. "sequence" keeps to the order, and "any" picks one
%s
  # - name: later
  #   release: 30s    # the robot does not know of it before then
  #   task: {sequence: [{goto: %s}, {wait: 5s}]}

# What is true of the simulated world, which the robot learns only through its sensors.
# world:
#   obstacles:
#     - circle: [%s, 0.2]    # x, y and radius%s
#   events:
#     - {at: 20s, close: DOOR}    # one that you have marked

# What "milou verify" lets go wrong.
# assume:
#   may_close: [DOOR]
`

func derivedName(mapPath, kind string) string {
	return strings.TrimSuffix(filepath.Base(mapPath), filepath.Ext(mapPath)) + "." + kind + ".yaml"
}

// SiteFor returns the default file name of a map's site.
func SiteFor(mapPath string) string { return derivedName(mapPath, "site") }

// ScenarioFor returns the default file name of a map's scenario.
func ScenarioFor(mapPath string) string { return derivedName(mapPath, "scenario") }

func blankSite(mapPath, path string) string {
	return `# A site: a map, and names for its parts. "milou edit" keeps any comments that you add.` +
		"\nmap: " + yamlfile.Quote(yamlfile.Relative(mapPath, filepath.Dir(path))) + "\n"
}

// Start describes the files that Init has written.
type Start struct {
	Scenario string   `json:"scenario"`
	Site     string   `json:"site"`
	Marked   bool     `json:"marked"` // the site had no place, and has been given some
	Floors   []string `json:"floors,omitempty"`
	Warnings []string `json:"warnings"`
}

// Init writes a scenario for a map and a robot model. It also writes a site beside the scenario, unless
// one is there. In place of a map it takes a site that has floors. It never replaces a scenario.
func Init(mapPath, model, out string) (*Start, error) {
	st := &Start{Scenario: cmp.Or(out, ScenarioFor(mapPath)), Warnings: []string{}}
	st.Site = filepath.Join(filepath.Dir(st.Scenario), SiteFor(mapPath))
	if _, err := os.Lstat(st.Scenario); err == nil || filepath.Clean(st.Scenario) == st.Site {
		return nil, problem(st.Scenario, "that name is taken; choose another with --out")
	}

	file, err := load.Read(mapPath)
	if err == nil && file.Site != nil && len(file.Site.Floors) > 0 {
		st.Site = mapPath
	} else if err == nil && file.Map == nil {
		err = problem(mapPath, `this is not a ROS map, which has "image" and "resolution"`)
	}
	if err != nil {
		return nil, err
	}
	for _, warning := range file.Warnings {
		st.Warnings = append(st.Warnings, warning.Error())
	}

	text, err := st.compose(mapPath, model)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(st.Scenario, []byte(text), 0o666); err != nil {
		return nil, yamlfile.CannotWrite(st.Scenario, err)
	}
	return st, nil
}

// compose returns the text of the scenario.
func (st *Start) compose(mapPath, modelName string) (string, error) {
	model, err := load.Model(modelName)
	if err != nil {
		return "", err
	}
	s, spots, err := st.prepareSite(mapPath, model)
	if err != nil {
		return "", err
	}

	start := floorplan.Position{Floor: s.On("").Floor, Point: spots[0]}
	steps, seconds := tour(floorplan.New(s, model), start)
	startFloor, obstacleFloor := "", ""
	st.Floors = s.FloorNames()
	if len(st.Floors) > 0 {
		floor := "floor: " + yamlfile.Quote(start.Floor)
		startFloor, obstacleFloor = "\n    "+floor, "\n#       "+floor
	}
	if len(steps) == 0 {
		return "", problem(st.Site, "a "+model.Name+` can reach none; mark or move places with "milou edit"`)
	}

	const slack = 2 // the deadline allows this many times the trip to each place and back
	folder := filepath.Dir(st.Scenario)
	if !slices.Contains(load.ModelNames, modelName) {
		modelName = yamlfile.Relative(modelName, folder)
	}
	pair := func(p geom.Point) string { return spellPoint(p)[0] + ", " + spellPoint(p)[1] }
	const item = "        - goto: "
	return fmt.Sprintf(scenarioText, yamlfile.Quote(yamlfile.Relative(st.Site, folder)),
		yamlfile.Quote(modelName), pair(spots[0]), startFloor, math.Ceil(1+slack*seconds/60),
		item+strings.Join(steps, "\n"+item)+"\n", steps[0], pair(spots[len(spots)-1].Towards(spots[0], 0.5)),
		obstacleFloor), nil
}

// prepareSite returns the site, and some spots of its first floor at which the robot has room. If a site with
// no floors has no places, it first saves some.
func (st *Start) prepareSite(mapPath string, model *robot.Model) (*site.Site, []geom.Point, error) {
	if file, err := load.Read(st.Site); err == nil && file.Site != nil && len(file.Site.Floors) > 0 {
		spots, err := st.findSpots(st.Site, file.Site.On(""), model)
		return file.Site, spots, err
	}

	editor, err := Open(mapPath, st.Site)
	if err != nil {
		return nil, nil, err
	}
	saved, err := editor.Load()
	if err != nil {
		return nil, nil, err
	}
	spots, err := st.findSpots(mapPath, saved.Site, model)
	if st.Marked = len(saved.Site.Places) == 0; err != nil || !st.Marked {
		return saved.Site, spots, err
	}

	var changes []Change
	for i, spot := range spots {
		changes = append(changes, Change{After: &Mark{
			Kind: places, Name: []string{"home", "A", "B", "C"}[i], Floor: onlyFloor,
			Points: [][2]string{spellPoint(spot)},
		}})
	}
	if _, err := editor.Save(changes); err != nil {
		return nil, nil, err
	}
	if saved, err = editor.Load(); err != nil {
		return nil, nil, err
	}
	return saved.Site, spots, nil
}

// findSpots returns at least one spot of a floor at which the robot has room. Path names the file to blame.
func (st *Start) findSpots(path string, floor *site.Site, model *robot.Model) ([]geom.Point, error) {
	spots := slices.DeleteFunc(newSurvey(floor).spots(model.Body, 1+maxVisited), func(p geom.Point) bool {
		return floor.CabinAt(floor.Floor, p) != nil
	})
	if len(spots) == 0 {
		return nil, problem(path, "a "+model.Name+" has room nowhere on this map;"+
			" check its resolution and thresholds, or name a smaller robot with --model")
	}
	if len(spots) == 1 && len(floor.Lifts) == 0 {
		st.Warnings = append(st.Warnings, "a "+model.Name+" has room in only one spot of this map, so it has"+
			" nowhere to go; name a smaller robot with --model")
	}
	return spots, nil
}

// tour returns the quoted names of the last few places that the robot can reach, and the seconds that it
// takes to go to each and back.
func tour(b *floorplan.Building, start floorplan.Position) (steps []string, seconds float64) {
	for _, place := range slices.Backward(b.Site.Places) {
		if goal := task.Goal(place); len(steps) < maxVisited && b.Unreachable(start, goal, "") == "" {
			steps = slices.Insert(steps, 0, yamlfile.Quote(place.Name))
			seconds += 2 * b.Roads([]msgs.Place{goal}).From(start)[0].Time
		}
	}
	return steps, seconds
}

// spellPoint writes a point to the centimetre.
func spellPoint(p geom.Point) [2]string {
	at := rounded(p)
	return [2]string{spell(float64(at[0])), spell(float64(at[1]))}
}
