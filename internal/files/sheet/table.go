package sheet

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

const (
	// separators are those that spreadsheets put between cells. The first wins a tie.
	separators = ",;\t|"

	// maxTitles is the most lines with text that may stand above the headings.
	maxTitles = 50

	howToSave = `save it as CSV: in Excel, File > Save As > "CSV UTF-8"; in LibreOffice, File > Save As >` +
		` "Text CSV" in UTF-8; in Numbers, File > Export To > CSV; in Google Sheets, File > Download > CSV`
)

var (
	workbookSuffixes = []string{".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".fods", ".numbers"}

	// workbookStarts are the first bytes of a zip archive and of an OLE file, which hold workbooks.
	workbookStarts = []string{"PK\x03\x04", "\xd0\xcf\x11\xe0"}

	// separatorLine matches the first line by which Excel is told a file's separator.
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=([[:punct:]\t])"?[,;\t]*\n`)

	// textFormula matches ="007", by which an export keeps a spreadsheet from dropping the zeros.
	textFormula = regexp.MustCompile(`^="([^"]*)"$`)
)

// record is a row of the file that has some text.
type record struct {
	line       int
	cells      []string
	followsGap bool // an empty row comes just before it
	misquoted  bool // a quote is left open, so it may hold the text of other cells or rows
}

// filled returns the cells that are not empty.
func (r record) filled() []string {
	return slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" })
}

// table is the rows of a file, and the one among them that has the headings.
type table struct {
	separator rune
	headings  record
	all       iter.Seq[record]
}

// Is reports whether a file is meant as a spreadsheet, by its suffix. A .txt, which is what Excel calls a
// file with tabs, is one if it has such headings.
func Is(path string) bool {
	suffix := strings.ToLower(filepath.Ext(path))
	if suffix == ".txt" {
		t, problem := readTable(path)
		return problem == nil && t.separator == '\t'
	}
	return suffix == ".csv" || suffix == ".tsv" || slices.Contains(workbookSuffixes, suffix)
}

func readTable(path string) (t table, _ *yamlfile.Problem) {
	text, problem := readText(path)
	if problem != nil {
		return t, problem
	}
	candidates := separators
	if found := separatorLine.FindStringSubmatch(text); found != nil {
		candidates, text = found[1]+separators, text[len(found[0])-1:]
	}

	best := 0
	for _, separator := range candidates {
		if r, score := likeliestHeadings(text, separator); score > best {
			best, t.separator, t.headings = score, separator, r
		}
	}
	if best == 0 {
		return t, &yamlfile.Problem{File: path, Message: `no row has the headings of orders;` +
			` start with one that has "from" and "to", or "job", or "goto"`}
	}

	t.all = records(text, t.separator)
	return t, nil
}

// readText returns the text of a file, which ends with a line end.
func readText(path string) (string, *yamlfile.Problem) {
	file, err := os.Open(path)
	if err != nil {
		return "", &yamlfile.Problem{File: path, Message: fmt.Sprint("cannot open it: ", yamlfile.Cause(err))}
	}
	defer file.Close()

	in := bufio.NewReader(file)
	start, _ := in.Peek(len(workbookStarts[0])) // any error comes again when the file is read
	if slices.Contains(workbookSuffixes, strings.ToLower(filepath.Ext(path))) ||
		slices.Contains(workbookStarts, string(start)) {
		return "", &yamlfile.Problem{File: path, Message: "this is a workbook; " + howToSave}
	}

	var report yamlfile.Report
	text := report.Text(path, in)
	if report.Err != nil && report.Err.Line > 0 {
		report.Err.Column, report.Err.Message = 0, "this line is not UTF-8 text; "+howToSave
	}
	return text + "\n", report.Err
}

// likeliestHeadings returns the row near the top that has most headings, and their number.
func likeliestHeadings(text string, separator rune) (best record, score int) {
	seen := 0
	for r := range records(text, separator) {
		if n := countHeadings(r); n > score {
			best, score = r, n
		}
		seen++
		if seen > maxTitles {
			break
		}
	}
	return best, score
}

// records yields the rows that have some text. A quote within a cell is text, as in 5" tube.
func records(text string, separator rune) iter.Seq[record] {
	return func(yield func(record) bool) {
		reader := newReader(text, separator)
		reader.LazyQuotes, reader.ReuseRecord = true, true
		for gap := false; ; {
			from := reader.InputOffset()
			cells, err := reader.Read()
			if err != nil { // with lazy quotes, only the end of the text stops the reader
				return
			}
			written := text[from:reader.InputOffset()]

			r := record{followsGap: gap || written[0] == '\n', misquoted: isMisquoted(written, separator)}
			r.line, _ = reader.FieldPos(0)
			for len(cells) > 0 && tidy(cells[len(cells)-1]) == "" {
				cells = cells[:len(cells)-1]
			}
			r.cells = make([]string, len(cells))
			for i, cell := range cells {
				r.cells[i] = tidy(cell)
			}
			gap = len(cells) == 0
			if !gap && !yield(r) {
				return
			}
		}
	}
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// isMisquoted reports whether the text of a row has a cell that opens with a quote and does not end with one.
func isMisquoted(written string, separator rune) bool {
	if !strings.Contains(written, `"`) {
		return false
	}
	_, err := newReader(written, separator).Read()
	if errors.Is(err, csv.ErrBareQuote) { // that is harmless, but hides the rest of the row from this check
		return strings.Contains(strings.Trim(written, "\n"), "\n")
	}
	return err != nil && !errors.Is(err, io.EOF)
}

// tidy returns a cell's text on one line, without the spaces and invisible marks round it.
func tidy(cell string) string {
	if cell == "" {
		return ""
	}
	cell = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	if found := textFormula.FindStringSubmatch(cell); found != nil {
		cell = found[1]
	}
	if strings.ContainsAny(cell, "\n\t") {
		cell = strings.Join(strings.Fields(cell), " ")
	}
	return norm.NFC.String(cell)
}
