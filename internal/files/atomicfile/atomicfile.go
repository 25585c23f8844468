// Package atomicfile replaces a file atomically, so that a crash leaves either the old contents or the new.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Write replaces a file's contents, by renaming a temporary file over it. It keeps the file's
// permissions, and any symbolic link that leads to it.
func Write(path string, contents []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	removeDrafts(path)
	out, err := os.OpenFile(path+draftInfix+rand.Text()[:8], os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}

	_, err = out.Write(contents)
	if old, statErr := os.Stat(path); statErr == nil {
		err = errors.Join(err, out.Chmod(old.Mode().Perm()))
	}
	if err = errors.Join(err, out.Sync(), out.Close()); err == nil {
		err = os.Rename(out.Name(), path)
	}
	if err != nil {
		_ = os.Remove(out.Name()) // the first error is the one to report
	}
	return err
}
