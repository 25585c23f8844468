//go:build browser

package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// htmlName is a name that would run a script, if it were taken for markup.
const htmlName = `<img src=x onerror="window.hacked=1">`

func (b browser) pause() {
	b.Helper()
	b.click("#pause", "Pause")
	b.sees("#pause", "Resume")
}

func (b browser) keepsNamesAsText() {
	b.Helper()
	b.sees("#map text", htmlName)
	if value[bool](b, `Boolean(window.hacked || document.querySelector("img"))`) {
		b.Error("a name has been taken for markup")
	}
}

func TestFromARealMapToAnExplanation(t *testing.T) {
	folder := t.TempDir()
	house := filepath.Join(*data, "maps/aws_small_house/map.yaml")
	house, _ = filepath.Abs(house)
	b := editSite(t, folder, house)

	if said := run(folder, "init", house); !strings.Contains(said, "uses your site") {
		t.Fatal(said)
	}
	operate(b, folder)
	replayRun(b, folder)
}

func editSite(t *testing.T, folder, house string) browser {
	url, end := serve(t, folder, "edit", house, "--listen", "0")
	defer end()
	b := open(t, url)

	b.click("#tools button", "Place")
	b.clickMap(4, -2.5)
	b.press("kitchen")
	b.clickMap(-5, -4)
	b.press(htmlName)

	// A place in the bed is out of reach, and is undone.
	b.clickMap(-6.1, 2)
	b.sees("#faults .bad", "cannot reach place-1")
	b.click("#tools button", "Door")
	b.click("#undo", "")

	b.sees("#map .doorway", "")
	b.clickMap(-3.15, -2.18)
	b.press("gym")
	b.clickMap(-8.75, -1.27)
	b.press("side")
	b.sees("#faults .good", "every place")
	b.keepsNamesAsText()
	b.click("#save", "")
	b.sees("#notice", "Saved map.site.yaml. Next: milou init")
	return b
}

func operate(b browser, folder string) {
	url, end := serve(b.T, folder, "sim", "map.scenario.yaml", "--console", "--listen", "0",
		"--record", "run.milou")
	defer end()
	b.visit(url)
	b.sees("#desires b", "tour")
	b.pause()
	b.click("#desires button", "Cancel")
	b.sees("#notice", "tour is cancelled")
	b.sees("#desires", "No mission is pending")

	b.clickMap(-5, -4)
	b.enter("#importance", "4")
	b.enter("#deadline", "20m")
	b.press("\r")
	b.sees("#notice", htmlName+" trip is sent")
	b.click("#pause", "Resume")
	b.sees("#desires li", "Importance 4, due in")
	b.sees("#tree .intended", "goto "+htmlName)
	b.sees("#timeline .drive", "goto "+htmlName)
	b.await(`document.querySelector(".route") && document.querySelector(".hits") && adequacy.textContent > 0.5`)

	b.pause()
	b.clickMap(-3.15, -2.18)
	b.clickMap(-8.75, -1.27)
	b.sees("#log", "door side shuts")
	b.click("#pause", "Resume")
	b.enter("#speed", "10")
	b.sees("#map .shut", "gym: shut")
	b.await(`adequacy.textContent == 0`)
	b.sees("#explanation", "door gym is")
	b.sees("#explanation", "What triggered it")
	b.keepsNamesAsText()

	b.click("#stop", "")
	b.sees("#state", "emergency stop")
	b.click("#release", "")
	b.await(`document.getElementById("latched").hidden`)
	b.clickMap(-3.15, -2.18)
	b.enter("#speed", "50")
	b.sees("#log", htmlName+" trip: achieved")

	end()
	b.sees("#stale", "Milou cannot be reached")
}

func replayRun(b browser, folder string) {
	url, end := serve(b.T, folder, "replay", "run.milou", "--listen", "0")
	defer end()
	run(folder, "replay", "run.milou", "--export", "report.html")

	for _, page := range []string{url, "file://" + filepath.Join(folder, "report.html")} {
		b.visit(page)
		b.click("#log button", "its plan fails: door gym")
		b.sees("#map .shut", "gym: shut")
		b.enter("#filter", "decision")
		b.click("#log button", "keep to goto")
		b.sees("#explanation h3", "keep to goto")
		b.keepsNamesAsText()

		why := value[string](b,
			`[...document.querySelectorAll("#explanation p")].at(-1).textContent`)
		if said := run(folder, "explain", "run.milou"); !strings.Contains(said, why) {
			b.Errorf("the page says %q, and the terminal:\n%s", why, said)
		}

		b.enter("#scrub", "0")
		b.await(`!document.querySelector("#map .shut")`)
		b.click("#pause", "Play")
		b.await(`document.getElementById("scrub").valueAsNumber > 0.5`)
		end()
	}
}

