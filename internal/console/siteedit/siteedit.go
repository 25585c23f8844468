// Package siteedit writes and edits site files. Init makes a first site and scenario from a ROS map. An
// Editor applies the user's marks to a site's YAML and keeps its comments. A survey of the floor
// suggests places and doorways. The package knows nothing of the web page.
package siteedit

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/job"
)

// ErrChanged is the error for a draft that was made from an earlier revision of the files.
var ErrChanged = errors.New("the file has been changed by something else;" +
	" load the page again, which drops the changes here")

func problem(path, message string) error { return &yamlfile.Problem{File: path, Message: message} }

// Editor edits one site. It is not safe for concurrent use.
type Editor struct {
	// Path is the path of the site's file, or of the scenario's.
	Path string

	blank string // the text to use for the file at Path until that file exists
	reach reachCache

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
	Revision string

	texts          map[string]string // by path
	crlf           map[string]bool   // by path: the file's lines end in carriage returns
	marks, battery location          // where the marks are, and where "maintain" is
}

// location is a place in a YAML file: the file's path, and the keys that lead there.
type location struct {
	path string
	keys []string
}

// Load reads the files.
func (e *Editor) Load() (*Saved, error) {
	s := &Saved{texts: map[string]string{}, crlf: map[string]bool{}, marks: location{path: e.Path}}
	if err := s.read(e.Path); errors.Is(err, fs.ErrNotExist) && e.blank != "" {
		s.texts[e.Path] = e.blank
	} else if err != nil {
		return nil, err
	}

	var err error
	if s.File, s.Site, err = e.readSite(e.Path, s.texts); err != nil {
		return nil, err
	}
	if named := s.File.Top.Key("site"); named.IsScalar() {
		s.marks.path = named.ResolvePath("")
		err = s.read(s.marks.path)
	} else if s.File.Scenario != nil {
		s.marks.keys = []string{"site"}
	}
	s.battery = s.marks
	if s.File.Scenario != nil && s.File.Top.Has("maintain") {
		s.battery = location{path: e.Path}
	}

	s.Revision = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, s.texts)))
	return s, err
}

// SitePath returns the path of the file that holds the places.
func (s *Saved) SitePath() string { return s.marks.path }

func (s *Saved) read(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var report yamlfile.Report
	s.texts[path] = report.Text(path, bytes.NewReader(data))
	s.crlf[path] = bytes.Contains(data, []byte("\r"))
	if report.Err != nil {
		return report.Err
	}
	return nil
}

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
	case len(s.Floors) > 0:
		err = problem(path, `this site has "floors", and the editor works only on a site without them.`+
			` Change the file by hand, or mark one floor with "milou edit MAP" and copy the marks over`)
	}
	return file, s, err
}

// Save writes a draft into the files, unless Milou would then refuse to load them.
func (e *Editor) Save(d *Draft) error {
	saved, texts, _, err := e.preview(d)
	if err != nil {
		return err
	}

	var changed []string
	for _, path := range slices.Compact([]string{saved.marks.path, saved.battery.path}) {
		info, err := os.Stat(path)
		if err == nil && texts[path] == saved.texts[path] {
			continue
		}
		if err == nil && info.Mode().Perm()&0o222 == 0 {
			return problem(path, "it is read-only; allow writing to it, and save again")
		}
		changed = append(changed, path)
	}

	for _, path := range changed {
		text := texts[path]
		if saved.crlf[path] {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if err := atomicfile.Write(path, []byte(text)); err != nil {
			return yamlfile.CannotWrite(path, err)
		}
	}
	return nil
}

// preview returns the files as they are saved, the texts that a draft would give, and the site that
// those texts would be read as.
func (e *Editor) preview(d *Draft) (saved *Saved, texts map[string]string, after *Saved, err error) {
	if saved, err = e.Load(); err != nil {
		return nil, nil, nil, err
	}
	if d.Revision != saved.Revision {
		return nil, nil, nil, ErrChanged
	}
	if err := d.normalise(); err != nil {
		return nil, nil, nil, err
	}

	texts = saved.rewrite(d)
	if texts[saved.marks.path], err = saved.followRenames(texts[saved.marks.path], d); err != nil {
		return nil, nil, nil, err
	}
	after = &Saved{}
	if after.File, after.Site, err = e.readSite(e.Path, texts); err != nil {
		return nil, nil, nil, err
	}
	if !d.matches(after.Site) || !saved.unchangedElsewhere(texts) {
		err = problem(saved.marks.path, "this change would not come out as it is drawn,"+
			` for an anchor or a "keep_out" in the file; undo it here, and make it by hand`)
	}
	return saved, texts, after, err
}

// unchangedElsewhere reports whether the texts say the same as the saved files, apart from the keys
// that a draft may change.
func (s *Saved) unchangedElsewhere(texts map[string]string) bool {
	const maxSize = 1 << 30

	rest := func(path, text string) any {
		top, _ := new(yamlfile.Report).Read(path, strings.NewReader(text)).Data(maxSize).(map[string]any)
		inner, _ := top["site"].(map[string]any)
		for _, key := range append([]string{"places", "doors", "zones", "maintain"}, placeKeys...) {
			delete(top, key)
			delete(inner, key)
		}
		return top
	}
	for path, text := range texts {
		if !reflect.DeepEqual(rest(path, text), rest(path, s.texts[path])) {
			return false
		}
	}
	return true
}
