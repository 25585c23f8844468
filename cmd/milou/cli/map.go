package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/store/mapchanges"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/mapexport"
)

type mapCommand struct {
	File  string `arg:"" help:"The scenario, site or ROS map that the robot runs with."`
	State string `required:"" placeholder:"DIR" help:"The navigator's state folder."`
	Floor string `placeholder:"NAME" help:"The floor, in a site that has several."`
	Out   string `placeholder:"FILE" help:"The YAML file to write; default NAME[.FLOOR].learned.yaml."`
	output
}

// mapReport says what "milou map" has written. Its areas are in m².
type mapReport struct {
	Floor     string  `json:"floor,omitempty"`
	Map       string  `json:"map"` // empty if nothing has been learned
	Image     string  `json:"image"`
	Changes   string  `json:"changes"` // the file in the state folder
	Gone      int     `json:"gone"`
	Added     int     `json:"added"`
	GoneArea  float64 `json:"gone_area"`
	AddedArea float64 `json:"added_area"`
	OtherMaps int     `json:"other_maps"` // how many other maps the state folder has changes for
}

func (c *mapCommand) Run(own Program) error {
	written, err := c.export(own)
	if err := c.print(written, err); err != nil {
		return err
	}
	if written.Map == "" {
		return errFailure
	}
	return nil
}

func (c *mapCommand) export(own Program) (*mapReport, error) {
	if c.Out == "" {
		c.Out = mapexport.Stem(c.File, c.Floor) + ".yaml"
	}
	extension := filepath.Ext(c.Out)
	if !slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(extension)) {
		return nil, fmt.Errorf("%s: --out names the map's YAML file, so it must end in .yaml", c.Out)
	}
	building, err := own.siteWithMap(c.File)
	if err != nil {
		return nil, err
	}
	s, err := c.chosenFloor(building)
	if err != nil {
		return nil, err
	}

	digests, err := mapchanges.Digests(c.State)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot open the state folder: %w; name the folder that the robot runs with",
			c.State, yamlfile.Cause(err))
	}
	digest := s.MapDigest()
	changes, err := mapchanges.Read(c.State, digest)
	others := slices.DeleteFunc(digests, func(other string) bool {
		return slices.ContainsFunc(building.EachFloor(), func(f *site.Site) bool {
			return f.MapDigest() == other
		})
	})
	written := &mapReport{Floor: s.Floor, Changes: mapchanges.Path(c.State, digest), OtherMaps: len(others)}
	if err != nil || len(changes.Gone)+len(changes.Added) == 0 {
		return written, err
	}

	revision := mapexport.Revise(s, changes)
	area := func(cells int) float64 {
		const perSquareMetre = 1e6 // areas are rounded to square millimetres
		return math.Round(perSquareMetre*float64(cells)*revision.Resolution*revision.Resolution) / perSquareMetre
	}
	written.Map, written.Image = c.Out, strings.TrimSuffix(c.Out, extension)+".pgm"
	written.Gone, written.GoneArea = revision.Gone, area(revision.Gone)
	written.Added, written.AddedArea = revision.Added, area(revision.Added)

	if err := createFile(written.Map, revision.YAML(filepath.Base(written.Image))); err != nil {
		return nil, err
	}
	if err := createFile(written.Image, revision.PGM()); err != nil {
		return nil, errors.Join(err, os.Remove(written.Map))
	}
	return written, nil
}

// chosenFloor returns the site of the floor whose map is wanted.
func (c *mapCommand) chosenFloor(s *site.Site) (*site.Site, error) {
	switch {
	case c.Floor == "" && len(s.Floors) > 1:
		return nil, fmt.Errorf("%s: each floor has its own map; choose %s with --floor", c.File,
			text.List(s.FloorNames(), "or"))
	case c.Floor != "" && len(s.Floors) == 0:
		return nil, fmt.Errorf("%s: this has no floors; leave --floor out", c.File)
	case c.Floor != "" && !slices.Contains(s.FloorNames(), c.Floor):
		return nil, fmt.Errorf("%s: %s", c.File, text.Unknown("floor", c.Floor, s.FloorNames()))
	default:
		return s.On(c.Floor), nil
	}
}

// siteWithMap reads the site of a scenario, a site file or a ROS map.
func (p Program) siteWithMap(path string) (*site.Site, error) {
	file, err := load.Read(path, p.Planners...)
	switch {
	case err != nil:
		return nil, err
	case file.Scenario != nil:
		return file.Scenario.Site, nil
	case file.Map != nil:
		return file.Map.Site(), nil
	case file.Site == nil:
		return nil, fmt.Errorf("%s: this has no map; name a scenario, a site or a ROS map", path)
	case file.Site.AwaitsMap:
		return nil, fmt.Errorf("%s: this site takes its map from a topic; name the map server's file,"+
			" or if the site has walls, a copy of the site with that file as its map", path)
	default:
		return file.Site, nil
	}
}

// createFile writes a new file. It refuses a name that is taken, because that may be the user's own map.
func createFile(path string, contents []byte) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s: that file exists, and is not replaced; choose another name with --out", path)
	}
	if err != nil {
		return yamlfile.CannotWrite(path, err)
	}

	_, err = out.Write(contents)
	if err = errors.Join(err, out.Close()); err != nil {
		return errors.Join(yamlfile.CannotWrite(path, err), os.Remove(path))
	}
	return nil
}

// Print implements report.
func (r *mapReport) Print(out io.Writer) error {
	line := fmt.Sprintf("Wrote %s and %s. Gone from the map: %.2f m² (%s). Added to it: %.2f m² (%s).\n"+
		"To have the robot forget these changes, stop it and delete %s.", r.Map, r.Image,
		r.GoneArea, text.Count(r.Gone, "cell"), r.AddedArea, text.Count(r.Added, "cell"), r.Changes)

	if r.Map == "" {
		line = "The robot has learned no change to this map, so nothing is written."
	}
	if r.Map == "" && r.OtherMaps > 0 {
		line += fmt.Sprintf(" The folder has changes to %s. They apply only to the exact map and walls that"+
			" they were learned on.", text.Count(r.OtherMaps, "other map"))
	}
	_, err := fmt.Fprintln(out, line)
	return err
}
