package journal

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	bolt "go.etcd.io/bbolt"
)

// draftPrefix begins the name of a journal that is being made or copied.
const draftPrefix = FileName + ".draft-"

// IsDraft reports whether a file's name is that of a journal that is being made or copied.
func IsDraft(name string) bool { return strings.HasPrefix(name, draftPrefix) }

// create makes an empty journal. It is written under a temporary name, and gets its path only once it
// is complete.
func create(path string) error {
	folder := filepath.Dir(path)
	if err := makeFolder(folder); err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, draftPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }() // if this fails, the next Open removes it

	if err := draft.Close(); err != nil {
		return err
	}
	db, err := bolt.Open(draft.Name(), 0o600, nil)
	if err != nil {
		return err
	}
	if err := errors.Join(db.Update(initialise), db.Close()); err != nil {
		return err
	}

	if err := publishDraft(draft.Name(), path); err != nil {
		return err
	}
	return syncFolder(folder)
}

// publishDraft gives a draft the journal's path, unless another process has created the journal first.
func publishDraft(draft, path string) error {
	if os.Link(draft, path) == nil {
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	return os.Rename(draft, path) // FAT has no links
}

// makeFolder is like os.MkdirAll, but syncs each new folder's entry to the disk.
func makeFolder(folder string) error {
	parent := filepath.Dir(folder)
	if _, err := os.Stat(folder); err == nil || parent == folder {
		return err
	}

	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	return syncFolder(parent)
}

func syncFolder(folder string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot sync a folder
	}
	file, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// removeDrafts tidies up after processes that died in create or Copy. A draft that stays does no harm.
func removeDrafts(path string) {
	folder := filepath.Dir(path)
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if IsDraft(file.Name()) {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}
