package bench

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/view/mapexport"
	"github.com/milou-robot/milou/msgs"
)

// export writes a journey in a changed world, or with a carry, as a scenario, with its maps beside it. The
// stem is the scenario's path without the extension. Numbers are exact, so that "milou sim" repeats the run.
func (b Driving) export(j *journey, stem string) error {
	var out strings.Builder
	name := filepath.Base(stem)
	fmt.Fprintf(&out, "# milou sim %s.yaml --seed %d\n", name, j.options.Seed)
	if j.failure != "" {
		fmt.Fprintf(&out, "# %s\n", j.failure)
	}

	out.WriteString("site:\n")
	if bounds := j.Site.Bounds; j.Site.Map == nil {
		fmt.Fprintf(&out, "  bounds: %s\n", exact(bounds.Min.X, bounds.Min.Y, bounds.Max.X, bounds.Max.Y))
	}
	if err := exportBuilding(&out, j.Site, stem+".map"); err != nil {
		return err
	}

	out.WriteString("world:\n")
	if err := exportBuilding(&out, j.Building(), stem+".true"); err != nil {
		return err
	}
	exportTrouble(&out, j)

	model := j.Robot.Model.Name
	if path, isFile := b.RobotFiles[j.Robot.Model]; isFile {
		model = yamlfile.Relative(path, filepath.Dir(stem))
	}
	fmt.Fprintf(&out, "robots:\n  - {name: %s, model: %s, start: %s}\n",
		yamlfile.Quote(j.Robot.Name), yamlfile.Quote(model), exactPose(j.Robot.Start))
	exportMission(&out, j.Missions[0].MissionGoal)
	fmt.Fprintf(&out, "limit: %.0f\n", j.Limit.Seconds())
	return saveText(stem+".yaml", out.String())
}

// exportBuilding writes the keys for a building's walls and map, and saves the map under a stem.
func exportBuilding(out *strings.Builder, s *site.Site, stem string) error {
	if len(s.Walls) > 0 {
		out.WriteString("  walls:\n")
	}
	for _, wall := range s.Walls {
		fmt.Fprintf(out, "    - %s\n", exact(wall.From.X, wall.From.Y, wall.To.X, wall.To.Y))
	}
	if s.Map == nil {
		return nil
	}
	fmt.Fprintf(out, "  map: %s\n", yamlfile.Quote(filepath.Base(stem)+".yaml"))
	return saveMap(s.Map, stem)
}

// exportTrouble writes the world's keys for clutter, people, shoves and spins.
func exportTrouble(out *strings.Builder, j *journey) {
	if len(j.World.Obstacles) > 0 {
		out.WriteString("  obstacles:\n")
	}
	for _, o := range j.World.Obstacles {
		var corners []string
		for _, corner := range o.Polygon {
			corners = append(corners, exact(corner.X, corner.Y))
		}
		if o.Polygon == nil {
			fmt.Fprintf(out, "    - circle: %s\n", exact(o.Circle.Centre.X, o.Circle.Centre.Y, o.Circle.Radius))
		} else {
			fmt.Fprintf(out, "    - polygon: [%s]\n", strings.Join(corners, ", "))
		}
	}

	if len(j.World.People) > 0 {
		out.WriteString("  people:\n")
	}
	for _, person := range j.World.People {
		var path []string
		for _, p := range person.Path {
			path = append(path, exact(p.X, p.Y))
		}
		fmt.Fprintf(out, "    - {path: [%s], speed: %v, distracted: %v}\n", strings.Join(path, ", "),
			person.Speed, person.Distracted)
	}

	if len(j.World.Carries)+len(j.World.Spins) > 0 {
		out.WriteString("  events:\n")
	}
	for _, carry := range j.World.Carries {
		fmt.Fprintf(out, "    - {at: %s, carry: %s}\n", carry.At, exactPose(carry.To))
	}
	for _, spin := range j.World.Spins {
		fmt.Fprintf(out, "    - {at: %s, spin: %s}\n", spin.At, spin.Lasts)
	}
}

// exportMission writes a mission that is one goto, or a sequence of them.
func exportMission(out *strings.Builder, goal msgs.MissionGoal) {
	fmt.Fprintf(out, "missions:\n  - name: %s\n    task:\n", goal.Name)
	margin := "      "
	for _, node := range goal.Task {
		if node.Kind == msgs.TaskSequence {
			out.WriteString(margin + "sequence:\n")
			margin += "  - "
		} else if place := node.Place; place.YawTolerance > 0 {
			fmt.Fprintf(out, "%sgoto: {at: %s, yaw: %.4f}\n", margin, exact(place.X, place.Y), place.Yaw)
		} else {
			fmt.Fprintf(out, "%sgoto: {at: %s}\n", margin, exact(node.Place.X, node.Place.Y))
		}
	}
}

// saveMap writes a map as map_saver does, in two files that share a stem.
func saveMap(m *grid.Occupancy, stem string) error {
	picture := mapexport.Revision{Occupancy: m}.PGM()
	if err := saveText(stem+".pgm", string(picture)); err != nil {
		return err
	}
	return saveText(stem+".yaml", fmt.Sprintf(
		"image: %s\nresolution: %v\norigin: %s\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n",
		yamlfile.Quote(filepath.Base(stem)+".pgm"), m.Resolution, exactPose(m.Origin)))
}

func saveText(path, text string) error {
	return save(path, func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return err
	})
}

// exact returns a YAML list of numbers that read back with no rounding.
func exact(numbers ...float64) string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = strconv.FormatFloat(number, 'f', -1, 64)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func exactPose(p geom.Pose) string { return exact(p.X, p.Y, p.Yaw) }
