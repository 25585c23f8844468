package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

const (
	// maxColumns is the most columns, up to the last heading. A mission has 14, and a job up to 32 more.
	maxColumns = 200

	// The fields of a mission's JSON that are not at its top.
	argumentField = "with."
	gotoField     = "task.goto"
	fromField     = argumentField + "from"
	toField       = argumentField + "to"
)

// The kinds of cell, beside the types of a job's parameters.
const (
	timeKind  = "time"  // a time of day or a date
	linksKind = "links" // the names or ids of other missions
	noteKind  = "note"  // it is not sent
	anyKind   = ""      // an argument, whose type only the robot knows
)

// standard is a column that a sheet may have at any site.
type standard struct{ name, field, kind string }

// standards lists the columns of a mission, and then those of the built-in job.
var standards = func() []standard {
	all := []standard{
		{"job", "job", site.TextType}, {"goto", gotoField, site.PlaceType},
		{"id", "id", site.TextType}, {"name", "name", site.TextType}, {"robot", "robot", site.TextType},
		{"importance", "importance", site.NumberType}, {"release", "release", timeKind}, {"due", "due", timeKind},
		{"deadline", "deadline", site.DurationType}, {"every", "every", site.DurationType},
		{"calendar", "calendar", site.TextType}, {"times", "times", site.NumberType},
		{"needs", "needs", linksKind}, {"after", "after", linksKind},
	}
	deliver, _ := new(site.Site).Job(site.Deliver)
	for _, p := range deliver.Parameters {
		all = append(all, standard{p.Name, argumentField + p.Name, p.Type})
	}
	return all
}()

var (
	noteNames = []string{"note", "notes", "comment", "comments", "remark", "remarks"}

	// usualNames gives the remedy for the names that other systems give to a column.
	usualNames = map[string]string{
		"priority": `it is called "importance", and a higher number matters more`,
		"source":   `it is called "from"`, "origin": `it is called "from"`, "pickup": `it is called "from"`,
		"destination": `it is called "to"`, "dropoff": `it is called "to"`,
		"start": `it is called "release"`, "time": `a time goes under "release" or "due"`,
		"date": `a date goes with its time, under "release" or "due"`,
	}

	// headingForm splits a heading such as "With: dose (min)" into its prefix, its name and its remark.
	headingForm = regexp.MustCompile(`^((?i:with) ?[:.] ?)?(.*?)(?:[ :*]*[(\[](.*)[)\]])?[ :*?]*$`)
)

// column is a column of a sheet. One with no field is not sent.
type column struct {
	standard
	heading  string // as it is written
	remark   string // what the heading has in brackets, such as a unit
	explicit bool   // the heading starts with "with:"
}

// header is the columns of a sheet.
type header struct {
	path      string
	line      int
	columns   []column
	separator rune
}

func isNote(cell string) bool { return strings.HasPrefix(cell, "#") }

// words returns the words of a heading, in lower case.
func words(heading string) []string {
	return strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool {
		return unicode.IsSpace(r) || r == '_' || r == '-'
	})
}

// squash returns a name without its case and its spacing.
func squash(name string) string { return strings.Join(words(name), "") }

// standardNamed finds a standard column, however its name is spaced.
func standardNamed(name string) (standard, bool) {
	name = squash(name)
	for _, s := range standards {
		if strings.ReplaceAll(s.name, "_", "") == name {
			return s, true
		}
	}
	return standard{}, false
}

func readColumn(heading string) column {
	const longest = 200 // bytes; a longer cell is no heading, and is not worth parsing
	switch {
	case isNote(heading):
		return column{heading: heading, standard: standard{kind: noteKind}}
	case heading == "" || len(heading) > longest:
		return column{heading: heading}
	}
	parts := headingForm.FindStringSubmatch(heading)
	name := parts[2]
	c := column{heading: heading, explicit: parts[1] != ""}
	c.remark = strings.ToLower(strings.TrimSpace(parts[3]))

	known, isKnown := standardNamed(name)
	switch {
	case c.explicit:
		c.name, c.field = name, argumentField+name
	case slices.Contains(noteNames, squash(name)):
		c.name, c.kind = squash(name), noteKind
	case isKnown:
		c.standard = known
	default:
		c.name = strings.Join(words(name), "_")
		c.field = argumentField + c.name
	}
	return c
}

