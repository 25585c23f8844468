package eventlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// batchEnd ends the events of one Append: an empty line follows the last. What comes after the last such line
// in a file was cut off by a crash.
const batchEnd = "\n\n"

// nameFormat names a segment's file by its first number and its day.
const nameFormat = "events-%019d-%10s.jsonl"

// segment is one file of the log.
type segment struct {
	first   uint64
	day     string // of its first event, as in 2027-03-26
	bytes   int64
	entries []Entry // nil unless they are in memory
}

func (s *segment) path(folder string) string {
	return filepath.Join(folder, fmt.Sprintf(nameFormat, s.first, s.day))
}

// takes reports whether an event of a number and a day may be added to the segment.
func (s *segment) takes(number uint64, day string) bool {
	return s.day == day && s.bytes < segmentBytes && s.first+uint64(len(s.entries)) == number
}

// list returns the segments of a folder, oldest first.
func list(folder string) (segments []segment, _ error) {
	files, err := os.ReadDir(folder)
	for _, file := range files {
		var s segment
		if _, err := fmt.Sscanf(file.Name(), nameFormat, &s.first, &s.day); err != nil ||
			s.path("") != file.Name() {
			continue
		}
		if info, err := file.Info(); err == nil {
			s.bytes = info.Size()
			segments = append(segments, s)
		}
	}
	return segments, err
}

// encode numbers events from first on. It returns their entries, and their text in a file.
func encode(events []v1.Event, first uint64) (entries []Entry, batch []byte, _ error) {
	for i := range events {
		events[i].Number = first + uint64(i)
		line, err := json.Marshal(&events[i])
		if err != nil {
			return nil, nil, err
		}
		entries = append(entries, Entry{events[i].Number, events[i].Type, line})
		batch = append(append(batch, line...), '\n')
	}
	return entries, append(batch, '\n'), nil
}

// whole returns a file's text without any batch that was cut off.
func whole(text []byte) []byte {
	if end := bytes.LastIndex(text, []byte(batchEnd)); end >= 0 {
		return text[:end+len(batchEnd)]
	}
	return nil
}

// decode returns the entries of a file. It passes over any line that is damaged.
func decode(text []byte) (entries []Entry) {
	var last uint64
	for line := range bytes.Lines(whole(text)) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		digits, rest, _ := bytes.Cut(bytes.TrimPrefix(line, []byte(`{"number":`)), []byte(`,"type":"`))
		kind, _, _ := bytes.Cut(rest, []byte(`"`))
		number, err := strconv.ParseUint(string(digits), 10, 64)
		if err == nil && number > last && json.Valid(line) {
			entries, last = append(entries, Entry{number, string(kind), line}), number
		}
	}
	return entries
}

// Each calls visit with every event in a state folder, oldest first, until it returns false. It changes
// nothing, and may be used while another process has the log open. It skips the days before fromDay, which is
// empty or written as in 2027-03-26.
func Each(state, fromDay string, visit func(Entry) bool) error {
	folder := filepath.Join(state, Folder)
	segments, err := list(folder)
	if err != nil {
		return err
	}
	for _, s := range segments {
		if s.day < fromDay {
			continue
		}
		text, err := os.ReadFile(s.path(folder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // it may just have expired
			return err
		}
		for _, entry := range decode(text) {
			if !visit(entry) {
				return nil
			}
		}
	}
	return nil
}
