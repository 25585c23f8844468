package siteedit

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamledit"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
)

// preview is what some changes would make of the files.
type preview struct {
	saved     *Saved
	revisions []*revision

	texts map[string]string
	marks []*Mark
	file  load.File
	site  *site.Site
}

// preview applies changes to the files' texts, and reads the result. Whatever is wrong with the changes is
// returned as Faults.
func (e *Editor) preview(changes []Change) (*preview, error) {
	saved, err := e.Load()
	if err != nil {
		return nil, err
	}
	revisions, faults := merge(saved.Marks, changes)
	if faults = append(faults, checkDeletions(revisions)...); faults != nil {
		return nil, faults
	}

	followed := saved.usage.follow(renames(revisions), defaultFloor(revisions))
	if saved.flat && needsFloors(revisions) {
		saved.nestWorlds(followed, revisions)
	}
	texts, where := saved.rewrite(followed, revisions)
	p := &preview{saved: saved, revisions: revisions, texts: texts, marks: where.marks(texts)}
	if err := p.load(e); err != nil {
		return nil, Faults{p.blame(err)}
	}
	if !p.asDrawn() || !sameElsewhere(followed, texts) {
		return nil, problem(saved.SitePath(), "this change would not come out as it is drawn,"+
			" for an anchor or a merge in the file; undo it here, and make it by hand")
	}
	return p, nil
}

// defaultFloor returns the new name of the floor that a position with no "floor" is on, if revisions give a
// site its second floor or another lowest one. Otherwise it returns "".
func defaultFloor(revisions []*revision) string {
	var saved, added []*revision
	for _, r := range revisions {
		if r.was != nil && r.was.Kind == floors {
			saved = append(saved, r)
		} else if r.was == nil && r.now.Kind == floors {
			added = append(added, r)
		}
	}
	if first := saved[0].now; first != nil && slices.ContainsFunc(added, func(r *revision) bool {
		return len(saved) == 1 || r.below == first.Name
	}) {
		return first.Name
	}
	return ""
}

// nestWorlds moves each scenario's true map and walls under the first floor of a site that gets floors.
func (s *Saved) nestWorlds(texts map[string]string, revisions []*revision) {
	name := cmp.Or(renames(revisions)[identity{floors, onlyFloor, ""}], onlyFloor)
	for path, text := range texts {
		if !slices.Contains(s.rules, path) {
			texts[path] = yamledit.Nest(text, []string{"world"}, []string{"map", "walls"}, []string{floors, name})
		}
	}
}

// load reads the new texts. It also refuses them if they break another scenario that uses the site.
func (p *preview) load(e *Editor) error {
	texts, remove, err := p.withRulesOnDisk()
	defer remove()
	if err != nil {
		return err
	}
	if p.file, p.site, err = e.readSite(e.Path, texts); err != nil {
		return err
	}

	for _, path := range p.saved.scenarios {
		// Another scenario may spell the site's path in another way.
		drafts := maps.Clone(texts)
		drafts[parse(texts).at(location{path, []string{"site"}}).ResolvePath("")] = texts[p.saved.SitePath()]
		if _, err := load.ReadDrafts(path, drafts, e.planners...); err != nil {
			if _, before := load.Read(path, e.planners...); before == nil {
				return err
			}
		}
	}
	return nil
}

// withRulesOnDisk returns texts that name a temporary copy of each rule file that has changed, because rules
// are read only from the disk. The function removes the copies.
func (p *preview) withRulesOnDisk() (texts map[string]string, remove func(), err error) {
	var copies []string
	remove = func() {
		for _, path := range copies {
			_ = os.Remove(path) // it is only a temporary file
		}
	}

	texts = maps.Clone(p.texts)
	for _, rules := range p.saved.rules {
		if p.texts[rules] == p.saved.texts[rules] {
			continue
		}
		out, err := os.CreateTemp("", "*-"+filepath.Base(rules))
		if err != nil {
			return nil, remove, err
		}
		copies = append(copies, out.Name())
		_, err = out.WriteString(p.texts[rules])
		if err := errors.Join(err, out.Close()); err != nil {
			return nil, remove, err
		}
		redirect(texts, rules, out.Name())
	}
	return texts, remove, nil
}

// redirect makes the texts name another rule file.
func redirect(texts map[string]string, from, to string) {
	for path, text := range texts {
		for _, name := range ruleFiles(parse(texts).at(location{path: path})) {
			if at := positionOf(name); sameFile(name.ResolvePath(""), from) {
				texts[path] = yamledit.Apply(text,
					[]yamledit.Patch{{Line: at.Line, Column: at.Column, Old: written(name), New: to}})
			}
		}
	}
}

// markAt returns the innermost mark that has the line of a problem, or nil if the line has none or several.
func (p *preview) markAt(at *yamlfile.Problem) (found *Mark) {
	for _, m := range p.marks {
		if m.file != at.File || at.Line < m.lines[0] || at.Line > m.lines[1] || m.Kind == whole ||
			m.Kind == floors && p.saved.flat && !needsFloors(p.revisions) {
			continue
		}
		if found != nil && len(found.Points) > 0 {
			return nil
		}
		found = m
	}
	return found
}

// blame puts an error of the site's reader down to a mark, since its line is not yet in any file.
func (p *preview) blame(err error) Fault {
	at, _ := errors.AsType[*yamlfile.Problem](err)
	if at == nil || p.markAt(at) == nil {
		return Fault{Change: noChange, Text: err.Error()}
	}

	m := p.markAt(at)
	fault := Fault{Change: noChange, Text: m.String() + ": " + at.Message}
	for _, r := range p.revisions {
		if r.now != nil && r.now.identity() == m.identity() {
			fault.Change = r.change
		}
	}
	return fault
}

// asDrawn reports whether the new texts have exactly the marks that they should.
func (p *preview) asDrawn() bool {
	wanted := map[identity]*Mark{}
	for _, m := range outcome(p.revisions) {
		wanted[m.identity()] = m.clone()
	}
	return len(wanted) == len(p.marks) && !slices.ContainsFunc(p.marks, func(m *Mark) bool {
		want := wanted[m.identity()]
		if want != nil && m.Kind == lifts {
			want.Values["skills"] = m.Values["skills"] // they follow a renamed floor
		}
		return want == nil || want.Floor != m.Floor || !want.sameAs(m)
	})
}

// sameElsewhere reports whether two sets of texts say the same, apart from the keys that hold marks.
func sameElsewhere(before, after map[string]string) bool {
	own := append([]string{floors, lifts, "maintain", "parking", "evacuate_to", "timezone"}, floorKeys...)
	rest := func(texts map[string]string, path string) any {
		top, _ := parse(texts).at(location{path: path}).Data(maxItems).(map[string]any)
		inner, _ := top["site"].(map[string]any)
		for _, key := range own {
			delete(top, key)
			delete(inner, key)
		}
		return top
	}
	for path := range after {
		if before[path] != after[path] && !reflect.DeepEqual(rest(before, path), rest(after, path)) {
			return false
		}
	}
	return true
}
