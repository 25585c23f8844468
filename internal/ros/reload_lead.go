//go:build ros2

package ros

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// The deliberator leads a reload in two phases, since the nodes may run on several computers. First every
// node reads its files and prepares. Only if all are ready, and the deliberator has retired, do they take the
// site.

// A node has prepareTime to build what it needs of a site, and takeTime to change to that.
const prepareTime, takeTime = time.Minute, 10 * time.Second

// peer is another node of the robot.
type peer struct {
	role          string
	prepare, take func(struct{}, func(msgs.TriggerResponse))
}

// leadReloads serves msgs.ReloadService.
func (n *node) leadReloads(running *reload.Deliberator) {
	var peers []peer
	for _, role := range []string{"sim", "skills", "navigator", "nav2", "console", "building"} {
		names := endpointsOf(role)
		peers = append(peers, peer{role, names.prepare.Client(n), names.take.Client(n)})
	}
	own := n.followSite("deliberator", func(*Setup) (func() error, error) {
		return func() error { return nil }, nil
	})

	running.Model = n.Robot.Model
	r := &reload.Reloader{Bus: n.process.offBus, Deliberators: []*reload.Deliberator{running}}
	r.Prepare = func() (*reload.Plan, error) { return n.prepareAll(own, peers) }
	r.Tell = func(outcome msgs.TriggerResponse, _ bool) { n.logOutcome(outcome) }
	msgs.ReloadService.Serve(n, r.Request)
}

func (n *node) logOutcome(outcome msgs.TriggerResponse) {
	if outcome.Success {
		n.Log().Info(outcome.Message)
	} else {
		n.Log().Warn(outcome.Message)
	}
}

// prepareAll has every node that runs prepare for the site. It is called off the bus's goroutine.
func (n *node) prepareAll(own *siteFollower, known []peer) (*reload.Plan, error) {
	found, err := own.read()
	if err != nil {
		return nil, err
	}

	var peers []peer
	var next *site.Site
	err = n.do(func() error {
		for _, p := range known {
			if published, _ := n.Peers(endpointsOf(p.role).inUse.Name); len(published) > 0 {
				peers = append(peers, p)
			}
		}
		next = cmp.Or(own.next, n.Setup).Site
		return nil
	})
	if err != nil {
		return nil, err
	}

	answers, err := n.askAll(peers, prepareTime, func(p peer) trigger { return p.prepare })
	if err != nil {
		return nil, err
	}
	changed := found.changed
	for i, answer := range answers {
		theirs := parseReading(answer)
		if theirs.file == found.file && theirs.digest != found.digest {
			return nil, fmt.Errorf("the %s node has another %s than the deliberator;"+
				" give each computer the same files", peers[i].role, found.file)
		}
		changed = changed || theirs.changed
	}
	if !changed {
		return nil, nil
	}

	return &reload.Plan{Sites: []*site.Site{next}, Take: func() error {
		// The others may have taken the site, so there is no way back. A node that has died reads it as it
		// starts.
		if _, err := n.askAll(peers, takeTime, func(p peer) trigger { return p.take }); err != nil {
			n.Log().Error("a node may lack the new site, so reload it again: " + err.Error())
		}
		return own.take()
	}}, nil
}

type trigger = func(struct{}, func(msgs.TriggerResponse))

// askAll calls a service of each peer, and returns their messages. It is called off the bus's goroutine.
func (n *node) askAll(peers []peer, timeout time.Duration, service func(peer) trigger) ([]string, error) {
	replies := make([]chan msgs.TriggerResponse, len(peers))
	for i, p := range peers {
		replies[i] = make(chan msgs.TriggerResponse, 1)
		n.process.bus.Post(func() { service(p)(struct{}{}, func(r msgs.TriggerResponse) { replies[i] <- r }) })
	}

	var messages []string
	var failure error
	expired := time.After(timeout)
	for i, p := range peers {
		select {
		case r := <-replies[i]:
			if !r.Success {
				failure = cmp.Or(failure, fmt.Errorf("the %s node: %s", p.role, r.Message))
			}
			messages = append(messages, r.Message)
		case <-expired:
			return nil, fmt.Errorf("the %s node has not answered in %s; try again", p.role, text.Span(timeout))
		}
	}
	return messages, failure
}

// reloadOnSignal has each signal ask the deliberator for a reload. Where no deliberator runs, the nodes of
// this process take the site by themselves.
func (p *process) reloadOnSignal(n *node, ask trigger, signals <-chan struct{}) {
	for range signals {
		led := false
		err := n.do(func() error {
			published, _ := n.Peers(endpointsOf("deliberator").inUse.Name)
			led = len(published) > 0
			if led {
				ask(struct{}{}, func(outcome msgs.TriggerResponse) {
					if !p.hasDeliberator {
						n.logOutcome(outcome)
					}
				})
			}
			return nil
		})
		if err == nil && !led {
			err = p.reloadAlone()
		}
		if err != nil {
			n.Log().Warn("the site is not reloaded: " + err.Error())
		}
	}
}

func (p *process) reloadAlone() (err error) {
	var followers []*siteFollower
	if err := p.offBus.Do(func() error { followers = p.followers; return nil }); err != nil {
		return err
	}
	for _, f := range followers {
		if _, err := f.read(); err != nil {
			return err
		}
	}
	for _, f := range followers {
		err = errors.Join(err, f.take())
	}
	return err
}
