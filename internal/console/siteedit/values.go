package siteedit

import (
	"errors"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// The functions here read a file that may be of any shape, and never fail it.

// entries returns the entries of a mapping, or none for any other value.
func entries(v yamlfile.Value) []yamlfile.Entry {
	if v.IsScalar() || v.IsList() {
		return nil
	}
	return v.Entries(maxItems)
}

// oneOrMore returns the items of a list, or a scalar as a list of one.
func oneOrMore(v yamlfile.Value) []yamlfile.Value {
	switch {
	case v.IsScalar():
		return []yamlfile.Value{v}
	case v.IsList():
		return v.List(maxItems)
	default:
		return nil
	}
}

// written returns a scalar as it was written, or "" for any other value.
func written(v yamlfile.Value) string {
	if !v.IsScalar() {
		return ""
	}
	return v.Text("")
}

// positionOf returns a value's file, line and column.
func positionOf(v yamlfile.Value) *yamlfile.Problem {
	at, _ := errors.AsType[*yamlfile.Problem](v.Blame(""))
	return at
}

// linesOf returns the first and the last line of a value.
func linesOf(v yamlfile.Value) [2]int {
	first := positionOf(v).Line
	for {
		if inner := entries(v); len(inner) > 0 {
			v = inner[len(inner)-1].Value
		} else if items := oneOrMore(v); v.IsList() && len(items) > 0 {
			v = items[len(items)-1]
		} else {
			return [2]int{first, max(first, positionOf(v).Line)}
		}
	}
}
