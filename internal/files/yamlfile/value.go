package yamlfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/text"
)

// Value is a value in a file, or the place where one is missing.
type Value struct {
	position
	report *Report
	path   string
	label  string // what an error message calls the value
	node   *node  // nil if the value is missing

	// In a JSON document, nearest is the value's node, or else that of the closest value above it that is
	// there. The key that it lacks is absent.
	nearest *node
	absent  string
}

// Path returns the path of the file that holds the value.
func (v Value) Path() string { return v.path }

// Failed reports whether the report holds an error, at this value or at any other.
func (v Value) Failed() bool { return v.report.Err != nil }

// Failf records an error at the value, unless the report already holds one.
func (v Value) Failf(format string, args ...any) {
	if !v.Failed() {
		v.report.Err = v.problem(format, args)
	}
}

// Warnf records a warning at the value.
func (v Value) Warnf(format string, args ...any) {
	v.report.Warnings = append(v.report.Warnings, v.problem(format, args))
}

// Blame returns an error at the value's position, for a check that is made after the file has been read.
func (v Value) Blame(complaint string) error { return v.problem("%s", []any{complaint}) }

func (v Value) problem(format string, args []any) *Problem {
	return &Problem{File: v.path, Line: v.line, Column: v.column, Field: v.field(),
		Message: fmt.Sprintf(format, args...)}
}

// Given reports whether the value is there and not empty.
func (v Value) Given() bool { return v.shape() != empty }

// IsScalar reports whether the value is a single word, number or text.
func (v Value) IsScalar() bool { return v.shape() == scalar }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.shape() == list }

func (v Value) shape() shape {
	if v.node == nil || v.Failed() {
		return empty
	}
	return v.node.shape
}

// expect fails unless the value has the given shape, which want describes.
func (v Value) expect(shape shape, want string) bool {
	switch v.shape() {
	case shape:
		return true
	case empty:
		v.Failf("%s is missing; it should be %s", v.label, want)
	case scalar:
		v.reject(want)
	case list:
		v.Failf("%s should be %s, not a list", v.label, want)
	case mapping:
		v.Failf("%s should be %s, not keys with values", v.label, want)
	}
	return false
}

// reject fails because a scalar is not what is wanted, with a hint at common typing mistakes.
func (v Value) reject(want string) {
	hint := ""
	switch text := v.node.text; {
	case strings.Contains(text, ":") && v.nearest == nil:
		hint = "; put a space after the colon of a key"
	case strings.Contains(text, ","):
		hint = "; decimals take a point, and lists take [brackets]"
	}
	v.Failf("%s should be %s, not %.60q%s", v.label, want, v.node.text, hint)
}

func (v Value) child(n *node, label string) Value {
	v.node, v.label = n, label
	if n != nil && n.parent != nil {
		v.nearest, v.absent = n, ""
	}
	if n != nil && n.shape != empty {
		v.position = n.position
	}
	return v
}

// List returns the items of a list, which may have at most limit. A missing list is empty.
func (v Value) List(limit int) []Value {
	want := `a list, with "- " before each item`
	if v.nearest != nil {
		want = "a list, in [brackets]"
	}
	if !v.Given() || !v.expect(list, want) || !v.fits(limit) {
		return nil
	}

	items := make([]Value, len(v.node.items))
	for i, item := range v.node.items {
		items[i] = v.child(item, fmt.Sprintf("item %d of %s", i+1, v.label))
	}
	return items
}

func (v Value) fits(limit int) bool {
	if len(v.node.items) > limit {
		v.Failf("%s has %d items; the limit is %d", v.label, len(v.node.items), limit)
	}
	return !v.Failed()
}

// Entry is one key of a mapping with its value.
type Entry struct{ Key, Value Value }

// Entries returns the entries of a mapping in the order of the file. It may have at most limit. A
// missing mapping is empty.
func (v Value) Entries(limit int) []Entry {
	want := `keys with values, as in "key: value"`
	if v.nearest != nil {
		want = `an object, as in {"key": "value"}`
	}
	if !v.Given() || !v.expect(mapping, want) || !v.fits(limit) {
		return nil
	}

	entries := make([]Entry, len(v.node.keys))
	for i, key := range v.node.keys {
		at := v.child(key, "a key of "+v.label)
		entries[i] = Entry{at, at.child(v.node.items[i], fmt.Sprintf("%q", key.text))}
	}
	return entries
}

// Only fails unless every key of a mapping is a known one. It returns v.
func (v Value) Only(known ...string) Value {
	v.EachUnknown(known, func(key Value, complaint string) { key.Failf("%s", complaint) })
	return v
}

// EachUnknown visits the keys of a mapping that are not known ones.
func (v Value) EachUnknown(known []string, visit func(key Value, complaint string)) {
	for _, entry := range v.Entries(maxValues) {
		if key := entry.Key.node.text; !slices.Contains(known, key) {
			visit(entry.Key, text.Unknown("key", fmt.Sprintf("%.60s", key), known))
		}
	}
}

// Has reports whether a mapping has a key, even with no value.
func (v Value) Has(key string) bool { return v.index(key) >= 0 }

// index returns the index of a key in a mapping, or -1.
func (v Value) index(key string) int {
	if v.shape() != mapping {
		return -1
	}
	return slices.IndexFunc(v.node.keys, func(other *node) bool { return other.text == key })
}

// Key returns the value of a key in a mapping.
func (v Value) Key(key string) Value {
	label := strconv.Quote(key)
	if i := v.index(key); i >= 0 {
		return v.child(v.node.keys[i], "").child(v.node.items[i], label)
	}
	if v.nearest != nil {
		v.absent = joinField(v.absent, key)
	}
	return v.child(nil, label)
}

// OneOf returns the key and value of whichever of the given keys a mapping has. It fails unless the
// mapping has exactly one.
func (v Value) OneOf(keys ...string) (string, Value) {
	present := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !v.Has(key) })
	switch len(present) {
	case 0:
		v.Failf("%s needs one of %s", v.label, text.List(keys, "or"))
	case 1:
		return present[0], v.Key(present[0])
	default:
		v.Key(present[1]).Failf("%s has %s; give just one", v.label, text.List(present, "and"))
	}
	return "", v.child(nil, v.label)
}
