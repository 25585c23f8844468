package telemetry_test

import (
	"bytes"
	"image/png"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

func TestASimulatedSceneShowsWallsThatAreGoneOrNew(t *testing.T) {
	file, err := load.Parse("s.yaml", []byte(`
site: {bounds: [0, 0, 6, 4], walls: [[0, 0, 6, 0], [2, 1, 2, 3]]}
world: {walls: [[6, 0, 0, 0], [4, 1, 4, 3]]}
robots: [{model: turtlebot4, start: [1, 1, 0]}]`))
	if err != nil {
		t.Fatal(err)
	}

	scene := telemetry.NewSimulatedScene("s", file.Scenario)
	if len(scene.Walls) != 1 || len(scene.Layers) != 1 {
		t.Fatalf("the scene has the walls %v and %d layers", scene.Walls, len(scene.Layers))
	}
	picture, err := png.Decode(bytes.NewReader(scene.Layers[0].PNG))
	if err != nil {
		t.Fatal(err)
	}

	// The layer is cropped to the two walls.
	last := picture.Bounds().Dx() - 1
	_, _, _, between := picture.At(last/2, 5).RGBA()
	if gone, added := picture.At(0, 5), picture.At(last, 5); gone == added || between != 0 {
		t.Errorf("the wall that is gone is %v, the new one %v, and the floor has alpha %d", gone, added, between)
	}
}
