package missions_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/run"
	"github.com/milou-robot/milou/internal/store/journal"
	"github.com/milou-robot/milou/internal/store/missions"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAJournalOfVersion1Resumes(t *testing.T) {
	folder := t.TempDir()
	packed := must(os.Open("testdata/version-1.db.gz"))
	defer packed.Close()
	unpacked := must(io.ReadAll(must(gzip.NewReader(packed))))
	if err := os.WriteFile(filepath.Join(folder, "journal.db"), unpacked, 0o600); err != nil {
		t.Fatal(err)
	}

	s := must(load.Read("testdata/version-1.yaml")).Scenario
	s.Limit = time.Hour
	result := must(run.Run(s, run.Options{State: folder}))

	over, laden, rounds := result.Missions[0], result.Missions[1], result.Missions[2]
	if !result.Succeeded() || !over.Earlier || laden.Finished > 50 || rounds.Rounds != 2 ||
		rounds.Finished > 125 {
		t.Errorf("%+v", result.Missions)
	}
}

func TestAJournalWithAStrangeEntryIsRefused(t *testing.T) {
	folder := t.TempDir()
	j, _, err := journal.Open(folder)
	if err != nil || j.Write(map[string][]byte{"goal/m": {0xff}}) != nil || j.Close() != nil {
		t.Fatal("cannot make the journal", err)
	}

	if _, err := missions.Open(folder, nil); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Error(err)
	}
}
