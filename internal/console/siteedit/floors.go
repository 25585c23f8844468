package siteedit

import (
	"math"
	"path/filepath"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

// Maps lists the ROS maps near the site and near its own maps, as the site would name them.
func (s *Saved) Maps() []string {
	folder := filepath.Dir(s.SitePath())
	folders := []string{folder, "."}
	for _, m := range s.Marks {
		if path := m.Values["map"]; filepath.IsAbs(path) {
			folders = append(folders, filepath.Dir(path))
		} else if path != "" {
			folders = append(folders, filepath.Join(folder, filepath.Dir(path)))
		}
	}

	names := []string{}
	for _, path := range nearby("resolution", folders...) {
		f := &files{texts: map[string]string{}, raw: map[string][]byte{}}
		if f.read(path) == nil && parse(f.texts).at(location{path: path}).Has("image") {
			names = append(names, yamlfile.Relative(path, folder))
		}
	}
	return names
}

// Floor reads the map and the walls of a floor's mark, which need not have been saved. The site must have
// been loaded.
func (e *Editor) Floor(m *Mark) (*site.Site, error) {
	var text strings.Builder
	for _, f := range fields[floors] {
		if value := strings.TrimSpace(m.Values[f.key]); value != "" {
			yaml, err := f.write(value)
			if err != nil {
				return nil, err
			}
			text.WriteString(f.key + ": " + yaml + "\n")
		}
	}
	_, s, err := e.readSite(e.sitePath, map[string]string{e.sitePath: text.String()})
	return s, err
}

// Doorways returns where a floor may have doors, each from post to post.
func Doorways(s *site.Site) [][2]telemetry.Point {
	all := [][2]telemetry.Point{}
	for _, gap := range newSurvey(s).doorways() {
		all = append(all, [2]telemetry.Point{rounded(gap.From), rounded(gap.To)})
	}
	return all
}

// rounded rounds a point to the centimetre.
func rounded(p geom.Point) telemetry.Point {
	return telemetry.PointOf(geom.Point{X: math.Round(100*p.X) / 100, Y: math.Round(100*p.Y) / 100})
}
