package desk

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/robots"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/console/siteedit"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run/missionclient"
)

// SiteFile is where a running site comes from. It is zero if the site cannot be reloaded.
type SiteFile struct {
	Path string // of the scenario, or of the site

	// Read reads it again, and returns the site and the paths of its files.
	Read func() (*site.Site, []string, error)
}

// Maps keeps track of the maps of the site that is in use. Any goroutine may use it.
type Maps struct {
	File SiteFile

	revision  atomic.Pointer[string]
	digests   atomic.Pointer[func() map[string]string]
	accepting sync.Mutex
}

// Use takes note of a new site. It does not wait for the digests, which take long on a large map.
func (m *Maps) Use(s *site.Site) {
	m.digests.Store(new(sync.OnceValue(func() map[string]string {
		digests := map[string]string{}
		for _, floor := range s.EachFloor() {
			digests[floor.Floor] = floor.MapDigest()
		}
		return digests
	})))
	m.revision.Store(new(rand.Text()))
}

// Revision names the site in use. No other site has that name, even in another run.
func (m *Maps) Revision() string { return *m.revision.Load() }

// Digests returns the digest of each floor's map.
func (m *Maps) Digests() map[string]string { return (*m.digests.Load())() }

// Learning returns the learned changes of an id.
func (d *Desk) Learning(id string) (*robots.Learning, error) {
	for _, l := range d.Watch.Learned(d.Maps.Digests()) {
		if l.ID == id {
			return &l, nil
		}
	}
	return nil, Refuse(http.StatusNotFound, "",
		"the changes %.100q are not known; a robot has learned more since,"+
			" or the map is another. Look at them again", id)
}

// Accept makes the learned changes of an id part of the site's map, and has the robots take that.
func (d *Desk) Accept(ctx context.Context, id string) (v1.Outcome, error) {
	return d.carryOut(ctx, command{kind: "accept", role: access.Administer, status: http.StatusConflict,
		give: func(string) (string, error) {
			if !d.Maps.accepting.TryLock() {
				return "", errors.New("a map is being accepted; wait for that")
			}
			defer d.Maps.accepting.Unlock()

			learning, err := d.Learning(id)
			if err != nil {
				return "", err
			}
			return d.accept(context.WithoutCancel(ctx), learning)
		}})
}

func (d *Desk) accept(ctx context.Context, l *robots.Learning) (outcome string, _ error) {
	const byHand = `write the map with "milou map", and name it in the site`

	file := d.Maps.File
	if file.Path == "" {
		return "", errors.New("this site has no file that can be reloaded; " + byHand)
	}
	saved, _, err := file.Read()
	if err != nil {
		return "", fmt.Errorf("the site's file must be mended first: %w", err)
	}
	floor := saved.On(l.Floor)
	switch {
	case floor.AwaitsMap:
		return "", errors.New("the map comes from a topic; " + byHand)
	case floor.MapDigest() != l.Changes.MapDigest:
		return "", errors.New("the site's file has another map or other walls by now; reload it, or put it back")
	}

	adopted, err := siteedit.AdoptChanges(file.Path, floor, l.Changes, d.Watch.Now())
	if err != nil {
		return "", fmt.Errorf("%w. Or else %s", err, byHand)
	}
	if _, err := d.Client.Reload(ctx); errors.Is(err, missionclient.ErrUnavailable) {
		return "", fmt.Errorf("the site's file names the new map, but the reload has had no answer: %w", err)
	} else if err != nil {
		return "", errors.Join(fmt.Errorf("the map stays as it was, since the reload is refused: %w", err),
			adopted.Undo())
	}

	outcome = "the site's map is now " + adopted.Map
	if adopted.WallsGone {
		outcome += `; what is gone of its "walls" stays until you remove it from the site's file`
	}
	return outcome, nil
}
