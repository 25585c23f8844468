// Package siteedit writes and edits site files. Init makes a first site and scenario from a ROS map. An
// Editor merges the user's changes into a site's YAML, keeps its comments, and makes the scenarios that use
// the site follow. A survey of the floor suggests places and doorways. The package knows nothing of the web
// page.
package siteedit

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/job"
)

func problem(path, message string) error { return &yamlfile.Problem{File: path, Message: message} }

// Editor edits one site. It is not safe for concurrent use.
type Editor struct {
	// Path is the path of the site's file, or of the scenario's.
	Path string

	blank    string   // the text to use for the file at Path until that file exists
	paths    []string // the files that were last loaded
	sitePath string   // the one of them that holds the places
	reach    reach

	planners []job.Planner
}

// Open returns an editor for a site, for a scenario's site, or for the site of a map. A map's site is
// the file out, or by default a file in the working folder.
func Open(path, out string, planners ...job.Planner) (*Editor, error) {
	file, err := load.Read(path, planners...)
	switch {
	case err != nil:
		return nil, err
	case file.Map == nil && out != "":
		return nil, errors.New("--out goes with a map; a site or a scenario is changed where it is")
	case file.Map == nil:
		e := &Editor{Path: path, planners: planners}
		_, err := e.Load()
		return e, err
	}

	if file.Map.Count(grid.Free) == 0 {
		return nil, problem(path, load.NoFreeCell)
	}
	e := &Editor{Path: cmp.Or(out, SiteFor(path))}
	e.blank = blankSite(path, e.Path)
	saved, err := e.Load()
	if err == nil && (saved.File.Site == nil || !reflect.DeepEqual(saved.Site.Map, file.Map.Occupancy)) {
		err = problem(e.Path, "this is not a site on "+path+"; move it, or name another file with --out")
	}
	return e, err
}

// Saved is the site as its files have it.
type Saved struct {
	File     load.File
	Site     *site.Site
	Marks    []*Mark
	Revision string // it changes whenever the files do

	*files
	layout
	usage *usage
}

// Load reads the site, and the scenarios and rules that use it.
func (e *Editor) Load() (*Saved, error) {
	s := &Saved{files: &files{texts: map[string]string{}, raw: map[string][]byte{}}, Revision: e.Revision()}
	if err := s.read(e.Path); errors.Is(err, fs.ErrNotExist) && e.blank != "" {
		s.texts[e.Path] = e.blank
	} else if err != nil {
		return nil, err
	}

	s.site = location{path: e.Path}
	if named := parse(s.texts).at(s.site).Key("site"); named.IsScalar() {
		s.site.path = named.ResolvePath("")
		_ = s.read(s.site.path) // the site's reader says what is wrong
	} else if named.Given() {
		s.site.keys = []string{"site"}
	}
	var err error
	if s.File, s.Site, err = e.readSite(e.Path, s.texts); err != nil {
		return nil, err
	}
	s.flat, s.maintain = len(s.Site.Floors) == 0, s.site.under("maintain")
	if s.File.Top.Has("maintain") {
		s.maintain = location{e.Path, []string{"maintain"}}
	}

	if s.site.keys == nil {
		s.addScenarios(s.site.path, filepath.Dir(s.site.path), filepath.Dir(e.Path), ".")
	}
	s.addRules()
	s.Marks = s.marks(s.texts)
	s.usage = newUsage(s.files, s.layout, s.Marks)
	e.sitePath, e.paths = s.site.path, slices.Sorted(maps.Keys(s.texts))
	return s, nil
}

// Revision returns the revision that Load would now give, without loading anything.
func (e *Editor) Revision() string { return digest(e.paths) }

// SitePath returns the path of the file that holds the places.
func (s *Saved) SitePath() string { return s.site.path }

func (e *Editor) readSite(path string, texts map[string]string) (load.File, *site.Site, error) {
	file, err := load.ReadDrafts(path, texts, e.planners...)
	s := file.Site
	if file.Scenario != nil {
		s = file.Scenario.Site
	}

	switch {
	case err != nil:
	case s == nil:
		err = problem(path, "this is not a map, a site or a scenario")
	case s.AwaitsMap:
		err = problem(path, `its map comes on a topic; name a file under "map" while you edit`)
	}
	return file, s, err
}

// Save merges changes into the files, unless Milou would then refuse to load them. It returns the paths of
// the files that it has written.
func (e *Editor) Save(changes []Change) ([]string, error) {
	p, err := e.preview(changes)
	if err != nil {
		return nil, err
	}
	return p.saved.write(p.texts)
}
