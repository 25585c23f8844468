package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// cursor is how far a hook has got.
type cursor struct {
	After uint64 `json:"after"`         // the number of the last event that is done with
	Gap   bool   `json:"gap,omitempty"` // events have been missed, and the receiver is yet to be told
}

// cursorFile keeps a cursor. With no path it keeps nothing.
type cursorFile struct {
	path  string
	saved cursor
}

// openCursor returns a hook's cursor and its file. One that is new or damaged starts after the event latest.
func openCursor(state, name string, latest uint64) (cursor, *cursorFile, error) {
	if state == "" {
		return cursor{After: latest}, &cursorFile{}, nil
	}
	file := &cursorFile{path: filepath.Join(state, Folder, strings.ToLower(name)+".json")}
	contents, err := os.ReadFile(file.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cursor{}, nil, fmt.Errorf("cannot read %s: %w", file.path, yamlfile.Cause(err))
	}
	if err == nil && json.Unmarshal(contents, &file.saved) == nil {
		return file.saved, file, nil
	}

	fresh := cursor{After: latest, Gap: err == nil}
	if err := os.MkdirAll(filepath.Dir(file.path), 0o755); err != nil {
		return cursor{}, nil, yamlfile.CannotWrite(file.path, err)
	}
	return fresh, file, file.write(fresh, atomicfile.WriteDurably)
}

// save writes a cursor if it has changed.
func (f *cursorFile) save(c cursor) error {
	if f.path == "" || c == f.saved {
		return nil
	}
	return f.write(c, atomicfile.Write) // an older cursor only has events sent again
}

func (f *cursorFile) write(c cursor, replace func(string, []byte) error) error {
	contents, _ := json.Marshal(c) // a cursor always encodes
	if err := replace(f.path, append(contents, '\n')); err != nil {
		return yamlfile.CannotWrite(f.path, err)
	}
	f.saved = c
	return nil
}
