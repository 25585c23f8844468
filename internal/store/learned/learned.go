// Package learned keeps in a state folder all that a navigator learns of a building: the experience and the
// changes to the map, of each floor.
package learned

import (
	"errors"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/store/experience"
	"github.com/milou-robot/milou/internal/store/mapchanges"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator"
)

// Store holds the stores of every floor.
type Store struct {
	experience []*experience.Store
	changes    []*mapchanges.Store
}

// Open reads what has been learned of a site, and gives that to a navigator's configuration.
func Open(folder string, s *site.Site, config *navigator.Config) (*Store, error) {
	store := &Store{}
	for _, floor := range s.EachFloor() {
		kept, err := experience.Open(folder, floor)
		if err != nil {
			return nil, err
		}
		changes, err := mapchanges.Open(folder, floor)
		if err != nil {
			return nil, err
		}
		store.experience, store.changes = append(store.experience, kept), append(store.changes, changes)
		config.Experience = append(config.Experience, kept.Before)
		config.MapChanges = append(config.MapChanges, changes.Before)
	}
	return store, nil
}

// Follow writes what the navigator publishes from now on, on other goroutines.
func (s *Store) Follow(port bus.Port) {
	for i := range s.experience {
		s.experience[i].Follow(port)
		s.changes[i].Follow(port)
	}
}

// Close stops following, and writes the last that a navigator has learned.
func (s *Store) Close(last []msgs.Experience, changes []msgs.MapChanges) (err error) {
	for i := range s.experience {
		err = errors.Join(err, s.experience[i].Close(last[i]), s.changes[i].Close(changes[i]))
	}
	return err
}
