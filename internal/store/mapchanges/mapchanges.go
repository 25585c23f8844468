// Package mapchanges keeps on disk how a navigator has found the floor to differ from its map. Each map has
// a file of its own, named by the map's digest, so a start with another map leaves that file alone. The
// package does the file I/O that a node may not do, and never touches the user's map.
package mapchanges

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/store/internal/background"
	"github.com/milou-robot/milou/msgs"
)

const (
	prefix, suffix = "map-changes-", ".json"

	// maxCreated limits the files that one run adds to a folder. A map that SLAM is still drawing has a new
	// digest every few seconds.
	maxCreated = 4
)

// Path returns the path of the file for a map's digest.
func Path(folder, digest string) string { return filepath.Join(folder, prefix+digest+suffix) }

// Digests lists the maps for which a folder has changes. The most recently written comes first.
func Digests(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var digests []string
	written := map[string]time.Time{}

	for _, entry := range entries {
		digest := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), prefix), suffix)
		info, err := entry.Info()
		if err == nil && entry.Name() == prefix+digest+suffix && digestForm.MatchString(digest) {
			digests, written[digest] = append(digests, digest), info.ModTime()
		}
	}
	slices.SortStableFunc(digests, func(a, b string) int { return written[b].Compare(written[a]) })
	return digests, err
}

// Read returns the changes that a folder has for a map. They are zero if it has none.
func Read(folder, digest string) (msgs.MapChanges, error) {
	path := Path(folder, digest)
	in, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return msgs.MapChanges{}, nil
	}
	if err != nil {
		return msgs.MapChanges{}, err
	}
	defer in.Close()

	changes, err := decode(in)
	if err == nil && changes.MapDigest != digest {
		err = errors.New("it was learned on another map than its name says")
	}
	if err != nil {
		return msgs.MapChanges{}, fmt.Errorf("%s: %w; move it aside to learn the map's changes afresh", path, err)
	}
	return changes, nil
}

// Store keeps one navigator's changes in a folder.
type Store struct {
	// Before is what an earlier run learned.
	Before msgs.MapChanges

	folder   string
	floor    string
	fixedMap bool // the site does not learn its map, so nothing is read or written
	unused   int  // the files of other maps, if this map has none
	log      *zap.Logger
	writer   *background.Writer[msgs.MapChanges]

	// Between Follow and Close, only the writer's goroutine uses these.
	stored  msgs.MapChanges // what was last read or written
	created []string        // the digests whose files this run has added, oldest first
}

// Open reads the changes to a site's map from a folder, if there are any. A site that awaits its map gets
// the most recently written changes, and the navigator must compare their digest once the map has come.
func Open(folder string, s *site.Site) (*Store, error) {
	store := &Store{folder: folder, floor: s.Floor, fixedMap: s.FixedMap}
	if s.FixedMap {
		return store, nil
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	digests, err := Digests(folder)
	if err != nil || len(digests) == 0 {
		return store, err
	}

	digest := digests[0]
	if !s.AwaitsMap {
		digest = s.MapDigest()
	}
	if !slices.Contains(digests, digest) && s.Floor == "" { // the other floors have files too
		store.unused = len(digests)
	}
	store.Before, err = Read(folder, digest)
	store.stored = store.Before
	return store, err
}

// Follow writes what the navigator publishes from now on, on another goroutine.
func (s *Store) Follow(port bus.Port) {
	s.log = port.Log()
	if s.unused > 0 {
		s.log.Warn("the stored changes were learned on another map or other walls, so they are kept and not used",
			zap.String("folder", s.folder), zap.Int("files", s.unused))
	}

	s.writer = background.Start(func(latest msgs.MapChanges) {
		if err := s.write(latest); err != nil {
			s.log.Warn("the map's changes are not being kept", zap.Error(err))
		}
	})
	msgs.MapChangesTopic.Subscribe(port, func(c msgs.MapChanges) {
		if c.Floor == s.floor {
			s.writer.Put(c)
		}
	})
}

// Close stops following, and writes the final changes. Call it after Follow, on the bus's goroutine.
func (s *Store) Close(last msgs.MapChanges) error {
	s.writer.Stop()
	return s.write(last)
}

func (s *Store) write(c msgs.MapChanges) error {
	sameMap := c.MapDigest == s.stored.MapDigest
	unchanged := sameMap && slices.Equal(c.Gone, s.stored.Gone) && slices.Equal(c.Added, s.stored.Added)
	if s.fixedMap || unchanged || !sameMap && len(c.Gone)+len(c.Added) == 0 {
		return nil
	}

	text, err := encode(c)
	if err != nil {
		return fmt.Errorf("the navigator's message is refused, because %w", err)
	}
	if !sameMap {
		if err := s.makeRoom(c.MapDigest); err != nil {
			return err
		}
	}
	if err := atomicfile.Write(Path(s.folder, c.MapDigest), text); err != nil {
		return err
	}
	s.stored = c
	return nil
}

// makeRoom prepares to write the file of a map that the navigator has changed to. The navigator has not
// been given what that file holds, so it is set aside and not overwritten.
func (s *Store) makeRoom(digest string) error {
	path := Path(s.folder, digest)
	aside := path + "." + time.Now().UTC().Format("20060102-150405.000")

	switch err := os.Rename(path, aside); {
	case err == nil:
		s.log.Warn("earlier changes to this map were not in use, and are set aside", zap.String("file", aside))
		return nil
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case slices.Contains(s.created, digest): // an earlier attempt to write the file has failed
		return nil
	}

	s.created = append(s.created, digest)
	if len(s.created) <= maxCreated {
		return nil
	}
	oldest := s.created[0]
	s.created = s.created[1:]
	return os.Remove(Path(s.folder, oldest))
}
