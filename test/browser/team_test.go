//go:build browser

package browser_test

import (
	"fmt"
	"strings"
	"testing"
)

// rowsOf returns a script that lists the rows of a mission on the robot's page.
func rowsOf(name string) string {
	return script(`[...document.querySelectorAll("#desires li:not([inert])")]
		.filter((row) => row.querySelector("b")?.textContent.endsWith(%s))`, name)
}

// hasOneRow waits until a mission has one row, which has some words.
func (b browser) hasOneRow(name, words string) {
	b.Helper()
	b.await(script(`((rows) => rows.length === 1 && rows[0].textContent.includes(%s))(`, words) +
		rowsOf(name) + ")")
}

// The hall is so long that no trip ends while the test looks at it.
const longHall = `
site:
  walls: [[0, 0, 150, 0], [150, 0, 150, 6], [150, 6, 0, 6], [0, 6, 0, 0]]
  places: {west: {at: [2, 3]}, east: {at: [148, 3]}}
robots:
  - {name: ada, model: turtlebot4, start: [5, 1, 0]}
  - {name: bo, model: turtlebot4, start: [60, 3, 0]}
  - {name: cy, model: turtlebot4, start: [30, 5, 0]}
`

func TestAMissionHasOneRowWhicheverRobotHasIt(t *testing.T) {
	url, _ := serve(t, folderWith(t, "hall.yaml", longHall), "sim", "hall.yaml", "--console", "--listen", "0")
	b := open(t, url)
	b.hasRobots(3)
	b.command("PUT", "api/v1/missions/a", `{"name": "later", "robot": "ada", "release": "9h",
		"task": {"goto": "west"}}`)
	b.hasOneRow("later", "by ada")
	value[bool](b, `(window.most = 0, new MutationObserver(() => (most = Math.max(most, `+rowsOf("east trip")+
		`.length))).observe(document.getElementById("desires"), {childList: true}), true)`)

	b.enter("#goal", "east")
	b.click("#go", "")
	b.hasOneRow("east trip", "by bo")
	b.sees("#desires li:first-child", "east trip")

	b.visit(url + "#robot=bo")
	b.sees("#state", "for east trip")
	b.click("#hold", "Pause the robot")
	b.enter("#speed", "5")
	b.hasOneRow("east trip", "by cy")
	b.enter("#speed", "1")
	if most := value[int](b, "most"); most != 1 {
		t.Error("the mission has had", most, "rows at once")
	}

	b.click(`[aria-label="Cancel east trip"]`, "")
	b.await(rowsOf("east trip") + ".length === 0")
	b.hasMissions("status=cancelled", "east trip")

	b.visit(url + "#robot=nobody")
	b.sees("#notice", "no robot called nobody")
}

func TestAJointMissionHasOneRowWhichNamesBothRobots(t *testing.T) {
	folder := folderWith(t, "hall.yaml", longHall+"limit: 5s\n"+
		"missions: [{name: meeting, robot: cy, task: {all: [{robot: bo, goto: east}, {goto: west}]}}]")
	run(folder, "sim", "hall.yaml", "--record", "run.milou")
	url, _ := serve(t, folder, "replay", "run.milou", "--listen", "0", "--at", "4")
	open(t, url).hasOneRow("meeting", "by cy with bo")
}

// crowd returns a scenario of ten robots and 200 deliveries, on a floor of 24 rooms.
func crowd() string {
	var walls, places, robots, missions strings.Builder
	room := func(i int) string {
		return fmt.Sprint([]string{"ward", "laboratory", "pharmacy", "linen-store"}[i%4], "-", i%24/4+1)
	}
	for i := range 24 {
		x, side := i/2*4, i%2
		fmt.Fprintf(&walls, ", [%d, %d, %[1]d, %[3]d], [%[1]d, %[4]d, %[5]d, %[4]d]",
			x, 9*side, 5+9*side, 5+4*side, x+2)
		fmt.Fprintf(&places, "    %s: {at: [%d, %d]}\n", room(i), x+2, 2+10*side)
	}
	for i, name := range strings.Fields("ada bo cyrus dora emil farida gus hana ivo josephine") {
		fmt.Fprintf(&robots, "  - {name: %s, model: turtlebot4, start: [%d, 7, 0], capacity: 2}\n", name, 3+4*i)
	}
	for i := range 200 {
		fmt.Fprintf(&missions, "  - {name: parcel %d, importance: %d, deadline: %dm, job: deliver, "+
			"with: {from: %s, to: %s, item: the linen}}\n", i, i%3, 20+i, room(i), room(i+7))
	}
	return fmt.Sprintf("starts: 2027-03-26 09:00\nsite:\n"+
		"  walls: [[0, 0, 48, 0], [48, 0, 48, 14], [48, 14, 0, 14], [0, 14, 0, 0]%s]\n"+
		"  places:\n%srobots:\n%smissions:\n%s", &walls, &places, &robots, &missions)
}

func TestEachViewWithTenRobotsAnd200Missions(t *testing.T) {
	folder := folderWith(t, "crowd.yaml", crowd())
	url, end := serve(t, folder, "sim", "crowd.yaml", "--console", "--listen", "0", "--record", "run.milou")
	b := open(t, url+"#robot=josephine")
	b.await(`document.querySelectorAll("#desires li").length === 200`)
	b.sees("#state", "for parcel")
	b.pause()
	b.picture("crowd")

	b.phone()
	b.await(`document.getElementById("go").getBoundingClientRect().bottom < innerHeight`)
	labelsKeepApart(b)

	b.visit(url + "order?place=pharmacy-2")
	b.sees("#pending li", "parcel")
	end()

	url, _ = serve(t, folder, "replay", "run.milou", "--listen", "0")
	b.visit(url)
	b.click("#log button", "goto")
	b.sees("#desires li", "parcel")
	b.picture("crowd-replay")
}

// labelsKeepApart zooms in until the map has room for each label that is in sight.
func labelsKeepApart(b browser) {
	b.focus("#map")
	b.press("---")
	for range 9 {
		b.settle()
		if faults := value[[]string](b, "[...overlappingLabels()]"); len(faults) > 0 {
			b.Error(faults)
		}
		b.press("+")
	}
	b.await(`document.querySelector("#map text:not(.crowded)")`)
}
