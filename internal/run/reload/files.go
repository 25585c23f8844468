package reload

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
)

// Files is the files that a site was read from, as they then were.
type Files struct {
	paths []string

	// Digest is a hash of their contents.
	Digest string
}

// FilesAt returns the files at some paths, as they are now.
func FilesAt(paths []string) Files {
	hash := sha256.New()
	for _, path := range paths {
		if file, err := os.Open(path); err == nil { // the loader reports any that cannot be read
			_, _ = io.Copy(hash, file)
			_ = file.Close()
		}
		hash.Write([]byte{0})
	}
	return Files{paths, hex.EncodeToString(hash.Sum(nil)[:8])}
}

// Reread calls read if any of the files has changed. That returns the paths of the files that it has read.
func (f Files) Reread(read func() (paths []string, _ error)) (_ Files, changed bool, _ error) {
	before := FilesAt(f.paths)
	if before.Digest == f.Digest {
		return f, false, nil
	}
	paths, err := read()
	if err != nil {
		return f, false, err
	}
	after := FilesAt(paths)
	if FilesAt(f.paths).Digest != before.Digest {
		return f, false, errors.New("a file changed while it was being read; try again")
	}
	return after, true, nil
}