func TestAnotherOriginCannotMoveOrWatchTheRobot(t *testing.T) {
	url, _ := serve(t, t.TempDir(), "demo", "--console", "--listen", "0")
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<p>")
	}))
	defer other.Close()

	b := open(t, other.URL)
	read := value[[]string](b, script(`((url, body) => Promise.allSettled([
		fetch(url + "api/order", {method: "POST", mode: "no-cors", body}),
		fetch(url + "api/order", {method: "POST", headers: {"Content-Type": "application/json"}, body}),
		fetch(url + "api/scene"),
	].map((asked) => asked.then((answer) => answer.text())))
		.then((all) => all.map((one) => one.value ?? "")))(%s, %s)`,
		url, `{"do": "send", "place": "Lab"}`))
	if strings.Join(read, "") != "" {
		t.Error(read)
	}

	b.visit(url)
	b.sees("#log", "goto A for samples")
	log := value[string](b, `document.getElementById("log").textContent`)
	if strings.Contains(log, "Lab trip") {
		t.Error(log)
	}
}

func TestByKeyboardAndTouchWithATokenAndThroughARestart(t *testing.T) {
	t.Setenv("MILOU_TOKEN", "open sesame, please")
	url, end := serve(t, t.TempDir(), "demo", "--console")
	b := open(t, strings.Replace(url, "TOKEN", "open+sesame,+please", 1)) // a pipe is not told the token
	b.sees("#desires b", "samples")
	b.await(`location.search === ""`)

	b.press("p")
	b.sees("#pause", "Resume")
	for !value[bool](b, `document.activeElement.ariaLabel === "place Lab"`) {
		b.press("\t")
	}
	b.press(keyEnter)
	b.sees("#notice", "Press Send to go to Lab")
	b.press(keyEnter)
	b.sees("#notice", "mission Lab trip is sent")

	b.click("#tools button", "Drop a box")
	b.focus("#map")
	b.press(keyArrowLeft + keyArrowUp + "\r")
	b.sees("#notice", "a box is put down")
	b.press("sp")
	b.click("#release", "")
	b.await(`document.getElementById("latched").hidden`)
	b.press(keyEscape)
	b.sees("#notice", "the stop is latched")

	end()
	b.sees("#stale", "Trying again")
	serve(t, t.TempDir(), "demo", "--console")
	b.await(`document.getElementById("stale").hidden && document.getElementById("latched").hidden`)

	b.tablet()
	b.sees("#tools button", "Clear boxes")
	b.must(b.driver.touch(b.onMap(6.2, 8)))
	b.sees("#notice", "door b-door shuts")
}

// TestEachViewFitsEachScreen also takes the manual's pictures.
func TestEachViewFitsEachScreen(t *testing.T) {
	folder := t.TempDir()
	url, _ := serve(t, folder, "demo", "--console", "--listen", "0")
	b := open(t, url)
	b.sees("#desires b", "samples")
	b.enter("#speed", "10")
	b.sees("#log", "switch to goto B")
	b.pause()
	b.enter("#speed", "2")
	b.enter("#goal", "Lab")
	b.enter("#deadline", "4m")
	b.click("#go", "")
	b.click("#pause", "Resume")
	b.await(`document.getElementById("clock").textContent >= "0:25"`)
	b.pause()
	b.click("#log button", "switch to goto B")
	b.picture("console")

	if err := os.CopyFS(folder, os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(filepath.Join(folder, "flat/errands.yaml"))
	late := "missions:\n  - {name: post, release: 14s, deadline: 25s, task: {goto: study}}\n"
	text = []byte(strings.Replace(string(text), "missions:\n", late, 1))
	err := os.WriteFile(filepath.Join(folder, "flat/day.yaml"), text, 0o666)
	if err != nil {
		t.Fatal(err)
	}

	for _, c := range [][3]string{
		{"team", "team/handover.yaml", "switch"}, {"replay", "flat/day.yaml", "post: expired"},
	} {
		run(folder, "sim", c[1], "--record", c[0]+".milou")
		url, _ := serve(t, folder, "replay", c[0]+".milou", "--listen", "0")
		b.visit(url)
		b.click("#log button", c[2])
		b.picture(c[0])
	}

	url, _ = serve(t, folder, "edit", "flat/errands.yaml", "--listen", "0")
	b.visit(url)
	b.click("#tools button", "Zone")
	for _, corner := range [][2]float64{{6, 1.2}, {7.8, 1.2}, {7.8, 3}, {6, 3}, {6, 1.2}} {
		b.clickMap(corner[0], corner[1])
	}
	b.press("table")
	b.click("#tools button", "Dock")
	b.clickMap(5.4, 7)
	b.click("#tools button", "Place")
	b.clickMap(1, 6.6)
	b.press("bed")
	b.click("#tools button", "Door")
	b.sees("#map .doorway", "")
	b.clickMap(6.8, 5)
	b.press("kitchen-door")
	b.sees("#faults .bad", "cannot reach bed")
	b.picture("editor")

	b.click("#save", "")
	b.sees("#notice", "Saved")
	saved, _ := os.ReadFile(filepath.Join(folder, "flat/errands.yaml"))
	for _, want := range []string{"# Errands on a ROS map", "    table: {polygon: [[", "      dock: dock"} {
		if !strings.Contains(string(saved), want) {
			t.Errorf("%q is not in:\n%s", want, saved)
		}
	}
}
