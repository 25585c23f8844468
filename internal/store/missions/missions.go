// Package missions makes a deliberator's missions durable, by writing them to a journal on disk. It
// does the file I/O that a node may not do, and knows no bus.
package missions

import (
	"errors"
	"fmt"
	"maps"
	"sync"

	"github.com/milou-robot/milou/internal/store/journal"
	"github.com/milou-robot/milou/nodes/deliberator"
)

// Store implements deliberator.Journal.
type Store struct {
	Saved *deliberator.Saved // what the journal held when it was opened

	journal *journal.Journal  // nil for a store in memory
	entries map[string][]byte // what a store in memory holds
	writing bool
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

// InMemory returns a store that keeps nothing on disk, so it outlasts only a deliberator.
func InMemory(post func(func())) *Store {
	return &Store{Saved: &deliberator.Saved{}, entries: map[string][]byte{}, post: post}
}

// Write implements deliberator.Journal.
func (s *Store) Write(changes map[string][]byte, done func(error)) {
	s.writing = true
	s.writes.Go(func() {
		var err error
		if s.journal != nil {
			err = s.journal.Write(changes)
		}
		s.post(func() {
			s.writing = false
			if s.journal == nil {
				s.note(changes)
			}
			done(err)
		})
	})
}

func (s *Store) note(changes map[string][]byte) {
	for key, value := range changes {
		if value == nil {
			delete(s.entries, key)
		} else {
			s.entries[key] = value
		}
	}
}

// Writing reports whether the deliberator has yet to hear of a write. Call it on the bus's goroutine.
func (s *Store) Writing() bool { return s.writing }

// Reader returns a function that reads what the store holds, for deliberator.Read. Call Reader on the bus's
// goroutine, and the function on another, since it may read the disk.
func (s *Store) Reader() func() (map[string][]byte, error) {
	if s.journal != nil {
		return s.journal.Entries
	}
	entries := maps.Clone(s.entries)
	return func() (map[string][]byte, error) { return entries, nil }
}

// Wait returns once any write has been made and posted.
func (s *Store) Wait() { s.writes.Wait() }

// Close waits for any write, and closes the journal.
func (s *Store) Close() error {
	s.Wait()
	if s.journal == nil {
		return nil
	}
	return s.journal.Close()
}
