package sheet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
)

const (
	misquoted = `a cell starts with a quote (") and does not end with one; close the quote with nothing` +
		` after it, or remove it`
	unheaded = `%.60q is in column %s, which has no heading; give it one, which for notes starts with #,` +
		` or put quotes round a cell that has %q in it`
)

// draft is the JSON of a mission, as the cells of a row are put into it.
type draft struct {
	fields    map[string]any
	arguments map[string]any
	job       string // empty for a goto
}

// readRow reads an order. Its mission is empty if there are problems.
func (h *header) readRow(r record, s *site.Site) (row Row, problems Problems) {
	row = Row{Line: r.line, header: h}
	d, problem := h.newDraft(r)
	if problem != nil {
		return row, Problems{problem}
	}

	for i, cell := range r.cells {
		if cell == "" {
			continue
		}
		c := h.at(i)
		if c.field == "" && c.kind != noteKind { // the cells may have slipped, so the rest are not looked at
			complaint := fmt.Sprintf(unheaded, cell, letters(i), h.separator)
			return row, append(problems, h.problem(r.line, "", complaint))
		}
		if problem := h.checkColumn(c, r.line, d.job, s); problem != nil {
			problems = append(problems, problem)
		} else if err := d.put(c, cell, h.separator); err != nil {
			problems = append(problems, h.problem(r.line, c.heading, inCells.Replace(err.Error())))
		}
	}
	if problems == nil {
		problems = h.checkEnds(r, d)
	}
	if problems != nil {
		return row, problems
	}

	var err error
	row.Mission, err = load.Order(d.encode(), "", s)
	if fault, is := errors.AsType[*yamlfile.Problem](err); is {
		return row, Problems{row.Blame(fault.Field, fault.Message)}
	}
	return row, nil
}

// cell returns a row's text for a field, which is empty if no column fills it.
func (h *header) cell(r record, field string) string {
	if i := h.index(field); i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// newDraft settles what a row orders: a goto, the job that it names, or else a delivery.
func (h *header) newDraft(r record) (*draft, *yamlfile.Problem) {
	d := &draft{fields: map[string]any{}, arguments: map[string]any{}, job: h.cell(r, "job")}
	place := h.cell(r, gotoField)
	switch {
	case r.misquoted:
		return nil, h.problem(r.line, "", misquoted)
	case place != "" && d.job != "":
		return nil, h.blame(r.line, gotoField, `a row has a "job" or a "goto", and not both; empty one`)
	case place != "":
	case strings.EqualFold(d.job, site.Deliver), d.job == "" && h.cell(r, fromField)+h.cell(r, toField) != "":
		d.job = site.Deliver
	case d.job == "":
		return nil, h.problem(r.line, "", `this row orders nothing; fill in "from" and "to", or "job", or`+
			` "goto", or remove the row`)
	}
	return d, nil
}

// checkColumn checks that a row's job has a use for one of its cells, which is not empty.
func (h *header) checkColumn(c column, line int, job string, s *site.Site) *yamlfile.Problem {
	isArgument := strings.HasPrefix(c.field, argumentField)
	switch {
	case !isArgument && hasParameter(s, job, c.name) && h.column(argumentField+c.name) == nil:
		return h.problem(h.line, c.heading, fmt.Sprintf(`job %s has a parameter of this name; add a column %q`+
			` for that`, job, headingFor(c.name)))
	case !isArgument:
		return nil
	case job != "" && (job != site.Deliver || c.explicit || c.kind != anyKind):
		return nil // the job's parameters are checked where the site is known
	case c.kind == anyKind && !c.explicit && h.column("job") == nil:
		return h.problem(h.line, c.heading, c.unknownHeading())
	case c.kind == anyKind && !c.explicit:
		return h.problem(line, c.heading, strings.Replace(c.unknownHeading(), "no order has such a column",
			"a "+cmp.Or(job, "goto")+" has no such column", 1))
	default:
		return h.problem(line, c.heading, `a "goto" has no use for this; empty one of the two cells`)
	}
}

// hasParameter reports whether a job is known to have a parameter. The site may be nil.
func hasParameter(s *site.Site, job, name string) bool {
	if s == nil {
		return false
	}
	class, _ := s.Job(job)
	return slices.ContainsFunc(class.Parameters, func(p site.Parameter) bool { return p.Name == name })
}

// checkEnds checks that a delivery has both its places.
func (h *header) checkEnds(r record, d *draft) (problems Problems) {
	for _, field := range []string{fromField, toField} {
		switch {
		case d.job != site.Deliver || h.cell(r, field) != "":
		case h.column(field) == nil:
			problems = append(problems, h.problem(h.line, "", `a delivery needs the columns "from" and "to";`+
				` add the other, or to send the robot with no load, call the column "goto"`))
		default:
			problems = append(problems, h.blame(r.line, field, "the cell is empty; a delivery needs a place here"))
		}
	}
	return problems
}

// letters returns a spreadsheet's name for a column, counted from 0: A to Z, and then AA.
func letters(index int) (name string) {
	for ; index >= 0; index = index/26 - 1 {
		name = string(rune('A'+index%26)) + name
	}
	return name
}

func (d *draft) put(c column, cell string, separator rune) error {
	if c.kind == noteKind {
		return nil
	}
	name, isArgument := strings.CutPrefix(c.field, argumentField)
	if isArgument && d.job != site.Deliver && c.kind != site.DurationType {
		c.kind = anyKind // another job's size, say, may be a choice
	}
	value, err := c.read(cell, separator)

	switch {
	case isArgument:
		d.arguments[name] = value
	case c.field == gotoField:
		d.fields["task"] = map[string]any{"goto": value}
	default:
		d.fields[name] = value
	}
	return err
}

// encode returns the mission's JSON. Its keys are sorted, so the order of the columns makes no difference.
func (d *draft) encode() []byte {
	if d.job != "" {
		d.fields["job"] = d.job
	}
	if len(d.arguments) > 0 {
		d.fields["with"] = d.arguments
	}
	if d.fields["name"] == nil {
		const longest = 100
		d.fields["name"] = fmt.Sprintf("%.*s", longest, d.describe())
	}
	written, _ := json.Marshal(d.fields) // it has only texts, finite numbers and booleans
	return written
}

// describe returns a name for a row that has none. The name is part of what makes two orders the same, so it
// does not depend on the row's line.
func (d *draft) describe() string {
	var parts []string
	switch d.job {
	case "":
		parts = []string{"to", fmt.Sprint(d.fields["task"].(map[string]any)["goto"])}
	case site.Deliver:
		parts = []string{fmt.Sprint(d.arguments["from"], " to ", d.arguments["to"])}
	default:
		parts = []string{d.job}
		for _, name := range slices.Sorted(maps.Keys(d.arguments)) {
			parts = append(parts, fmt.Sprint(d.arguments[name]))
		}
	}
	return strings.Join(parts, " ")
}
