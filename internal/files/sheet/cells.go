package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

// maxCellBytes is the size of the largest cell that is sent. It has room for the names of 50 links.
const maxCellBytes = 8 << 10

var (
	// formulaError matches what a spreadsheet shows in place of a value that it lacks, or has no room for.
	formulaError = regexp.MustCompile(`^(#[\pL/0]{2,}[!?]|#N/[AVD]|#NV|#{3,}|Err:\d{3})$`)

	// roundedOff matches a long number of which a spreadsheet has kept only the first digits.
	roundedOff = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)

	// thousands matches a number whose one mark could stand before its decimals, or after its thousands.
	thousands = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

	// amount matches each number within a duration.
	amount = regexp.MustCompile(`\d+[.,]\d+`)

	// stopwatch matches a duration as spreadsheets write it, in hours, minutes and seconds.
	stopwatch = regexp.MustCompile(`^(\d+):([0-5]\d):([0-5]\d)$`)

	// idleRemarks are those in a heading that say nothing of how its cells are read.
	idleRemarks = []string{"", "optional", "required", "time", "hh:mm", "h:mm", "hh:mm:ss", "h:mm:ss"}
)

// unit returns the unit of time in a column's heading, as in "deadline (min)", or else nothing.
func (c column) unit() string {
	unit := strings.TrimPrefix(c.remark, "in ")
	if _, err := text.ParseSpan("1 " + unit); err != nil || strings.ContainsFunc(unit, unicode.IsDigit) {
		return ""
	}
	return unit
}

// checkRemark refuses a remark in a heading that would change what a time means, and that is not understood.
func (c column) checkRemark() error {
	switch {
	case slices.Contains(idleRemarks, c.remark):
		return nil
	case c.kind == site.DurationType && c.unit() == "":
		return errors.New("the brackets after a duration hold its unit; write (h), (min) or (s), or remove them")
	case c.kind == timeKind && dateOrderOf(c.remark) == unstated:
		return errors.New("the brackets after a time hold the order of its dates; write (dd/mm/yyyy) or" +
			" (mm/dd/yyyy), or remove them. Times are in the site's time zone")
	default:
		return nil
	}
}

// read returns the JSON value of a cell that is not empty. Spellings of one time or number give one value.
func (c column) read(cell string, separator rune) (any, error) {
	switch {
	case len(cell) > maxCellBytes:
		return nil, fmt.Errorf("the cell is over %d KiB, which is the limit; shorten it", maxCellBytes>>10)
	case strings.ContainsFunc(cell, unicode.IsControl):
		return nil, fmt.Errorf("%.60q has a control character; type it again", cell)
	case formulaError.MatchString(cell):
		return nil, fmt.Errorf("the spreadsheet saved %.60s in place of a value; mend the formula, or widen the"+
			" column", cell)
	case roundedOff.MatchString(cell) && c.kind != site.NumberType && c.kind != anyKind:
		return nil, fmt.Errorf("the spreadsheet has rounded this off to %.60s; format the column as text, and"+
			" type it again", cell)
	}

	narrow := width.Fold.String(cell) // East Asian keyboards type wide digits
	switch c.kind {
	case timeKind:
		return readTime(narrow, c)
	case site.DurationType:
		return c.readDuration(narrow, separator)
	case site.NumberType:
		return readNumber(narrow, separator)
	case site.FlagType:
		return site.Parameter{Type: c.kind}.Parse(cell, nil)
	case linksKind:
		return readLinks(cell), nil
	case anyKind:
		if _, err := text.ParseNumber(cell); err == nil && c.unit() != "" {
			return c.readDuration(cell, separator)
		}
	}
	return cell, nil
}

// readNumber reads a number with a decimal point or comma. A file with commas between its cells comes from a
// country with decimal points, so only there is 1.500 known to be one and a half.
func readNumber(cell string, separator rune) (float64, error) {
	if thousands.MatchString(cell) && separator != ',' {
		return 0, text.Thousands(cell)
	}
	return text.ParseNumber(cell)
}

// readDuration returns a duration in Go's spelling. A bare number is seconds in a file, but few who fill in a
// sheet would think so, and it needs a unit in its heading.
func (c column) readDuration(cell string, separator rune) (string, error) {
	_, err := text.ParseNumber(cell)
	switch isBare := err == nil || thousands.MatchString(cell); {
	case isBare && c.unit() == "":
		return "", fmt.Errorf(`%.60q has no unit; write it as in "%.60s min", or head the column "%s (min)"`,
			cell, cell, c.name)
	case isBare:
		cell += " " + c.unit()
	case c.field == "deadline" && calendar.IsMoment(cell) && !strings.HasSuffix(c.remark, ":ss"):
		return "", fmt.Errorf(`%.60q looks like a time of day, which goes under "due"; a deadline counts from`+
			` the release, as in 20 min`, cell)
	}

	err = nil
	cell = stopwatch.ReplaceAllString(cell, "${1}h${2}m${3}s")
	cell = amount.ReplaceAllStringFunc(cell, func(written string) string {
		number, fault := readNumber(written, separator)
		err = cmp.Or(err, fault)
		return strconv.FormatFloat(number, 'f', -1, 64)
	})
	if err != nil {
		return "", err
	}
	span, err := load.Span(cell)
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(span.String()), err
}

// readLinks splits a cell into the names or ids of missions.
func readLinks(cell string) []string {
	mentions := []string{}
	for mention := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == ',' || r == ';' }) {
		if trimmed := strings.TrimSpace(mention); trimmed != "" {
			mentions = append(mentions, trimmed)
		}
	}
	return mentions
}
