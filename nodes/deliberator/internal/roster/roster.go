// Package roster lets any number of clients follow all the missions of a robot or its team. A client asks
// what has changed since a version, so it can fall behind, or start afresh, and miss no mission. The package
// changes nothing.
package roster

import (
	"cmp"
	"slices"
	"time"

	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/beliefs"
	"github.com/milou-robot/milou/nodes/deliberator/internal/ledger"
	"github.com/milou-robot/milou/nodes/deliberator/internal/notices"
)

const (
	// A response holds up to maxRecords missions, and takes no more once their written tasks have maxBytes.
	maxRecords, maxBytes = 200, 256 << 10

	// A request waits for up to maxWait, and up to maxWaiting requests do so.
	maxWait    = 2 * time.Second
	maxWaiting = 16

	// slack is how many changes are kept that some client has been given, for any that lags behind it. With
	// over maxChanges that none has asked for, the clients are taken to have gone.
	slack, maxChanges = 4096, 1 << 16
)

// Source holds the missions.
type Source interface {
	// IDs lists all the missions that are known.
	IDs() []string

	// Record returns a mission, if there is one to show.
	Record(id string) (_ msgs.MissionRecord, shown bool)
}

// Roster answers the roster service.
type Roster struct {
	Source  Source
	Beliefs *beliefs.Beliefs
	Ledger  *ledger.Ledger
	Board   *notices.Board

	// Describe fills in what a response says of the team as a whole.
	Describe func(*msgs.RosterResponse)

	life    uint64
	changes []string          // the ids of the missions that have changed; the first has the version base + 1
	latest  map[string]uint64 // by id, the version of its last change; nil while no client follows
	base    uint64
	given   uint64 // the highest version that a client has been given
	waiting []waiter
}

type waiter struct {
	request  msgs.RosterRequest
	reply    func(msgs.RosterResponse)
	until    time.Duration
	revision uint64 // the noticeboard's, when the request came
}

// version returns the version of the last change.
func (r *Roster) version() uint64 { return r.base + uint64(len(r.changes)) }

// Touch notes that a mission has changed.
func (r *Roster) Touch(id string) {
	if r.latest == nil || r.latest[id] > r.given {
		return
	}
	r.add(id)
	if r.version()-r.given > maxChanges {
		r.base, r.changes, r.latest = r.version(), nil, nil
	}
}

func (r *Roster) add(id string) {
	r.changes = append(r.changes, id)
	r.latest[id] = r.version()
}

// Serve answers a request, at once or in a later cycle.
func (r *Roster) Serve(request msgs.RosterRequest, reply func(msgs.RosterResponse)) {
	r.life = cmp.Or(r.life, request.Nonce)
	if !request.Wait || !r.follows(request) || request.Version < r.version() {
		r.answer(request, reply)
		return
	}
	if len(r.waiting) == maxWaiting {
		r.answer(r.waiting[0].request, r.waiting[0].reply)
		r.waiting = r.waiting[1:]
	}
	r.waiting = append(r.waiting, waiter{request, reply, r.Beliefs.Now() + maxWait, r.Board.Revision()})
}

// Tick answers the requests that have waited for a change. It is called at the end of every cycle.
func (r *Roster) Tick() {
	r.waiting = slices.DeleteFunc(r.waiting, func(w waiter) bool {
		due := w.request.Version < r.version() || w.revision != r.Board.Revision() || r.Beliefs.Now() >= w.until
		if due {
			r.answer(w.request, w.reply)
		}
		return due
	})
}

// follows reports whether the changes since a request's version are all known.
func (r *Roster) follows(request msgs.RosterRequest) bool {
	return r.latest != nil && request.Life == r.life && request.Version >= r.base &&
		request.Version <= r.version()
}

func (r *Roster) answer(request msgs.RosterRequest, reply func(msgs.RosterResponse)) {
	response := msgs.RosterResponse{Life: r.life, Version: request.Version, Now: r.Beliefs.Day.Seconds()}
	if !r.follows(request) {
		if r.latest == nil {
			r.latest, r.base = map[string]uint64{}, r.base+1 // so that no client's version from before still holds
		}
		response.Afresh, response.Version = true, r.version()
		for _, id := range r.Source.IDs() {
			r.add(id)
		}
	}

	for size := 0; response.Version < r.version() && len(response.Missions) < maxRecords && size < maxBytes; {
		id := r.changes[response.Version-r.base]
		response.Version++
		if r.latest[id] != response.Version {
			continue
		}
		if record, shown := r.Source.Record(id); shown {
			response.Missions, size = append(response.Missions, record), size+len(record.Written)
		}
	}
	response.More = response.Version < r.version()
	r.given = max(r.given, response.Version)
	r.forget(response.Version)

	r.Describe(&response)
	r.Ledger.After(func() { reply(response) })
}

// forget drops the changes that lie well before a version which a client has reached.
func (r *Roster) forget(reached uint64) {
	if reached-r.base < 2*slack {
		return
	}
	old := reached - r.base - slack
	for i, id := range r.changes[:old] {
		if r.latest[id] == r.base+uint64(i)+1 {
			delete(r.latest, id)
		}
	}
	r.base, r.changes = r.base+old, slices.Clone(r.changes[old:])
}
