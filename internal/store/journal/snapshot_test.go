package journal_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/milou-robot/milou/internal/store/journal"
)

const ring = 400 // entries, of a page each

// turn returns the changes of a write. Each moves a count on, and replaces one entry of a ring.
func turn(n int) entries {
	count := []byte(strconv.Itoa(n))
	return entries{"count": count, fmt.Sprint(n % ring): append(bytes.Repeat([]byte{' '}, 3000), count...)}
}

// expectWhole checks that a folder's journal is as one write left it, and returns the write's count.
func expectWhole(t *testing.T, folder string) int {
	t.Helper()
	j, got := open(t, folder)
	must(t, j.Close())
	count, err := strconv.Atoi(string(got["count"]))
	must(t, err)
	for n := count - ring + 1; n <= count; n++ {
		if key := fmt.Sprint(n % ring); !bytes.Equal(got[key], turn(n)[key]) {
			t.Fatalf("the copy of write %d lacks write %d", count, n)
		}
	}
	return count
}

func filled(t *testing.T, folder string) *journal.Journal {
	j, _ := open(t, folder)
	all := entries{}
	for n := range ring {
		maps.Copy(all, turn(n))
	}
	must(t, j.Write(all))
	return j
}

func TestACopyUnderConstantWritesIsWholeAndHasAllThatWasAcknowledged(t *testing.T) {
	folder := t.TempDir()
	j := filled(t, folder)
	ctx, stop := context.WithCancel(t.Context())
	var acknowledged atomic.Int64
	var writing, copying sync.WaitGroup
	writing.Go(func() {
		for n := ring; ctx.Err() == nil; n++ {
			if err := j.Write(turn(n)); err != nil {
				t.Error(err)
			}
			acknowledged.Store(int64(n))
		}
	})

	for range 2 { // copiers that do not know of each other
		copying.Go(func() {
			for range 10 {
				to, before := t.TempDir(), acknowledged.Load()
				if err := journal.Copy(ctx, folder, to); err != nil {
					t.Error(err)
				} else if count := expectWhole(t, to); int64(count) < before {
					t.Errorf("the copy has write %d, and %d was made before it", count, before)
				}
			}
		})
	}
	copying.Wait()
	stop()
	writing.Wait()
}

func TestACopierThatStopsAfterItsRequestHoldsUpNoWrite(t *testing.T) {
	folder, to := t.TempDir(), t.TempDir()
	j := filled(t, folder)
	must(t, os.WriteFile(filepath.Join(folder, "journal.db.draft-wanted"), nil, 0o600))
	for n := ring; n < ring+5; n++ {
		must(t, j.Write(turn(n)))
	}
	must(t, j.Close())

	must(t, os.Rename(filepath.Join(folder, "journal.db.draft-copy"), filepath.Join(to, journal.FileName)))
	if copied, own := expectWhole(t, to), expectWhole(t, folder); copied != ring || own != ring+4 {
		t.Errorf("the answer has write %d, and the journal %d", copied, own)
	}
}
