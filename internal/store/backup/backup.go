// Package backup copies a state folder, whether or not any process has its stores open. It takes no lock, so
// it cannot hold up a robot. It knows which files rest on which, and not what they say.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/store/journal"
)

const (
	// journalTimeout is how long a journal that is never at rest may take to answer.
	journalTimeout = time.Minute

	// stopFile latches a robot's emergency stop while it lies in the robot's folder.
	stopFile = "emergency-stop"

	// poseFile marks the folder of a robot whose journal is on another computer.
	poseFile = "pose.json"
)

// Contents says what a copy holds.
type Contents struct {
	Folder   string `json:"folder"`
	Files    int    `json:"files"`
	Bytes    int64  `json:"bytes"`
	Journals int    `json:"journals"`
}

// Make copies a state folder to a new folder, which only its owner can read. That folder appears only once it
// is complete, checked and on the disk. It is a state folder itself, in which each robot's emergency stop is
// latched: by the time that it is used, the robot has moved on and some of its work is done.
func Make(ctx context.Context, state, to string, recordings bool) (Contents, error) {
	to = filepath.Clean(to)
	if err := checkFolders(state, to); err != nil {
		return Contents{}, err
	}
	draft, err := os.MkdirTemp(filepath.Dir(to), "."+filepath.Base(to)+".unfinished-")
	if err != nil {
		return Contents{}, yamlfile.CannotWrite(to, err)
	}
	defer func() { _ = os.RemoveAll(draft) }() // after a fault; its name says what it is if it stays

	c := copier{state: state, draft: draft, recordings: recordings}
	for _, s := range []stage{smallFiles, histories, journals, recordingFiles} {
		if err := c.copyStage(ctx, s); err != nil {
			return Contents{}, fmt.Errorf("no backup is made: %w", err)
		}
	}
	if c.Files == 0 {
		return Contents{}, fmt.Errorf("%s is empty, so no backup is made; name the folder of --state", state)
	}

	if err = syncFolders(draft); err == nil {
		err = os.Rename(draft, to)
	}
	if err == nil {
		err = sync(filepath.Dir(to))
	}
	if err != nil {
		return Contents{}, yamlfile.CannotWrite(to, err)
	}
	c.Folder = to
	return c.Contents, nil
}

func checkFolders(state, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return fmt.Errorf("%s exists, and a backup replaces nothing; name a new folder for the copy, and the"+
			" state folder with --state", to)
	}
	source, err := os.Stat(state)
	if err != nil {
		return fmt.Errorf("%s: cannot open it: %w", state, yamlfile.Cause(err))
	}
	if !source.IsDir() {
		return fmt.Errorf("%s is a file; name the state folder", state)
	}

	parent, err := filepath.Abs(filepath.Dir(to))
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	if err != nil {
		return yamlfile.CannotWrite(to, err)
	}
	for below := ""; parent != below; below, parent = parent, filepath.Dir(parent) {
		if above, _ := os.Stat(parent); os.SameFile(above, source) {
			return fmt.Errorf("%s is within the state folder; name a place outside it", to)
		}
	}
	return nil
}

// copier fills the draft of a backup.
type copier struct {
	Contents
	state, draft string
	recordings   bool
}

// copyStage copies the files of a stage. It lists them anew, so that it has all that earlier stages rest on.
func (c *copier) copyStage(ctx context.Context, s stage) error {
	if s == recordingFiles && !c.recordings {
		return nil
	}
	return walk(c.state, "", nil, func(name string) error {
		if err := context.Cause(ctx); err != nil || stageOf(name) != s {
			return err
		}
		from, to := filepath.Join(c.state, name), filepath.Join(c.draft, name)
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}

		var err error
		if s == journals {
			err = c.copyJournal(ctx, filepath.Dir(from), filepath.Dir(to))
		} else {
			err = copyFile(from, to)
		}
		if errors.Is(err, errGone) {
			return nil
		}
		if err != nil {
			return err
		}
		return c.note(name)
	})
}

func (c *copier) copyJournal(ctx context.Context, from, to string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, journalTimeout,
		errors.New("it is written to without a pause; run the backup as a user who may write to its folder"))
	defer cancel()
	c.Journals++
	return journal.Copy(ctx, from, to)
}

// note counts a file that has been copied, and puts beside it any mark that it needs as a copy.
func (c *copier) note(name string) error {
	path := filepath.Join(c.draft, name)
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	c.Files, c.Bytes = c.Files+1, c.Bytes+info.Size()

	switch folder := filepath.Dir(path); {
	case filepath.Base(folder) == eventlog.Folder && strings.HasSuffix(name, segmentSuffix):
		return os.WriteFile(filepath.Join(folder, eventlog.RestoredMark), nil, 0o600)
	case filepath.Base(name) == journal.FileName || filepath.Base(name) == poseFile:
		return os.WriteFile(filepath.Join(folder, stopFile), nil, 0o600)
	default:
		return nil
	}
}

func syncFolders(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			err = sync(path)
		}
		return err
	})
}

func sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
