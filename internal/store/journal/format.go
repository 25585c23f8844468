package journal

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// A journal is a bbolt database with two buckets. Every format version must keep aboutBucket and its
// versionKey.
var (
	aboutBucket   = []byte("milou journal")
	versionKey    = []byte("version") // in decimal
	checksumKey   = []byte("checksum")
	stampKey      = []byte("transaction")
	entriesBucket = []byte("entries")
)

// The reasons to refuse a file.
type (
	damageError string
	newerError  int
)

var errForeign = errors.New("it is not a journal")

func (e damageError) Error() string { return string(e) }

func (e newerError) Error() string { return fmt.Sprint("it has version ", int(e)) }

// checksum is the exclusive or of the entries' SHA-256 hashes, so updating it costs the same however
// many entries there are.
type checksum [sha256.Size]byte

// toggle adds an entry to the checksum, or takes it out again. A nil value stands for no entry.
func (c *checksum) toggle(key, value []byte) {
	if value != nil {
		hash := sha256.New()
		hash.Write(binary.BigEndian.AppendUint32(nil, uint32(len(key))))
		hash.Write(key)
		hash.Write(value)
		subtle.XORBytes(c[:], c[:], hash.Sum(nil))
	}
}

// initialise makes an empty database a journal.
func initialise(tx *bolt.Tx) error {
	about, err := tx.CreateBucket(aboutBucket)
	if err != nil {
		return err
	}
	_, err = tx.CreateBucket(entriesBucket)
	return errors.Join(err, stamp(tx),
		about.Put(versionKey, []byte(strconv.Itoa(Version))), about.Put(checksumKey, new(checksum)[:]))
}

// stamp stores the transaction's id beside the checksum. Without it a stale page, whose entries match
// its own checksum, could pass for the latest.
func stamp(tx *bolt.Tx) error {
	return tx.Bucket(aboutBucket).Put(stampKey, []byte(strconv.Itoa(tx.ID())))
}

// inspect opens a file read-only, and returns an error if it cannot be trusted as a journal.
func inspect(path string) error {
	switch file, err := os.Stat(path); {
	case err != nil:
		return err
	case !file.Mode().IsRegular():
		return damageError("it is not a plain file")
	case file.Size() == 0:
		return damageError("it is empty")
	}

	var system syscall.Errno
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockTimeout})
	if errors.Is(err, bolterrors.ErrTimeout) || errors.As(err, &system) {
		return err
	}
	if err != nil {
		return damageError("it does not begin as a journal does (" + err.Error() + ")")
	}

	err = db.View(func(tx *bolt.Tx) error {
		file, err := os.ReadFile(path)
		if err == nil {
			err = checkPages(file, db.Info().PageSize, tx.ID())
		}
		if err == nil {
			_, err = read(tx)
		}
		return err
	})
	return errors.Join(err, db.Close())
}

// read returns the entries, after checking the version, the checksum and the stamp.
func read(tx *bolt.Tx) (map[string][]byte, error) {
	about, bucket := tx.Bucket(aboutBucket), tx.Bucket(entriesBucket)
	if about == nil {
		return nil, errForeign
	}

	switch version, err := strconv.Atoi(string(about.Get(versionKey))); {
	case err != nil || version < 1:
		return nil, damageError("its version cannot be read")
	case version > Version:
		return nil, newerError(version)
	case bucket == nil:
		return nil, damageError("its entries are missing")
	}

	var sum checksum
	entries, cursor := map[string][]byte{}, bucket.Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		entries[string(key)] = bytes.Clone(value)
		sum.toggle(key, value)
	}
	if !bytes.Equal(sum[:], about.Get(checksumKey)) {
		return nil, damageError("its entries do not match their checksum")
	}
	if string(about.Get(stampKey)) != strconv.Itoa(tx.ID()) {
		return nil, damageError("a write to it was lost, or made by another program")
	}
	return entries, nil
}
