package recording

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

// maxUnpacked limits the size of an unpacked chunk, in bytes. It is far above what a writer makes.
const maxUnpacked = 64 * chunkBytes

// Contents summarises a recording.
type Contents struct {
	Header
	Messages int
	Length   time.Duration
	CutOff   bool // the file stops before its end mark
}

// Read passes each message of a recording to visit. A cut-off end is no error:
// all that came before it is read.
func Read(in io.Reader, visit func(Entry)) (Contents, error) { return read(in, &Index{}, visit) }

// readHeader reads the magic text and the header. It also returns a decoder of the items that follow.
func readHeader(in io.Reader) (header Header, _ *cbor.Decoder, _ error) {
	opening := make([]byte, len(magic))
	if _, err := io.ReadFull(in, opening); err != nil || string(opening) != magic {
		return header, nil, ErrNotRecording
	}

	items := cbor.NewDecoder(in)
	if err := items.Decode(&header); err != nil {
		return header, nil, fmt.Errorf("the recording's header is damaged: %w", err)
	}
	if header.Version < 1 || header.Version > Version {
		return header, nil, fmt.Errorf("the recording is of version %d, and this Milou reads up to %d;"+
			" use a newer one", header.Version, Version)
	}
	return header, items, nil
}

// read does the work of Read, and fills in an index as it goes.
func read(in io.Reader, index *Index, visit func(Entry)) (Contents, error) {
	header, items, err := readHeader(in)
	contents := Contents{Header: header}
	if err != nil {
		return contents, err
	}

	for {
		var c chunk
		offset := int64(len(magic) + items.NumBytesRead())
		err := items.Decode(&c)
		contents.CutOff = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if contents.CutOff || err == nil && len(c.Data) == 0 {
			return contents, nil
		}

		if err == nil {
			index.begin(offset, c.First)
			err = c.unpack(func(entry Entry) {
				index.add(&entry)
				contents.Messages++
				contents.Length = entry.Time
				visit(entry)
			})
		}
		if err != nil {
			return contents, fmt.Errorf("the recording is damaged after %v: %w", contents.Length, err)
		}
	}
}

func unpack(data []byte, maxBytes int64) ([]byte, error) {
	unpacker, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(unpacker, maxBytes))
}

func (c chunk) unpack(visit func(Entry)) error {
	entries, err := unpack(c.Data, maxUnpacked)
	for err == nil && len(entries) > 0 {
		var entry Entry
		if entries, err = Long.UnmarshalFirst(entries, &entry); err == nil {
			visit(entry)
		}
	}
	return err
}
