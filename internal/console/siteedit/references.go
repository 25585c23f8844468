package siteedit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamledit"
	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// placeKeys are the keys of a site whose values are names of places: one, or a list.
var placeKeys = []string{"parking", "evacuate_to", "return_to"}

// namedUnder returns the names that the site's file has under one of placeKeys, and whether they are a list.
func (s *Saved) namedUnder(key string) (names []string, isList bool) {
	v := new(yamlfile.Report).Read(s.marks.path, strings.NewReader(s.texts[s.marks.path]))
	for _, inner := range append(slices.Clip(s.marks.keys), key) {
		v = v.Key(inner)
	}
	if v.IsScalar() {
		return []string{v.Name()}, false
	}
	for _, item := range v.List(maxMarks) {
		names = append(names, item.Name())
	}
	return names, true
}

// followRenames returns the site's text with the draft's names for the places under placeKeys. It refuses a
// draft that deletes such a place.
func (s *Saved) followRenames(text string, d *Draft) (string, error) {
	for _, key := range placeKeys {
		names, isList := s.namedUnder(key)
		quoted, renamed := make([]string, len(names)), false
		for i, name := range names {
			at := slices.IndexFunc(d.Marks, func(m Mark) bool { return m.Kind == places && m.Was == name })
			if at < 0 { // it may have been deleted, and marked anew
				at = slices.IndexFunc(d.Marks, func(m Mark) bool { return m.Kind == places && m.Name == name })
			}
			if at < 0 {
				return "", problem(s.marks.path,
					fmt.Sprintf("place %s is named under %q; keep it, or first take it out there by hand", name, key))
			}
			quoted[i], renamed = yamlfile.Quote(d.Marks[at].Name), renamed || d.Marks[at].Name != name
		}

		value := strings.Join(quoted, ", ")
		if isList {
			value = "[" + value + "]"
		}
		if renamed {
			text = yamledit.Set(text, value, append(slices.Clip(s.marks.keys), key)...)
		}
	}
	return text, nil
}
