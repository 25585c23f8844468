// Package durable writes small files that must outlast a power cut.
package durable

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/milou-robot/milou/internal/files/atomicfile"
)

// Write replaces a file's contents, and returns once the new name is on the disk too.
func Write(path string, contents []byte) error {
	if err := atomicfile.Write(path, contents); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// SyncFolder makes it durable that files have been added to a folder, renamed or removed.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
