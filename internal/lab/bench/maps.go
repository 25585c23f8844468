package bench

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/lab/building"
	"github.com/milou-robot/milou/internal/model/site"
)

// floor is a map to run errands on.
type floor struct {
	name string // the map's path within the folder, without the extension
	site *site.Site

	// survey returns the map's furniture and doors, which it finds on the first call.
	survey func() *building.Building
}

// findMaps reads every ROS map in a folder and its subfolders, or the one map that root names. It
// notes in the report the maps that it skips.
func findMaps(root string, report *Report) ([]floor, error) {
	var floors []floor
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: cannot read it: %w", path, yamlfile.Cause(err))
		}
		ending := filepath.Ext(path)
		if entry.IsDir() || ending != ".yaml" && ending != ".yml" {
			return nil
		}

		name := filepath.Base(path)
		if within, err := filepath.Rel(root, path); err == nil && within != "." {
			name = filepath.ToSlash(within)
		}
		name = strings.ToLower(strings.TrimSuffix(name, ending))

		file, err := load.Read(path)
		switch {
		case err != nil:
			report.skip(name, err.Error())
		case file.Map == nil:
		case file.Map.Mode != "trinary":
			report.skip(name, "a map in "+file.Map.Mode+" mode is a mask, not a floor")
		case grid.CheckExtent(file.Map.Explored()) != nil:
			report.skip(name, "it is too large to hold")
		default:
			s := &site.Site{Map: file.Map.Occupancy, Bounds: file.Map.Explored()}
			survey := sync.OnceValue(func() *building.Building { return building.Survey(s) })
			floors = append(floors, floor{name, s, survey})
		}
		return nil
	})
	return floors, err
}
