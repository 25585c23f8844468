package report_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/view/report"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var paris = must(time.LoadLocation("Europe/Paris"))

// at reads a day and a time of March 2027, as in "26 08:00".
func at(typed string) time.Time {
	return must(time.ParseInLocation("2006-01-02 15:04", "2027-03-"+typed, paris))
}

func period(whole string) report.Period {
	return must(report.ParsePeriod(whole, "", "", at("31 12:00")))
}

// history is events as a test writes them.
type history []v1.Event

func (h *history) add(when, kind string, m *v1.Mission, e v1.Event) {
	e.Type, e.At = kind, at(when)
	if m != nil {
		e.Mission = new(*m)
	}
	*h = append(*h, e)
}

func (h *history) order(when, id, due string) *v1.Mission {
	m := &v1.Mission{ID: id, Name: id, Status: v1.Waiting, OrderedAt: at(when), ReleasedAt: at(when)}
	if due != "" {
		m.DueAt = at(due)
	}
	h.add(when, v1.MissionOrdered, m, v1.Event{})
	return m
}

func (h *history) end(when string, m *v1.Mission, status string) {
	m.Status = status
	h.add(when, v1.MissionEnded, m, v1.Event{Robot: "porter"})
}

func (h history) report(p report.Period) *report.Report {
	return must(report.Make(func(yield func(*v1.Event, error) bool) {
		for i := range h {
			yield(&h[i], nil)
		}
	}, p))
}

// table returns some columns of a table of the CSV, a line to a row.
func table(t *testing.T, r *report.Report, name, columns string) string {
	t.Helper()
	var out bytes.Buffer
	must(0, r.WriteCSV(&out, report.CSV{Table: name}))
	if !strings.HasPrefix(out.String(), report.CSVHeading) {
		t.Fatalf("the table starts with %.20q", &out)
	}
	records := must(csv.NewReader(bytes.NewReader(out.Bytes()[3:])).ReadAll())
	var lines []string
	for _, record := range records[1:] {
		var cells []string
		for column := range strings.FieldsSeq(columns) {
			cells = append(cells, strings.ReplaceAll(record[slices.Index(records[0], column)], "2027-03-", ""))
		}
		lines = append(lines, strings.Join(cells, "/"))
	}
	return strings.Join(lines, "\n")
}

func expect(t *testing.T, got string, want ...string) {
	t.Helper()
	if got != strings.Join(want, "\n") {
		t.Errorf("got\n%s\nand not\n%s", got, strings.Join(want, "\n"))
	}
}

func TestADeliveryHasItsTimesAndItsCustodyEvenWithEventsMissing(t *testing.T) {
	var h history
	m := h.order("26 08:00", "swabs", "26 08:30")
	load := &v1.Load{MissionID: "swabs", Robot: "porter", Item: "swabs", From: "ward", Since: at("26 08:05")}
	h.add("26 08:01", v1.MissionStarted, m, v1.Event{Robot: "porter"})
	m.Load = &v1.Load{Robot: "porter", Item: "swabs", From: "ward", Since: at("26 08:02")} // when it asked
	h.add("26 08:05", v1.PromptAnswered, m, v1.Event{Place: "ward", By: "ann", Text: "Loaded"})
	m.Load = nil
	h.add("26 08:05", v1.LoadOn, m, v1.Event{Robot: "porter", Place: "ward", Load: load})
	h.add("26 08:10", v1.PromptAnswered, m, v1.Event{Place: "lab", By: "bob", Text: "Refused"})
	m.Aboard = "porter"
	h.end("26 08:20", m, "failed")
	h.add("26 08:20", v1.LoadStranded, nil, v1.Event{Robot: "porter", Load: load})
	h.add("27 09:00", v1.LoadCleared, nil, v1.Event{Robot: "porter", Load: load, By: "cy", Text: "in the bin"})

	r := h.report(period("2027-03-26"))
	expect(t, table(t, r, "", "kind status on_time started_at took_s utc_offset loaded_by aboard custody"),
		"delivery/failed/no/26 08:01:00/1200/UTC+01:00/ann/porter/"+
			"26 08:05:00 loaded on porter at ward, by ann | "+
			`26 08:10:00 answered "Refused" at lab, by bob | 26 08:20:00 stranded on porter | `+
			"27 09:00:00 cleared from porter, by cy: in the bin")

	// The service was down until the robot had the load.
	m.Aboard, m.Status = "", v1.Active
	m.Answers = []v1.Answer{
		{Place: "ward", Choice: "Loaded", By: "ann", At: at("26 08:05")},
		{Place: "lab", Choice: "Taken", By: "bob", At: at("26 08:10")},
	}
	h = nil
	h.add("26 08:10", v1.LoadOff, m, v1.Event{Robot: "porter", Place: "lab", Load: load})
	h.end("26 08:10", m, "achieved")
	expect(t, table(t, h.report(report.Period{}), "", "on_time loaded_at loaded_by unloaded_place unloaded_by"),
		"yes/26 08:05:00/ann/lab/bob")
}

