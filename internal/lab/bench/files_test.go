package bench

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// npy is a NumPy file of the cells (15, 0) and (15, 2).
var npy = "\x93NUMPY\x01\x00\x3c\x00{'descr': '<i8', 'fortran_order': False, 'shape': (2, 2), }\n" +
	strings.Join([]string{"\x0f", "\x00", "\x0f", "\x02", ""}, strings.Repeat("\x00", 7))

const sdf = `<sdf><world><model name="ground"/><model name="a"><pose>-1 6 0 0 0 0</pose>
<link><collision><geometry><cylinder><radius>0.075</radius></cylinder></geometry></collision></link>
</model></world></sdf>`

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestABARNWorldIsReadAndScoredByTheChallengesRules(t *testing.T) {
	worlds, err := readBarn(folderWith(t,
		map[string]string{"world_7.world": sdf, "path_files/path_7.npy": npy}))
	if err != nil {
		t.Fatal(err)
	}
	want := math.Hypot(0.075, 2.075) + 0.3 + math.Hypot(0.075, 7.625)
	if w := worlds[0]; w.number != 7 || len(w.cylinders) != 1 || math.Abs(w.reference-want) > 1e-9 {
		t.Errorf("got %+v", w)
	}

	for took, want := range map[float64]float64{6: 0.5, 20: 0.25, 90: 0.125} {
		if got := (&barnRun{&journey{arrived: true}, 5, took}).score(); got != want {
			t.Errorf("%g s scores %g", took, got)
		}
	}
	if got := (&barnRun{&journey{}, 5, 6}).score(); got != 0 {
		t.Errorf("a failure scores %g", got)
	}
}

func TestBadDataIsRefusedByName(t *testing.T) {
	barn := func(folder string) error { _, err := readBarn(folder); return err }
	log := func(folder string) error { _, err := readCarmen(filepath.Join(folder, "a.log")); return err }
	tracks := func(folder string) error { _, err := readTracks(filepath.Join(folder, "a.txt")); return err }

	for _, c := range []struct {
		read  func(string) error
		files map[string]string
		want  string
	}{
		{barn, nil, "it has no world_N.world"},
		{barn, map[string]string{"world_7.world": sdf}, "path_7.npy is missing"},
		{barn, map[string]string{"world_7.world": sdf[:90]}, "world_7.world: it is not SDF"},
		{barn, map[string]string{"world_7.world": sdf, "path_files/path_7.npy": npy[:80]}, "not a NumPy list"},
		{log, map[string]string{"a.log": "ODOM 1 2 3\nFLASER 3 1 1 1 0 0\n"}, "a.log:2:"},
		{tracks, map[string]string{"a.txt": "1 1 0 0 0\n"}, "a.txt:1: it has 5 columns"},
		{tracks, map[string]string{"a.txt": "9 1 0 0 0 0 0 0\n1 1 0 0 0 0 0 0\n"}, "a.txt:2: person 1 goes back"},
		{tracks, map[string]string{"a.txt": "1 1 0 0 0 0 0 0\r\n"}, "nobody in it has two positions"},
		{log, map[string]string{"a.log": "FLASER 2 1 1 0 0 0\r\n"}, "fewer than 2 FLASER lines"},
	} {
		if err := c.read(folderWith(t, c.files)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTheROCAgreesWithAWorkedExample(t *testing.T) {
	// Of the four pairs of a bad errand and a good one, the bad one has the higher score in three.
	var trials []*detectorTrial
	for score, bad := range map[float64]bool{0.9: true, 0.6: false, 0.5: true, 0.1: false} {
		peaks := []peak{{at: 4, score: score}}
		trials = append(trials, &detectorTrial{estimate: 10, bad: bad, peaks: [][]peak{peaks, peaks}})
	}

	curve := (&Report{}).addROC("", trials)[0]
	if curve.Area != 0.75 || curve.Warnings[0]+curve.Warnings[1] != 11 {
		t.Errorf("got %+v", curve)
	}
}
