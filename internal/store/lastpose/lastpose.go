// Package lastpose keeps on disk where a real robot is, for its next start. It spares an SD card: it writes
// once a second while the robot moves, and not at all while it stands.
package lastpose

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/store/internal/background"
	"github.com/milou-robot/milou/internal/store/internal/durable"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

const (
	fileName = "pose.json"

	// A pose is written again once it has changed by minMove metres or minTurn radians.
	minMove, minTurn = 0.1, 0.05

	// No number in the file may be larger than maxFigure.
	maxFigure = 1e7
)

// file is the stored form of a navigator.LastPose. Its keys must stay the same in every release.
type file struct {
	Floor  string  `json:"floor,omitempty"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Yaw    float64 `json:"yaw"`
	Moving bool    `json:"moving,omitempty"`
	Speed  float64 `json:"speed,omitempty"`
	Ended  bool    `json:"ended,omitempty"`
}

// Store is the pose's file in a state folder.
type Store struct {
	// Before is what the file held when it was opened, or nil. Ended is set if that run ended in good order.
	Before *navigator.LastPose
	Ended  bool

	path   string
	source func() (navigator.LastPose, bool)
	writer *background.Writer[file]
	failed atomic.Bool // the last write
}

// Open reads the last pose from a state folder, if it has one.
func Open(folder string) (*Store, error) {
	s := &Store{path: filepath.Join(folder, fileName)}
	stored, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, os.MkdirAll(folder, 0o777)
	}

	var f file
	if err == nil {
		err = json.Unmarshal(stored, &f)
	}
	if err == nil && (max(math.Abs(f.X), math.Abs(f.Y), math.Abs(f.Yaw), f.Speed) > maxFigure || f.Speed < 0) {
		err = errors.New("its figures are out of range")
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w; put the robot at its start, and remove the file",
			s.path, err)
	}
	s.Before = &navigator.LastPose{
		Floor: f.Floor, Pose: geom.NewPose(f.X, f.Y, geom.Wrap(f.Yaw)), Moving: f.Moving, Speed: f.Speed,
	}
	s.Ended = f.Ended
	return s, nil
}

// ToCheck returns the pose that a navigator is to check, or nil. A site with no map and no walls has nothing
// to check it by, so there the robot is taken to be at its start unless it has work to resume.
func (s *Store) ToCheck(in *site.Site, resuming bool) *navigator.LastPose {
	mapped := func(floor *site.Site) bool { return floor.Map != nil || len(floor.Walls) > 0 || floor.AwaitsMap }
	if !resuming && !slices.ContainsFunc(in.EachFloor(), mapped) {
		return nil
	}
	return s.Before
}

// Follow writes the poses that a source gives from now on, on another goroutine. The source is a navigator's
// LastPose.
func (s *Store) Follow(port bus.Port, source func() (navigator.LastPose, bool)) {
	log := port.Log()
	s.source = source
	s.writer = background.Start(func(f file) {
		err := s.write(f)
		if !s.failed.Swap(err != nil) && err != nil {
			log.Warn("the pose is not being kept for a restart", zap.Error(err))
		}
	})

	var written *navigator.LastPose
	var writtenAt time.Duration
	port.Every(msgs.Cycle, func() {
		pose, known := source()
		waited := (port.Now() - writtenAt).Abs() >= navigator.LastPoseAge
		if known && (written == nil || due(*written, pose, waited) || waited && s.failed.Load()) {
			written, writtenAt = &pose, port.Now()
			s.writer.Put(fileOf(pose))
		}
	})
}

// due reports whether a pose is to be written. That the robot sets off is written at once, so that a file
// which says that it stood can be believed.
func due(written, pose navigator.LastPose, waited bool) bool {
	if pose.Floor != written.Floor || pose.Moving && !written.Moving {
		return true
	}
	move := written.Pose.MoveTo(pose.Pose)
	moved := move.Length() >= minMove || math.Abs(move.Yaw) >= minTurn
	return waited && (moved || pose.Moving != written.Moving)
}

// Close stops following, and writes the final pose. Call it after Follow, on the bus's goroutine.
func (s *Store) Close() error {
	s.writer.Stop()
	pose, known := s.source()
	if !known {
		return nil
	}
	f := fileOf(pose)
	f.Ended = true
	return s.write(f)
}

func fileOf(p navigator.LastPose) file {
	return file{Floor: p.Floor, X: p.Pose.X, Y: p.Pose.Y, Yaw: p.Pose.Yaw, Moving: p.Moving, Speed: p.Speed}
}

func (s *Store) write(f file) error {
	encoded, err := json.Marshal(f)
	if err != nil {
		return err
	}
	return durable.Write(s.path, append(encoded, '\n'))
}
