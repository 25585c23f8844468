// Package latch keeps the emergency stop latched across a restart. The stop is latched while a file exists,
// so no damage to that file's contents can release it.
package latch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/store/internal/background"
	"github.com/milou-robot/milou/internal/store/internal/durable"
)

const (
	fileName = "emergency-stop"

	// The stop is looked at every period. A write that has failed is tried again after retryPause.
	period, retryPause = 20 * time.Millisecond, 5 * time.Second
)

// Stop is the node that has the emergency stop.
type Stop interface {
	Latch()
	Latched() bool
}

// Store is the emergency stop's file in a state folder.
type Store struct {
	path    string
	latched bool // as the file has it, or soon will
	stop    Stop
	writer  *background.Writer[bool]
	failed  atomic.Bool // the last write
}

// Open looks whether a state folder has the stop latched.
func Open(folder string) (*Store, error) {
	s := &Store{path: filepath.Join(folder, fileName)}
	_, err := os.Stat(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, os.MkdirAll(folder, 0o777)
	}
	s.latched = true
	return s, err
}

// Follow latches a node's stop if it was latched before. From then on it writes each change, on another
// goroutine. Call it before the node's first cycle.
func (s *Store) Follow(port bus.Port, stop Stop) {
	log := port.Log()
	if s.latched {
		log.Warn("the emergency stop was latched before the restart, and stays so")
		stop.Latch()
	}

	s.stop = stop
	s.writer = background.Start(func(latched bool) {
		if err := s.write(latched); err != nil {
			log.Error("the emergency stop is not being kept for a restart", zap.Error(err))
		}
	})
	var writtenAt time.Duration
	port.Every(period, func() {
		if stop.Latched() != s.latched || s.failed.Load() && (port.Now()-writtenAt).Abs() >= retryPause {
			s.latched, writtenAt = stop.Latched(), port.Now()
			s.writer.Put(s.latched)
		}
	})
}

// Close stops following, and writes any last change. Call it after Follow, on the bus's goroutine.
func (s *Store) Close() error {
	s.writer.Stop()
	if s.stop.Latched() == s.latched && !s.failed.Load() {
		return nil
	}
	return s.write(s.stop.Latched())
}

func (s *Store) write(latched bool) (err error) {
	if latched {
		err = os.WriteFile(s.path, nil, 0o666) // an empty file needs no block, which a full disk would refuse
	} else {
		err = os.RemoveAll(s.path)
	}
	if err == nil {
		err = durable.SyncFolder(filepath.Dir(s.path))
	}
	s.failed.Store(err != nil)
	return err
}