func TestEachMissionCountsOnceInThePeriodInWhichItEnds(t *testing.T) {
	var h history
	night, twice := h.order("25 23:00", "night", "26 01:00"), h.order("25 23:00", "twice", "26 09:00")
	h.end("25 23:50", twice, "failed")
	h.end("26 00:10", night, "achieved")
	h.end("26 00:20", twice, "achieved")
	team := h.order("26 10:00", "team", "26 11:00")
	h.end("26 10:05", team, v1.Lost)
	team.Status = v1.Active
	h.add("26 10:06", v1.MissionChanged, team, v1.Event{})
	expect(t, table(t, h.report(period("2027-03-26")), "", "status"), "achieved", "achieved", "open")
	h.end("26 10:10", team, "failed")
	h.end("26 10:20", team, "achieved")
	h.end("26 11:10", h.order("26 11:00", "team", "26 11:10"), "expired")
	h.end("26 12:10", h.order("26 12:00", "withdrawn", "26 13:00"), "cancelled")
	h.end("26 13:10", h.order("26 13:00", "leisurely", ""), "achieved")
	h.end("27 00:00", h.order("26 23:00", "tomorrow", ""), "achieved")

	expect(t, table(t, h.report(period("2027-03-25")), "", "id status"), "twice/open", "night/open")
	r := h.report(period("2027-03-26"))
	expect(t, table(t, r, "", "id status on_time"),
		"night/achieved/yes", "twice/achieved/yes", "team/achieved/yes",
		"team/expired/no", "withdrawn/cancelled/", "leisurely/achieved/", "tomorrow/open/")
	if total := r.Total(); total.Share() != "75%" || total.Ended != 5 || total.Achieved != 4 {
		t.Errorf("%+v", total)
	}
}

func TestRoundsCountOneByOne(t *testing.T) {
	var h history
	m := &v1.Mission{ID: "tour", Status: v1.Waiting, Calendar: "0 * * * *"}
	next := func(rounds, missed uint32) {
		m.Rounds, m.Missed = rounds, missed
		m.ReleasedAt = at("26 08:00").Add(time.Duration(rounds) * time.Hour)
		m.DueAt = m.ReleasedAt.Add(20 * time.Minute)
	}
	next(0, 0)
	h.add("26 07:00", v1.MissionOrdered, m, v1.Event{})
	h.add("26 08:00", v1.MissionStarted, m, v1.Event{})
	next(1, 0)
	h.add("26 08:10", v1.PromptAnswered, m, v1.Event{})
	h.add("26 08:10", v1.MissionRound, m, v1.Event{})
	next(2, 1)
	h.add("26 09:20", v1.MissionRound, m, v1.Event{Text: "a door was shut"})
	next(4, 3) // the service was down
	h.add("26 12:00", v1.MissionStarted, m, v1.Event{})
	next(5, 3)
	h.add("26 12:10", v1.MissionRound, m, v1.Event{})
	want := []string{
		"1/achieved/26 08:20:00/", "2/missed/26 09:20:00/a door was shut",
		"3/missed/26 10:20:00/the history does not say when or why",
		"4/missed//the history does not say when or why",
		"5/achieved/26 12:20:00/",
	}
	expect(t, table(t, h.report(report.Period{}), "", "round status due_at reason"), want...)
	h.end("26 12:30", m, "cancelled")
	expect(t, table(t, h.report(report.Period{}), "", "round status due_at reason"), want...)
}

