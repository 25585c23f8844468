package replay_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

const ride = `
site: ../../proof/testdata/tower.yaml
robots: [{model: turtlebot4, start: [6, 2, 0]}]
missions: [{name: up, task: {goto: {at: [6, 2], floor: middle}}}]
world:
  obstacles: [{circle: [1, 1, 0.2], floor: top}]
  events: [{at: 0s, lift: express, is: fire}]
`

func TestAReplayKnowsEachFloorAndEveryLift(t *testing.T) {
	file, err := load.Parse("s.yaml", []byte(ride))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	recorder := replay.NewRecorder(&out, telemetry.NewSimulatedScene("s.yaml", file.Scenario), 1)
	options := run.Options{Seed: 1, Watched: true, Observers: []func(local.Message){recorder.See}}
	if _, err = run.Run(file.Scenario, options); err != nil || recorder.Close() != nil {
		t.Fatal(err)
	}

	played := open(t, out.Bytes())
	scene := played.Scene
	if len(scene.Floors) != 3 || len(scene.On("top").Walls) == 0 || len(scene.Lifts) != 2 {
		t.Fatalf("the scene is %s", encode(scene))
	}
	var frame telemetry.Frame
	rode := false
	for at := time.Second; at < played.Length; at += 1100 * time.Millisecond {
		frame, err = played.Frame(at)
		if err != nil || len(frame.Lifts) != 2 || frame.Lifts[1].Service != "fire" {
			t.Fatalf("at %v: %v, with lifts %+v", at, err, frame.Lifts)
		}
		rode = rode || frame.Robots[0].Lift == "main" && frame.Lifts[0].Holder != ""
	}
	if r := frame.Robots[0]; !rode || r.Floor != "middle" || r.TrueFloor != "middle" ||
		frame.World.Obstacles[0].Floor != "top" {
		t.Errorf("it rode: %t, and ends on %s, truly %s, with %+v", rode, r.Floor, r.TrueFloor, frame.World)
	}
}
