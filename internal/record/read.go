package record

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// ErrNotRecording is the error for a file of some other kind.
var ErrNotRecording = errors.New("not a Milou recording")

// mostUnpacked bounds a chunk, far above what a writer makes.
const mostUnpacked = 64 * chunkBytes

// Contents sums a recording up.
type Contents struct {
	Header
	Messages int
	Length   time.Duration
	CutOff   bool // it stops short of its end mark
}

// Read passes each message of a recording to visit. A cut-off end is no error:
// all that came before it is read.
func Read(in io.Reader, visit func(Entry)) (Contents, error) {
	var contents Contents

	opening := make([]byte, len(magic))
	if _, err := io.ReadFull(in, opening); err != nil || string(opening) != magic {
		return contents, ErrNotRecording
	}

	items := cbor.NewDecoder(in)
	if err := items.Decode(&contents.Header); err != nil {
		return contents, fmt.Errorf("the recording's header is damaged: %w", err)
	}
	if contents.Version < 1 || contents.Version > Version {
		return contents, fmt.Errorf(
			"the recording is of version %d, and this Milou reads up to %d; use a newer one",
			contents.Version,
			Version,
		)
	}

	for {
		var c chunk
		err := items.Decode(&c)
		contents.CutOff = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if contents.CutOff || err == nil && len(c.Data) == 0 {
			return contents, nil
		}

		if err == nil {
			err = c.unpack(func(entry Entry) {
				contents.Messages, contents.Length = contents.Messages+1, entry.Time
				visit(entry)
			})
		}
		if err != nil {
			return contents, fmt.Errorf("the recording is damaged after %v: %w", contents.Length, err)
		}
	}
}

func (c chunk) unpack(visit func(Entry)) error {
	unpacker, err := zlib.NewReader(bytes.NewReader(c.Data))
	if err != nil {
		return err
	}
	entries, err := io.ReadAll(io.LimitReader(unpacker, mostUnpacked))

	for err == nil && len(entries) > 0 {
		var entry Entry
		if entries, err = cbor.UnmarshalFirst(entries, &entry); err == nil {
			visit(entry)
		}
	}
	return err
}
