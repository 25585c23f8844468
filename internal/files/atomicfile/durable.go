package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
)

// WriteDurably is like Write, and also waits until a power cut could not bring the old contents back.
func WriteDurably(path string, contents []byte) error {
	if err := Write(path, contents); err != nil || runtime.GOOS == "windows" { // it cannot sync a folder
		return err
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(target))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
