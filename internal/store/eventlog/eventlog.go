// Package eventlog keeps numbered events, as lines of JSON in files that only grow. An event can be read only
// once it is on the disk, so a number never comes to mean another event. The package does not know what the
// events say.
package eventlog

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

const (
	// Folder is the log's folder within a state folder.
	Folder = "history"

	// RestoredMark is an empty file in the folder of a log that is a copy. The original may have gone on, so
	// the copy must not use the numbers that follow.
	RestoredMark = "restored"

	// DefaultDays bounds the age of a log on disk. The days are those that have any event, so a wrong clock
	// deletes nothing.
	DefaultDays = 400

	// DefaultBytes bounds the size of a log on disk.
	DefaultBytes = 1 << 30

	// memoryBytes bounds a log that has no folder.
	memoryBytes = 16 << 20

	// segmentBytes is the size from which a segment takes no more.
	segmentBytes = 1 << 20

	// A new log's numbers start at the seconds since 1970 times numbersPerSecond. So they lie above those of
	// any earlier log, and a follower of that one is told of the gap.
	numbersPerSecond = 1_000_000
)

// Retention says how much a log keeps. Zero stands for the default.
type Retention struct {
	Days  int
	Bytes int64
}

// Entry is an event as it is stored.
type Entry struct {
	Number uint64
	Type   string
	JSON   []byte // one line, with no line end; it must not be changed
}

// Log is an open log. One goroutine at a time may append, while any number read.
type Log struct {
	folder string // empty for a log in memory
	keep   Retention
	lock   *flock.Flock
	file   *os.File // the last segment, while it takes events
	next   uint64

	mu       sync.Mutex
	segments []segment // oldest first; the slice is replaced, and never changed in place
	cached   segment   // the older segment that was last read
	grown    chan struct{}
}

// InMemory returns a log that keeps its latest events until the program ends.
func InMemory() *Log {
	return &Log{
		keep: Retention{Days: DefaultDays, Bytes: memoryBytes}, next: firstNumber(0), grown: make(chan struct{}),
	}
}

func firstNumber(above uint64) uint64 {
	return max(uint64(max(0, time.Now().Unix())), above/numbersPerSecond+1)*numbersPerSecond + 1
}

// Append numbers events, and stores all of them or none. It blocks until they are on the disk.
func (l *Log) Append(events []v1.Event) error {
	if len(events) == 0 {
		return nil
	}
	entries, batch, err := encode(events, l.next)
	if err != nil {
		return err
	}

	segments := slices.Clone(l.all())
	day := events[0].At.Format(time.DateOnly)
	if n := len(segments); n == 0 || !segments[n-1].takes(l.next, day) {
		if n > 0 && l.folder != "" {
			segments[n-1].entries = nil
		}
		l.closeFile()
		segments = append(segments, segment{first: l.next, day: day})
	}
	last := &segments[len(segments)-1]
	if err := l.write(last, batch); err != nil {
		return fmt.Errorf("cannot write to the history in %s: %w; check that its disk is sound and has room",
			l.folder, err)
	}
	last.entries, last.bytes = append(last.entries, entries...), last.bytes+int64(len(batch))
	l.next += uint64(len(events))
	segments = l.expire(segments)

	l.mu.Lock()
	defer l.mu.Unlock()
	l.segments = segments
	close(l.grown)
	l.grown = make(chan struct{})
	return nil
}

// expire deletes the oldest segments that exceed the retention, and returns the rest.
func (l *Log) expire(segments []segment) []segment {
	days, bytes := map[string]bool{}, int64(0)
	for i, s := range slices.Backward(segments) {
		days[s.day], bytes = true, bytes+s.bytes
		if i == len(segments)-1 || len(days) <= l.keep.Days && bytes <= l.keep.Bytes {
			continue
		}
		for _, old := range segments[:i+1] {
			if l.folder != "" {
				_ = os.Remove(old.path(l.folder)) // one that stays is tried again after the next start
			}
		}
		return slices.Clone(segments[i+1:])
	}
	return segments
}

func (l *Log) all() []segment {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.segments
}

// Last returns the number of the latest event, or 0 if there is none.
func (l *Log) Last() uint64 {
	for _, s := range slices.Backward(l.all()) {
		if entries, _ := l.load(s); len(entries) > 0 {
			return entries[len(entries)-1].Number
		}
	}
	return 0
}

// First returns a number below which there is no event.
func (l *Log) First() uint64 {
	if segments := l.all(); len(segments) > 0 {
		return segments[0].first
	}
	return 0
}

// Grown returns a channel that is closed at the next Append. Take it before reading, to miss nothing.
func (l *Log) Grown() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.grown
}

// Read returns up to limit events that follow a number and each other, and none if there are no more. After 0
// come the oldest. gap is set if events are missing between that number and those returned, or if the number
// is beyond the last, as one from another log may be.
func (l *Log) Read(after uint64, limit int) (entries []Entry, gap bool, _ error) {
	segments := l.all()
	i, _ := slices.BinarySearchFunc(segments, after, func(s segment, n uint64) int {
		return cmp.Compare(s.first-1, n)
	})
	if i == len(segments) || segments[i].first-1 > after {
		i = max(0, i-1)
	}

	var last uint64
	for _, s := range segments[i:] {
		all, err := l.load(s)
		if err != nil {
			return nil, false, err
		}
		from, found := slices.BinarySearchFunc(all, after, func(e Entry, n uint64) int {
			return cmp.Compare(e.Number, n)
		})
		if found {
			from, last = from+1, after
		}
		if entries = consecutive(all[from:], limit); len(entries) > 0 {
			return entries, after != 0 && entries[0].Number != after+1, nil
		}
	}
	return nil, after != last, nil
}

// consecutive returns up to limit of the first entries, as far as no number is skipped.
func consecutive(entries []Entry, limit int) []Entry {
	n := 0
	for n < min(limit, len(entries)) && entries[n].Number == entries[0].Number+uint64(n) {
		n++
	}
	return entries[:n:n]
}

// NumberBefore returns a number after which come all the events of a time or later.
func (l *Log) NumberBefore(t time.Time) uint64 {
	day := t.AddDate(0, 0, -2).Format(time.DateOnly) // the segments' time zone may be another
	segments := l.all()
	if i := slices.IndexFunc(segments, func(s segment) bool { return s.day >= day }); i >= 0 {
		return segments[i].first - 1
	}
	return l.Last()
}

// Bytes returns the size of the log.
func (l *Log) Bytes() (total int64) {
	for _, s := range l.all() {
		total += s.bytes
	}
	return total
}

// load returns a segment's entries. A segment that has just expired has none.
func (l *Log) load(s segment) ([]Entry, error) {
	if s.entries != nil {
		return s.entries, nil
	}
	l.mu.Lock()
	cached := l.cached
	l.mu.Unlock()
	if cached.first == s.first {
		return cached.entries, nil
	}

	text, err := os.ReadFile(s.path(l.folder))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	s.entries = decode(text)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cached = s
	return s.entries, nil
}

// Next returns the number that the next event will get. Only the goroutine that appends may call it.
func (l *Log) Next() uint64 { return l.next }

// Path returns the path of a file beside the log's own, or "" for a log in memory.
func (l *Log) Path(name string) string {
	if l.folder == "" {
		return ""
	}
	return filepath.Join(l.folder, name)
}
