package recording

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus/local"
)

const (
	// A recording ends with the index's offset, as a CBOR integer of eight bytes.
	pointerMark, pointerSize = 0x1b, 9

	// maxIndex limits the unpacked index, in bytes. It is enough for weeks of a run.
	maxIndex = 1 << 30
)

// Long is a CBOR decoder that accepts the long arrays of a long run, which the library's default refuses.
var Long, _ = cbor.DecOptions{MaxArrayElements: 1 << 27}.DecMode()

// sorted encodes maps in the order of their keys, so that the same run always gives the same bytes.
var sorted, _ = cbor.EncOptions{Sort: cbor.SortBytewiseLexical}.EncMode()

// Index says where in a recording each time and each topic is.
type Index struct {
	Offsets []int64         `cbor:"offsets"` // where each chunk begins in the file
	Starts  []time.Duration `cbor:"starts"`  // the time of each chunk's first message
	Length  time.Duration   `cbor:"length"`  // the time of the last message

	// Topics lists the chunks that hold each topic, by sender and topic name. Each pair is the first and
	// the last of some consecutive chunks.
	Topics map[string]map[string][][2]int `cbor:"topics"`

	// Summary is what was passed to Writer.Close. It saves a reader from scanning the whole file.
	Summary []byte `cbor:"summary"`
}

func (x *Index) begin(offset int64, at time.Duration) {
	x.Offsets, x.Starts = append(x.Offsets, offset), append(x.Starts, at)
}

func (x *Index) add(e *Entry) {
	x.Length = e.Time
	if e.Kind != local.Publication {
		return
	}
	if x.Topics == nil {
		x.Topics = map[string]map[string][][2]int{}
	}
	if x.Topics[e.From] == nil {
		x.Topics[e.From] = map[string][][2]int{}
	}

	runs := x.Topics[e.From][e.Name]
	chunk := len(x.Offsets) - 1
	if len(runs) > 0 && runs[len(runs)-1][1] >= chunk-1 {
		runs[len(runs)-1][1] = chunk
	} else {
		x.Topics[e.From][e.Name] = append(runs, [2]int{chunk, chunk})
	}
}

// Archive is a recording that is open for random access by time. Several goroutines may read it.
type Archive struct {
	Header
	Index
	CutOff bool

	file *io.SectionReader
}

// Open reads a recording's header and index. If the index is missing or damaged, the archive is empty
// until Scan has been called.
func Open(file *io.SectionReader) (*Archive, error) {
	a := &Archive{file: file}
	header, _, err := readHeader(a.from(0))
	a.Header = header
	if err != nil {
		return nil, err
	}

	pointer := make([]byte, pointerSize)
	packed := []byte(nil)
	if _, err := file.ReadAt(pointer, file.Size()-pointerSize); err == nil && pointer[0] == pointerMark &&
		cbor.NewDecoder(a.from(int64(binary.BigEndian.Uint64(pointer[1:])))).Decode(&packed) == nil {
		if index, err := unpack(packed, maxIndex); err != nil || Long.Unmarshal(index, &a.Index) != nil {
			a.Index = Index{}
		}
	}
	return a, nil
}

func (a *Archive) from(offset int64) io.Reader {
	return io.NewSectionReader(a.file, offset, a.file.Size()-offset)
}

// Scan passes each message to visit, with the share of the file that has been read, and rebuilds the
// index. After an error the archive holds what came before the error.
func (a *Archive) Scan(visit func(_ Entry, done float64)) error {
	a.Index = Index{}
	contents, err := read(bufio.NewReader(a.from(0)), &a.Index, func(e Entry) {
		visit(e, float64(a.Offsets[len(a.Offsets)-1])/float64(a.file.Size()))
	})
	a.CutOff = contents.CutOff
	return err
}

// End returns the time of the last message. With no index, it steps through the chunks as far as they are
// whole, and unpacks none.
func (a *Archive) End() time.Duration {
	end := a.Length
	if len(a.Offsets) > 0 {
		return end
	}
	_, items, err := readHeader(bufio.NewReader(a.from(0)))
	for c := (chunk{}); err == nil && items.Decode(&c) == nil; {
		end = max(end, c.Last)
	}
	return end
}

// At passes to visit, in order, enough messages to rebuild the state at time t. They include the last
// message up to t from each sender on each wanted topic.
func (a *Archive) At(t time.Duration, wanted func(topic string) bool, visit func(Entry)) error {
	last := sort.Search(len(a.Starts), func(i int) bool { return a.Starts[i] > t }) - 1
	chunks := map[int]bool{last: true}
	for _, topics := range a.Topics {
		for name, runs := range topics {
			if i := sort.Search(len(runs), func(i int) bool { return runs[i][0] >= last }); i > 0 && wanted(name) {
				chunks[min(runs[i-1][1], last-1)] = true
			}
		}
	}

	for _, number := range slices.Sorted(maps.Keys(chunks)) {
		if number < 0 || number >= min(len(a.Offsets), len(a.Starts)) {
			continue
		}
		var c chunk
		err := cbor.NewDecoder(a.from(a.Offsets[number])).Decode(&c)
		if err == nil {
			err = c.unpack(func(e Entry) {
				if e.Time <= t && wanted(e.Name) {
					visit(e)
				}
			})
		}
		if err != nil {
			return fmt.Errorf("the recording is damaged in the second from %v", a.Starts[number])
		}
	}
	return nil
}
