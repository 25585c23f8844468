//go:build browser

package browser_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/store/mapchanges"
)

const wing = `
site:
  walls: [[0, 0, 12, 0], [12, 0, 12, 5], [12, 5, 0, 5], [0, 5, 0, 0], [5, 0, 5, 1.8], [5, 3.2, 5, 5]]
  places: {ward: {at: [2.5, 4]}, lab: {at: [10.5, 1]}, "<b>store</b>": {at: [3.5, 1]}}
  doors: {swing: {from: [5, 1.8], to: [5, 3.2]}}
  zones: {corridor: {polygon: [[6, 0], [8, 0], [8, 5], [6, 5]], traversability: 1}}
starts: 2027-03-26 08:00
robots: [{name: ada, model: turtlebot4, start: [1, 2, 0]}]
missions: [{name: night round, calendar: "0 2,4 * * mon-fri", task: {goto: ward}}]
world: {obstacles: [{polygon: [[9, 4], [10.2, 4], [10.2, 4.6], [9, 4.6]]}]}
`

// writeWing writes the scenario, and a state folder in which its robot has learned of the cupboard.
func writeWing(t *testing.T) (folder string) {
	folder = t.TempDir()
	file, err := load.Parse("wing.yaml", []byte(wing))
	if err != nil {
		t.Fatal(err)
	}
	state, digest := filepath.Join(folder, "state"), file.Scenario.Site.MapDigest()
	learned, _ := json.Marshal(
		map[string]any{"version": 1, "map_digest": digest, "cell_size": 0.1, "added": block(90, 40, 12, 6)})
	if os.Mkdir(state, 0o700) != nil || os.WriteFile(mapchanges.Path(state, digest), learned, 0o600) != nil ||
		os.WriteFile(filepath.Join(folder, "wing.yaml"), []byte(wing), 0o600) != nil {
		t.Fatal("cannot write the scenario")
	}
	return folder
}

// act clicks the button that has a name, such as "Pause: ada". It comes from elsewhere, as a hand does.
func (b browser) act(within, name string) {
	b.Helper()
	b.must(b.driver.hover(pixel{1, 1}))
	b.click(fmt.Sprintf("%s button[aria-label=%q]", within, name), "")
}

func TestAnOperatorDealsWithWhatNeedsAPerson(t *testing.T) {
	url, _ := serve(t, writeWing(t), "sim", "wing.yaml", "--console", "--listen", "0", "--speed", "10")
	b := open(t, url+"operate")
	b.sees("#alerts", "Nothing needs a person")

	b.command("PUT", "api/v1/missions/swabs",
		`{"job": "deliver", "with": {"from": "<b>store</b>", "to": "lab", "timeout": "10h"}}`)
	b.sees("#alerts", "ada asks at <b>store</b>")
	b.act("#alerts", "Loaded: ada")
	b.sees("#cargo", "For swabs, to lab")
	b.click("#stop", "")
	b.sees("#alerts li:first-child", "emergency stop is latched")
	b.sees("#listed", "With ada, stopped")

	b.command("DELETE", "api/v1/missions/swabs?force=true", "")
	b.act("#alerts", "Taken off: the load of swabs")
	b.press("the fridge, as Sam says")
	b.picture("operate")
	b.focus("#alerts input")
	b.press(keyEnter)
	b.sees("#cargo", "No robot carries anything")
	b.act("#alerts", "Release the stop: all robots")
	b.sees("#alerts", "Nothing needs a person")
	b.enter("#which", "ended")
	b.sees("#listed", "Cancelled at")

	b.act("#members", "Pause: ada")
	b.act("#alerts", "Resume: ada")
	b.enter("#mode", "pause")
	b.click("#modes button", "")
	b.act("#alerts", "Back to work: all robots")
	b.sees("#alerts", "Nothing needs a person")

	value[bool](b, `(scrollTo(0, 0), true)`)
	b.clickMap(7, 4.5)
	b.press("until 23:00" + keyEnter)
	b.sees("#closures", "until 23:00")
	b.sees("#map .barred-off", "corridor: closed")
	b.act("#closures", "Open: corridor")
	b.sees("#closures", "Nothing is closed")

	b.enter("#which", "pending")
	b.command("PUT", "api/v1/closures/swing", "")
	b.command("PUT", "api/v1/missions/across", `{"task": {"sequence": [{"goto": "ward"}, {"goto": "lab"}]}}`)
	b.sees("#listed", "it waits, since swing is closed until it is opened")
	b.act("#alerts", "Open: swing")
	b.sees("#alerts", "Nothing needs a person")

	b.enter("#first-day", "2027-03-01")
	report := value[string](b, `fetch(document.getElementById("report-page").href).then((r) => r.text())`)
	if !strings.Contains(report, "the fridge, as Sam says") {
		t.Errorf("the report is %.2000s", report)
	}
}

