// Package siteedit starts a site and a scenario from a map, and changes a site's file as someone marks
// it up. It knows no page.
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
)

// ErrChanged refuses a draft that is of an earlier state of the files.
var ErrChanged = errors.New("the file has been changed by something else;" +
	" load the page again, which drops the changes here")

func problem(path, message string) error { return &yamlfile.Problem{File: path, Message: message} }

// Editor works on one site. It is for one goroutine at a time.
type Editor struct {
	// Path is that of the site or the scenario.
	Path string

	blank string // stands for that file until it is there
	reach reach
}

// Open returns the editor of a site, of a scenario's site, or of the site for a map. That is in the file out,
// or by default in the working folder.
func Open(path, out string) (*Editor, error) {
	file, err := load.Read(path)
	switch {
	case err != nil:
		return nil, err
	case file.Map == nil && out != "":
		return nil, errors.New("--out goes with a map; a site or a scenario is changed where it is")
	case file.Map == nil:
		e := &Editor{Path: path}
		_, err := e.Load()
		return e, err
	}

	if file.Map.Count(grid.Free) == 0 {
		return nil, problem(path, "the map has no free cell; check its negate and free_thresh")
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
	windows        map[string]bool   // it has such line ends
	marks, battery location
}

// location is where some keys stand.
type location struct {
	path string
	keys []string
}

// Load reads the files.
func (e *Editor) Load() (*Saved, error) {
	s := &Saved{texts: map[string]string{}, windows: map[string]bool{}, marks: location{path: e.Path}}
	if err := s.read(e.Path); errors.Is(err, fs.ErrNotExist) && e.blank != "" {
		s.texts[e.Path] = e.blank
	} else if err != nil {
		return nil, err
	}

	var err error
	if s.File, s.Site, err = readSite(e.Path, s.texts); err != nil {
		return nil, err
	}
	if named := s.File.Top.Key("site"); named.IsScalar() {
		s.marks.path = named.Locate("")
		err = s.read(s.marks.path)
	} else if s.File.Scenario != nil {
		s.marks.keys = []string{"site"}
	}
	if s.battery = s.marks; s.File.Scenario != nil && s.File.Top.Has("maintain") {
		s.battery = location{path: e.Path}
	}

	s.Revision = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, s.texts)))
	return s, err
}

// SitePath returns that of the file which holds the places.
func (s *Saved) SitePath() string { return s.marks.path }

func (s *Saved) read(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var report yamlfile.Report
	s.texts[path] = report.Text(path, bytes.NewReader(data))
	s.windows[path] = bytes.Contains(data, []byte("\r"))
	if report.Err != nil {
		return report.Err
	}
	return nil
}

func readSite(path string, texts map[string]string) (load.File, *site.Site, error) {
	file, err := load.ReadDrafts(path, texts)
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

// Save writes a draft into the files, unless they would then be refused.
func (e *Editor) Save(d *Draft) error {
	saved, texts, _, err := e.try(d)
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
		if saved.windows[path] {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if err := atomicfile.Write(path, []byte(text)); err != nil {
			return yamlfile.CannotWrite(path, err)
		}
	}
	return nil
}

// try returns the texts that a draft would give, and what they would be read as.
func (e *Editor) try(d *Draft) (saved *Saved, texts map[string]string, after *Saved, err error) {
	if saved, err = e.Load(); err != nil {
		return nil, nil, nil, err
	}
	if d.Revision != saved.Revision {
		return nil, nil, nil, ErrChanged
	}
	if err := d.tidy(); err != nil {
		return nil, nil, nil, err
	}

	texts, after = saved.rewrite(d), &Saved{}
	if after.File, after.Site, err = readSite(e.Path, texts); err != nil {
		return nil, nil, nil, err
	}
	if !d.matches(after.Site) || !saved.keptIn(texts) {
		err = problem(saved.marks.path, "this change would not come out as it is drawn,"+
			` for an anchor or a "keep_out" in the file; undo it here, and make it by hand`)
	}
	return saved, texts, after, err
}

// keptIn reports whether some texts say the same as those that are saved, but for what a draft holds.
func (s *Saved) keptIn(texts map[string]string) bool {
	const most = 1 << 30

	rest := func(path, text string) any {
		top, _ := new(yamlfile.Report).Read(path, strings.NewReader(text)).Data(most).(map[string]any)
		inner, _ := top["site"].(map[string]any)
		for _, key := range []string{"places", "doors", "zones", "maintain"} {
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
