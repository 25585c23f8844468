//go:build browser

package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// shift is a run of 120 trips between two near places, of which one cannot be on time.
func shift() string {
	text := `site:
  bounds: [0, 0, 6, 3]
  walls: [[0, 0, 6, 0], [6, 0, 6, 3], [6, 3, 0, 3], [0, 3, 0, 0]]
  places: {west: {at: [2.5, 1.5]}, east: {at: [3.5, 1.5]}}
robots: [{model: nomad200, start: [3, 1.5, 0]}]
limit: 1h
missions:
  - {name: "<b>hopeless</b>", release: 404, deadline: 2s, task: {sequence: [goto: west, goto: east]}}
`
	for i := range 119 {
		text += fmt.Sprintf("  - {name: trip-%d, release: %d, task: {goto: %s}}\n", i, 7*i,
			[]string{"east", "west"}[i%2])
	}
	return text
}

func TestALongReplayHasItsOutcomeFirstAndItsWholeLog(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "shift.yaml"), []byte(shift()), 0o666); err != nil {
		t.Fatal(err)
	}
	said := run(folder, "sim", "shift.yaml", "--record", "run.milou")
	if !strings.Contains(said, "119 of 120") {
		t.Fatal(said)
	}
	run(folder, "replay", "run.milou", "--export", "report.html")
	url, _ := serve(t, folder, "replay", "run.milou", "--listen", "0")

	b := open(t, url)
	for _, page := range []string{url, "file://" + filepath.Join(folder, "report.html")} {
		b.visit(page)
		b.sees("#outcome", "119 of 120 missions achieved; 1\u00a0expired.")
		b.await(`document.querySelectorAll("#log button").length >= 3 * 120`)
		b.await(`document.getElementById("log").textContent.includes("trip-118: achieved")`)

		for trip, x := range map[string]float64{"goto east for trip-100": 3.5, "goto west for trip-101": 2.5} {
			b.pickLine(trip)
			b.sees("#explanation h3", trip)
			b.await(script(`Math.abs([...document.querySelector("#map .route").points].at(-1).x - %s) < 0.35`, x))
		}
		b.pickLine("trip-118: achieved")
		b.await(`!document.querySelector("#log .later") &&
			document.querySelectorAll("#log [aria-current]").length === 1`)
		b.await(`((row, log) => row.top > log.top && row.bottom < log.bottom)(
			...["#log [aria-current]", "#events"].map((e) => document.querySelector(e).getBoundingClientRect()))`)

		b.click("#outcome button", "<b>hopeless</b>: expired")
		b.sees("#explanation h3", "<b>hopeless</b>: expired")
		b.enter("#filter", "missed")
		b.sees("#log", "1 of ")
		b.enter("#filter", "")
	}
	b.picture("long-replay")
	b.phone()
	b.await(`(scrollTo(0, 0),
		document.getElementById("outcome").getBoundingClientRect().bottom < innerHeight / 2)`)
}

// pickLine clicks a line of the log that may be far out of sight.
func (b browser) pickLine(text string) {
	b.Helper()
	value[bool](b, script(`([...document.querySelectorAll("#log button")]
		.find((e) => e.textContent.endsWith(%s)).click(), true)`, text))
}
