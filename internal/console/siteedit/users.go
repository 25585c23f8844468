package siteedit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamledit"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/text"
)

// usage knows where the files name each mark.
type usage struct {
	*finder
	texts map[string]string
	rules []string // the paths of the rule files
	marks map[identity]*Mark
}

// newUsage searches the files, and lists each mark's users in it.
func newUsage(f *files, where layout, marks []*Mark) *usage {
	d := parse(f.texts)
	var tops []yamlfile.Value
	for _, path := range slices.Sorted(maps.Keys(f.texts)) {
		if !slices.Contains(f.rules, path) {
			tops = append(tops, d.at(location{path: path}))
		}
	}
	u := &usage{findReferences(tops), f.texts, f.rules, map[identity]*Mark{}}
	for _, m := range marks {
		u.marks[m.identity()] = m
	}

	note := func(name mentioned, path string, line int, key string) {
		if m := u.named(name); m != nil {
			m.Users = slices.Compact(append(m.Users, fmt.Sprintf("%s:%d (%s)", path, line, key)))
		}
	}
	for _, r := range u.references {
		inRoster := func(of roster) bool { return r.listed && of.key == r.key && of.path == r.value.Path() }
		if slices.ContainsFunc(where.rosters(), inRoster) {
			continue // the mark's own form shows that
		}
		for _, name := range u.namesIn(r) {
			note(name, r.value.Path(), positionOf(r.value).Line, r.key)
		}
	}
	lowest := marks[slices.IndexFunc(marks, func(m *Mark) bool { return m.Kind == floors })]
	for _, key := range u.unplaced {
		note(mentioned{kinds: []string{floors}, name: lowest.Name}, key.Path(), positionOf(key).Line, "position")
	}
	for _, path := range u.rules {
		for _, name := range mentions(u.texts[path], noParameter) {
			note(name, path, 1+strings.Count(u.texts[path][:name.start], "\n"), "rules")
		}
	}
	return u
}

func noParameter(string) bool { return false }

// namesIn returns the names that a reference has.
func (u *usage) namesIn(r reference) []mentioned {
	if r.kinds == nil {
		return mentions(written(r.value), func(p string) bool { return u.takesPlace[[2]string{r.job, p}] })
	}
	name, _ := yamlfile.ParseName(written(r.value)) // a bad name is that of no mark
	if r.job != "" {
		name = strings.ReplaceAll(name, "$$", "$")
	}
	return []mentioned{{kinds: r.kinds, name: name}}
}

// named returns the mark that has a name, or nil.
func (u *usage) named(name mentioned) *Mark {
	for _, kind := range name.kinds {
		if m := u.marks[identity{kind, name.name, ""}]; m != nil {
			return m
		}
	}
	return nil
}

// checkDeletions refuses to delete a mark that is in use, unless another takes its name.
func checkDeletions(revisions []*revision) (faults Faults) {
	const maxListed = 12

	remains := map[identity]bool{}
	for _, m := range outcome(revisions) {
		remains[m.identity()] = true
	}
	for _, r := range revisions {
		if r.now != nil || len(r.was.Users) == 0 || remains[r.was.identity()] {
			continue
		}
		users := slices.Clone(r.was.Users)
		if len(users) > maxListed {
			users = append(users[:maxListed-1], text.Count(len(users)-maxListed+1, "other line"))
		}
		faults = append(faults, Fault{Change: r.change, Text: fmt.Sprintf(
			"%s is used by %s; undo its deletion, or take it out there first", r.was, text.List(users, "and"))})
	}
	return faults
}

// follow returns the texts with the new names of renamed marks. If firstFloor is not empty, it is given to
// each position that names no floor.
func (u *usage) follow(renamed map[identity]string, firstFloor string) map[string]string {
	newName := func(name mentioned) string {
		if m := u.named(name); m != nil {
			return renamed[m.identity()]
		}
		return ""
	}

	patches := map[string][]yamledit.Patch{}
	patch := func(v yamlfile.Value, with, before string) {
		at := positionOf(v)
		patches[at.File] = append(patches[at.File],
			yamledit.Patch{Line: at.Line, Column: at.Column, Old: written(v), New: with, Before: before})
	}
	for _, r := range u.references {
		old, names := written(r.value), u.namesIn(r)
		if r.kinds == nil {
			if condition := respell(old, names, newName); condition != old {
				patch(r.value, condition, "")
			}
		} else if name := newName(names[0]); name != "" && r.job != "" {
			patch(r.value, strings.ReplaceAll(name, "$", "$$"), "")
		} else if name != "" {
			patch(r.value, name, "")
		}
	}
	for i := 0; firstFloor != "" && i < len(u.unplaced); i++ {
		patch(u.unplaced[i], "", "floor: "+yamlfile.Quote(firstFloor))
	}

	texts := maps.Clone(u.texts)
	for path, all := range patches {
		texts[path] = yamledit.Apply(texts[path], all)
	}
	for _, path := range u.rules {
		texts[path] = respell(texts[path], mentions(texts[path], noParameter), newName)
	}
	return texts
}
