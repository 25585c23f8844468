//go:build browser

package browser_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
	"github.com/milou-robot/milou/msgs"
)

// block lists a rectangle of cells, as msgs.MapChanges does.
func block(left, bottom, width, height int32) (indices []int32) {
	for i := range width * height {
		indices = append(indices, left+i%width, bottom+i/width)
	}
	return indices
}

// recordChanges writes a recording of the factory in which the map changes after 30 s.
func recordChanges(t *testing.T, path string) {
	file, err := load.Read("../../examples/factory.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var recorded bytes.Buffer
	s := file.Scenario
	recorder := replay.NewRecorder(&recorded, telemetry.NewScene("factory.yaml", s.Site, s.Robots()), 1)

	see := func(at time.Duration, topic bus.Endpoint, body any) {
		recorder.See(local.Message{
			Time: at, From: "navigator", Endpoint: topic, Kind: local.Publication, Body: body,
		})
	}
	status := msgs.NavigatorStatus{Pose: msgs.PlanarPose(1, 1, 0), Adequacy: 1}
	see(0, bus.Endpoint(msgs.StatusTopic), status)
	see(30*time.Second, bus.Endpoint(msgs.MapChangesTopic),
		msgs.MapChanges{CellSize: 0.1, Gone: block(119, 40, 2, 15), Added: block(40, 50, 12, 6)})
	see(time.Minute, bus.Endpoint(msgs.StatusTopic), status)

	if recorder.Close() != nil || os.WriteFile(path, recorded.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the recording")
	}
}

func TestTheLearnedMapIsShownFromItsTimeOnInAReplayAndAReport(t *testing.T) {
	folder := t.TempDir()
	recordChanges(t, filepath.Join(folder, "run.milou"))
	run(folder, "replay", "run.milou", "--export", "report.html")
	url, _ := serve(t, folder, "replay", "run.milou", "--listen", "0")
	b := open(t, "about:blank")

	for _, address := range []string{url, "file://" + filepath.Join(folder, "report.html")} {
		b.visit(address)
		b.sees("#clock", "/ 1:00")
		b.enter("#scrub", "40")
		b.sees("#learned", "gone")
		b.await(`document.querySelector("#map .gone").getBBox().height == 15 &&
			document.querySelector("#map .added").getBBox().width == 12`)
		b.picture("learned")

		b.enter("#scrub", "20")
		b.await(`document.getElementById("learned").hidden && !document.querySelector("#map .added")`)
	}
}
