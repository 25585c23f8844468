package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/sheet"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

// checkSheet prints what each row of a spreadsheet is read as.
func (c *checkCommand) checkSheet(own Program) error {
	s, err := c.site(own)
	if err != nil {
		return c.refuse(err)
	}
	orders, err := sheet.Read(c.File, s)
	if problems, is := errors.AsType[sheet.Problems](err); is && c.JSON {
		return errors.Join(err, printJSON(map[string]any{"error": problems[0], "errors": problems.Shown()}))
	}
	if err != nil {
		return err
	}

	if c.JSON {
		return printJSON(sheetFacts(orders))
	}
	if err := printRows(orders.Rows); err != nil {
		return err
	}
	if left := describeUnsent(orders); left != "" {
		fmt.Printf("Not sent: %s.\n", left)
	}
	fmt.Printf("%s is a good spreadsheet: %s.\n", c.File, text.Count(len(orders.Rows), "order"))
	if s == nil {
		fmt.Println("Its places and jobs are checked when it is sent, or now with --site FILE.")
	}
	return nil
}

// site reads the site that --site names. It returns nil if there is none.
func (c *checkCommand) site(own Program) (*site.Site, error) {
	if c.Site == "" {
		return nil, nil
	}
	file, err := load.Read(c.Site, own.Planners...)
	switch {
	case err != nil:
		return nil, err
	case file.Scenario != nil:
		return file.Scenario.Site, nil
	case file.Site == nil:
		return nil, fmt.Errorf("%s is neither a site nor a scenario; give --site one of those", c.Site)
	default:
		return file.Site, nil
	}
}

func sheetFacts(orders *sheet.Sheet) map[string]any {
	var rows []any
	for _, row := range orders.Rows {
		rows = append(rows, map[string]any{"line": row.Line, "mission": json.RawMessage(row.Written)})
	}
	return map[string]any{
		"kind": "spreadsheet", "missions": len(rows), "rows": rows, "warnings": []any{},
		"titles": append([]int{}, orders.Titles...), "notes": append([]string{}, orders.Notes...),
	}
}

func printRows(rows []sheet.Row) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "line\tname\torder")
	for _, row := range rows {
		fmt.Fprintf(table, "%d\t%s\t%s\n", row.Line, row.Name, describeOrder(row.Written))
	}
	fmt.Fprintln(table)
	return table.Flush()
}

// describeOrder puts the JSON of a row into words, as in "deliver (from store, to lab), due 08:30".
func describeOrder(written []byte) string {
	var fields map[string]any
	_ = json.Unmarshal(written, &fields) // it has just been written

	what := fmt.Sprint(fields["job"])
	if task, is := fields["task"].(map[string]any); is {
		what = describeFields(task)[0]
	}
	if arguments, is := fields["with"].(map[string]any); is {
		what += " (" + strings.Join(describeFields(arguments), ", ") + ")"
	}
	for _, shown := range []string{"name", "job", "task", "with"} {
		delete(fields, shown)
	}
	return strings.Join(append([]string{what}, describeFields(fields)...), ", ")
}

// describeFields gives each key with its value. A text is in quotes if it could be taken for more than that.
func describeFields(fields map[string]any) (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		value := fmt.Sprint(fields[key])
		if list, is := fields[key].([]any); is {
			value = fmt.Sprintf("%q", list)
		} else if quoted := strconv.Quote(value); strings.ContainsAny(quoted, `,()\`) {
			value = quoted
		}
		pairs = append(pairs, key+" "+value)
	}
	return pairs
}

// describeUnsent names the parts of a sheet that have text and are no orders, or returns "" if there is none.
func describeUnsent(orders *sheet.Sheet) string {
	var parts []string
	for _, line := range orders.Titles {
		parts = append(parts, fmt.Sprint("the title in line ", line))
	}
	for _, heading := range orders.Notes {
		parts = append(parts, fmt.Sprintf("the column %.60q", heading))
	}
	return text.List(parts, "and")
}
