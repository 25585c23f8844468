package backup_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/store/backup"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/store/journal"
	"github.com/milou-robot/milou/internal/store/lastpose"
	"github.com/milou-robot/milou/internal/store/latch"
	"github.com/milou-robot/milou/nodes/navigator"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openJournal(folder string) (*journal.Journal, int) {
	j, entries, err := journal.Open(folder)
	count, _ := strconv.Atoi(string(entries["count"]))
	return must(j, err), count
}

func write(folder string, names ...string) {
	for _, name := range names {
		path := filepath.Join(folder, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		must(0, os.WriteFile(path, []byte(name), 0o644))
	}
}

// listing returns the files below a folder. It fails the test for any that others may read.
func listing(t *testing.T, folder string) string {
	var names []string
	must(0, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if !entry.IsDir() {
			names = append(names, must(filepath.Rel(folder, path)))
		}
		if mode := must(entry.Info()).Mode(); mode&0o077 != 0 {
			t.Error(path, "has the mode", mode)
		}
		return err
	}))
	return strings.Join(names, " ")
}

func TestNoStoreOfABusyServiceIsCopiedAheadOfWhatItRestsOn(t *testing.T) {
	state := t.TempDir()
	j, _ := openJournal(filepath.Join(state, "ann")) // its name comes before the history's
	log := must(eventlog.Open(state, eventlog.Retention{}))
	cursors := []string{"history/tracker.json", "webhooks.json"}
	turn := func(n int) { // as a service does: the journal, then the history, then who has followed that
		count := []byte(strconv.Itoa(n))
		must(0, j.Write(map[string][]byte{"count": count}))
		must(0, log.Append([]v1.Event{{Type: v1.MissionOrdered, At: time.Unix(int64(n)*20_000, 0)}}))
		for _, name := range cursors {
			must(0, atomicfile.Write(filepath.Join(state, name), count))
		}
	}
	turn(1)
	ctx, stop := context.WithCancel(t.Context())
	var service sync.WaitGroup
	service.Go(func() {
		for n := 2; ctx.Err() == nil; n++ {
			turn(n)
		}
	})
	defer func() { stop(); service.Wait(); _, _ = j.Close(), log.Close() }()

	for range 4 {
		to := must(backup.Make(ctx, state, filepath.Join(t.TempDir(), "copy"), false)).Folder
		copied, written := openJournal(filepath.Join(to, "ann"))
		restored := must(eventlog.Open(to, eventlog.Retention{}))
		events := int(restored.Last() - restored.First() + 1)
		for _, name := range cursors {
			followed := must(strconv.Atoi(string(must(os.ReadFile(filepath.Join(to, name))))))
			if followed > events || events > written {
				t.Errorf("%s is at %d, the history at %d, and the journal at %d", name, followed, events, written)
			}
		}

		must(0, restored.Append([]v1.Event{{Type: v1.ServiceStarted}}))
		if restored.Last() <= log.Last() {
			t.Errorf("the copy gives the number %d again", restored.Last())
		}
		_, _ = copied.Close(), restored.Close()
	}
}

func TestACopyIsPrivateAndHasAllButLocksAndDrafts(t *testing.T) {
	state, elsewhere := t.TempDir(), t.TempDir()
	j, _ := openJournal(state)
	must(0, j.Close())
	write(state, "tokens.json", "tokens.json.lock", "pose.json.draft-ABCD2345",
		"journal.db.draft-copy", "new/thing")
	write(state, "history/lock", "history/events-1.jsonl")
	write(elsewhere, "1.milou")
	must(0, os.Symlink(elsewhere, filepath.Join(state, "recordings")))
	must(0, os.Symlink(state, filepath.Join(state, "new", "loop")))

	const want = "emergency-stop history/events-1.jsonl history/restored journal.db new/thing tokens.json"
	for recordings, want := range map[bool]string{
		false: want, true: strings.Replace(want, "tokens", "recordings/1.milou tokens", 1),
	} {
		made := must(backup.Make(t.Context(), state, filepath.Join(t.TempDir(), "copy")+"/", recordings))
		if got := listing(t, made.Folder); got != want || made.Journals != 1 {
			t.Errorf("%+v has %s", made, got)
		}
	}
}

// stop is an emergency stop.
type stop bool

func (s *stop) Latch()        { *s = true }
func (s *stop) Latched() bool { return bool(*s) }

func TestARestoredRobotHasItsStopLatched(t *testing.T) {
	state := t.TempDir()
	port := local.New(zap.NewNop()).Port("robot")
	pose := must(lastpose.Open(state))
	pose.Follow(port, func() (navigator.LastPose, bool) { return navigator.LastPose{}, true })
	must(0, pose.Close())

	to := must(backup.Make(t.Context(), state, filepath.Join(t.TempDir(), "copy"), false)).Folder
	for folder, want := range map[string]stop{state: false, to: true} {
		kept, got := must(latch.Open(folder)), stop(false)
		kept.Follow(port, &got)
		must(0, kept.Close())
		if got != want {
			t.Errorf("the stop of %s is latched: %v", folder, got)
		}
	}
}

func TestABackupThatFailsLeavesNothing(t *testing.T) {
	state, damaged, place := t.TempDir(), t.TempDir(), t.TempDir()
	write(state, "tokens.json")
	write(damaged, "tokens.json", "journal.db")
	to := filepath.Join(place, "copy")
	interrupted, stop := context.WithCancel(t.Context())
	stop()

	for _, c := range []struct {
		ctx             context.Context
		state, to, want string
	}{
		{t.Context(), damaged, to, "journal.db gives no sound copy"},
		{interrupted, state, to, "no backup is made"},
		{t.Context(), t.TempDir(), to, "is empty"},
		{t.Context(), to, to, "cannot open it"},
		{t.Context(), state, place, "exists"},
		{t.Context(), state, filepath.Join(state, "copy"), "within the state folder"},
		{t.Context(), state, filepath.Join(to, "deeper"), "cannot write"},
	} {
		_, err := backup.Make(c.ctx, c.state, c.to, false)
		left := must(os.ReadDir(place))
		if err == nil || !strings.Contains(err.Error(), c.want) || len(left) > 0 {
			t.Errorf("in place of %q: %v, and %v is left", c.want, err, left)
		}
	}
}