func TestWaitingAndTroubleAreSummedByPlace(t *testing.T) {
	var h history
	stuck := v1.Event{Robot: "a", Kind: "stuck", Place: "lab", Where: &v1.Position{Floor: "top", X: -1.5}}
	h.add("25 23:59", v1.RobotTrouble, nil, stuck)
	h.add("26 00:01", v1.RobotRecovered, nil, v1.Event{Robot: "a", Kind: "stuck", Seconds: 120})
	h.add("26 08:00", v1.RobotWaited, nil, v1.Event{Robot: "a", Kind: v1.WaitLift, Place: "main", Seconds: 60})
	h.add("26 09:00", v1.RobotWaited, nil, v1.Event{Robot: "b", Kind: v1.WaitLift, Place: "main", Seconds: 120})
	h.add("26 09:00", v1.RobotWaited, nil, v1.Event{Robot: "a", Kind: v1.WaitDoor, Place: "main", Seconds: 5})
	h.add("26 10:00", v1.RobotStopped, nil, v1.Event{Robot: "a"})
	h.add("26 10:05", v1.RobotStopped, nil, v1.Event{Robot: "a"})
	h.add("26 10:10", v1.RobotReleased, nil, v1.Event{Robot: "a"})
	h.add("26 23:59", v1.RobotTrouble, nil, stuck)
	h.add("27 00:02", v1.RobotRecovered, nil, v1.Event{Robot: "a", Kind: "stuck", Seconds: 180})

	r := h.report(period("2027-03-26"))
	expect(t, table(t, r, "waits", "kind name waits total_s mean_s longest_at robots"),
		"lift/main/2/180/90/26 08:58:00/a, b", "door/main/1/5/5/26 08:59:55/a")
	expect(t, table(t, r, "trouble", "kind near floor times total_s last_x"),
		"stop///1/600/", "stuck/lab/top/1/180/-1.5")
}

func TestUsersTextStaysText(t *testing.T) {
	var h history
	names := []string{"=1+1", " @SUM(A1)", "a;-1+1", "x\n+1", `<img src=x>"é`, "bay-2, left"}
	for _, name := range names {
		m := h.order("26 08:00", name, "")
		m.Reason, m.OrderedBy, m.With = name, name, map[string]any{"item": name, "to": name}
		h.add("26 08:01", v1.PromptAnswered, m, v1.Event{Place: name, By: name, Text: name})
		h.add("26 08:01", v1.RobotWaited, nil, v1.Event{Robot: name, Kind: v1.WaitDoor, Place: name})
		h.add("26 08:01", v1.RobotTrouble, nil, v1.Event{Robot: name, Kind: name, Place: name, Text: name})
		h.end("26 08:02", m, "failed")
	}
	r := h.report(report.Period{})
	expect(t, table(t, r, "", "name"), "'=1+1", "' @SUM(A1)", "a;'-1+1", "x\n'+1", names[4], names[5])

	var page strings.Builder
	must(0, r.WritePage(&page))
	_, style, _ := strings.Cut(page.String(), "<style>")
	style, body, _ := strings.Cut(style, "</style>")
	hash := sha256.Sum256([]byte(style))
	if strings.Contains(body, "<img") || strings.Count(body, "&lt;img src=x&gt;") < 10 ||
		!strings.Contains(report.Policy(), base64.StdEncoding.EncodeToString(hash[:])) {
		t.Error(&page)
	}
}

func TestPeriodsAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"||":                          "the whole history",
		" Yesterday ||":               "2027-03-30",
		"7d||":                        "2027-03-24 11:00 to 2027-03-31 12:00", // the clocks have gone forward
		"last 12 hours||":             "2027-03-31 to 2027-03-31 12:00",
		"last week||":                 "2027-03-22 to 2027-03-28",
		"last month||":                "2027-02-01 to 2027-02-28",
		"2027||":                      "2027-01-01 to 2027-12-31",
		"|2027-3-1|2027/03/31":        "2027-03-01 to 2027-03-31",
		"|2026-11|2027-01":            "2026-11-01 to 2027-01-31",
		"|yesterday|":                 "the time from 2027-03-30",
		"|8am|10:30":                  "2027-03-31 08:00 to 2027-03-31 10:30",
		"||2027-03-26T07:00:00Z":      "the time up to 2027-03-26 08:00",
		"|2027-03-02|2027-03-01":      "ends before it starts",
		"|01/03/2027|":                "is not a period or a date",
		"2027-02-30||":                "is not a period or a date",
		"08:00||":                     "is a moment",
		"today|2027-03-01|2027-03-02": "either",
	} {
		parts := strings.Split(typed, "|")
		p, err := report.ParsePeriod(parts[0], parts[1], parts[2], at("31 12:00"))
		if err == nil && p.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, %v", typed, p, err)
		}
	}
}

