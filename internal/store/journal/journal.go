// Package journal is a key-value store in one file, whose writes outlast a crash or a power cut. It
// refuses a file that it cannot trust, and leaves the file as it is. It knows nothing of what the
// values hold.
package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// Version is the format version that this program writes, and the newest that it reads.
// An older journal takes this version with its first write.
const Version = 2

const (
	// FileName is the name of a journal in its folder.
	FileName = "journal.db"

	// lockTimeout is how long Open waits for another process, which may be ending, to release the file.
	lockTimeout = time.Second
)

// Journal is an open journal, which no other process can open. One goroutine at
// a time may use it.
type Journal struct {
	path string
	db   *bolt.DB
	file fs.FileInfo // the file's identity and size after the last write

	answering sync.Mutex // held while a copy is being written
}

// Open returns the journal in a folder, with all its entries. It makes the folder
// and the journal if they are absent.
func Open(folder string) (*Journal, map[string][]byte, error) {
	j := &Journal{path: filepath.Join(folder, FileName)}
	entries, err := j.open()
	if err != nil {
		return nil, nil, j.explain(err)
	}
	return j, entries, nil
}

func (j *Journal) open() (entries map[string][]byte, err error) {
	if _, err = os.Lstat(j.path); errors.Is(err, fs.ErrNotExist) {
		err = create(j.path)
	}
	if err != nil {
		return nil, err
	}
	if err := inspect(j.path); err != nil {
		return nil, err
	}

	if j.db, err = bolt.Open(j.path, 0o600, &bolt.Options{Timeout: lockTimeout}); err != nil {
		return nil, err
	}
	entries, err = j.Entries() // another process may have written since inspect
	if err == nil {
		err = j.seal() // the last run may have died half way through a write
	}
	if err != nil {
		return nil, errors.Join(err, j.db.Close())
	}

	removeDrafts(j.path)
	return entries, nil
}

// Entries reads all the entries. It may be called during a Write.
func (j *Journal) Entries() (entries map[string][]byte, err error) {
	err = j.db.View(func(tx *bolt.Tx) (err error) {
		entries, err = read(tx)
		return err
	})
	return entries, err
}

// explain adds the journal's path and a remedy to an error from open.
func (j *Journal) explain(err error) error {
	var version newerError
	var damage damageError
	var refusal syscall.Errno
	var path *fs.PathError

	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("journal %s is locked by another process; stop that one, or use another folder", j.path)
	case errors.Is(err, errForeign):
		return fmt.Errorf("%s is a database, but not a journal of Milou's; move it away, or use another folder",
			j.path)
	case errors.As(err, &version):
		return fmt.Errorf("journal %s has format version %d, and this milou reads up to %d;"+
			" run a newer milou, or move the file away to start afresh", j.path, int(version), Version)
	case errors.As(err, &damage):
		return fmt.Errorf("journal %s is damaged: %w; restore a copy, or move the file away to start afresh",
			j.path, damage)
	case errors.As(err, &refusal) && !errors.As(err, &path):
		return fmt.Errorf("cannot lock or map journal %s: %w; the file is left as it is. Use a folder on a local"+
			" disk, and check that there is memory to spare", j.path, err)
	default:
		return fmt.Errorf("cannot open journal %s: %w; use a folder that can be written to", j.path, err)
	}
}

// Path returns the path of the journal's file.
func (j *Journal) Path() string { return j.path }

// Write makes all the changes or none, and blocks until they are on the disk. A
// nil value deletes its key. A key has from 1 to 32,768 bytes.
func (j *Journal) Write(changes map[string][]byte) error {
	if len(changes) == 0 {
		return nil
	}

	// bbolt would go on writing to a file that has been removed, and crash on a file that has shrunk.
	if now, err := os.Stat(j.path); err != nil || !os.SameFile(now, j.file) || now.Size() < j.file.Size() {
		return fmt.Errorf("journal %s was removed, replaced or cut short while in use; put it back, and restart",
			j.path)
	}

	if err := j.db.Update(func(tx *bolt.Tx) error { return applyChanges(tx, changes) }); err != nil {
		return fmt.Errorf("cannot write to journal %s: %w; check that its disk is sound and has room",
			j.path, err)
	}

	// The changes are on the disk, and a restart would find them. So the write has not failed, even if the seal
	// does. The next write or Open then seals them, or reports the fault.
	_ = j.seal()
	j.answerCopier()
	return nil
}

func applyChanges(tx *bolt.Tx, changes map[string][]byte) error {
	about, entries := tx.Bucket(aboutBucket), tx.Bucket(entriesBucket)
	sum := checksum(about.Get(checksumKey))

	// Unless the keys are sorted, bbolt takes quadratic time over a large batch.
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		key, value := []byte(name), changes[name]
		sum.toggle(key, entries.Get(key))
		sum.toggle(key, value)

		var err error
		if value == nil {
			err = entries.Delete(key)
		} else {
			err = entries.Put(key, value)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(about.Put(checksumKey, sum[:]), about.Put(versionKey, []byte(strconv.Itoa(Version))),
		stamp(tx))
}

// seal commits an extra transaction. bbolt has two meta pages, and silently falls back on the older if
// the newer is damaged. After seal, both pages lead to the same entries.
func (j *Journal) seal() error {
	sealErr := j.db.Update(stamp)
	file, err := os.Stat(j.path)
	if err == nil {
		j.file = file
	}
	return errors.Join(sealErr, err)
}

// Close closes the file, so that another process can open it.
func (j *Journal) Close() error {
	j.answering.Lock()
	defer j.answering.Unlock()
	return j.db.Close()
}
