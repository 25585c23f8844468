package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/text"
	history "github.com/milou-robot/milou/internal/view/report"
)

type reportCommand struct {
	Period []string `arg:"" optional:"" help:"As in yesterday, 7d, last month or 2027-03. Default: all."`
	From   string   `placeholder:"DATE" help:"The first day or moment, in the site's time zone."`
	To     string   `placeholder:"DATE" help:"The last day, or the moment at which the period ends."`
	State  string   `placeholder:"DIR" help:"The state folder, which may be in use. Default: that of drive."`

	Out        string `short:"o" placeholder:"FILE" help:"An .html or .csv file, or -. Default: report.html."`
	CSV        bool   `help:"Write CSV, by default to standard output."`
	Table      string `placeholder:"NAME" help:"The CSV's table: missions (the default), waits or trouble."`
	Semicolons bool   `help:"Write CSV with semicolons, for a spreadsheet that has decimal commas."`
}

func (c *reportCommand) Run() error {
	form := history.CSV{Table: c.Table, Semicolons: c.Semicolons}
	if err := cmp.Or(form.Check(), c.settleForm()); err != nil {
		return err
	}
	r, err := c.read()
	if err != nil {
		return err
	}
	for _, note := range r.Notes {
		fmt.Fprintln(os.Stderr, "warning:", note)
	}

	write, heading := r.WritePage, history.PageHeading
	if c.CSV {
		write, heading = func(out io.Writer) error { return r.WriteCSV(out, form) }, history.CSVHeading
	}
	if c.Out == "-" {
		return write(os.Stdout)
	}
	var contents bytes.Buffer
	if err := cmp.Or(checkReplaceable(c.Out, heading), write(&contents)); err != nil {
		return err
	}
	if err := save(c.Out, contents.Bytes(), nil); err != nil {
		return err
	}
	total := r.Total()
	_, err = fmt.Printf("Wrote %s for %s: %d of %s achieved, and %d of %d on time.\n", c.Out, r.Period,
		total.Achieved, text.Count(total.Ended, "mission"), total.OnTime, total.Due)
	return err
}

// settleForm decides between a page and CSV, and where that goes.
func (c *reportCommand) settleForm() error {
	extension := strings.ToLower(filepath.Ext(c.Out))
	c.CSV = c.CSV || c.Table != "" || c.Semicolons || extension == ".csv"
	switch {
	case c.CSV && (extension == ".html" || extension == ".htm"):
		return fmt.Errorf("%s is the name of a page, but --csv, --table and --semicolons are for CSV", c.Out)
	case extension == ".pdf" || extension == ".xlsx" || extension == ".xls" || extension == ".ods":
		return fmt.Errorf("%s: a report is an .html page, which a browser prints, or a .csv file", c.Out)
	case c.CSV:
		c.Out = cmp.Or(c.Out, "-")
	default:
		c.Out = cmp.Or(c.Out, "report.html")
	}
	return nil
}

func (c *reportCommand) read() (*history.Report, error) {
	whole := strings.Join(c.Period, " ")
	if exists(filepath.Join(whole, eventlog.Folder)) && whole != "" {
		return nil, fmt.Errorf("%s is a state folder, and no period; put --state before it", whole)
	}
	state, err := stateOrDefault(c.State)
	if err != nil {
		return nil, err
	}
	now, err := history.InSiteZone(state, time.Now())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no history; name with --state the folder of a run with a console", state)
	}
	if err != nil {
		return nil, err
	}

	period, err := history.ParsePeriod(whole, c.From, c.To, now)
	if err != nil {
		return nil, err
	}
	return history.Make(history.Stored(state, period), period)
}
