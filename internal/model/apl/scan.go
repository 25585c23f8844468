package apl

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Position is a place in a file, counted from 1.
type Position struct{ Line, Column int }

// Problem is something wrong at a position.
type Problem struct {
	Position
	Message string
}

func (p *Problem) Error() string { return p.Message }

var keywords = strings.Fields("beliefs exclusive action rule pre post failure if else while" +
	" goto wait do believe tell and or not true false")

const wordPattern = `[\pL\pN_]+(?:[-.][\pL\pN_]+)*`

var (
	word    = regexp.MustCompile(`^` + wordPattern + `$`)
	lexemes = regexp.MustCompile(`^(?:\s+|#.*|` + wordPattern + `|"(?:[^"\\\n]|\\.)*"|<-|.)`)
)

// spell returns a name as it is written in rules: in quotes, unless it is a plain word.
func spell(name string) string {
	if word.MatchString(name) && !slices.Contains(keywords, name) {
		return name
	}
	return strconv.Quote(name)
}

// token is a word, a quoted name or a sign. The token at the end of the file has no text.
type token struct {
	Position
	text string
}

// name returns what a token names, if it is a name.
func (t token) name() (_ string, is bool) {
	if strings.HasPrefix(t.text, `"`) {
		name, err := strconv.Unquote(t.text)
		return name, err == nil && name != ""
	}
	return t.text, spell(t.text) == t.text
}

// scanner splits a text into tokens, and keeps the first problem. After a problem it acts as if the text
// had ended.
type scanner struct {
	token            // the current token
	last    Position // the position of the previous token
	rest    string   // the text after the current token
	at      Position // the position at which the unread text starts
	problem *Problem
	depth   int      // the current level of nesting
	read    []string // all tokens so far
}

func newScanner(text string) scanner {
	s := scanner{rest: norm.NFC.String(text), at: Position{1, 1}}
	s.next()
	if len(text) > MaxBytes {
		s.fail(Position{1, 1}, "it is larger than %d KiB, which is the limit", MaxBytes>>10)
	}
	return s
}

func (s *scanner) next() {
	s.last = s.Position
	for s.text = ""; s.text == "" && s.rest != ""; {
		lexeme := lexemes.FindString(s.rest)
		s.rest = s.rest[len(lexeme):]
		if lexeme[0] != '#' && strings.Trim(lexeme, " \t\r\n\f") != "" {
			s.token = token{s.at, lexeme}
			s.read = append(s.read, lexeme)
		}

		if breaks := strings.Count(lexeme, "\n"); breaks > 0 {
			s.at = Position{s.at.Line + breaks, 1}
			lexeme = lexeme[strings.LastIndex(lexeme, "\n")+1:]
		}
		s.at.Column += utf8.RuneCountInString(lexeme)
	}
	if s.text == "" && len(s.read) > 0 {
		s.Position = Position{s.last.Line, s.last.Column + utf8.RuneCountInString(s.read[len(s.read)-1])}
	} else if s.text == "" {
		s.Position = Position{1, 1}
	}
}

func (s *scanner) fail(at Position, format string, args ...any) {
	if s.problem == nil {
		s.problem = &Problem{at, fmt.Sprintf(format, args...)}
		s.text = ""
		s.rest = ""
	}
}

// hints maps what users of other languages write to advice on what goes in its place.
var hints = map[string]string{
	"&": `write "and"`, "!": `write "not"`, "¬": `write "not"`, "-": `a literal is negated with "not"`,
	"/": "a comment starts with #", "%": "a comment starts with #", "←": `write "<-"`,
	"then": `the plan of an "if" goes in braces, with no "then"`,
	`"`:    "the quote is not closed on its line", "'": `a name is quoted with "`,
	"“": `a name is quoted with "`,
}

// expected reports a problem at the current token.
func (s *scanner) expected(what string) {
	found := fmt.Sprintf("%.40q", s.text)
	if s.text == "" {
		found = "the end"
	} else if remedy, known := hints[s.text]; known {
		found += "; " + remedy
	}
	s.fail(s.Position, "expected %s, and found %s", what, found)
}

// accept consumes the current token if it has the given text.
func (s *scanner) accept(text string) bool {
	is := s.text == text
	if is {
		s.next()
	}
	return is
}

func (s *scanner) expect(text, purpose string) {
	if !s.accept(text) {
		s.expected(strconv.Quote(text) + " " + purpose)
	}
}

func (s *scanner) takeName(what string) string {
	name, is := s.name()
	if !is && slices.Contains(keywords, s.text) {
		s.fail(s.Position, "expected %s, and found the keyword %q; put it in quotes if it is a name", what,
			s.text)
	} else if !is {
		s.expected(what)
	}
	s.next()
	return name
}

// takeWord is like takeName, but also takes a keyword as a name if it is on the same line as the token
// before.
func (s *scanner) takeWord(what string) string {
	if text := s.text; word.MatchString(text) && (s.Line == s.last.Line || !slices.Contains(keywords, text)) {
		s.next()
		return text
	}
	return s.takeName(what)
}

// nest goes a level deeper, until the function that it returns is called.
func (s *scanner) nest() (back func()) {
	s.depth++
	if s.depth > maxDepth {
		s.fail(s.Position, "this is nested more than %d deep, which is the limit", maxDepth)
	}
	return func() { s.depth-- }
}
