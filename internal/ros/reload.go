//go:build ros2

package ros

import (
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/msgs"
)

// This file is each node's part in a reload. The deliberator leads it, as reload_lead.go describes.

// siteEndpoints are the names by which a node takes part in a reload.
type siteEndpoints struct {
	// inUse has the digest of the node's files. That it is published shows that the node runs.
	inUse bus.Topic[msgs.String]

	// prepare has the node read its files and get ready, and changes nothing. take has it use what it prepared.
	prepare, take bus.Service[struct{}, msgs.TriggerResponse]
}

func endpointsOf(role string) siteEndpoints {
	if role == "building" { // it serves all robots
		role = "/building"
	}
	trigger := func(name string) bus.Service[struct{}, msgs.TriggerResponse] {
		return bus.Service[struct{}, msgs.TriggerResponse]{Name: role + "/" + name, Type: msgs.ReloadService.Type}
	}
	return siteEndpoints{
		inUse:   bus.Topic[msgs.String]{Name: role + "/site", Type: "std_msgs/msg/String", Delivery: bus.Latched},
		prepare: trigger("prepare_site"), take: trigger("take_site"),
	}
}

// A preparer gets a node ready for a new setup, or says why that will not do. It changes nothing, and returns
// the function that does. Both are called off the bus's goroutine; n.do leads back to it.
type preparer func(next *Setup) (take func() error, _ error)

// reading is what a node has found in its files.
type reading struct {
	changed      bool
	file, digest string
}

func (r reading) String() string {
	if r.changed {
		return "changed " + r.digest + " " + r.file
	}
	return "unchanged " + r.digest + " " + r.file
}

func parseReading(words string) (r reading) {
	state, rest, _ := strings.Cut(words, " ")
	r.digest, r.file, _ = strings.Cut(rest, " ")
	r.changed = state == "changed"
	return r
}

// siteFollower reads a node's site again, and has the node take it.
type siteFollower struct {
	n       *node
	prepare preparer
	publish func(msgs.String)

	turn     chan struct{} // held while one of the fields below is in use
	files    reload.Files
	next     *Setup // nil unless a setup has been prepared
	takeNext func() error
}

func (n *node) do(call func() error) error { return n.process.offBus.Do(call) }

// onReload has the node take part in reloads. When it has taken a new setup, n.Setup is that.
func (n *node) onReload(role string, prepare preparer) {
	f, names := n.followSite(role, prepare), endpointsOf(role)
	n.process.followers = append(n.process.followers, f)

	serve := func(service bus.Service[struct{}, msgs.TriggerResponse], work func() (string, error)) {
		service.Serve(n, func(_ struct{}, reply func(msgs.TriggerResponse)) {
			go func() {
				message, err := work()
				if err != nil {
					message = err.Error()
				}
				n.process.bus.Post(func() { reply(msgs.TriggerResponse{Success: err == nil, Message: message}) })
			}()
		})
	}
	serve(names.prepare, func() (string, error) {
		found, err := f.read()
		return found.String(), err
	})
	serve(names.take, func() (string, error) { return "", f.take() })
}

func (n *node) followSite(role string, prepare preparer) *siteFollower {
	f := &siteFollower{
		n: n, prepare: prepare, files: n.Files, turn: make(chan struct{}, 1),
		publish: endpointsOf(role).inUse.Publisher(n),
	}
	f.publish(msgs.String{Data: f.files.Digest})
	return f
}

// read reads the files, and prepares the node for them if they have changed.
func (f *siteFollower) read() (found reading, err error) {
	f.turn <- struct{}{}
	defer func() { <-f.turn }()

	var next *Setup
	f.next, f.takeNext = nil, nil
	files, changed, err := f.files.Reread(func() (paths []string, err error) {
		if next, err = f.n.readSetup(); err != nil {
			return nil, err
		}
		return next.sources, nil
	})
	if changed {
		next.Files = files
		err = f.n.do(func() error { return next.keepAllButSite(f.n.Setup) })
	}
	if changed && err == nil {
		f.takeNext, err = f.prepare(next)
	}
	if changed && err == nil {
		f.next = next
	}
	return reading{changed, filepath.Base(f.n.common.Site), files.Digest}, err
}

// take has the node use what has been prepared, if anything has.
func (f *siteFollower) take() error {
	f.turn <- struct{}{}
	defer func() { <-f.turn }()

	next, take := f.next, f.takeNext
	if next == nil {
		return nil
	}
	f.files, f.next, f.takeNext = next.Files, nil, nil
	return errors.Join(take(), f.n.do(func() error {
		f.n.Setup = next
		f.publish(msgs.String{Data: next.Files.Digest})
		f.n.Log().Info("took the new site")
		return nil
	}))
}

// readSetup reads the files that the node's parameters name.
func (n *node) readSetup() (*Setup, error) {
	s, err := n.common.Read(n.process.extensions.Planners...)
	if err != nil {
		return nil, err
	}
	if !n.Simulated() {
		s.Scenario = *s.OnRealClock(time.Now())
	}
	addDockSkills(s)
	for _, warning := range s.Warnings {
		n.Log().Warn(warning.Error())
	}
	return s, nil
}

// keepAllButSite takes from the setup in use all that a reload does not change.
func (s *Setup) keepAllButSite(old *Setup) error {
	next := s.Site
	s.Scenario = *old.WithSite(next)
	s.StartKnown, s.Member, s.Follower = old.StartKnown, old.Member, old.Follower
	if next.AwaitsMap != old.Site.AwaitsMap {
		return errors.New("the map cannot move between a file and the topic while the node runs; restart it")
	}
	return nil
}