func TestAStoredHistoryIsReadInTheSitesDaysAndSaysWhereItStarts(t *testing.T) {
	state := t.TempDir()
	log := must(eventlog.Open(state, eventlog.Retention{}))
	defer func() { _ = log.Close() }()
	for _, when := range []string{"02 12:00", "27 23:59", "28 00:00", "28 23:59", "29 00:00"} {
		var h history
		h.end(when, h.order(when, when, ""), "achieved")
		must(0, log.Append(h))
	}

	now := must(report.InSiteZone(state, at("29 00:30").UTC()))
	p := must(report.ParsePeriod("yesterday", "", "", now)) // it had 23 hours
	for _, events := range []report.Events{report.Stored(state, p), report.Logged(log, p)} {
		r := must(report.Make(events, p))
		expect(t, table(t, r, "", "id")+strings.Join(r.Notes, ""), "28 00:00", "28 23:59")
	}
	p = period("2027-03")
	if r := must(report.Make(report.Stored(state, p), p)); len(r.Rows) != 5 ||
		!strings.Contains(fmt.Sprint(r.Notes), "reaches back to 2027-03-02 12:00") {
		t.Error(r.Rows, r.Notes)
	}
}

var yearFolder = flag.String("year", "", "a state folder that BenchmarkYear fills, and leaves")

// BenchmarkYear reports on a year of 200 deliveries a day.
func BenchmarkYear(b *testing.B) {
	state := cmp.Or(*yearFolder, b.TempDir())
	log := must(eventlog.Open(state, eventlog.Retention{}))
	for day := range 365 {
		var h history
		for n := range 200 {
			m := h.order("01 08:00", fmt.Sprint("order-", day, "-", n), "01 08:30")
			m.Job, m.OrderedBy, m.With = "deliver", "ward", map[string]any{"from": "ward", "to": "lab"}
			h.add("01 08:01", v1.MissionStarted, m, v1.Event{Robot: "porter"})
			for _, stop := range [][3]string{{"01 08:05", "ward", v1.LoadOn}, {"01 08:12", "lab", v1.LoadOff}} {
				e := v1.Event{Robot: "porter", Place: stop[1], By: "ann", Text: "Done", Load: &v1.Load{Item: "swabs"}}
				for _, kind := range []string{v1.MissionStep, v1.PromptAsked, v1.PromptAnswered, stop[2]} {
					h.add(stop[0], kind, m, e)
				}
				h.add(stop[0], v1.RobotWaited, nil, v1.Event{Kind: v1.WaitPlace, Place: stop[1], Seconds: 20})
			}
			h.end("01 08:12", m, map[bool]string{true: "expired", false: "achieved"}[n%25 == 0])
		}
		for i := range h {
			e := &h[i]
			e.At = e.At.AddDate(0, 0, day)
			if m := e.Mission; m != nil {
				m.OrderedAt, m.DueAt = m.OrderedAt.AddDate(0, 0, day), m.DueAt.AddDate(0, 0, day)
				m.ReleasedAt = m.OrderedAt
			}
		}
		must(0, log.Append(h))
	}
	must(0, log.Close())

	var r *report.Report
	var page bytes.Buffer
	for b.Loop() {
		page.Reset()
		r = must(report.Make(report.Stored(state, report.Period{}), report.Period{}))
		must(0, r.WritePage(&page))
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(len(r.Rows)), "rows")
	b.ReportMetric(float64(memory.HeapAlloc)/1e6, "MB-held")
	b.ReportMetric(float64(page.Len())/1e6, "MB-page")
}

func TestAPageOfALongPeriodGoesByMonthsAndListsWhatWasNotAchieved(t *testing.T) {
	r := &report.Report{}
	for n := range 7000 {
		row := &report.Row{Name: fmt.Sprint("order-", n), Status: "achieved"}
		row.Ended = at("01 12:00").AddDate(0, 0, n/20)
		if n%1000 == 0 {
			row.Status = "failed"
		}
		r.Rows = append(r.Rows, row)
	}
	var page strings.Builder
	must(0, r.WritePage(&page))
	got := page.String()
	if strings.Count(got, ">order-") != 7 || !strings.Contains(got, "<th>December 2027</th>") ||
		!strings.Contains(got, "only the 7 that were not achieved") {
		t.Error(got)
	}
}
