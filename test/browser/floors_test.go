//go:build browser

package browser_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const onTwoFloors = `
site: site.yaml
robots: [{model: turtlebot4, start: [7, 3, 0]}]
world: {obstacles: [{circle: [2, 1, 0.3], floor: upper}]}
`

func TestTheMapFollowsARideToAPointThatWasClickedOnAnotherFloor(t *testing.T) {
	folder := t.TempDir()
	site, err := os.ReadFile("../../examples/floors/site.yaml")
	if err != nil {
		t.Fatal(err)
	}
	lane := "    zones:\n      lane: {polygon: [[5, 0], [9, 0], [9, 1.5], [5, 1.5]], one_way: 180deg}\n"
	for name, text := range map[string]string{
		"site.yaml": strings.Replace(string(site), "    zones:\n", lane, 1), "s.yaml": onTwoFloors,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	url, end := serve(t, folder, "sim", "s.yaml", "--console", "--listen", "0", "--record", "run.milou")
	b := open(t, url)

	b.sees("#map .lift.here", "main")
	b.sees("#map .places", "store")
	b.await(`document.querySelector("#map .robot") && !document.querySelector("#map :is(.obstacle, .zones)")`)

	b.enter("#level", "upper")
	b.sees("#map .lift", "at ground")
	b.await(`document.querySelector("#map .obstacle") && !document.querySelector("#map .robot")`)
	b.clickMap(7, 4)
	b.click("#go", "")
	b.sees("#desires", "on upper")

	b.enter("#level", "")
	b.sees("#map .places", "store")
	b.enter("#speed", "10")
	b.sees("#map .places", "ward")
	b.sees("#log", "achieved")
	end()

	run(folder, "replay", "run.milou", "--export", "report.html")
	b.visit("file://" + filepath.Join(folder, "report.html"))
	b.sees("#map .places", "store")
	b.click("#log button", "leaves lift main on upper")
	b.sees("#map .lift.open", "for milou")
	b.sees("#map .doors", "gate (automatic)")
	b.picture("floors")
}

func TestAnOperatorEvacuatesTheRobotAndSendsItBackToWork(t *testing.T) {
	url, end := serve(t, "../../examples/floors", "sim", "linen.yaml", "--console", "--listen", "0")
	defer end()
	b := open(t, url)
	b.sees("#desires", "linen")

	b.enter("#speed", "10")
	b.enter("#mode", "evacuate")
	b.sees("#log", "goto P1 for evacuation")
	b.picture("evacuation")
	b.enter("#mode", "work")
	b.sees("#log", "Load the linen")
}
