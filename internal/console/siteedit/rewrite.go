package siteedit

import (
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamledit"
	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// floorKeys are the keys of a site that go under a floor once it has floors.
var floorKeys = []string{"map", "bounds", "walls", "places", "doors", "zones", "masks"}

// roster is a list that names marks, such as that of the parking places.
type roster struct {
	kind, key string
	location
}

func (l layout) rosters() []roster {
	return []roster{
		{places, "parking", l.site.under("parking")},
		{places, "evacuate_to", l.site.under("evacuate_to")},
		{places, "dock", l.maintain.under(battery, "dock")},
		{zones, "keep_out", l.maintain.under("keep_out")},
	}
}

// rewriter writes revisions into the files' texts, and changes nothing else.
type rewriter struct {
	layout
	texts     map[string]string
	revisions []*revision
}

// rewrite returns the new texts, and where the marks are in them.
func (l layout) rewrite(texts map[string]string, revisions []*revision) (map[string]string, layout) {
	w := &rewriter{l, maps.Clone(texts), revisions}
	if l.flat && needsFloors(revisions) {
		w.flat = false
		w.texts[l.site.path] = yamledit.Nest(texts[l.site.path], l.site.keys, floorKeys,
			[]string{floors, onlyFloor})
	}

	for _, r := range revisions {
		if r.now == nil {
			w.delete(w.of(r.was))
		} else if r.was != nil {
			w.update(w.of(r.was), r.was, r.now)
		}
	}
	w.rename(places, doors, zones, stops)
	w.rename(floors, lifts)
	w.addFloors()
	for _, kind := range []string{places, doors, zones, lifts, stops} {
		w.add(kind)
	}
	old := parse(texts)
	for _, r := range l.rosters() {
		w.list(old.at(r.location), r)
	}
	w.add(battery)
	w.prune(old)
	return w.texts, w.layout
}

// needsFloors reports whether revisions give a site with no "floors" another floor, or name its only one.
func needsFloors(revisions []*revision) bool {
	return slices.ContainsFunc(revisions, func(r *revision) bool {
		return r.now != nil && r.now.Kind == floors && (r.was == nil || r.now.Name != onlyFloor)
	})
}

func (w *rewriter) set(at location, value string) {
	w.texts[at.path] = yamledit.Set(w.texts[at.path], value, at.keys...)
}

func (w *rewriter) delete(at location) {
	if len(at.keys) > 0 {
		w.texts[at.path] = yamledit.Delete(w.texts[at.path], at.keys...)
	}
}

// update writes the values in which a mark differs from what it was.
func (w *rewriter) update(at location, was, now *Mark) {
	if !slices.Equal(was.Points, now.Points) {
		if now.Kind == zones {
			w.set(at.under("polygon"), flowList(pairs(now)))
		}
		for i, keys := range pointKeys[now.Kind] {
			if was.Points[i] != now.Points[i] {
				w.set(at.under(keys...), pairs(now)[i])
			}
		}
	}

	for _, f := range fields[now.Kind] {
		switch value := now.Values[f.key]; {
		case f.listed || value == was.Values[f.key]:
		case value == "":
			w.delete(at.under(f.key))
		default:
			yaml, _ := f.write(value) // it has been tidied
			w.set(at.under(f.key), yaml)
		}
	}
}

func pairs(m *Mark) (all []string) {
	for _, p := range m.Points {
		all = append(all, flowList(p[:]))
	}
	return all
}

// rename renames the marks of some kinds. Each first gets a random name, since two may swap theirs.
func (w *rewriter) rename(kinds ...string) {
	var last []func()
	for _, r := range w.revisions {
		if r.was == nil || r.now == nil || !slices.Contains(kinds, r.was.Kind) {
			continue
		}
		old, name := r.was.Name, r.now.Name
		if r.was.Kind == stops {
			old, name = r.was.Floor, r.now.Floor
		}
		if old != name {
			at, interim := w.of(r.was), rand.Text()
			w.texts[at.path] = yamledit.Rename(w.texts[at.path], interim, at.keys...)
			at.keys[len(at.keys)-1] = interim
			last = append(last, func() { w.texts[at.path] = yamledit.Rename(w.texts[at.path], name, at.keys...) })
		}
	}
	for _, step := range last {
		step()
	}
}

// addFloors adds the new floors, from the top down.
func (w *rewriter) addFloors() {
	for _, r := range slices.Backward(w.revisions) {
		if r.was == nil && r.now.Kind == floors {
			above := w.site.under(floors, r.below)
			w.texts[above.path] = yamledit.AddBefore(w.texts[above.path], r.now.Name, above.keys...)
			w.update(w.of(r.now), &Mark{}, r.now)
		}
	}
}

// add adds the new marks of a kind. One that has points takes one line.
func (w *rewriter) add(kind string) {
	for _, r := range w.revisions {
		switch {
		case r.was != nil || r.now.Kind != kind:
		case kind == lifts || kind == battery:
			w.update(w.of(r.now), &Mark{}, r.now)
		default:
			w.set(w.of(r.now), flowMapping(r.now))
		}
	}
}

func flowMapping(m *Mark) string {
	var text string
	switch p := pairs(m); m.Kind {
	case places:
		text = "at: " + p[0]
	case doors:
		text = "from: " + p[0] + ", to: " + p[1]
	case stops:
		text = "cabin: " + p[2] + ", door: {from: " + p[0] + ", to: " + p[1] + "}"
	default:
		text = "polygon: " + flowList(p)
	}

	parts := []string{text}
	for _, f := range fields[m.Kind] {
		if m.Values[f.key] != "" && !f.listed {
			yaml, _ := f.write(m.Values[f.key]) // it has been tidied
			parts = append(parts, f.key+": "+yaml)
		}
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// list writes a roster, if a mark has joined or left it. The names that stay keep their order. The old list
// already has the new names.
func (w *rewriter) list(old yamlfile.Value, of roster) {
	var before, after []string
	for _, item := range oneOrMore(old) {
		before = append(before, yamlfile.Quote(item.Name()))
	}
	for _, m := range outcome(w.revisions) {
		if m.Kind == of.kind && m.Values[of.key] != "" {
			after = append(after, yamlfile.Quote(m.Name))
		}
	}
	rank := func(name string) int { return (slices.Index(before, name) + len(before) + 1) % (len(before) + 1) }
	slices.SortStableFunc(after, func(a, b string) int { return rank(a) - rank(b) })

	switch {
	case slices.Equal(before, after):
	case len(after) == 0:
		w.delete(of.location)
	case old.IsList():
		w.set(of.location, flowList(after))
	default:
		w.set(of.location, oneOrList(after))
	}
}

// prune deletes "maintain" and "lifts" if they have lost their last key.
func (w *rewriter) prune(old documents) {
	now := parse(w.texts)
	for _, at := range []location{w.maintain, w.site.under(lifts)} {
		if len(entries(old.at(at))) > 0 && len(entries(now.at(at))) == 0 {
			w.delete(at)
		}
	}
}
