package mapchanges_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/store/mapchanges"
	"github.com/milou-robot/milou/msgs"
)

var (
	ward      = &site.Site{Walls: []geom.Segment{{To: geom.Point{X: 9}}}}
	lobby     = &site.Site{Walls: []geom.Segment{{To: geom.Point{Y: 4}}}}
	fromTopic = &site.Site{AwaitsMap: true}
)

func added(digest string, indices ...int32) msgs.MapChanges {
	return msgs.MapChanges{MapDigest: digest, CellSize: 0.1, Added: indices}
}

// keep opens a store, and closes it with the last changes of a run. It returns what the run was given.
func keep(t *testing.T, folder string, s *site.Site, last msgs.MapChanges) msgs.MapChanges {
	t.Helper()
	store, err := mapchanges.Open(folder, s)
	if err != nil {
		t.Fatal(err)
	}
	store.Follow(local.New(zap.NewNop()).Port("navigator"))
	if err := store.Close(last); err != nil {
		t.Fatal(err)
	}
	return store.Before
}

func expect(t *testing.T, got, want msgs.MapChanges) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

// The file in testdata is never to be changed: every later release must read it.
func TestFormat1IsReadWhole(t *testing.T) {
	got, err := mapchanges.Read("testdata", "00c0ffee00c0ffee")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, got, msgs.MapChanges{
		MapDigest: "00c0ffee00c0ffee", CellSize: 0.1, Gone: []int32{12, -3, 13, -3}, Added: []int32{40, 7},
	})
}

func TestAStartWithAnotherMapNeitherUsesNorHarmsTheChanges(t *testing.T) {
	folder, learned := filepath.Join(t.TempDir(), "new"), added(ward.MapDigest(), 1, 2)
	keep(t, folder, ward, learned)

	expect(t, keep(t, folder, lobby, added(lobby.MapDigest(), 3, 4)), msgs.MapChanges{})
	expect(t, keep(t, folder, &site.Site{Walls: ward.Walls, FixedMap: true}, added(ward.MapDigest())),
		msgs.MapChanges{})
	expect(t, keep(t, folder, ward, learned), learned)
}

func TestChangesThatHaveBeenUndoneAreForgotten(t *testing.T) {
	folder, none := t.TempDir(), added(ward.MapDigest())
	keep(t, folder, ward, added(ward.MapDigest(), 1, 2))
	keep(t, folder, ward, none)
	expect(t, keep(t, folder, ward, none), none)
}

func TestAMapFromTheTopicGetsTheLatestChangesAndOverwritesNoOthers(t *testing.T) {
	folder, latest := t.TempDir(), added(lobby.MapDigest(), 3, 4)
	keep(t, folder, ward, added(ward.MapDigest(), 1, 2))
	wardFile := mapchanges.Path(folder, ward.MapDigest())
	before, _ := os.ReadFile(wardFile)
	if err := os.Chtimes(wardFile, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	keep(t, folder, lobby, latest)

	expect(t, keep(t, folder, fromTopic, added(ward.MapDigest())), latest)
	expect(t, keep(t, folder, fromTopic, added(ward.MapDigest(), 5, 6)), latest)

	aside, _ := filepath.Glob(wardFile + ".*")
	if len(aside) != 1 {
		t.Fatalf("the files set aside are %v", aside)
	}
	if kept, _ := os.ReadFile(aside[0]); string(kept) != string(before) {
		t.Errorf("the file set aside holds %s", kept)
	}
}

func TestPublishedChangesAreWrittenDuringTheRunAndAGrowingMapLeavesFewFiles(t *testing.T) {
	folder := t.TempDir()
	keep(t, folder, ward, added(ward.MapDigest(), 1, 2))
	store, _ := mapchanges.Open(folder, fromTopic)
	b := local.New(zap.NewNop())
	store.Follow(b.Port("navigator"))
	publish := msgs.MapChangesTopic.Publisher(b.Port("navigator"))

	var last msgs.MapChanges
	for i := range 9 {
		last = added(fmt.Sprint("draft", i), 1, 2)
		publish(last)
		b.RunUntil(time.Duration(i+1) * time.Second)
		for began := time.Now(); ; time.Sleep(time.Millisecond) {
			if got, _ := mapchanges.Read(folder, last.MapDigest); len(got.Added) > 0 {
				break
			}
			if time.Since(began) > time.Minute {
				t.Fatal("the changes are never written")
			}
		}
	}

	err := store.Close(last)
	digests, _ := mapchanges.Digests(folder)
	if err != nil || len(digests) != 5 || !slices.Contains(digests, ward.MapDigest()) {
		t.Errorf("the folder has %v, and the error is %v", digests, err)
	}
}

func TestTheLargestChangesAreReadBack(t *testing.T) {
	folder, full := t.TempDir(), slices.Repeat([]int32{-99_999_999}, 2*mapchanges.MaxCells)
	largest := msgs.MapChanges{MapDigest: ward.MapDigest(), CellSize: 0.1, Gone: full, Added: full}
	keep(t, folder, ward, largest)
	if got := keep(t, folder, ward, largest); !slices.Equal(got.Gone, full) || !slices.Equal(got.Added, full) {
		t.Error("the lists differ")
	}
}

func TestAFileThatCannotBeTrustedIsRefusedAndLeftAlone(t *testing.T) {
	head := `{"version": 1, "map_digest": "` + ward.MapDigest() + `", `
	tooMany := strings.Repeat("0,0,", mapchanges.MaxCells) + "0,0"

	for _, c := range [][2]string{
		{"", "damaged"},
		{head + `"gone": [1,`, "damaged"},
		{`{"version": 2, "gone": "packed"}`, "format 2"},
		{`{"version": 1, "map_digest": "abc", "cell_size": 0.1}`, "another map"},
		{head + `"cell_size": 0}`, "cell size"},
		{head + `"cell_size": 0.1, "gone": [1]}`, "half a cell"},
		{head + `"cell_size": 0.1, "added": [0, 2000000000]}`, `cell 1 of its list "added"`},
		{head + `"cell_size": 0.1, "gone": [` + tooMany + `]}`, "limit of 200000 cells"},
	} {
		folder := t.TempDir()
		path := mapchanges.Path(folder, ward.MapDigest())
		if err := os.WriteFile(path, []byte(c[0]), 0o600); err != nil {
			t.Fatal(err)
		}

		_, err := mapchanges.Open(folder, ward)
		left, _ := os.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), c[1]) || !strings.Contains(err.Error(), path) ||
			string(left) != c[0] {
			t.Errorf("for %.80s got %v", c[0], err)
		}
	}
}
