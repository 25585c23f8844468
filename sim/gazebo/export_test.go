package gazebo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/sim/gazebo"
)

// export returns the text of the files that a scenario is exported as.
func export(t *testing.T, siteWalls, world string) (string, error) {
	t.Helper()
	file, err := load.Parse("s.yaml", []byte("site: {bounds: [0, 0, 9, 9], walls: "+siteWalls+"}\n"+
		"robots: [{model: turtlebot4, start: [1, 1, 0]}]\nworld: {"+world+"}"))
	if err != nil {
		t.Fatal(err)
	}

	folder := t.TempDir()
	names, err := gazebo.Export(file.Scenario, folder, 1)
	var all strings.Builder
	for _, name := range names {
		text, _ := os.ReadFile(filepath.Join(folder, name))
		all.Write(text)
	}
	return all.String(), err
}

func TestTheExportedWorldHasTheTrueWalls(t *testing.T) {
	got, err := export(t, "[[3, 0, 3, 9]]", "walls: [[7, 0, 7, 9]]")
	want, _ := export(t, "[[7, 0, 7, 9]]", "")
	if err != nil || got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestWheelSpinIsRefused(t *testing.T) {
	_, err := export(t, "[]", "events: [{at: 1s, spin: 1s}]")
	if err == nil || !strings.Contains(err.Error(), "spin") {
		t.Errorf("got %v", err)
	}
}
