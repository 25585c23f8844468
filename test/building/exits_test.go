package building_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/sim"
)

func TestARobotThatCannotGetOutRidesBackAndFreesTheLift(t *testing.T) {
	r := play(t, tower+alone+toWard+`give_up_after: 60s
world: {obstacles: [{circle: [5.7, 2.5, 0.45], floor: first}]}`)
	r.blames("lift east has no way out on floor first")
	if r.says("leaves lift east on ground"); r.Succeeded() {
		t.Errorf("%+v", r.Missions)
	}
}

func TestAOneWayLandingDoesNotKeepARobotInTheCabin(t *testing.T) {
	ruled := strings.Replace(tower, "      places: {store", "      zones:\n"+
		"        in: {polygon: [[4.5, 0], [6, 0], [6, 5], [4.5, 5]], one_way: 0}\n      places: {store", 1)
	s := read(t, ruled+alone+"missions: [{task: {goto: ward}, changes: [{at: 5.5, cancel: true}]}]")
	playWith(t, s, run.Options{Until: 30 * time.Second}).says("enters lift east", "leaves lift east on ground")
}

func TestARobotThatClearsALandingKeepsOutOfAClosedZone(t *testing.T) {
	ruled := strings.Replace(tower, "    first: {walls: *hall,", "    first: {walls: *hall,"+
		" zones: {wet: {polygon: [[0, 0], [4.4, 0], [4.4, 5], [0, 5]]}},", 1)
	r := play(t, ruled+alone+toWard+"limit: 60s\nworld: {events: [{at: 10s, closure: wet}]}")
	inside := func(at sim.Truth) bool { return at.Level() == 1 && positionOf(at).X < 4.4 }
	if slices.ContainsFunc(r.truths, inside) {
		t.Error("it enters the zone")
	}
}

func TestARobotThatStartsInTheDoorwayIsNotLeftBehind(t *testing.T) {
	play(t, tower+"robots: [{model: jackal, start: [6.05, 2.5, 0], floor: ground}]\n"+toWard).achieves(15, 45)
}

func TestALiftThatIsTooNarrowIsNotCalledFull(t *testing.T) {
	narrow := strings.NewReplacer("1.9", "2.35", "3.1", "2.65").Replace(tower)
	r := play(t, narrow+alone+toWard)
	if !strings.Contains(r.Missions[0].Reason, "wide enough for the robot") || r.Time > 20 {
		t.Errorf("%+v", r.Missions)
	}
}

func TestNothingMayStayInACabin(t *testing.T) {
	site := strings.Replace(tower, "desk: {at: [3, 1]}", "desk: {at: [7, 2.5]}", 1)
	for _, use := range []string{
		"  parking: [desk]\n" + alone + toWard, alone + "missions: [task: {goto: desk}]",
		alone + toWard + "maintain: {battery: {dock: desk, driving: 1h, charging: 1h}}",
	} {
		_, err := load.Parse("tower.yaml", []byte(site+use))
		if err == nil || !strings.Contains(err.Error(), "where no robot may stay") {
			t.Errorf("%s: %v", use, err)
		}
	}
}

func TestAMapMayEndAtTheDoorOfALift(t *testing.T) {
	const width, height = 62, 52 // cells of 0.1 m

	pixels := bytes.Repeat([]byte{254}, width*height)
	for i := range pixels {
		if x, y := i%width, i/width; x == 0 || y == 0 || x >= width-2 || y == height-1 {
			pixels[i] = 0
		}
	}
	t.Chdir(t.TempDir())
	if err := errors.Join(
		os.WriteFile("hall.pgm", append(fmt.Appendf(nil, "P5 %d %d 255\n", width, height), pixels...), 0o600),
		os.WriteFile("hall.yaml", []byte("{image: hall.pgm, resolution: 0.1, origin: [0, 0, 0],"+
			" occupied_thresh: 0.65, free_thresh: 0.196}"), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	play(t, `
site:
  floors: {ground: {map: hall.yaml}, first: {map: hall.yaml, places: {ward: {at: [4, 1]}}}}
  lifts:
    east: {stops: {ground: &stop {cabin: [7, 2.5], door: {from: [6.1, 1.9], to: [6.1, 3.1]}}, first: *stop}}
`+alone+toWard).achieves(15, 40)
}

func TestARobotInTheDoorwayLeavesThoughAPersonHoldsTheLift(t *testing.T) {
	play(t, tower+"robots: [{model: jackal, start: [6.1, 2.5, 180deg], floor: ground}]\n"+
		"missions: [task: {goto: store}]\nworld: {lifts: {east: {people: 10ms}}}").achieves(2, 40)
}

// A narrow shaft stands free in this hall, so a robot can be beside the cabin.
const atrium = `
site:
  floors:
    ground:
      walls: &hall [[0, 0, 9, 0], [9, 0, 9, 7], [9, 7, 0, 7], [0, 7, 0, 0],
        [4, 3, 7, 3], [7, 3, 7, 4.2], [7, 4.2, 4, 4.2]]
    first: {walls: *hall, places: {ward: {at: [1, 1]}}}
  lifts:
    east: {stops: {ground: &stop {cabin: [5.5, 3.6], door: {from: [4, 3], to: [4, 4.2]}}, first: *stop}}
`

func TestARobotBesideTheShaftIsNotInTheLift(t *testing.T) {
	const beside = "robots: [{model: jackal, start: [5.5, 2.5, 180deg], floor: ground}]\n"
	play(t, atrium+beside+toWard).achieves(15, 60)
}
