//go:build browser

package browser_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// editor is a browser on the page of "milou edit".
type editor struct {
	browser
	folder string
}

// openEditor writes two maps and some files, given as alternating names and texts, and edits a file.
func openEditor(t *testing.T, path string, files ...string) editor {
	t.Helper()
	e := editor{browser{T: t}, t.TempDir()}
	e.writeMap("ground")
	e.writeMap("upper")
	for i := 0; i < len(files); i += 2 {
		e.write(files[i], files[i+1])
	}
	url, _ := serve(t, e.folder, "edit", path, "--listen", "0")
	e.browser = open(t, url)
	e.sees("#faults li", "")
	return e
}

// writeMap writes a ROS map of 12 m by 6 m. A wall at x = 4 has a doorway, and a lift's shut door is at
// x = 10, from y = 2.4 to 3.6. The map "upper" has a counter too.
func (e editor) writeMap(name string) {
	const cell, height = 0.05, 6.2 // m

	picture := image.NewGray(image.Rect(0, 0, 12.2/cell, height/cell))
	paint := func(grey uint8, left, bottom, right, top float64) {
		at := func(metres float64) int { return int((metres+0.1)/cell + 0.5) }
		draw.Draw(picture, image.Rect(at(left), height/cell-at(top), at(right), height/cell-at(bottom)),
			image.NewUniform(color.Gray{grey}), image.Point{}, draw.Src)
	}
	paint(205, -0.1, -0.1, 12.1, 6.1)
	paint(0, -0.1, -0.1, 10.1, 6.1)
	paint(254, 0, 0, 3.95, 6)
	paint(254, 4.05, 0, 9.95, 6)
	paint(254, 3.9, 2.4, 4.1, 3.6)
	if name == "upper" {
		paint(0, 6, 5.2, 8, 6)
	}

	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		e.Fatal(err)
	}
	e.write(name+".png", encoded.String())
	e.write(name+".yaml", fmt.Sprintf("image: %s.png\nresolution: %g\norigin: [-0.1, -0.1, 0]\n"+
		"occupied_thresh: 0.65\nfree_thresh: 0.196\n", name, cell))
}

// write replaces a file atomically, since the editor may read it at any time.
func (e editor) write(name, text string) {
	path := filepath.Join(e.folder, name)
	if os.WriteFile(path+".new", []byte(text), 0o666) != nil || os.Rename(path+".new", path) != nil {
		e.Fatal("cannot write", path)
	}
}

func (e editor) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(e.folder, name))
	return string(text)
}

// has checks that a file has some texts.
func (e editor) has(name string, wanted ...string) {
	e.Helper()
	for _, want := range wanted {
		if !strings.Contains(e.read(name), want) {
			e.Errorf("%q is not in %s:\n%s", want, name, e.read(name))
		}
	}
}

// draw picks a tool, and clicks on some points.
func (e editor) draw(tool string, coordinates ...float64) {
	e.Helper()
	e.click("#tools button", tool)
	for i := 0; i < len(coordinates); i += 2 {
		e.clickMap(coordinates[i], coordinates[i+1])
	}
}

// retype types over what a field of the form holds.
func (e editor) retype(key, text string) {
	e.Helper()
	value[bool](e.browser, `((e) => (e.focus(), e.select(), true))(`+e.sees("#field-"+key, "")+`)`)
	e.press(keyBackspace + text)
}

func (e editor) shows(key, text string) {
	e.Helper()
	e.await(script(`document.getElementById(%s)?.value === %s`, "field-"+key, text))
}

// saves presses Ctrl-S, and waits for a notice.
func (e editor) saves(notice string) {
	e.Helper()
	value[bool](e.browser, `(document.getElementById("notice").textContent = "", true)`)
	e.control('s')
	e.await(script(`document.getElementById("notice").textContent.startsWith(%s)`, notice))
}

// checked waits for the check of the latest change to say something.
func (e editor) checked(kind, text string) {
	e.Helper()
	e.sees("#faults:not([aria-busy]) "+kind, text)
}

// pick selects a mark in the list, once no check is under way that could redraw the list.
func (e editor) pick(name string) {
	e.Helper()
	e.checked("li", "")
	e.click("#list button", name)
}

// showsMapAndForm checks that the map and the form are on one screen, at each size.
func (e editor) showsMapAndForm() {
	e.Helper()
	for _, size := range screens {
		e.resize(size)
		e.await(`(scrollTo(0, 0),
			document.getElementById("field-name").getBoundingClientRect().bottom < innerHeight)`)
	}
}

func TestTwoFloorsAndALiftAreMarkedUpAndAMissionRunsOnThem(t *testing.T) {
	e := openEditor(t, "ground.yaml")
	e.draw("Place", 1.5, 4.5)
	e.press("store")
	e.draw("Dock", 1, 1)
	e.draw("Parking", 5, 5.2)
	e.click("#out", "") // the cabin lies beyond the map
	e.draw("Lift", 10, 2.4, 10, 3.6, 11, 3)
	e.press("main")
	e.checked(".bad", "lift main stops on one floor only")

	e.click("#add-floor", "")
	e.press("wards")
	e.click(".maps button", "upper.yaml")
	e.click("#tools button", "Door")
	e.sees("#map .doorway", "")
	e.clickMap(4, 3)
	e.press("gate")
	e.click("#field-automatic", "")
	e.click("#out", "") // the cabin lies beyond the map
	e.draw("Lift", 10, 2.4, 10, 3.6, 11, 3)
	e.draw("One-way", 5, 0.2, 9, 0.2, 9, 1.6, 5, 1.6, 5, 0.2)
	e.draw("Speed", 0.2, 0.2, 3.7, 0.2, 3.7, 5.8, 0.2, 5.8, 0.2, 0.2)
	e.press("beds")
	e.draw("Place", 1.5, 4.5)
	e.press("ward")
	e.retype("hours", "mon-fri 08:00-17:00")
	e.click("#fields button", "Point on the map")
	e.clickMap(1.5, 5.7)
	e.shows("yaw", "90")
	e.sees("#map .selected .yaw", "")
	e.checked(".good", "every place")
	e.click("#fit", "")
	e.showsMapAndForm()
	e.picture("editor-floors")

	e.saves("Saved ground.site.yaml")
	e.has("ground.site.yaml", "floors:\n  ground:\n    map: ground.yaml", "  wards:\n    map: upper.yaml",
		"automatic: true", "one_way: 0deg", "speed: 0.2", `yaw: 90deg, hours: "mon-fri 08:00-17:00"`,
		"parking: parking-1", "dock: dock", "lifts:\n  main:")

	// The upper floor and the lift are deleted, saved, and put back.
	e.pick("wards")
	e.click("#delete", "")
	e.pick("main")
	e.click("#delete", "")
	e.saves("Saved")
	if left := e.read("ground.site.yaml"); strings.Contains(left, "ward") || strings.Contains(left, "lift") {
		t.Error(left)
	}
	e.click("#undo", "")
	e.click("#undo", "")
	e.saves("Saved")

	e.write("day.yaml", "site: ground.site.yaml\nstarts: 09:00\n"+
		"robots: [{model: turtlebot4, start: [6, 3, 0], floor: ground}]\nmissions: [{task: {goto: ward}}]\n")
	if said := run(e.folder, "sim", "day.yaml"); !strings.Contains(said, "1 of 1 mission achieved") {
		t.Error(said, e.read("ground.site.yaml"))
	}
}
