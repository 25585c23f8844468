package rolling

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/store/recording"
	"github.com/milou-robot/milou/internal/text"
)

// A file's name has its number, which gives the order whatever the clock did, and the time of its start.
var namePattern = regexp.MustCompile(`^(\d{6,18})-\d{4}-\d\d-\d\d-\d{6}\.milou$`)

func fileName(number int64, began time.Time) string {
	return fmt.Sprintf("%06d-%s.milou", number, began.Format("2006-01-02-150405"))
}

// File is one file of a rolling recording.
type File struct {
	recording.Part
	Path   string
	Length time.Duration
	Bytes  int64

	number  int64
	opening int64 // the bytes of its scene and latched messages, while it is written
	full    bool  // a new file has been asked for
}

func (f *File) end() time.Time { return f.Start().Add(f.Length) }

// describe reads what it can of a file. One that cannot be read, or is of another kind, has no robots.
func describe(path string) File {
	f := File{Path: path}
	in, err := os.Open(path)
	if err != nil {
		return f
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return f
	}

	f.Bytes = info.Size()
	archive, _ := recording.Open(io.NewSectionReader(in, 0, f.Bytes))
	if archive != nil && archive.Part != nil {
		f.Part, f.Length = *archive.Part, max(0, archive.End()-archive.Part.Origin)
	}
	return f
}

// list returns the files of a folder, oldest first. It includes those that a crash has left unreadable.
func list(folder string) (files []File, _ error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if match := namePattern.FindStringSubmatch(entry.Name()); match != nil {
			f := describe(filepath.Join(folder, entry.Name()))
			f.number, _ = strconv.ParseInt(match[1], 10, 64) // the pattern allows no other text
			files = append(files, f)
		}
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Compare(a.number, b.number) })
	return files, err
}

// Files is files of a rolling recording, oldest first.
type Files []File

// List returns the rolling recording in a state folder, or in the folder of the files itself. For a path that
// is a file it returns that file, or nothing if it is no part of a rolling recording.
func List(path string) (Files, error) {
	if info, _ := os.Stat(path); info == nil || !info.IsDir() {
		return Files{describe(path)}.readable(), nil // opening it will say what is wrong
	}

	files, err := list(filepath.Join(path, Folder))
	if errors.Is(err, fs.ErrNotExist) {
		files, err = list(path)
	}
	if err != nil {
		return nil, &yamlfile.Problem{File: path, Message: fmt.Sprint("cannot open it: ", yamlfile.Cause(err))}
	}
	if files = Files(files).readable(); len(files) == 0 {
		return nil, &yamlfile.Problem{File: path, Message: "this folder has no recording that can be read;" +
			" name a file from --record, or the state folder of a run with a console"}
	}
	return files, nil
}

func (files Files) readable() Files {
	return slices.DeleteFunc(files, func(f File) bool { return len(f.Robots) == 0 || f.Length == 0 })
}

// Paths returns the files' paths.
func (files Files) Paths() (paths []string) {
	for i := range files {
		paths = append(paths, files[i].Path)
	}
	return paths
}

// Moment is a time within a rolling recording.
type Moment struct {
	At   time.Time
	file int
}

// Last returns the end of the recording.
func (files Files) Last() Moment { return Moment{files[len(files)-1].end(), len(files) - 1} }

// Find returns the last time that the site's clocks showed a moment while they were recorded.
func (files Files) Find(typed calendar.Moment) (Moment, error) {
	for i, f := range slices.Backward(files) {
		end := f.end()
		if files.continued(i) {
			end = files[i+1].Start().In(end.Location())
		}
		if at := typed.From(f.Start().Add(-clockSlack)); !at.After(end) && f.Start().Sub(at) <= clockSlack {
			return Moment{at, i}, nil
		}
	}
	return Moment{}, fmt.Errorf("nothing was recorded at that time; the recording has %s", files.Spans())
}

// continued reports whether a file lasts until the next begins, though its last message may be earlier.
func (files Files) continued(i int) bool {
	return i+1 < len(files) && files[i+1].Continues &&
		files[i+1].Start().Sub(files[i].end()).Abs() <= time.Minute
}

// Spans says which times the files hold, or the latest of them if they are many.
func (files Files) Spans() string {
	const maxSpans = 6

	var spans []string
	for first, i := 0, 0; i < len(files); i++ {
		if files.continued(i) {
			continue
		}
		from, to := files[first].Start().Format(time.DateTime), files[i].end().Format(time.DateTime)
		spans = append(spans, from+" to "+strings.TrimPrefix(to, from[:len(time.DateOnly)+1]))
		first = i + 1
	}
	if more := len(spans) - maxSpans; more > 0 {
		spans = append([]string{text.Count(more, "earlier span")}, spans[more:]...)
	}
	return text.List(spans, "and")
}

// Reach says which files are opened with that of a moment.
type Reach struct {
	Before, After time.Duration
	SameScene     bool // they must have the same site, and the same offset from UTC
}

// Around returns the files near a moment that can be opened as one run. A change of the robots ends them, and
// so does a clock that went back.
func (files Files) Around(m Moment, reach Reach) Files {
	joins := func(a, b *File) bool {
		return slices.Equal(a.Robots, b.Robots) && a.end().Sub(b.Start()) <= 2*clockSlack &&
			(!reach.SameScene || a.Scene == b.Scene && a.Offset == b.Offset)
	}
	first, last := m.file, m.file
	for first > 0 && m.At.Sub(files[first-1].end()) < reach.Before && joins(&files[first-1], &files[first]) {
		first--
	}
	for last+1 < len(files) && files[last+1].Start().Sub(m.At) < reach.After &&
		joins(&files[last], &files[last+1]) {
		last++
	}
	return files[first : last+1]
}
