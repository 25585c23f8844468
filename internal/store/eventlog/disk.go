package eventlog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Open returns the log in a state folder, which no other process can then open. It makes the log if there is
// none.
func Open(state string, keep Retention) (*Log, error) {
	l := &Log{
		folder: filepath.Join(state, Folder), grown: make(chan struct{}),
		keep: Retention{cmp.Or(keep.Days, DefaultDays), cmp.Or(keep.Bytes, DefaultBytes)},
	}
	if err := l.open(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the history in %s: %w", l.folder, err), l.Close())
	}
	return l, nil
}

func (l *Log) open() (err error) {
	if err := os.MkdirAll(l.folder, 0o700); err != nil {
		return err
	}
	l.lock = flock.New(filepath.Join(l.folder, "lock"))
	if locked, err := l.lock.TryLock(); !locked {
		return cmp.Or(err, errors.New("another process has it open; stop that one, or use another folder"))
	}
	if l.segments, err = list(l.folder); err != nil {
		return err
	}

	damaged, err := l.recover()
	if err != nil {
		return err
	}
	last := l.Last()
	_, err = os.Stat(filepath.Join(l.folder, RestoredMark))
	restored := err == nil
	l.next = last + 1
	if last == 0 || damaged || restored {
		l.next = firstNumber(last)
	}
	return nil
}

// recover reads the last segment, and cuts off what a crash has left of a write. It reports whether whole
// batches are damaged. Their numbers may have been given out.
func (l *Log) recover() (damaged bool, _ error) {
	if len(l.segments) == 0 {
		return false, nil
	}
	last := &l.segments[len(l.segments)-1]
	path := last.path(l.folder)
	text, err := os.ReadFile(path)
	if err != nil {
		return false, err
	}

	text = whole(text)
	if len(text) == 0 {
		l.segments = l.segments[:len(l.segments)-1]
		return false, os.Remove(path)
	}
	last.entries, last.bytes = decode(text), int64(len(text))
	sound := 0
	for _, entry := range last.entries {
		sound += len(entry.JSON)
	}
	return sound != len(text)-bytes.Count(text, []byte("\n")), os.Truncate(path, last.bytes)
}

// write adds a batch to a segment's file. If that fails, the file is left as it was.
func (l *Log) write(s *segment, batch []byte) (err error) {
	if l.folder == "" {
		return nil
	}
	if l.file == nil {
		if l.file, err = os.OpenFile(s.path(l.folder), os.O_WRONLY|os.O_CREATE, 0o600); err != nil {
			return err
		}
	}

	_, err = l.file.WriteAt(batch, s.bytes)
	err = cmp.Or(err, l.file.Sync())
	if err == nil && s.bytes == 0 {
		err = l.settleFolder()
	}
	if err != nil {
		_ = l.file.Truncate(s.bytes) // the next write covers the same place, with the same numbers
		l.closeFile()
	}
	if err != nil && s.bytes == 0 {
		_ = os.Remove(s.path(l.folder))
	}
	return err
}

// settleFolder makes a new segment's name durable. The numbers of a restored log have then moved on.
func (l *Log) settleFolder() error {
	if err := os.Remove(filepath.Join(l.folder, RestoredMark)); !errors.Is(err, fs.ErrNotExist) && err != nil {
		return err
	}
	folder, err := os.Open(l.folder)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (l *Log) closeFile() {
	if l.file != nil {
		_ = l.file.Close() // every write has been synced
		l.file = nil
	}
}

// Close lets another process open the log.
func (l *Log) Close() error {
	l.closeFile()
	if l.lock == nil {
		return nil
	}
	return l.lock.Close()
}
