package siteedit

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/files/yamledit"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/view/mapexport"
	"github.com/milou-robot/milou/msgs"
)

// Adoption is a map with learned changes that a site has been made to name.
type Adoption struct {
	Map string // the name of its YAML file, which lies beside the site's

	// WallsGone is set if some of the site's drawn walls are gone. Those are no part of a map.
	WallsGone bool

	// Undo puts the site's file back, and removes the map.
	Undo func() error
}

// AdoptChanges writes a floor's map with some changes to new files, and names that map in the site. path is
// the file of the scenario or the site. The old map's files stay as they are.
func AdoptChanges(path string, floor *site.Site, changes msgs.MapChanges, now time.Time) (*Adoption, error) {
	f := &files{texts: map[string]string{}, raw: map[string][]byte{}}
	at, err := f.findFloor(path, floor.Floor)
	if err != nil {
		return nil, err
	}

	bare := floor.Copy()
	bare.Walls = nil // they stay in the site, where they have no thickness
	revision := mapexport.Revise(bare, changes)
	if revision.Gone+revision.Added == 0 {
		return nil, problem(at.path, `only some of its "walls" are gone; remove those`)
	}

	stem := mapexport.Stem(at.path, floor.Floor) + now.Format("-20060102-150405")
	name, image := stem+".yaml", stem+".pgm"
	written := map[string][]byte{name: revision.YAML(image), image: revision.PGM()}
	remove, err := createAll(filepath.Dir(at.path), written)
	if err != nil {
		return nil, err
	}

	text := yamledit.Set(f.texts[at.path], yamlfile.Quote(name), at.under("map").keys...)
	text = yamledit.Delete(text, at.under("bounds").keys...)
	if _, err := f.write(map[string]string{at.path: text}); err != nil {
		return nil, errors.Join(err, remove())
	}
	return &Adoption{
		Map: name, WallsGone: mapexport.Revise(floor, changes).Gone > revision.Gone,
		Undo: func() error {
			if err := atomicfile.Write(at.path, f.raw[at.path]); err != nil {
				return err
			}
			return remove()
		},
	}, nil
}

// findFloor reads the file that holds a floor's keys, and returns where they are.
func (f *files) findFloor(path, floor string) (at location, _ error) {
	if err := f.read(path); err != nil {
		return at, err
	}
	at = location{path: path}
	switch top := parse(f.texts).at(at); {
	case top.Has("image"):
		return at, problem(path, `it is a map alone; make a site of it with "milou init"`)
	case top.Key("site").IsScalar():
		return f.findFloor(top.Key("site").ResolvePath(""), floor)
	case top.Has("site"):
		at = at.under("site")
	}
	if floor != "" {
		at = at.under(floors, floor)
	}
	return at, nil
}

// createAll writes new files in a folder, durably, all or none. It returns a function that removes them.
func createAll(folder string, contents map[string][]byte) (remove func() error, _ error) {
	var made []string
	remove = func() (err error) {
		for _, path := range made {
			err = errors.Join(err, os.Remove(path))
		}
		return err
	}
	for name, content := range contents {
		path := filepath.Join(folder, name)
		if _, err := os.Lstat(path); err == nil {
			return nil, errors.Join(problem(path, "that file exists; try again in a second"), remove())
		}
		if err := atomicfile.WriteDurably(path, content); err != nil {
			return nil, errors.Join(yamlfile.CannotWrite(path, err), remove())
		}
		made = append(made, path)
	}
	return remove, nil
}