func TestAnOperatorEditsTheCalendarGivesAPoseAndAcceptsTheMap(t *testing.T) {
	folder := writeWing(t)
	url, _ := serve(t, folder, "sim", "wing.yaml", "--console", "--listen", "0", "--state", "state")
	b := open(t, url+"operate")

	b.sees("#rounds", "At 02:00 and 04:00, Mon to Fri, next 02:00 on 29\u00a0Mar")
	b.act("#rounds", "Change the times: night round")
	b.enter("#rounds input", "1:15, 3:45")
	b.click("#rounds form > button", "Apply")
	b.sees("#notice", "same minutes past each")
	b.enter("#rounds input", "1.30 and 11:30 pm")
	b.click("#rounds .days button", "Sun")
	b.click("#rounds form > button", "Apply")
	b.sees("#rounds", "At 01:30 and 23:30, Mon, Tue, Wed, Thu, Fri and Sun, next 23:30")

	b.act("#listed", "Change night round")
	b.await(`document.querySelector("#listed label + label input").value === "at 01:30 on 28 Mar"`)
	b.enter("#listed label + label input", "at 23:50")
	b.click("#listed form button", "Apply")
	b.sees("#listed", "due at 23:50")

	b.click("#adding summary", "")
	b.enter("#add input", "post")
	b.enter("#add div select", "lab")
	b.enter("#add .when input", "17")
	b.act("#members", "Pose: ada")
	b.clickMap(1, 2)
	b.sees("#pose-hint", "a point that ada faces")
	b.clickMap(4, 2)
	b.sees("#pose-hint", "may drive at once")
	b.picture("operate-forms")
	b.click("#pose button", "Give the pose")
	b.sees("#notice", "is told that it stands at")
	b.click("#add > button", "Add")
	b.sees("#rounds", "At 17:00, Mon to Fri, next 17:00")
	b.act("#rounds", "Cancel post")
	b.click("#rounds .confirm button", "Yes, cancel")
	b.sees("#work-title", "1 pending")

	b.act("#lessons", "Review: The map")
	b.sees("#review", "0.7 m² added")
	b.await(`document.querySelector("#map .added").getBBox().width > 10`)
	b.click("#accept", "")
	b.sees("#lessons", "have found no change")
	b.await(`document.querySelector("#map image")`)
	if text, _ := os.ReadFile(filepath.Join(folder, "wing.yaml")); !strings.Contains(string(text),
		"map: wing.") {
		t.Errorf("the scenario is%s", text)
	}
}

func TestNoKeyThatIsMeantForAFormStopsTheRobots(t *testing.T) {
	url, _ := serve(t, writeWing(t), "sim", "wing.yaml", "--console", "--listen", "0")
	b := open(t, url+"operate")
	for id, release := range map[string]string{"first": "09:00", "second": "10:00"} {
		b.command("PUT", "api/v1/missions/"+id, fmt.Sprintf(`{"task": {"goto": "lab"}, "release": %q}`, release))
	}

	// The row keeps its field, while it would move up and while its mission ends.
	const deadline = "#listed form:not([hidden]) label + label input"
	b.act("#listed", "Change second")
	b.must(b.driver.hover(pixel{1, 1}))
	b.focus(deadline)
	b.press("300 min")
	b.command("DELETE", "api/v1/missions/first", "")
	b.command("DELETE", "api/v1/missions/second", "")
	b.await(`document.querySelectorAll("#listed [inert]").length === 1`)
	b.press("utes")
	b.await(script(`document.querySelector(%s).value === "300 minutes"`, deadline))
	b.press(keyEscape)

	b.click("#adding summary", "")
	b.click("#add .days button", "Sat")
	b.press(keyEscape)
	b.await(`!document.getElementById("adding").open`)
	b.act("#members", "Pose: ada")
	b.clickMap(1, 2)
	b.press(keyEscape)
	b.await(`document.getElementById("pose").hidden`)
	if value[bool](b, `fetch("api/v1/history?type=command.given").then((r) => r.text())
		.then((text) => text.includes("latched"))`) {
		t.Error("a key has stopped the robots")
	}

	b.press(keyEscape)
	b.sees("#alerts", "emergency stop is latched")
}

