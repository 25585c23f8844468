package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/text"
)

// MaxShown is the most problems that are shown at once.
const MaxShown = 20

// Problems is what is wrong with a sheet. The Field of each is the heading of its column, if it has one.
type Problems []*yamlfile.Problem

// Shown returns the first MaxShown problems.
func (p Problems) Shown() Problems { return p[:min(len(p), MaxShown)] }

// Error gives a line to each problem that is shown, and counts the rest.
func (p Problems) Error() string {
	var lines []string
	for _, problem := range p.Shown() {
		lines = append(lines, problem.Error())
	}
	if rest := len(p) - MaxShown; rest > 0 {
		lines = append(lines, "and "+text.Count(rest, "more problem"))
	}
	return strings.Join(lines, "\n")
}

// Unwrap returns the first problem.
func (p Problems) Unwrap() error {
	if len(p) == 0 {
		return nil
	}
	return p[0]
}

// inOrder sorts the problems by line. It leaves one of each, since many rows may find fault with one heading.
func (p Problems) inOrder() Problems {
	seen := map[yamlfile.Problem]bool{}
	p = slices.DeleteFunc(p, func(problem *yamlfile.Problem) bool {
		repeated := seen[*problem]
		seen[*problem] = true
		return repeated
	})
	slices.SortStableFunc(p, func(a, b *yamlfile.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return p
}

var (
	// argumentPrefix matches the start of a message about an argument, which the column's heading replaces.
	argumentPrefix = regexp.MustCompile(`^"[^"]*" of job [^:]*: `)

	// inCells rewords the remedies that are meant for YAML or JSON.
	inCells = strings.NewReplacer(
		` under "with"`, " in this column", "remove the key", "empty the cell",
		"is not a number", "is not a number; write it as in 2 or 1.5",
		"is neither true nor false", "is neither yes nor no; write one of those",
		"; put both tasks in one sequence", "; empty this cell",
	)
)

// problem returns a problem at a line, and in the column with a heading unless that is empty.
func (h *header) problem(line int, heading, message string) *yamlfile.Problem {
	if heading != "" {
		heading = fmt.Sprintf("%.60s", heading)
		message = fmt.Sprintf("column %q: %s", heading, message)
	}
	return &yamlfile.Problem{File: h.path, Line: line, Field: heading, Message: message}
}

// blame returns a problem with a field of a mission's JSON, at the column that the field came from.
func (h *header) blame(line int, field, message string) *yamlfile.Problem {
	field, _, _ = strings.Cut(field, "[")
	if field == "" {
		return h.problem(line, "", message)
	}
	message = inCells.Replace(argumentPrefix.ReplaceAllString(strings.TrimPrefix(message, field+": "), ""))

	c := h.column(field)
	switch name, isArgument := strings.CutPrefix(field, argumentField); {
	case c == nil && isArgument:
		return h.problem(line, "", fmt.Sprintf("its job needs a column %q; add one", headingFor(name)))
	case c == nil:
		return h.problem(line, "", message)
	case isArgument && strings.Contains(message, "unknown parameter"):
		return h.problem(line, c.heading, fmt.Sprintf(`%s (empty the cell, or for notes, head the column "# %s")`,
			message, c.heading))
	default:
		return h.problem(line, c.heading, message)
	}
}
