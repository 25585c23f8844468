package run_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/view/trace"
	"github.com/milou-robot/milou/msgs"
)

// playMasked plays the ring with the given masks, which all use one image. Its cells are 2.5 m wide.
// The two cells over the middle of the ring's lower side have the value 40, or 100 if the mode makes
// them occupied.
func playMasked(t *testing.T, masks, mode string) played {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{
		"m.pgm":  "P2 4 2 255 255 255 255 255  255 153 153 255",
		"m.yaml": "{image: m.pgm, resolution: 2.5, origin: [0, 0, 0], negate: 0, free_thresh: 0, " + mode + "}",
		"s.yaml": strings.NewReplacer("MODEL", "p3dx", "site:", "site:\n  masks: "+masks,
			"[2, 0.8, 0]", "[1, 0.8, 0]", "[8, 0.8]", "[9, 0.8]").Replace(ring),
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	file, err := load.Read(filepath.Join(folder, "s.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	r := play(t, file.Scenario, 1)
	r.expectSuccess(t)
	return r
}

func underMask(s trace.Sample) bool { return s.Pose.X > 2.5 && s.Pose.X < 7.5 && s.Pose.Y < 2.5 }

func TestAKeepOutMaskIsKeptOutOf(t *testing.T) {
	t.Parallel()
	if r := playMasked(t, "{keepout: m.yaml}", "occupied_thresh: 0.3"); r.ever(underMask) {
		t.Error("it drives through")
	}
}

func TestASpeedMaskHoldsFromItsVeryEdge(t *testing.T) {
	t.Parallel()
	for masks, limit := range map[string]float64{
		"{speed: m.yaml}": 0.6 * 0.7,
		"{speed: {mask: m.yaml, type: absolute, base: 0.1, multiplier: 0.005}}": 0.3,
	} {
		r := playMasked(t, masks, "occupied_thresh: 1, mode: scale")
		fastest := map[bool]float64{}
		for i, s := range r.samples[1:] {
			speed := s.Pose.Distance(r.samples[i].Pose.Point) / msgs.Cycle.Seconds()
			fastest[underMask(s)] = max(fastest[underMask(s)], speed)
		}
		if fastest[true] > limit+0.005 || fastest[true] < 0.8*limit || fastest[false] < limit+0.1 {
			t.Errorf("with %s it reaches %.2f m/s under the mask, and %.2f elsewhere", masks, fastest[true],
				fastest[false])
		}
	}
}

func TestACrawlThatTheSiteDemandsIsNotTakenForBeingStuck(t *testing.T) {
	t.Parallel()
	r := playMasked(t, "{speed: {mask: m.yaml, type: percent, base: 4, multiplier: 0}}",
		"mode: scale, occupied_thresh: 1")
	if r.uses("escape") || r.uses("manoeuvre") || r.ever(func(s trace.Sample) bool {
		return s.Status.Cause == msgs.CauseStuck || s.Status.Cause == msgs.CauseObstacle
	}) {
		t.Error("it takes itself to be stuck")
	}
}
