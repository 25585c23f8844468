//go:build browser

package browser_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// lobby has short ways, since its robots run in real time.
const lobby = `
site:
  walls: [[0, 0, 8, 0], [8, 0, 8, 6], [8, 6, 0, 6], [0, 6, 0, 0]]
  places: {desk: {at: [2, 2]}, hatch: {at: [3.2, 2]}}
robots:
`

const lobbyTeam = lobby + `
  - {name: ada, model: jackal, start: [7, 5, 0]}
  - {name: bo, model: jackal, start: [1.2, 2, 0], capacity: 2}
`

func TestTheViewsOfARobotThatIsDrivenOverASerialLine(t *testing.T) {
	folder := folderWith(t, "lobby.yaml",
		lobby+"  - {name: bo, model: bo.yaml, start: [1.2, 2, 0], capacity: 2}")
	robot := "model: p3dx\ndriver: {name: pioneer, port: " + filepath.Join(folder, "port") + "}"
	if err := os.WriteFile(filepath.Join(folder, "bo.yaml"), []byte(robot), 0o666); err != nil {
		t.Fatal(err)
	}
	emulator := exec.Command(milou, "emulate", "pioneer", filepath.Join(folder, "lobby.yaml"))
	launch(t, emulator, os.Interrupt, regexp.MustCompile("Emulating"))

	url, _ := serve(t, folder, "drive", "lobby.yaml", "--console", "--listen", "0", "--state", "state")
	deliverWithAStop(open(t, url), url, "")
}

func TestTheViewsOfATeamOnROS2(t *testing.T) {
	if !*ros2 {
		t.Skip("it needs -ros2")
	}
	folder := folderWith(t, "lobby.yaml", lobbyTeam)
	t.Setenv("ROS_HOME", folder)
	start := func(robot string) (url string) {
		url, _ = serve(t, folder, "run", "all", "console", "--ros-args", "-r", "__ns:=/"+robot,
			"-p", "site:=lobby.yaml")
		return url
	}
	start("bo")
	url := start("ada") // whose page has no frames of bo

	b := open(t, url)
	b.await(`!document.getElementById("stale").checkVisibility()`)
	b.hasRobots(2)
	deliverWithAStop(b, url, "by bo")
}

// hasRobots waits until the API has some idle robots.
func (b browser) hasRobots(count int) {
	b.Helper()
	b.await(script(`(fetch("api/v1/robots").then((answer) => answer.json()).then(({items}) =>
		(window.idle = items.filter(({state}) => state === "idle").length)), window.idle === %s)`, count))
}

// deliverWithAStop orders a parcel on a phone, stops its robot on the robot's page, releases it in the
// Operate view, and sees the parcel through. Its row on the robot's page must have some words.
func deliverWithAStop(b browser, url, holder string) {
	b.sees("#state", "Idle")
	b.phone()
	b.visit(url + "order?place=desk")
	b.enter(`[data-path="with.to"]`, "hatch")
	b.enter(`[data-path="with.item"]`, "the keys")
	b.tap("#check", "")
	b.tap("#confirm", "")
	b.sees("#prompts b", "Load the keys")

	b.visit(url)
	b.sees("#desires li", "deliver")
	b.sees("#desires li", holder)
	b.sees("#map .places", "hatch")
	b.tap("#stop", "")
	b.sees("#state", "emergency stop")

	b.visit(url + "operate")
	b.sees("#listed", "With bo, stopped")
	b.sees("#map .member", "bo")
	b.act("#alerts", "Release the stop: all robots")
	b.await(`!document.getElementById("alerts").textContent.includes("emergency stop")`)
	b.sees("#alerts", "bo asks at desk")

	b.visit(url + "order?place=desk")
	b.tap("#prompts button:enabled", "Loaded")
	b.sees("#pending li", "is waiting for someone at hatch")
	b.visit(url + "order?place=hatch")
	b.tap("#prompts button.primary:enabled", "")
	b.sees("#ended li", "Done at")
}
