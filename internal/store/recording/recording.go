// Package recording keeps every message of a run in a file, and reads it back.
//
// A recording is a sequence of CBOR items: a Header, and then chunks. Each
// chunk holds a second of messages, compressed with a checksum. So a file that
// is cut off loses only its last second, and a reader can skip by time without
// unpacking. After the end mark comes an index, by which a reader can go straight to any time.
// The package knows no message type.
package recording

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"path"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus/local"
)

// Version is the format version that this program writes, and the newest that it reads.
const Version = 1

// magic opens a recording: the CBOR text "milou recording".
const magic = "\x6fmilou recording"

const (
	chunkSpan  = time.Second
	chunkBytes = 1 << 20 // a chunk ends early once it holds this much, before compression
)

// Header identifies the run that was recorded.
type Header struct {
	Version  int    `cbor:"version"`
	Scenario string `cbor:"scenario"`
	Seed     uint64 `cbor:"seed"`
	Part     *Part  `cbor:"part,omitempty"` // set in a file of a rolling recording
}

// Part places one file of a rolling recording in time. Such a file holds only what a replay shows.
type Part struct {
	Origin    time.Duration `cbor:"origin"`    // the bus's clock at its start
	Began     int64         `cbor:"began"`     // the time of day at its start, in ms since 1970
	Offset    int           `cbor:"offset"`    // of the site's time zone, in seconds east of UTC
	Continues bool          `cbor:"continues"` // nothing was lost between the file before and this one
	Scene     uint32        `cbor:"scene"`     // a checksum of the site and the robots
	Robots    []string      `cbor:"robots"`
}

// Start returns the time of day at which the part begins, in the site's time zone.
func (p *Part) Start() time.Time { return time.UnixMilli(p.Began).In(time.FixedZone("", p.Offset)) }

// chunk holds the compressed messages of a span of time. A chunk with no data is the recording's end mark.
type chunk struct {
	_           struct{} `cbor:",toarray"`
	First, Last time.Duration
	Data        []byte
}

// Entry is one recorded message. Body is a map from the names of the message's
// fields to their values.
type Entry struct {
	_        struct{} `cbor:",toarray"`
	Time     time.Duration
	From     string // the sending node; in a team, "robot/node"
	Name     string
	Type     string
	Kind     local.Kind
	Exchange uint64
	Body     cbor.RawMessage
}

// Writer makes a recording.
type Writer struct {
	out     *counter
	index   Index
	chunk   chunk
	entries bytes.Buffer
	packer  *zlib.Writer
	err     error // the first error
}

// counter is a writer that counts the bytes written.
type counter struct {
	io.Writer
	written int64
}

func (c *counter) Write(data []byte) (int, error) {
	n, err := c.Writer.Write(data)
	c.written += int64(n)
	return n, err
}

// NewWriter starts a recording of a scenario.
func NewWriter(out io.Writer, scenario string, seed uint64) *Writer {
	return newWriter(out, Header{Version: Version, Scenario: scenario, Seed: seed})
}

// NewPartWriter starts one file of a rolling recording.
func NewPartWriter(out io.Writer, scenario string, part Part) *Writer {
	return newWriter(out, Header{Version: Version, Scenario: scenario, Part: &part})
}

func newWriter(out io.Writer, header Header) *Writer {
	w := &Writer{out: &counter{Writer: out}}
	w.packer, w.err = zlib.NewWriterLevel(nil, zlib.BestSpeed)

	_, err := io.WriteString(w.out, magic)
	w.keepError(err)
	w.keepError(cbor.NewEncoder(w.out).Encode(header))
	return w
}

func (w *Writer) keepError(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Err returns the first error so far. After one, nothing more is written.
func (w *Writer) Err() error { return w.err }

// Written returns how many bytes have been written.
func (w *Writer) Written() int64 { return w.out.written }

// See records a message.
func (w *Writer) See(m local.Message) {
	if m.Time-w.chunk.First >= chunkSpan || w.entries.Len() >= chunkBytes {
		w.Flush()
	}
	if w.entries.Len() == 0 {
		w.chunk.First = m.Time
		w.index.begin(w.out.written, m.Time)
	}
	w.chunk.Last = m.Time

	body, err := cbor.Marshal(m.Body)
	w.keepError(err)
	entry := Entry{
		Time: m.Time, From: path.Join(m.Space, m.From), Name: m.Endpoint.Name, Type: m.Endpoint.Type,
		Kind: m.Kind, Exchange: m.Exchange, Body: body,
	}
	w.index.add(&entry)
	w.keepError(cbor.MarshalToBuffer(entry, &w.entries))
}

// Flush ends the current chunk, and writes it.
func (w *Writer) Flush() {
	defer w.entries.Reset()
	if w.entries.Len() == 0 || w.err != nil {
		return
	}

	w.chunk.Data = w.pack(w.entries.Bytes())
	w.keepError(cbor.NewEncoder(w.out).Encode(w.chunk))
}

func (w *Writer) pack(data []byte) []byte {
	var packed bytes.Buffer
	w.packer.Reset(&packed)
	_, err := w.packer.Write(data)
	w.keepError(errors.Join(err, w.packer.Close()))
	return packed.Bytes()
}

// Close ends the recording, and returns its first error. The summary is kept with the index,
// and may be nil.
func (w *Writer) Close(summary []byte) error {
	w.Flush()
	if w.err != nil {
		return w.err
	}
	items := cbor.NewEncoder(w.out)
	w.keepError(items.Encode(chunk{First: w.chunk.Last, Last: w.chunk.Last, Data: []byte{}}))

	w.index.Summary = summary
	index, err := sorted.Marshal(w.index)
	w.keepError(err)

	pointer := binary.BigEndian.AppendUint64([]byte{pointerMark}, uint64(w.out.written))
	w.keepError(items.Encode(w.pack(index)))
	_, err = w.out.Write(pointer)
	w.keepError(err)
	return w.err
}
