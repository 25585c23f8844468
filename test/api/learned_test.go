package api_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/store/mapchanges"
)

const (
	room = "# A room.\r\nbounds: [0, 0, 8, 4]\r\n" +
		"walls: [[0, 0, 8, 0], [8, 0, 8, 4], [8, 4, 0, 4], [0, 4, 0, 0]]\r\n" +
		"places: {Ward: {at: [7, 1]}, Nook: {at: [4.3, 3.3]}}\r\n"
	inRoom = "site: room.yaml\nrobots: [{model: turtlebot4, start: [1, 1, 0]}]\n" +
		"world: {obstacles: [{polygon: [[4, 3], [4.6, 3], [4.6, 3.6], [4, 3.6]]}]}\n"
)

// startWithCupboard starts a robot that has learned of a cupboard in an earlier run.
func startWithCupboard(t *testing.T, site string) (r *robot, folder string, learned v1.Learned) {
	folder, state := t.TempDir(), t.TempDir()
	path := filepath.Join(folder, "day.yaml")
	must(t, os.WriteFile(filepath.Join(folder, "room.yaml"), []byte(site), 0o600))
	must(t, os.WriteFile(path, []byte(inRoom), 0o600))
	file, err := load.Read(path)
	must(t, err)

	var cells []int
	for i := range 36 {
		cells = append(cells, 40+i%6, 30+i/6)
	}
	digest := file.Scenario.Site.MapDigest()
	stored, _ := json.Marshal(map[string]any{"version": 1, "map_digest": digest, "cell_size": 0.1,
		"added": cells})
	must(t, os.WriteFile(mapchanges.Path(state, digest), stored, 0o600))

	r = start(t, setup{path: path, full: true, config: kept(state)})
	r.until("the changes", func() bool { return len(get[v1.Overview](r, "overview").Learned) > 0 })
	return r, folder, get[v1.Overview](r, "overview").Learned[0]
}

func TestWhatIsLearnedIsAcceptedIntoTheSitesMap(t *testing.T) {
	t.Parallel()
	r, folder, learned := startWithCupboard(t, strings.Replace(room, ", Nook: {at: [4.3, 3.3]}", "", 1))
	r.expect("GET learned/"+learned.ID, "", 200, `"cell_size":0.1`)
	r.expect("POST learned/other/accept", "", 404, "learned more")
	r.expect("POST learned/"+learned.ID+"/accept", "", 200, "the site's map is now room.learned-")

	file, err := load.Read(filepath.Join(folder, "day.yaml"))
	must(t, err)
	s := file.Scenario.Site
	text, _ := os.ReadFile(filepath.Join(folder, "room.yaml"))
	if learned.Added != 0.36 || s.Map.StateAt(geom.Point{X: 4.3, Y: 3.3}) != grid.Occupied ||
		len(s.Walls) != 4 ||
		!strings.HasPrefix(string(text), "# A room.\r\n") {
		t.Errorf("after %+v, the site is\n%s", learned, text)
	}
	if o := get[v1.Overview](r, "overview"); len(o.Learned) > 0 {
		t.Errorf("it still has %+v", o.Learned)
	}
	if frame := r.expect("GET /api/frame", "", 200); strings.Contains(frame, `"learned"`) {
		t.Error("the robot's page still draws the changes")
	}

	r.expect("PUT missions/m", `{"task": {"goto": "Ward"}}`, 201)
	if m := r.await("m", (*v1.Mission).Ended); m.Status != "achieved" || !r.end().Succeeded() {
		t.Errorf("got %+v", m)
	}
}

func TestAMapThatCannotBeTakenLeavesTheFilesAsTheyWere(t *testing.T) {
	t.Parallel()
	r, folder, learned := startWithCupboard(t, room)
	path, accept := filepath.Join(folder, "room.yaml"), "POST learned/"+learned.ID+"/accept"
	expectFiles := func(site string) {
		t.Helper()
		text, _ := os.ReadFile(path)
		if all, _ := os.ReadDir(folder); len(all) != 2 || string(text) != site {
			t.Errorf("the folder has %v, and the site is\n%s", all, text)
		}
	}

	r.expect("PUT missions/m", `{"task": {"goto": "Nook"}, "release": "5000h"}`, 201)
	r.expect(accept, "", 409, "the map stays as it was", "Nook")
	expectFiles(room)

	edited := strings.Replace(room, "walls: [", "walls: [[2, 2, 2, 4], ", 1)
	must(t, os.WriteFile(path, []byte(edited), 0o600))
	r.expect(accept, "", 409, "other walls by now")
	expectFiles(edited)
}
