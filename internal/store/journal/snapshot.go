package journal

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A journal is copied without its lock, in either of two ways.
//
// bbolt writes a transaction only to pages that the last one does not use, and then to a meta page. So the
// bytes that are read while the meta pages stay the same hold the last transaction whole.
//
// A busy journal may never rest for that long. The copier then leaves an empty file as a request. The owner
// removes that after its next write, reads the journal before any other write can start, and leaves the bytes
// in a file as its answer. It waits for nothing that the copier does.
const (
	requestName = draftPrefix + "wanted"
	answerName  = draftPrefix + "copy"

	// metaBytes covers both meta pages, at the greatest size of a page.
	metaBytes = 2 * 64 << 10

	// The offsets in a meta page of the size of a page, and of the transaction's id.
	pageSizeAt, transactionAt = 24, 64

	pollPeriod = 10 * time.Millisecond
)

// Copy writes the journal of one folder, as it was at some moment of the call, into another folder. The
// journal may be open in any process. The copy is checked, and is on the disk.
func Copy(ctx context.Context, from, to string) error {
	source := filepath.Join(from, FileName)
	contents, err := snapshot(ctx, source)
	if err != nil {
		return fmt.Errorf("cannot copy journal %s: %w", source, err)
	}

	j := &Journal{path: filepath.Join(to, FileName)}
	if err := os.WriteFile(j.path, contents, 0o600); err != nil {
		return err
	}
	if _, err := j.open(); err != nil { // this checks every page and entry, and syncs the file
		return fmt.Errorf("journal %s gives no sound copy: %w", source, err)
	}
	return j.Close()
}

func snapshot(ctx context.Context, path string) ([]byte, error) {
	contents, atRest, err := readAtRest(path)
	if atRest || err != nil {
		return contents, err
	}

	request, answer := sibling(path, requestName), sibling(path, answerName)
	defer func() { _ = errors.Join(os.Remove(request), os.Remove(answer)) }() // or the next Open removes them
	for since := transaction(contents); !atRest && err == nil; contents, atRest, err = readAtRest(path) {
		// A copier that cannot write here must wait for the journal to rest.
		if file, err := os.OpenFile(request, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			file.Close()
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pollPeriod):
		}
		// An answer to an earlier request may be too old.
		if copied, err := os.ReadFile(answer); err == nil && transaction(copied) >= since {
			return copied, nil
		}
	}
	return contents, err
}

func sibling(path, name string) string { return filepath.Join(filepath.Dir(path), name) }

// readAtRest reads a journal's file, and reports whether no transaction ended meanwhile.
func readAtRest(path string) (contents []byte, atRest bool, _ error) {
	before, err := readMetas(path)
	if err != nil {
		return nil, false, err
	}
	if contents, err = os.ReadFile(path); err != nil {
		return nil, false, err
	}
	after, err := readMetas(path)
	return contents, bytes.Equal(before, after), err
}

func readMetas(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, metaBytes))
}

// transaction returns the id of the last transaction in a journal's file, or 0 if it has none.
func transaction(file []byte) (id uint64) {
	if len(file) < transactionAt {
		return 0
	}
	for _, meta := range []uint64{0, uint64(native.Uint32(file[pageSizeAt:]))} {
		if meta+transactionAt+8 <= uint64(len(file)) {
			id = max(id, native.Uint64(file[meta+transactionAt:]))
		}
	}
	return id
}

// answerCopier answers any request for a copy. No write may start until it returns. It reads from the
// system's cache, and leaves the slow part to another goroutine.
func (j *Journal) answerCopier() {
	request := sibling(j.path, requestName)
	if _, err := os.Lstat(request); errors.Is(err, fs.ErrNotExist) || !j.answering.TryLock() {
		return
	}
	contents, err := os.ReadFile(j.path)
	if errors.Join(err, os.Remove(request)) != nil {
		j.answering.Unlock()
		return
	}

	go func() { // if this fails, the copier asks again
		defer j.answering.Unlock()
		draft := sibling(j.path, draftPrefix+rand.Text())
		if os.WriteFile(draft, contents, 0o600) != nil || os.Rename(draft, sibling(j.path, answerName)) != nil {
			_ = os.Remove(draft)
		}
	}()
}
