package report

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/text"
)

// CSVHeading is how every table begins: with the byte order mark, by which a spreadsheet knows UTF-8.
const CSVHeading = "\ufeffkind"

// Tables lists the tables that CSV can hold. The first is the default.
func Tables() []string { return []string{"missions", "waits", "trouble"} }

// CSV says which table to write, and how.
type CSV struct {
	Table string

	// Semicolons separate the cells, and numbers have a decimal comma, as spreadsheets expect in much of
	// Europe.
	Semicolons bool
}

// Check returns an error if there is no such table.
func (c CSV) Check() error {
	if c.Table != "" && !slices.Contains(Tables(), c.Table) {
		return errors.New(text.Unknown("table", c.Table, Tables()))
	}
	return nil
}

// WriteCSV writes one table of the report.
func (r *Report) WriteCSV(out io.Writer, form CSV) error {
	if err := form.Check(); err != nil {
		return err
	}
	if _, err := io.WriteString(out, "\ufeff"); err != nil {
		return err
	}
	s := sheet{csv.NewWriter(out)}
	s.UseCRLF = true
	if form.Semicolons {
		s.Comma = ';'
	}

	switch cmp.Or(form.Table, "missions") {
	case "missions":
		s.missions(r.Rows)
	case "waits":
		s.line(heads("kind name waits total_s mean_s longest_s longest_at robots")...)
		for _, t := range r.Waits {
			s.line(t.Kind, t.Place, t.Count, t.Total, t.Mean(), t.Longest, t.LongestAt,
				strings.Join(t.Robots, ", "))
		}
	default:
		s.line(heads("kind near floor times total_s longest_s longest_at robots last_x last_y last_reason")...)
		for _, t := range r.Troubles {
			var x, y any
			if t.Where != nil {
				x, y = t.Where.X, t.Where.Y
			}
			s.line(t.Kind, t.Place, t.Floor, t.Count, t.Total, t.Longest, t.LongestAt, strings.Join(t.Robots, ", "),
				x, y, t.Text)
		}
	}
	s.Flush()
	return s.Error()
}

// sheet writes cells as a spreadsheet reads them.
type sheet struct{ *csv.Writer }

func heads(names string) (cells []any) {
	for name := range strings.FieldsSeq(names) {
		cells = append(cells, name)
	}
	return cells
}

func (s sheet) missions(rows []*Row) {
	s.line(heads(`kind id name round job item from to importance ordered_by status on_time reason robot
		ordered_at released_at due_at started_at ended_at took_s utc_offset
		loaded_at loaded_place loaded_by unloaded_at unloaded_place unloaded_by aboard custody`)...)
	for _, r := range rows {
		var round, onTime, took, offset any
		if r.Round > 0 {
			round = int(r.Round)
		}
		if r.Counts() && !r.Due.IsZero() {
			onTime = map[bool]string{true: "yes", false: "no"}[r.Achieved()]
		}
		if span, known := r.Took(); known {
			took = span
		}
		if at := cmp.Or(r.Ended, r.Ordered); !at.IsZero() {
			offset = at.Format("UTC-07:00")
		}

		on, off := cmp.Or(r.first(Loaded), &Handover{}), cmp.Or(r.last(Unloaded), &Handover{})
		var custody []string
		for _, h := range r.Custody {
			custody = append(custody, h.At.Format(time.DateTime)+" "+h.String())
		}
		s.line(r.Kind(), r.ID, r.Name, round, r.Job, r.Item, r.From, r.To, r.Importance, r.OrderedBy, r.Status,
			onTime, r.Reason, r.Robot, r.Ordered, r.Released, r.Due, r.Started, r.Ended, took, offset,
			on.At, on.Place, on.By, off.At, off.Place, off.By, r.Aboard, strings.Join(custody, " | "))
	}
}

func (s sheet) line(values ...any) {
	cells := make([]string, len(values))
	for i, value := range values {
		switch v := value.(type) {
		case string:
			cells[i] = inert(v)
		case int:
			cells[i] = strconv.Itoa(v)
		case time.Duration:
			cells[i] = strconv.FormatInt(int64(v.Round(time.Second)/time.Second), 10)
		case float64:
			cells[i] = strconv.FormatFloat(math.Round(1000*v)/1000, 'f', -1, 64)
			if s.Comma == ';' {
				cells[i] = strings.Replace(cells[i], ".", ",", 1)
			}
		case time.Time:
			if !v.IsZero() {
				cells[i] = v.Format(time.DateTime)
			}
		}
	}
	_ = s.Write(cells) // the writer keeps its first error
}

// formula matches where a spreadsheet could find a formula: at the start of a cell, or after a character by
// which it may split the line if it expects another separator.
var formula = regexp.MustCompile(`(^|[,;\t\r\n])([\s\p{Z}\p{C}"]*[-=+@＝＋－＠])`)

// inert returns a text that no spreadsheet takes for a formula, by the usual apostrophe.
func inert(cell string) string { return formula.ReplaceAllString(cell, "$1'$2") }
