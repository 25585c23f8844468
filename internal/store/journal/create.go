package journal

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	bolt "go.etcd.io/bbolt"
)

// draftPrefix begins the name of a journal that is being made.
const draftPrefix = fileName + ".draft-"

// create makes an empty journal, which gets its name only once it is whole.
func create(path string) error {
	folder := filepath.Dir(path)
	if err := makeFolder(folder); err != nil {
		return err
	}
	draft, err := os.CreateTemp(folder, draftPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }() // or else the next Open does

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

	if err := name(draft.Name(), path); err != nil {
		return err
	}
	return syncFolder(folder)
}

// name gives a draft its path, unless another process has been quicker.
func name(draft, path string) error {
	if os.Link(draft, path) == nil {
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	return os.Rename(draft, path) // FAT has no links
}

// makeFolder is os.MkdirAll, with each new name put on the disk.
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
		return nil // it cannot
	}
	file, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// removeDrafts tidies up after processes that died in create. A draft that stays does no harm.
func removeDrafts(path string) {
	folder := filepath.Dir(path)
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), draftPrefix) {
			_ = os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}
