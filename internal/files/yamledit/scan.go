package yamledit

import (
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/unicode/norm"
)

// document is a YAML text with a masked copy of the same length, in which all punctuation is
// structure. In the copy, comments, anchors and document markers are spaces, and quoted text is
// letters.
type document struct {
	text, masked string
	comments     []span
}

// span is a range of byte offsets in a document.
type span struct{ start, end int }

// entry is one key of a mapping, with its value.
type entry struct {
	span      // from the key to the end of the value
	colon int // the offset just after the key's colon
	key   string
}

// mapping is a YAML mapping, with the span of text that it takes up.
type mapping struct {
	span
	entries []entry
	flow    bool // it is written in braces
	nested  bool // its parent is written in braces
	parent  int  // the offset of its key
}

var (
	quoted  = regexp.MustCompile(`^(?s:"(\\.|[^"\\])*"|'(''|[^'])*')`)
	ignored = regexp.MustCompile(`^(&[^\s,\]}]+|---|\.\.\.|%.*)`)
)

func scan(text string) *document {
	d, code := &document{text: text}, []byte(text)
	fill := func(from, length int, with byte) {
		for i := from; i < from+length; i++ {
			code[i] = with
		}
	}

	opening, brackets := true, 0 // opening: a value or a key may start here
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '#' && (i == 0 || isSpace(text[i-1])):
			d.comments = append(d.comments, span{i, d.lineEnd(i)})
			fill(i, d.lineEnd(i)-i, ' ')
			i = d.lineEnd(i) - 1
		case opening && (c == '"' || c == '\''):
			length := max(len(quoted.FindString(text[i:])), 1)
			fill(i, length, 'x')
			i, opening = i+length-1, false
		case opening && (c == '&' || i == 0 || text[i-1] == '\n') && ignored.MatchString(text[i:]):
			length := len(ignored.FindString(text[i:]))
			fill(i, length, ' ')
			i += length - 1

		case brackets == 0 && !opening && strings.IndexByte("[]{},", c) >= 0: // within a bare word
			code[i] = 'x'
		case c == '[' || c == '{':
			opening, brackets = true, brackets+1
		case c == ']' || c == '}':
			opening, brackets = false, brackets-1
		case c == ':':
			opening = brackets > 0 || i+1 == len(text) || isSpace(text[i+1])
		case c != ' ' && c != '\t':
			opening = c == '\n' || c == ',' || opening && c == '-'
		}
	}
	d.masked = string(code)
	return d
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func (d *document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

func (d *document) lineEnd(at int) int {
	if i := strings.IndexByte(d.text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(d.text)
}

// margin returns the indentation of the line that holds an offset.
func (d *document) margin(at int) string {
	line := d.text[d.lineStart(at):]
	return line[:len(line)-len(strings.TrimLeft(line, " "))]
}

// trim takes the spaces off both ends of a span.
func (d *document) trim(s span) span {
	s.end = s.start + len(strings.TrimRight(d.masked[s.start:s.end], " \t\n"))
	s.start = s.end - len(strings.TrimLeft(d.masked[s.start:s.end], " \t\n"))
	return s
}

// find follows a path of keys as far as it exists. It returns the last mapping, and how many keys it found.
func (d *document) find(path []string) (m mapping, depth int) {
	m = d.mapping(span{0, len(d.text)})
	for ; m.entry(path[depth]).colon > 0; depth++ {
		if depth == len(path)-1 {
			return m, len(path)
		}
		e, nested := m.entry(path[depth]), m.flow
		m = d.mapping(span{e.colon, e.end})
		m.parent, m.nested = e.start, nested
	}
	return m, depth
}

// entry returns the entry of a key, or the zero entry if the mapping has none.
func (m *mapping) entry(key string) entry {
	for _, e := range m.entries {
		if e.key == key {
			return e
		}
	}
	return entry{}
}

func (d *document) mapping(whole span) mapping {
	m, inner := mapping{span: whole}, d.trim(whole)
	if m.flow = strings.HasPrefix(d.masked[inner.start:inner.end], "{"); m.flow {
		inner = span{inner.start + 1, max(inner.end-1, inner.start+1)}
	}

	column, start, brackets := inner.start-d.lineStart(inner.start), inner.start, 0
	for i := inner.start; i < inner.end; i++ {
		switch c := d.masked[i]; {
		case c == '[' || c == '{':
			brackets++
		case c == ']' || c == '}':
			brackets--
		case brackets == 0 && (m.flow && c == ',' || !m.flow && c == '\n' && d.hasKeyAt(i+1, column)):
			m.add(d, span{start, i})
			start = i + 1
		}
	}
	m.add(d, span{start, inner.end})
	return m
}

// hasKeyAt reports whether a line starts in a column, and not with an item of a list.
func (d *document) hasKeyAt(line, column int) bool {
	code := d.masked[line:d.lineEnd(line)]
	rest := strings.TrimLeft(code, " ")
	return strings.TrimSpace(rest) != "" && len(code)-len(rest) == column && !strings.HasPrefix(rest+" ", "- ")
}

func (m *mapping) add(d *document, s span) {
	s = d.trim(s)
	for i := s.start; i < s.end; i++ {
		inQuotes := d.masked[s.start] != d.text[s.start]
		if d.masked[i] != ':' || i+1 < s.end && !isSpace(d.masked[i+1]) && !inQuotes {
			continue
		}

		key := d.text[s.start:i]
		if inQuotes {
			_ = yaml.Unmarshal([]byte(key), &key) // the caller has given valid YAML
		}
		m.entries = append(m.entries, entry{s, i + 1, strings.TrimSpace(norm.NFC.String(key))})
		return
	}
}
