//go:build browser

package browser_test

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const (
	editedSite = `map: ground.yaml
places:
  lab: {at: [2, 4]}
  base: {at: [7, 3]}
zones:
  stairs: {polygon: [[8, 0], [10, 0], [10, 1], [8, 1]], traversability: 0}
maintain:
  battery: {dock: base, driving: 2h, charging: 1h, reserve: 30%}
`
	editedDay = "site: site.yaml\nrobots: [{model: p3dx, start: [6, 2, 0]}]\nmissions: [{task: {goto: lab}}]\n"
)

func TestTheEditorLosesNothing(t *testing.T) { onEachScreen(t, loseNothing) }

// loseNothing runs its stories in one browser, since starting one takes longer than most.
func loseNothing(t *testing.T, s screen) {
	e := openEditor(t, "site.yaml", "site.yaml", editedSite, "day.yaml", editedDay)
	e.resize(s)
	for _, story := range []func(editor){
		renameAndUndo, deleteWhatIsUsed, typeBadValues, keepKeysInFields, drawBesideASuggestion, leaveUnfinished,
		changeOnDisk, swipeFromAPlace,
	} {
		story(e)
	}
}

func renameAndUndo(e editor) {
	e.pick("lab")
	e.retype("name", "pathology")
	e.control('s')
	e.saves("Saved")
	e.await(`document.getElementById("saved").textContent === ""`)
	e.checked(".good", "every place")
	e.await(`document.getElementById("notice").textContent.startsWith("Saved")`)
	e.has("day.yaml", "goto: pathology")

	e.click("#undo", "")
	e.shows("name", "lab")
	e.click("#redo", "")
	e.shows("name", "pathology")
	e.control('z')
	e.saves("Saved day.yaml, site.yaml")
	e.has("site.yaml", editedSite)
	e.has("day.yaml", editedDay)
}

func deleteWhatIsUsed(e editor) {
	e.click("#delete", "")
	e.checked(".bad", "place lab is used by day.yaml:3 (goto)")
	e.click("#undo", "")
	e.sees("#users", "day.yaml:3")
}

func typeBadValues(e editor) {
	e.pick("stairs")
	e.retype("traversability", "10")
	e.sees("#field-traversability[aria-invalid]", "")
	e.pick("base")
	e.saves("Not saved: zone stairs, traversability: 10 is not from 0 to 1")
	e.click("#undo", "")
	e.shows("traversability", "0")

	e.pick("base")
	e.retype("name", "")
	e.saves("Not saved: the name of a place")
	e.retype("name", "charger")
	e.retype("radius", "0,5")
	e.saves("Saved")
	e.shows("radius", "0.5")
	e.has("site.yaml", "radius: 0.5", "traversability: 0}", "dock: charger, driving: 2h, charging: 1h, reserve")
}

func keepKeysInFields(e editor) {
	e.draw("Door", 1, 1)
	for _, field := range []string{"#field-name", "#field-dock", "#model"} {
		e.focus(field)
		e.press(keyEnd + keyEscape + keyDelete)
	}
	e.shows("name", "charger")
	e.saves("Not saved: the door is half drawn")
	e.focus("#map")
	e.press(keyEscape)
	e.await(`!document.querySelector("[data-kind=sketch]")`)
}

// hasDrawn checks that the site has a text, with its numbers rounded to 0.1. Firefox clicks on whole pixels.
func (e editor) hasDrawn(want string) {
	e.Helper()
	site := regexp.MustCompile(`\d+\.\d+`).ReplaceAllStringFunc(e.read("site.yaml"), func(text string) string {
		number, _ := strconv.ParseFloat(text, 64)
		return fmt.Sprint(math.Round(10*number) / 10)
	})
	if !strings.Contains(site, want) {
		e.Errorf("%q is not in:\n%s", want, site)
	}
}

func drawBesideASuggestion(e editor) {
	e.sees("#map .doorway", "")
	e.draw("Door", 3, 3, 4, 3)
	e.saves("Saved")
	e.hasDrawn("door-1: {from: [3, 3], to: [4, 3]}")
	e.click("#undo", "")
}

func leaveUnfinished(e editor) {
	e.draw("Zone", 0.5, 0.5, 1.5, 0.5, 1.5, 1.5)
	e.sees("#saved", "Not saved")
	e.saves("Saved")
	e.hasDrawn("zone-1: {polygon: [[0.5, 0.5], [1.5, 0.5], [1.5, 1.5]], traversability: 0}")
}

func changeOnDisk(e editor) {
	e.pick("lab")
	e.retype("radius", "0.6")
	e.retype("yaw", "45")
	e.write("site.yaml", "# Theirs.\n"+strings.Replace(e.read("site.yaml"), "[2, 4]}",
		"[2, 5], radius: 0.7}\n  hall: {at: [6, 4]}", 1))
	e.sees("#list button", "hall")
	e.saves("Not saved: place lab, radius: the file now has 0.7")
	e.checked("button", "Keep mine")
	e.click("#faults button", "Keep mine")
	e.saves("Saved")
	e.has("site.yaml", "# Theirs.", "lab: {at: [2, 5], radius: 0.6, yaw: 45deg}", "hall:")

	e.click("#undo", "")
	e.saves("Saved")
	e.has("site.yaml", "lab: {at: [2, 5], radius: 0.6}", "hall:")

	e.retype("radius", "0.8")
	e.retype("yaw", "30")
	e.write("site.yaml", strings.Replace(e.read("site.yaml"), "radius: 0.6", "radius: 0.9", 1))
	e.checked("button", "Take the file's")
	e.click("#faults button", "Take the file's")
	e.shows("radius", "0.9")
	e.saves("Saved")
	e.has("site.yaml", "lab: {at: [2, 5], radius: 0.9, yaw: 30deg}")
}

func swipeFromAPlace(e editor) {
	e.click("#tools button", "Select")
	if value[bool](e.browser, `matchMedia("(pointer: fine)").matches`) {
		e.tablet()
	}
	before := e.onMap(6, 4).X
	e.swipe(6, 4, 7, 4)
	if after := e.onMap(6, 4).X; after < before+20 || value[string](e.browser, `saved.textContent`) != "" {
		e.Error("a swipe from a place has moved it, or has not moved the map:", before, after)
	}

	e.pick("hall")
	beside := 6 + 18/(e.onMap(7, 4).X-e.onMap(6, 4).X) // by 18 pixels
	e.swipe(beside, 4, beside-1, 4)                    // beside the dot of a place that is selected
	e.swipe(6, 4, 6, 5)
	e.saves("Saved")
	e.await(`Math.abs(document.getElementById("field-y1").value - 5) < 0.05 &&
		Math.abs(document.getElementById("field-x1").value - 6) < 0.05`)
}

func TestTheUsersOfADoorAndOfAZoneFollowThem(t *testing.T) {
	e := openEditor(t, "site.yaml", "site.yaml", editedSite+"doors: {gate: {from: [4, 2.4], to: [4, 3.6]}}\n",
		"day.yaml", editedDay+"world:\n  events:\n    - {at: 1s, close: gate}\n    - {at: 2s, closure: stairs}\n")
	for _, c := range [][3]string{{"gate", "hatch", "close"}, {"stairs", "steps", "closure"}} {
		old, name, use := c[0], c[1], c[2]
		e.pick(old)
		e.retype("name", name)
		e.saves("Saved")
		e.has("day.yaml", use+": "+name)
		e.click("#delete", "")
		e.checked(".bad", name+" is used by day.yaml")
		e.click("#undo", "")
	}
}
