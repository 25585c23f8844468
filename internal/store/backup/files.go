package backup

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/store/journal"
)

// stage says when a file is copied. A file is copied before those that it rests on, so that it is not ahead
// of them: a cursor or a checkpoint counts the history's events, and those tell of the journal's missions.
type stage int

const (
	never      stage = iota
	smallFiles       // they are replaced atomically
	histories        // they only grow, and the log cuts off a write that is not whole
	journals
	recordingFiles
)

const (
	segmentSuffix   = ".jsonl"
	recordingSuffix = ".milou"
)

func stageOf(name string) stage {
	switch base := filepath.Base(name); {
	case base == "lock" || strings.HasSuffix(base, ".lock") || atomicfile.IsDraft(base) ||
		journal.IsDraft(base):
		return never
	case base == journal.FileName:
		return journals
	case strings.HasSuffix(base, recordingSuffix):
		return recordingFiles
	case strings.HasSuffix(base, segmentSuffix) && filepath.Base(filepath.Dir(name)) == eventlog.Folder:
		return histories
	default:
		return smallFiles
	}
}

// walk visits the regular files below a folder of the root, in the order of their names. It follows symbolic
// links as the stores do, but not into a folder that it is within.
func walk(root, folder string, within []fs.FileInfo, visit func(name string) error) error {
	entries, err := os.ReadDir(filepath.Join(root, folder))
	self, statErr := os.Stat(filepath.Join(root, folder))
	if err != nil || statErr != nil {
		return cmp.Or(err, statErr)
	}
	if slices.ContainsFunc(within, func(above fs.FileInfo) bool { return os.SameFile(above, self) }) {
		return nil
	}

	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		info, err := os.Stat(filepath.Join(root, name))
		switch {
		case errors.Is(err, fs.ErrNotExist) && entry.Type() != fs.ModeSymlink, entry.Name() == "lost+found":
			continue
		case err == nil && info.IsDir():
			err = walk(root, name, append(within, self), visit)
		case err == nil && info.Mode().IsRegular():
			err = visit(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// errGone is the error for a file that its store has deleted since it was listed.
var errGone = errors.New("it is gone")

// copyFile copies a file to the disk, and reads the copy back.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return errGone
	}
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}

	read, written := sha256.New(), sha256.New()
	size, err := io.Copy(out, io.TeeReader(in, read))
	if err = cmp.Or(err, out.Sync()); err == nil {
		_, err = io.Copy(written, io.NewSectionReader(out, 0, size))
	}
	if err == nil && !bytes.Equal(read.Sum(nil), written.Sum(nil)) {
		err = fmt.Errorf("the copy of %s does not read back as it was written; check the disk", from)
	}
	return cmp.Or(err, out.Close())
}
