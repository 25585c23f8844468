// Package yamledit changes keys in the text of a YAML file, and leaves the rest as it is, comments
// included. It expects valid YAML and follows no alias, so a caller should parse the result before
// trusting it.
package yamledit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

const indentation = "  "

// Set sets the key at a path to a value, which is written on one line. It adds any keys that are missing.
func Set(text, value string, path ...string) string {
	d := scan(text)
	m, depth := d.find(path)
	if depth < len(path) {
		return d.insert(m, path[depth:], value)
	}

	e := m.entry(path[depth-1])
	old := d.masked[e.colon:e.end]
	if gap := len(old) - len(strings.TrimLeft(old, " ")); gap > 0 && gap < len(old) && old[gap] != '\n' {
		return d.replace(e.colon+gap, e.end, value, e.start)
	}
	return d.replace(e.colon, e.end, " "+value, e.start)
}

// Rename renames the key at a path, if it exists.
func Rename(text, name string, path ...string) string {
	d := scan(text)
	if m, depth := d.find(path); depth == len(path) {
		e := m.entry(path[depth-1])
		written := yamlfile.Quote(name)
		if text[e.start] == '"' { // its value may then follow the colon with no space
			written = strconv.Quote(name)
		}
		return text[:e.start] + written + text[e.colon-1:]
	}
	return text
}

// Delete removes the key at a path, if it exists. Its comments stay.
func Delete(text string, path ...string) string {
	d := scan(text)
	m, depth := d.find(path)
	if depth < len(path) {
		return text
	}

	e := m.entry(path[depth-1])
	end := e.end
	if rest := strings.TrimLeft(d.masked[end:], " \t\n"); m.flow && strings.HasPrefix(rest, ",") {
		end = len(d.masked) - len(strings.TrimPrefix(rest[1:], " "))
	} else if before := strings.TrimRight(d.masked[:e.start], " "); m.flow && strings.HasSuffix(before, ",") {
		e.start = len(before) - 1
	}

	first, last := d.lineStart(e.start), d.lineEnd(end)
	if strings.TrimSpace(d.masked[first:e.start]+d.masked[end:last]) == "" {
		return d.replace(first, min(last+1, len(text)), "", e.start)
	}
	return d.replace(e.start, end, "", e.start)
}

// replace replaces a span of the text. Comments within the span move above the line of the given key.
func (d *document) replace(from, to int, with string, key int) string {
	line := d.lineStart(key)
	kept := ""
	for _, c := range d.comments {
		if c.start >= from && c.start < to {
			kept += d.margin(key) + d.text[c.start:c.end] + "\n"
		}
	}
	return d.text[:line] + kept + d.text[line:from] + with + d.text[max(to, from):]
}

// insert adds a value to a mapping, under a path of keys that it lacks.
func (d *document) insert(m mapping, keys []string, value string) string {
	flow := value
	for i, key := range slices.Backward(keys) {
		flow = yamlfile.Quote(key) + ": " + flow
		if i > 0 {
			flow = "{" + flow + "}"
		}
	}

	if len(m.entries) > 0 {
		last := m.entries[len(m.entries)-1]
		eol := d.lineEnd(last.end)
		switch rest := strings.TrimSpace(d.masked[last.end:eol]); {
		case !m.flow:
			return d.text[:eol] + block(d.margin(last.start), keys, value) + d.text[eol:]
		case rest == "" || rest == ",":
			comma, margin := ","[len(rest):], strings.Repeat(" ", last.start-d.lineStart(last.start))
			return d.text[:last.end] + comma + d.text[last.end:eol] + "\n" + margin + flow + d.text[eol:]
		default:
			return d.text[:last.end] + ", " + flow + d.text[last.end:]
		}
	}

	// The parent's value is empty, null or {}.
	if m.nested {
		return d.replace(m.start, m.end, " {"+flow+"}", m.parent)
	}
	eol := d.lineEnd(m.end)
	d.text = d.text[:eol] + block(d.margin(m.parent)+indentation, keys, value) + d.text[eol:]
	return d.replace(m.start, m.end, "", m.parent)
}

// block writes nested keys on lines of their own, each after a line break.
func block(margin string, keys []string, value string) (text string) {
	for _, key := range keys {
		text += "\n" + margin + yamlfile.Quote(key) + ":"
		margin += indentation
	}
	return text + " " + value
}
