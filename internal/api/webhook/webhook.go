// Package webhook posts the events of a log to receivers: in order, at least once, and signed as Standard
// Webhooks has it. Each hook only reads the log, on a goroutine of its own, so no receiver can hold up
// anything else.
package webhook

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/internal/store/eventlog"
)

const (
	// Folder holds the hooks' cursors within a state folder.
	Folder = "webhooks"

	// closeGrace is how long Close waits for the receivers that work to take the last events.
	closeGrace = 2 * time.Second
)

// Hook is a receiver of events.
type Hook struct {
	Name   string // of its cursor's file, and in logs and metrics
	URL    *url.URL
	Secret Secret
	Events []string // the types to send; empty for all
	Client *http.Client
}

// Secret is the key with which a hook's events are signed.
type Secret []byte

// ParseSecret reads a secret in the form that the libraries of Standard Webhooks take. The error does not
// repeat it.
func ParseSecret(text string) (Secret, error) {
	const minBytes, maxBytes = 24, 64

	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(text), "whsec_"))
	if err != nil || len(key) < minBytes || len(key) > maxBytes {
		return nil, errors.New(`a secret is 24 to 64 random bytes in base64; make one with:` +
			` echo "whsec_$(openssl rand -base64 32)"`)
	}
	return key, nil
}

// Status says how a hook is doing. The counts start with the program.
type Status struct {
	Name      string
	Pending   int    // events yet to be delivered, among the next 10,000 of the log
	Delivered uint64 // events and snapshots that the receiver has taken
	Failures  uint64 // attempts that have failed
	Skipped   uint64 // events that were given up, since the receiver kept refusing them
	LastError string // of the latest attempt; empty if it succeeded
}

// Sender delivers to a set of hooks.
type Sender struct {
	followers []*follower
	running   sync.WaitGroup
	closing   context.CancelFunc // has the followers end once they would wait
	abort     context.CancelFunc // has them end now
}

// Start begins to deliver. The cursors are kept in the state folder, or in memory if that is empty. A hook
// with no cursor starts after the log's latest event.
func Start(log *eventlog.Log, hooks []Hook, state string, logger *zap.Logger) (*Sender, error) {
	s := &Sender{}
	for _, hook := range hooks {
		f, err := newFollower(log, hook, state, logger.With(zap.String("webhook", hook.Name)))
		if err != nil {
			return nil, err
		}
		s.followers = append(s.followers, f)
	}

	var ctx, patience context.Context
	ctx, s.abort = context.WithCancel(context.Background())
	patience, s.closing = context.WithCancel(ctx)
	for _, f := range s.followers {
		s.running.Go(func() { f.run(ctx, patience.Done()) })
	}
	return s, nil
}

// Status returns each hook's status, in the order of the hooks. It may read the disk.
func (s *Sender) Status() (all []Status) {
	for _, f := range s.followers {
		all = append(all, f.report())
	}
	return all
}

// Close gives the last events a moment to be delivered, and saves the cursors. Call it before closing the
// log.
func (s *Sender) Close() {
	defer s.abort()
	defer time.AfterFunc(closeGrace, s.abort).Stop()
	s.closing()
	s.running.Wait()
}