func TestACalendarIsReadAsItIsWritten(t *testing.T) {
	url, _ := serve(t, writeWing(t), "sim", "wing.yaml", "--console", "--listen", "0")
	b := open(t, url+"operate")
	for calendar, want := range map[string]string{
		"0 8-10 * * mon-fri": "0 8,9,10 * * mon,tue,wed,thu,fri", "15,45 6 * * *": "15,45 6 * * *",
		"0 8, 12 * * SAT-Sun": "0 8,12 * * sat,sun", "5 0 * * 0,7": "5 0 * * sun",
		"0 9 * * sun-tue": "0 9 * * mon,tue,sun", "*/5 * * * *": "", "0 8 1 * *": "", "@daily": "",
		"* 8 * * *": "",
	} {
		got := value[string](b, script(`import("./cron.js").then(({readCron, writeCron}) =>
			((weekly) => weekly ? writeCron(weekly.times.join(", "), weekly.days) : "")(readCron(%s)))`, calendar))
		if got != want {
			t.Errorf("%s becomes %q", calendar, got)
		}
	}
}

// tenRobots returns a scenario of two floors, with two docks, ten robots and a round.
func tenRobots(t *testing.T) string {
	site, err := filepath.Abs("../../examples/floors/site.yaml")
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf("site: %q\nstarts: 2027-03-26 08:00\n", site) +
		"maintain: {battery: {dock: [dock, desk], driving: 3h, charging: 2h}}\nrobots:\n"
	for i, name := range strings.Fields("ada bo cleo dev eli fay gus hal ivy jo") {
		text += fmt.Sprintf("  - {name: %s, model: turtlebot4, floor: %s, start: [%g, %g, %d]}\n",
			name, []string{"ground",
				"upper"}[i%2], 2.5+1.5*float64(i/2)+float64(min(i/2, 1))/2, 1.5+float64(i%4)*0.8, i%3)
	}
	return text + `missions: [{name: ward round, calendar: "0 9-12 * * *", task: {goto: ward}}]`
}

// manyOrders returns a batch of 199 deliveries for later in the day. The first three cannot be on time.
func manyOrders() string {
	var all []string
	for i := range 199 {
		all = append(all, fmt.Sprintf(`{"id": "order %d", "job": "deliver", "release": "%02d:%02d",
			"deadline": %d, "with": {"from": "store", "to": "ward", "item": "the linen"}}`,
			i, 9+i/20, i%20*3, 10+1790*min(i/3, 1)))
	}
	return `{"missions": [` + strings.Join(all, ",") + `]}`
}

func TestAWatcherSeesTenRobotsAnd200MissionsAndCanOnlyStopThem(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "ten.yaml"), []byte(tenRobots(t)), 0o600); err != nil {
		t.Fatal(err)
	}
	tokenOf := func(role string) string {
		made := run(folder, "token", "add", role, "--role", role, "--state", "state")
		return regexp.MustCompile(`milou_\w+`).FindString(made)
	}
	watcher, operator := tokenOf("watch"), tokenOf("operate")
	url, _ := serve(t, folder, "sim", "ten.yaml", "--console", "--listen", "0", "--state", "state")
	url, _, _ = strings.Cut(url, "?")

	b := open(t, url+"operate?token="+operator)
	b.sees("#work-title", "1 pending")
	b.command("POST", "api/v1/missions", manyOrders())
	b.sees("#work-title", "200 pending")
	b.sees("#alerts", "do not fit")
	b.command("POST", "api/order", `{"do": "pause"}`)
	b.click("#storeys button", "upper: 5 robots")
	b.sees("#map .member", "bo")
	b.sees("#equipment", "Lift “main”")
	b.picture("operate-ten")
	b.act("#alerts", "Show: the missions that do not fit")
	b.sees("#listed li:first-child", "does not fit")

	b.visit(url + "operate?token=" + watcher)
	b.sees("#limited", "watch")
	b.click("#stop", "")
	b.sees("#alerts", "emergency stop is latched")
	b.sees("#listed", "stopped")
	shown := value[string](b, `[...new Set([...document.querySelectorAll("main li button, form button")]
		.filter((e) => e.checkVisibility()).map((e) => e.textContent))].join()`)
	if shown != "" {
		t.Errorf("a watcher is offered %s", shown)
	}

	b.click("#members a", "bo")
	b.sees("#hint", "may watch and stop")
	b.sees("#desires", "order")
	if value[bool](b, `[...document.querySelectorAll("#missions button, #missions select, #release, #pause")]
		.some((e) => e.checkVisibility())`) {
		t.Error("a robot's page offers a watcher more than the stop")
	}
}
