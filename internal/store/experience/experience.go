// Package experience keeps on disk what a navigator has learned about its site: how long doors stay
// shut, where the robot is slow, and where the floor ends. It does the file I/O that a node may not do.
package experience

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/files/atomicfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/store/internal/background"
	"github.com/milou-robot/milou/msgs"
)

const (
	version = 1

	// maxBytes limits the file's size. It is about ten times what the most doors and spots that a
	// navigator keeps would take.
	maxBytes = 16 << 20
)

// file is the stored form of msgs.Experience. Its keys must stay the same in every release, whereas the
// message's fields may change.
type file struct {
	Version int     `json:"version"`
	Doors   []door  `json:"doors"`
	Spots   []spot  `json:"slow_spots"`
	Lifts   []door  `json:"lifts,omitempty"`
	Cliffs  []cliff `json:"cliffs,omitempty"`
}

type cliff struct {
	X   float64 `json:"x"`
	Y   float64 `json:"y"`
	Yaw float64 `json:"yaw"`
}

type door struct {
	Name       string  `json:"name"`
	ShutFor    float64 `json:"shut_for"`
	Reopenings float64 `json:"reopenings"`
}

type spot struct {
	X        float64 `json:"x"`
	Y        float64 `json:"y"`
	Delay    float64 `json:"delay"`
	Passages float64 `json:"passages"`
}

// Store is the experience file of one site.
type Store struct {
	// Before is what the file held when it was opened.
	Before msgs.Experience

	path   string
	floor  string
	writer *background.Writer[msgs.Experience]
}

// Open reads a site's experience from a folder, if there is any. A folder can hold the files of several
// sites, which are told apart by a hash of their bounds and floors.
func Open(folder string, s *site.Site) (*Store, error) {
	store := &Store{path: pathFor(folder, s), floor: s.Floor}

	in, err := os.Open(store.path)
	if errors.Is(err, fs.ErrNotExist) {
		return store, os.MkdirAll(folder, 0o777)
	}
	if err != nil {
		return nil, err
	}
	defer in.Close()

	if store.Before, err = read(in); err != nil {
		return nil, fmt.Errorf("%s: %w; move it aside to learn the site afresh", store.path, err)
	}
	return store, nil
}

// pathFor returns the path of a site's file. Releases that took unexplored grey for floor gave some sites
// wider bounds, so a file that is named after those bounds stays in use.
func pathFor(folder string, s *site.Site) string {
	named := func(bounds geom.Box) string {
		digest := fnv.New32a()
		fmt.Fprintf(digest, "%.2f %.2f %.2f %.2f", bounds.Min.X, bounds.Min.Y, bounds.Max.X, bounds.Max.Y)
		fmt.Fprint(digest, s.Floor)
		return filepath.Join(folder, fmt.Sprintf("experience-%08x.json", digest.Sum32()))
	}
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}

	path, older := named(s.Bounds), named(s.ServedBounds)
	if s.ServedBounds != (geom.Box{}) && !exists(path) && exists(older) {
		return older
	}
	return path
}

func read(in io.Reader) (e msgs.Experience, _ error) {
	const maxFigure = 1e7 // no number in the file may be larger

	var f file
	if err := json.NewDecoder(io.LimitReader(in, maxBytes)).Decode(&f); err != nil {
		return e, fmt.Errorf("it is damaged: %w", err)
	}
	if f.Version != version {
		return e, fmt.Errorf("it has format %d, and this Milou reads %d", f.Version, version)
	}

	for _, d := range slices.Concat(f.Doors, f.Lifts) {
		if min(d.ShutFor, d.Reopenings) < 0 || max(d.ShutFor, d.Reopenings) > maxFigure {
			return e, fmt.Errorf("the figures of door %q are out of range", d.Name)
		}
		e.Doors = append(e.Doors, msgs.DoorHabit{Name: d.Name, ShutFor: d.ShutFor, Reopenings: d.Reopenings})
	}
	if len(f.Lifts) > 0 {
		e.Doors, e.Lifts = slices.Clip(e.Doors[:len(f.Doors)]), e.Doors[len(f.Doors):]
	}
	for i, s := range f.Spots {
		fromOrigin := geom.Point{X: s.X, Y: s.Y}.Length()
		if min(s.Delay, s.Passages) < 0 || max(s.Delay, s.Passages, fromOrigin) > maxFigure {
			return e, fmt.Errorf("the figures of slow spot %d are out of range", i+1)
		}
		e.SlowSpots = append(e.SlowSpots, msgs.SlowSpot{X: s.X, Y: s.Y, Delay: s.Delay, Passages: s.Passages})
	}
	for _, c := range f.Cliffs {
		e.Cliffs = append(e.Cliffs, msgs.Cliff(c))
	}
	return e, nil
}

// Follow writes what the navigator publishes from now on, on another goroutine.
func (s *Store) Follow(port bus.Port) {
	log := port.Log()
	s.writer = background.Start(func(latest msgs.Experience) {
		if err := s.write(latest); err != nil {
			log.Warn("experience is not being kept", zap.Error(err))
		}
	})
	msgs.ExperienceTopic.Subscribe(port, func(e msgs.Experience) {
		if e.Floor == s.floor {
			s.writer.Put(e)
		}
	})
}

// Close stops following, and writes the final experience. Call it after Follow, on the bus's goroutine.
func (s *Store) Close(last msgs.Experience) error {
	s.writer.Stop()
	return s.write(last)
}

func (s *Store) write(e msgs.Experience) error {
	f := file{Version: version, Doors: []door{}, Spots: []spot{}}
	for _, d := range e.Doors {
		f.Doors = append(f.Doors, door{d.Name, d.ShutFor, d.Reopenings})
	}
	for _, l := range e.Lifts {
		f.Lifts = append(f.Lifts, door{l.Name, l.ShutFor, l.Reopenings})
	}
	for _, s := range e.SlowSpots {
		f.Spots = append(f.Spots, spot{s.X, s.Y, s.Delay, s.Passages})
	}
	for _, c := range e.Cliffs {
		f.Cliffs = append(f.Cliffs, cliff(c))
	}

	text, err := json.MarshalIndent(f, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(s.path, append(text, '\n'))
}
