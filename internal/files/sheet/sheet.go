// Package sheet reads a spreadsheet of orders, as people save it in CSV. Each row becomes the JSON of one
// mission, which load.Order then reads, so a row means what the same keys mean in a file. The package sends
// nothing and reads no clock.
package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/scenario"
)

// MaxRows is the most orders that a sheet may have.
const MaxRows = 1000

// Sheet is a spreadsheet whose rows are all good.
type Sheet struct {
	Rows   []Row
	Titles []int    // the lines above the headings, which are not orders
	Notes  []string // the headings of the columns that are not sent
}

// Row is one order. Its mission has no relative release and no changes, so Written is the whole of it. It has
// an id only if the sheet gives one, until Sheet.Identify is called.
type Row struct {
	scenario.Mission
	Line int // where it starts in the file

	header *header
}

// Read reads a spreadsheet. With a site, the places, jobs and arguments are checked against it; the site
// may be nil, and makes no difference to a row's Written. An error is a Problems.
func Read(path string, s *site.Site) (*Sheet, error) {
	t, problem := readTable(path)
	if problem != nil {
		return nil, Problems{problem}
	}
	h, problems := readHeader(path, t.headings, t.separator)
	if problems != nil {
		return nil, problems
	}

	sheet := &Sheet{Notes: h.notes()}
	var above []record
	for r := range t.all {
		if r.line < h.line {
			above = append(above, r)
		} else if r.line > h.line && h.isOrder(r) {
			row, faults := h.readRow(r, s)
			sheet.Rows, problems = append(sheet.Rows, row), append(problems, faults...)
		}
		if len(sheet.Rows) > MaxRows {
			return nil, Problems{h.problem(r.line, "",
				"the sheet has more than 1,000 orders, which is the limit; split it here")}
		}
	}
	problems = slices.Concat(problems, sheet.skipTitles(above, t.headings, h), sheet.checkIDs(),
		sheet.checkLinks())

	switch {
	case len(problems) > 0:
		return nil, problems.inOrder()
	case len(sheet.Rows) == 0:
		return nil, Problems{h.problem(h.line, "", "there is no order under these headings; add a row for each")}
	default:
		return sheet, nil
	}
}

// Missions returns the mission of each row.
func (s *Sheet) Missions() []scenario.Mission {
	missions := make([]scenario.Mission, len(s.Rows))
	for i, row := range s.Rows {
		missions[i] = row.Mission
	}
	return missions
}

// skipTitles notes the lines above the headings. It refuses one that adjoins them and reads as an order,
// since sorting a whole sheet moves its headings down among the orders.
func (s *Sheet) skipTitles(above []record, headings record, h *header) (problems Problems) {
	adjoins, below := true, headings
	for _, r := range slices.Backward(above) {
		adjoins, below = adjoins && !below.followsGap, r
		s.Titles = slices.Insert(s.Titles, 0, r.line)

		filled := r.filled()
		if !adjoins || len(filled) < 2 || strings.HasSuffix(filled[0], ":") || isNote(filled[0]) {
			continue
		}
		if _, faults := h.readRow(r, nil); faults == nil {
			problems = append(problems, h.problem(r.line, "", fmt.Sprintf("this reads as an order, but is above"+
				" the headings in line %d; move it below them, or if it is a title, start it with #", h.line)))
		}
	}
	return problems
}

func (s *Sheet) checkIDs() (problems Problems) {
	lines := map[string]int{}
	for _, row := range s.Rows {
		if line, taken := lines[row.ID]; taken && row.ID != "" {
			problems = append(problems, row.Blame("id",
				fmt.Sprintf("line %d has the id %q too; change one, or leave the cells empty", line, row.ID)))
		} else {
			lines[row.ID] = row.Line
		}
	}
	return problems
}

// checkLinks checks the links between rows. A link that names no row is to a mission that the robot has.
func (s *Sheet) checkLinks() (problems Problems) {
	known := map[string][]int{}  // the rows, by id and by name
	spelt := map[string]string{} // the names, by their lower case
	for i, row := range s.Rows {
		known[row.Name], spelt[strings.ToLower(row.Name)] = append(known[row.Name], i), row.Name
		if row.ID != row.Name {
			known[row.ID] = append(known[row.ID], i)
		}
	}

	for i, row := range s.Rows {
		for j, mention := range slices.Concat(row.Needs, row.ComesAfter) {
			field := "needs"
			if j >= len(row.Needs) {
				field = "after"
			}
			err := s.checkLink(i, known[mention])
			if name := spelt[strings.ToLower(mention)]; name != "" && known[mention] == nil {
				err = fmt.Errorf("is no row's name; did you mean %q?", name)
			}
			if err != nil {
				problems = append(problems, row.Blame(field, fmt.Sprintf("%q %v", mention, err)))
			}
		}
	}
	return problems
}

// checkLink checks a link from one row to the rows that have some id or name.
func (s *Sheet) checkLink(from int, to []int) error {
	switch {
	case len(to) == 0:
		return nil
	case len(to) > 1:
		return fmt.Errorf("could be line %d or line %d; give each its own name",
			s.Rows[to[0]].Line, s.Rows[to[1]].Line)
	case to[0] == from:
		return errors.New("is this row itself; name another")
	case to[0] > from:
		return fmt.Errorf("is further down, in line %d; move that row above this one", s.Rows[to[0]].Line)
	case s.Rows[to[0]].Repeats():
		return errors.New("repeats, so nothing can wait for it; empty this cell")
	default:
		return nil
	}
}

// Blame returns a problem at the row, for a fault that is found in a field of its Written, such as with.to.
// The problem names the column. The field may be empty, if it is not known.
func (r Row) Blame(field, message string) *yamlfile.Problem {
	return r.header.blame(r.Line, field, message)
}
