package yamledit

import (
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// AddBefore adds a key with no value before the key at a path, if that exists.
func AddBefore(text, key string, path ...string) string {
	d := scan(text)
	m, depth := d.find(path)
	if depth < len(path) {
		return text
	}

	next := m.entry(path[depth-1]).start
	if m.flow {
		return text[:next] + yamlfile.Quote(key) + ": {}, " + text[next:]
	}
	line := d.withComments(next)
	return text[:line] + d.margin(next) + yamlfile.Quote(key) + ":\n" + text[line:]
}

// withComments returns the start of the comment lines that stand directly above an offset's line.
func (d *document) withComments(at int) int {
	line := d.lineStart(at)
	for line > 0 && strings.HasPrefix(strings.TrimSpace(d.text[d.lineStart(line-1):line]), "#") {
		line = d.lineStart(line - 1)
	}
	return line
}

// Nest moves some keys of the mapping at a path, with their comments, down under some new keys.
func Nest(text string, path, keys, under []string) string {
	d := scan(text)
	m, depth := d.find(append(slices.Clip(path), under[0]))
	moved := slices.DeleteFunc(slices.Clone(m.entries), func(e entry) bool {
		return !slices.Contains(keys, e.key)
	})
	if depth != len(path) || len(moved) == 0 {
		return text
	}

	if m.flow {
		var written []string
		for _, e := range moved {
			written = append(written, d.text[e.start:e.end])
		}
		text = Set(text, "{"+strings.Join(written, ", ")+"}", slices.Concat(path, under)...)
		for _, e := range moved {
			text = Delete(text, append(slices.Clip(path), e.key)...)
		}
		return text
	}

	nested, first := "", 0
	for _, e := range slices.Backward(moved) {
		first = d.withComments(e.start)
		if e == m.entries[0] { // the comments above it are about the whole mapping
			first = d.lineStart(e.start)
		}
		last := d.lineEnd(e.end)
		nested = indent(d.text[first:last], len(under)) + nested
		text = text[:first] + text[min(last+1, len(text)):]
	}
	heading := strings.TrimSpace(block(d.margin(moved[0].start), under, ""))
	return text[:first] + d.margin(moved[0].start) + heading + "\n" + nested + text[first:]
}

// indent moves lines some levels to the right, and ends the last.
func indent(lines string, levels int) string {
	var out strings.Builder
	for line := range strings.SplitSeq(lines, "\n") {
		if line != "" {
			out.WriteString(strings.Repeat(indentation, levels))
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}
