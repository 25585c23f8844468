// Package missions makes a deliberator's missions durable, by writing them to a journal on disk. It
// does the file I/O that a node may not do, and knows no bus.
package missions

import (
	"errors"
	"fmt"
	"sync"

	"github.com/milou-robot/milou/internal/store/journal"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// Store implements deliberator.Journal.
type Store struct {
	Saved *deliberator.Saved // what the journal held when it was opened

	journal *journal.Journal
	post    func(func())
	writes  sync.WaitGroup
}

// Open opens the journal in a folder. Each write is made on another goroutine, which then passes a
// callback to post. Post must arrange for the callback to run on the bus's goroutine.
func Open(folder string, post func(func())) (*Store, error) {
	j, entries, err := journal.Open(folder)
	if err != nil {
		return nil, err
	}

	saved, err := deliberator.Read(entries)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: the journal is damaged: %w; move it aside to start afresh",
			j.Path(), err), j.Close())
	}
	return &Store{Saved: saved, journal: j, post: post}, nil
}

// Write implements deliberator.Journal.
func (s *Store) Write(changes map[string][]byte, done func(error)) {
	s.writes.Go(func() {
		err := s.journal.Write(changes)
		s.post(func() { done(err) })
	})
}

// Wait returns once any write has been made and posted.
func (s *Store) Wait() { s.writes.Wait() }

// Close waits for any write, and closes the journal.
func (s *Store) Close() error {
	s.Wait()
	return s.journal.Close()
}
