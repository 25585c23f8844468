package sheet_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/sheet"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
)

const clean = `from,to,item,size,due,deadline
store,bay-1,"café, hot",1.5,2027-03-26 20:30,
desk,lab,007,,,90s
`

func saved(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, text string) *sheet.Sheet {
	t.Helper()
	s, err := sheet.Read(saved(t, "orders.csv", text), nil)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return s
}

func written(s *sheet.Sheet) (all []string) {
	for _, m := range s.Missions() {
		all = append(all, string(m.Written))
	}
	return all
}

// refusal returns the error of a sheet, without the file's name.
func refusal(t *testing.T, text string, s *site.Site) string {
	t.Helper()
	path := saved(t, "orders.csv", text)
	_, err := sheet.Read(path, s)
	if _, is := errors.AsType[*yamlfile.Problem](err); !is {
		t.Errorf("%.200q gives %v", text, err)
		return ""
	}
	return strings.ReplaceAll(err.Error(), path+":", "")
}

func hospital(t *testing.T) *site.Site {
	t.Helper()
	file, err := load.Read("../../../examples/hospital/ward.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return file.Site
}

func TestEachKindOfRowBecomesAMission(t *testing.T) {
	got := written(read(t, `ID,Name,Job,Go To,From,To,Max aboard,Ask?,Dose (min),With: name,Robot,Calendar,`+
		`Every,Times,Needs,After,# Who
7,first,Deliver,,desk,lab,5 minutes,no,,,porter,,,,,,Ann
,,clean,,,,,,3,"1,5",,,,,"first; old",7,
,,,lab,,,,,,,,"0 8,12 * * *",,4,,,
,,,lab,,,,,,,,,01:30:00,,,,
`))
	want := []string{
		`{"name":"first","id":"7","job":"deliver","robot":"porter",` +
			`"with":{"ask":false,"from":"desk","max_aboard":"5m","to":"lab"}}`,
		`{"name":"clean 3m 1,5","after":["7"],"job":"clean","needs":["first","old"],` +
			`"with":{"dose":"3m","name":"1,5"}}`,
		`{"name":"to lab","calendar":"0 8,12 * * *","task":{"goto":"lab"},"times":4}`,
		`{"name":"to lab","every":"1h30m","task":{"goto":"lab"}}`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestASheetAsPeopleSaveItIsTheSame(t *testing.T) {
	want := []string{
		`{"name":"store to bay-1","due":"2027-03-26 20:30","job":"deliver",` +
			`"with":{"from":"store","item":"café, hot","size":1.5,"to":"bay-1"}}`,
		`{"name":"desk to lab","deadline":"1m30s","job":"deliver",` +
			`"with":{"from":"desk","item":"007","to":"lab"}}`,
	}
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	due := func(cell string) string { return edit("2027-03-26 20:30", cell) }
	tabs := edit(`"café, hot"`, "café, hot", ",", "\t")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tabs)

	for _, text := range []string{
		clean, "\ufeff" + edit("\n", "\r\n"), edit("\n", "\r"), strings.TrimSpace(clean), tabs, wide,
		edit(`"café, hot"`, "café, hot", ",", ";", "1.5", "1,5", "90s", "1,5 min"), edit("1.5", `"1,50"`),
		"sep=;\n" + edit(", ", ", ", ",", ";"), edit(", ", ", ", ",", ", "), edit("1.5", "１．５"),
		"Ward 3\nDate:,Friday\nTo:,Porters\n" + clean, "Ward 3,Friday\n,,,\n" + clean,
		edit("\n", ",,\n,,,\n\n"), edit("from", ",from", "store", ",store", "desk", ",desk"),
		edit("desk", "# The afternoon\nfrom,to,item\ndesk"), edit("from,to,item", "FROM: ,To *,Item (optional)"),
		edit("deadline\n", "deadline,Notes\n", "90s", `90s,a 5" tube`+"\n,,,,,,only a note"),
		edit("é, hot", "e\u0301,\nhot"), edit("007", `="007"`), edit("desk", "\u200bdesk\u00a0"),
		edit("deadline", "Deadline (min)", "90s", "1.5"),
		edit("deadline", "deadline [h:mm:ss]", "90s", "0:01:30"),
		due("2027-03-26T20:30:00"), due("3/26/2027 8:30\u202fPM"), due("26/03/2027 20:30:00"),
		due("26.03.2027 20:30"), due("2027/3/26 8:30 p.m."), due("26-Mar-27 20:30"),
		due(`"Friday, March 26, 2027 at 8:30:00 PM"`),
		due("03/26/27 08:30 PM"), due("26.03.27 20:30"), edit("due", "Due (dd/mm/yy)", "2027-03-26", "26/03/27"),
		edit("due", "Due (mm/dd/yy)", "2027-03-26", "3/26/27"),
	} {
		if diff := cmp.Diff(want, written(read(t, text))); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestAHeadingSettlesTheOrderOfADate(t *testing.T) {
	row := read(t, "goto,release (dd/mm/yyyy),due (MM/DD/YYYY)\nlab,01/02/2027,03/04/2027 8:00 AM").Rows[0]
	if row.ReleaseAt != "2027-02-01" || row.DueAt != "2027-03-04 08:00" {
		t.Errorf("%s to %s", row.ReleaseAt, row.DueAt)
	}
}

func TestABadSheetIsRefusedWithItsLineColumnAndRemedy(t *testing.T) {
	s := hospital(t)
	for text, want := range map[string]string{
		"From,To\n\ndesk,lba":         `3: column "To": unknown place "lba"; did you mean "lab"?`,
		"from,to\ndesk,":              `2: column "to": the cell is empty`,
		"to\nlab":                     `1: a delivery needs the columns "from" and "to"`,
		"from,to,dedline\na,b,5m":     `"dedline": no order has such a column; did you mean "deadline"?`,
		"from,to,Priority\na,b,1":     `number matters more. For notes, head it "# Priority"`,
		"job,ward\nround,3":           `2: column "ward": job round: unknown parameter "ward"`,
		"job\nclean":                  `2: its job needs a column "bay"; add one`,
		"job,bay\nclean,":             `2: column "bay": it is missing; give a place in this column`,
		"job,goto\nround,lab":         `2: column "goto": a row has a "job" or a "goto"`,
		"goto,item\nlab,x":            `2: column "item": a "goto" has no use for this`,
		"goto,due\n,08:00":            `2: this row orders nothing`,
		"goto,Go to\nlab,":            `1: column "Go to": an earlier column has the same meaning`,
		"goto\nlab,desk":              `2: "desk" is in column B, which has no heading`,
		"goto,notes\nlab,\"a\ndesk,":  `2: a cell starts with a quote`,
		"desk,lab\nfrom,to\nlab,desk": `1: this reads as an order, but is above the headings`,

		"goto,due\nlab,01/02/2027 08:00":    `2: column "due": "01/02/2027 08:00" could be more than one date`,
		"goto,due\nlab,26/03/27 08:00":      `could be more than one date`,
		"goto,due\nlab,31/02/2027 08:00":    `is not a time of day or a date`,
		"goto,due (dd/mm/yy)\nlab,3/26/27":  `or as the heading says`,
		"goto,due\nlab,2027-03-26":          `2: column "due": "2027-03-26" has no time of day`,
		"goto,release\nlab,0.354":           `format the column as a time`,
		"goto,release\nlab,10 min":          `is not a time of day`,
		"goto,due (UTC)\nlab,08:00":         `1: column "due (UTC)": the brackets after a time`,
		"goto,deadline\nlab,20":             `"20" has no unit; write it as in "20 min"`,
		"goto,deadline (weeks)\nlab,2":      `write (h), (min) or (s)`,
		"goto,deadline\nlab,08:30:00":       `goes under "due"`,
		"goto,every\nlab,1:30":              `hours and minutes, or minutes and seconds`,
		"goto;importance\nlab;1.500":        `"1.500" could have thousands or decimals`,
		"goto,importance\nlab,\"1,500\"":    `"1,500" could have thousands or decimals`,
		"goto,importance\nlab,high":         `"high" is not a number; write it as in 2`,
		"goto\n\x1b[1mlab":                  `has a control character`,
		"goto,needs\nlab\ndesk,To Lab":      `did you mean "to lab"?`,
		"goto,name\nlab,#REF!":              `mend the formula`,
		"goto,id\nlab,1.23457E+11":          `format the column as text`,
		"goto,id\nlab,1\ndesk,1":            `3: column "id": line 2 has the id "1" too`,
		"goto,after\nlab,to desk\ndesk,":    `2: column "after": "to desk" is further down, in line 3`,
		"goto,needs\nlab\nlab\ndesk,to lab": `4: column "needs": "to lab" could be line 2 or line 3`,

		"":                   "no row has the headings",
		"from,to\n,\n":       "1: there is no order",
		"goto\ncaf\xe9":      `2: this line is not UTF-8 text; save it as CSV: in Excel`,
		"PK\x03\x04\x14\x00": "this is a workbook; save it as CSV",
		"goto\n" + strings.Repeat("lab\n", sheet.MaxRows+1): "1002: the sheet has more than 1,000 orders",
	} {
		if got := refusal(t, text, s); !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%.80q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAllBadRowsAreReportedTogetherUpToALimit(t *testing.T) {
	lines := strings.Split(refusal(t, "goto,due,colour\n"+strings.Repeat("lab,soon,red\n", 30), nil), "\n")
	if len(lines) != sheet.MaxShown+1 || !strings.HasPrefix(lines[0], `1: column "colour"`) ||
		!strings.HasPrefix(lines[2], `3: column "due"`) || lines[sheet.MaxShown] != "and 11 more problems" {
		t.Errorf("%q", lines)
	}
}

func TestTheRobotsComplaintIsTracedToItsCell(t *testing.T) {
	row := read(t, "Friday\nNotes,From,To\n\"two\nlines\",desk,lab\n,desk,Lba\n").Rows[1]
	_, err := load.Order(row.Written, "a", hospital(t))
	fault, _ := errors.AsType[*yamlfile.Problem](err)
	const want = `orders.csv:5: column "To": unknown place "Lba"; did you mean "lab"?`
	if got := row.Blame(fault.Field, fault.Message).Error(); !strings.HasSuffix(got, want) {
		t.Error(got)
	}
}

func TestARowHasOneIDWithinABatch(t *testing.T) {
	ids := func(text, batch string) (all []string) {
		s := read(t, text)
		s.Identify(batch)
		for _, m := range s.Missions() {
			all = append(all, m.ID)
		}
		return all
	}
	const orders = "goto,due,every,id\nlab,8:00\nlab,8:00\nlab,2027-03-29 8:00\nlab,,1h\nlab,,,mine\n"
	friday := time.Date(2027, 3, 26, 23, 0, 0, 0, time.UTC)
	first := ids(orders, sheet.Batch(friday))
	if len(slices.Compact(slices.Sorted(slices.Values(first)))) != 5 || first[4] != "mine" {
		t.Fatalf("five orders have the ids %q", first)
	}

	edited := ids("Due;Goto\n;desk\n08:00:00;lab\n8:00 AM;lab\n", "2027-03-26")
	if !slices.Equal(edited[1:], first[:2]) {
		t.Errorf("saved again with a new row, %q became %q", first[:2], edited)
	}

	kept := func(batch string) (same []bool) {
		for _, id := range ids(orders, batch) {
			same = append(same, slices.Contains(first, id))
		}
		return same
	}
	saturday := sheet.Batch(friday.Add(time.Hour))
	if got := kept(saturday); !slices.Equal(got, []bool{false, false, true, true, true}) {
		t.Errorf("the next day, the ids that stay are %v", got)
	}
	if got := kept("again"); !slices.Equal(got, []bool{false, false, false, false, true}) {
		t.Errorf("in a named batch, the ids that stay are %v", got)
	}
}

func TestASheetIsKnownByItsSuffix(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       bool
	}{
		{"A.CSV", "", true}, {"a.ods", "", true}, {"a.txt", "from\tto\n", true},
		{"a.txt", "missions:\n- task:\n    goto:\n      at: [1, 2]\n", false}, {"a.yaml", clean, false},
	} {
		if got := sheet.Is(saved(t, c.name, c.text)); got != c.want {
			t.Errorf("%s with %q: %v", c.name, c.text, got)
		}
	}
}
