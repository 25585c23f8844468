package atomicfile

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

const (
	// draftInfix follows a file's name in that of its temporary file.
	draftInfix = ".draft-"

	// abandonedAfter is the age at which no other process can still be writing a temporary file.
	abandonedAfter = time.Minute
)

var (
	draftName = regexp.MustCompile(regexp.QuoteMeta(draftInfix) + `[A-Z2-7]{8}$`)

	written sync.Map // the paths that this process has written
)

// IsDraft reports whether a name is that of one of Write's temporary files.
func IsDraft(name string) bool { return draftName.MatchString(name) }

// removeDrafts removes what crashes have left of earlier writes, when a process first writes a file. A draft
// that stays does no harm, and the next process tries again.
func removeDrafts(path string) {
	if _, again := written.LoadOrStore(path, true); again {
		return
	}
	folder := filepath.Dir(path)
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if !IsDraft(file.Name()) || !strings.HasPrefix(file.Name(), filepath.Base(path)+draftInfix) {
			continue
		}
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()).Abs() > abandonedAfter {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}
