// Package missions gives a deliberator its journal. It does the writing that a node
// may not, and knows no bus.
package missions

import (
	"errors"
	"fmt"
	"sync"

	"github.com/milou-robot/milou/internal/store/journal"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// Store is a deliberator.Journal, with what it held at the start.
type Store struct {
	Saved *deliberator.Saved

	journal *journal.Journal
	post    func(func())
	writes  sync.WaitGroup
}

// Open opens the journal in a folder. Writes are made on another goroutine, which
// passes each outcome to post, for that to call on the bus's.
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

// Write is that of a deliberator.Journal.
func (s *Store) Write(changes map[string][]byte, done func(error)) {
	s.writes.Go(func() {
		err := s.journal.Write(changes)
		s.post(func() { done(err) })
	})
}

// Wait returns once any write has been made and posted.
func (s *Store) Wait() { s.writes.Wait() }

// Close lets go of the journal, after any write.
func (s *Store) Close() error {
	s.Wait()
	return s.journal.Close()
}
