package yamledit

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/unicode/norm"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// Patch changes one scalar, which may be a key or a value, anywhere in a file.
type Patch struct {
	Line, Column int    // where the reader found the scalar, counted from 1
	Old          string // what the scalar says
	New          string // what it is to say; empty to leave it

	// Before is an entry, such as "floor: ground", to put before the scalar, which must then be a key.
	Before string
}

// Apply makes some patches. It leaves out those whose scalar is not on one line.
func Apply(text string, patches []Patch) string {
	d := scan(text)
	starts := []int{0, 0} // of each line
	for i := range len(text) {
		if text[i] == '\n' {
			starts = append(starts, i+1)
		}
	}

	found := map[span]Patch{} // an alias leads to its anchor's scalar again
	for _, p := range patches {
		if p.Line > 0 && p.Line < len(starts) {
			if at := d.locate(starts[p.Line], p); at.end > 0 {
				found[at] = p
			}
		}
	}

	var out strings.Builder
	end := 0
	for _, at := range slices.SortedFunc(maps.Keys(found), func(a, b span) int { return a.start - b.start }) {
		p, written := found[at], text[at.start:at.end]
		switch {
		case p.New == "":
		case written[0] == '"':
			written = strconv.Quote(p.New)
		default:
			written = yamlfile.Quote(p.New)
		}
		if p.Before != "" {
			written = p.Before + d.separator(at.start) + written
		}
		out.WriteString(text[min(end, at.start):at.start] + written)
		end = at.end
	}
	return out.String() + text[end:]
}

// separator returns what goes between a new entry and the key at an offset.
func (d *document) separator(key int) string {
	before := d.masked[:key]
	if strings.Count(before, "{")+strings.Count(before, "[") >
		strings.Count(before, "}")+strings.Count(before, "]") {
		return ", "
	}
	return "\n" + strings.Repeat(" ", key-d.lineStart(key))
}

// locate returns the scalar of a line that says what a patch expects, and is nearest to its column. The
// reader's columns may be off by a few characters.
func (d *document) locate(line int, p Patch) (best span) {
	least, lineEnd := len(d.text)+p.Column, d.lineEnd(line)
	for i := line; i < lineEnd; i++ {
		if isSpace(d.masked[i]) || i > line && !strings.ContainsRune(" \t[{,:", rune(d.masked[i-1])) {
			continue
		}
		if length := d.spells(i, lineEnd, p.Old); length > 0 {
			off := 1 + utf8.RuneCountInString(d.text[line:i]) - p.Column
			if off = max(off, -off); off < least {
				best, least = span{i, i + length}, off
			}
		}
	}
	return best
}

// spells returns the length of the scalar at an offset if it says a text, or else 0.
func (d *document) spells(at, lineEnd int, text string) int {
	rest := d.text[at:lineEnd]
	if written := quoted.FindString(rest); written != "" {
		var said string
		if yaml.Unmarshal([]byte(written), &said) == nil && norm.NFC.String(said) == norm.NFC.String(text) {
			return len(written)
		}
		return 0
	}

	for _, form := range []string{text, norm.NFD.String(text)} {
		if strings.HasPrefix(rest, form) {
			after := strings.TrimLeft(d.masked[at+len(form):lineEnd], " \t")
			if after == "" || strings.ContainsRune(",]}:", rune(after[0])) {
				return len(form)
			}
		}
	}
	return 0
}