// headingFor returns the heading that stands for a job's parameter.
func headingFor(parameter string) string {
	if readColumn(parameter).field == argumentField+parameter {
		return parameter
	}
	return "with: " + parameter
}

// countHeadings returns how many of a row's cells are the headings of standard columns. It returns 0 unless
// one of them says what is ordered.
func countHeadings(r record) int {
	fields := map[string]bool{}
	for _, cell := range r.cells[:min(len(r.cells), maxColumns)] {
		if c := readColumn(cell); c.field != "" && c.kind != anyKind {
			fields[c.field] = true
		}
	}
	if fields["job"] || fields[gotoField] || fields[fromField] || fields[toField] {
		return len(fields)
	}
	return 0
}

func readHeader(path string, r record, separator rune) (h *header, problems Problems) {
	h = &header{path: path, line: r.line, separator: separator}
	if r.misquoted {
		return nil, Problems{h.problem(r.line, "", misquoted)}
	}
	if len(r.cells) > maxColumns {
		return nil, Problems{h.problem(r.line, "",
			fmt.Sprintf("there are more than %d columns, which is the limit; remove some", maxColumns))}
	}

	for _, heading := range r.cells {
		c := readColumn(heading)
		err := c.checkRemark()
		if c.field != "" && h.column(c.field) != nil {
			err = errors.New("an earlier column has the same meaning; remove one, or put # before its heading")
		}
		if err != nil {
			problems = append(problems, h.problem(r.line, heading, err.Error()))
		}
		h.columns = append(h.columns, c)
	}
	return h, problems
}

// index returns the index of the column that fills a field, or -1.
func (h *header) index(field string) int {
	return slices.IndexFunc(h.columns, func(c column) bool { return c.field == field })
}

// column returns the column that fills a field, or nil.
func (h *header) column(field string) *column {
	if i := h.index(field); i >= 0 {
		return &h.columns[i]
	}
	return nil
}

// at returns the column of a cell. A row may be longer than the headings.
func (h *header) at(index int) column {
	if index < len(h.columns) {
		return h.columns[index]
	}
	return column{}
}

func (h *header) notes() (headings []string) {
	for _, c := range h.columns {
		if c.kind == noteKind {
			headings = append(headings, c.heading)
		}
	}
	return headings
}

// isOrder reports whether a row is meant as an order. The others have only notes, or the headings again.
func (h *header) isOrder(r record) bool {
	if r.misquoted {
		return true
	}
	if filled := r.filled(); len(filled) == 1 && strings.HasPrefix(filled[0], "# ") {
		return false
	}
	filled, repeated := 0, 0
	for i, cell := range r.cells {
		if c := h.at(i); cell != "" && c.kind != noteKind {
			filled++
			if cell == c.heading {
				repeated++
			}
		}
	}
	return filled > 0 && (repeated < filled || filled == 1)
}

// unknownHeading says what to do about a column that is neither a standard one nor a parameter.
func (c column) unknownHeading() string {
	var names []string
	for _, s := range standards {
		names = append(names, s.name)
	}
	remedy, isUsual := usualNames[squash(c.name)]
	if !isUsual {
		_, remedy, _ = strings.Cut(text.Unknown("column", c.name, names), fmt.Sprintf("%q; ", c.name))
	}
	if !strings.HasSuffix(remedy, "?") {
		remedy += "."
	}
	return fmt.Sprintf(`no order has such a column; %s For notes, head it "# %s"`, remedy, c.heading)
}
