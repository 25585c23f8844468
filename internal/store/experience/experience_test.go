package experience_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/store/experience"
	"github.com/milou-robot/milou/msgs"
)

var (
	hall    = &site.Site{Bounds: geom.Box{Max: geom.Point{X: 20, Y: 12}}}
	learned = msgs.Experience{
		Doors:     []msgs.DoorHabit{{Name: `"front" <door>`, ShutFor: 312.5, Reopenings: 3}},
		SlowSpots: []msgs.SlowSpot{{X: -4.25, Y: 7, Delay: 12.75, Passages: 2}},
	}
)

// The file in testdata is never to be changed: every later release must read it.
func TestFormat1IsReadWhole(t *testing.T) {
	store, err := experience.Open("testdata", hall)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(learned, store.Before); diff != "" {
		t.Error(diff)
	}
}

func TestAFileFromWhenUnexploredGreyWasFloorStillOpens(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"site.yaml": "map: m.yaml",
		"m.yaml":    "{image: m.pgm, resolution: 4, origin: [0, 0, 0], occupied_thresh: 0.65, free_thresh: 0.25}",
		"m.pgm":     "P2 5 3 255  205 205 205 205 205  205 254 254 0 205  205 205 205 205 205",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	file, err := load.Read(filepath.Join(folder, "site.yaml"))
	if err != nil || file.Site.Bounds == hall.Bounds {
		t.Fatal("the grey border should shrink the hall's bounds:", err)
	}

	file.Site.Reserve = &site.Reserve{}
	for _, s := range []*site.Site{file.Site, file.Site.WithDock("dock")} {
		if store, err := experience.Open("testdata", s); err != nil || !cmp.Equal(store.Before, learned) {
			t.Errorf("got %+v, %v", store, err)
		}
	}
}

func TestWhatIsKeptIsReadBackForThatSiteAlone(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	store, _ := experience.Open(folder, hall)
	store.Follow(local.New(zap.NewNop()).Port("navigator"))
	if err := store.Close(learned); err != nil {
		t.Fatal(err)
	}

	for s, want := range map[*site.Site]msgs.Experience{hall: learned, {}: {}} {
		if store, err := experience.Open(folder, s); err != nil || !cmp.Equal(store.Before, want) {
			t.Errorf("got %+v, %v", store, err)
		}
	}
}

func TestAFileThatCannotBeTrustedIsRefusedAndLeftAlone(t *testing.T) {
	pinned, _ := filepath.Glob("testdata/*.json")
	for text, want := range map[string]string{
		`{"version": 1, "doo`: "damaged",
		`{"version": 2}`:      "format 2",
		`{"version": 1, "doors": [{"name": "a", "shut_for": -1}]}`: `door "a"`,
		`{"version": 1, "slow_spots": [{"x": 1e300}]}`:             "slow spot 1",
	} {
		path := filepath.Join(t.TempDir(), filepath.Base(pinned[0]))
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}

		_, err := experience.Open(filepath.Dir(path), hall)
		if left, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), path) || string(left) != text {
			t.Errorf("for %s got %v", text, err)
		}
	}
}
