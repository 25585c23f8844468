package server

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/time/rate"

	"github.com/milou-robot/milou/internal/api/access"
)

const (
	defaultRate, defaultConnections = 5000, 1000

	// burstSeconds is how many seconds' worth of requests may come at once.
	burstSeconds = 2

	// stopRate is how many emergency stops a second a token may send beyond every other limit.
	stopRate = 100

	maxHeaderBytes = 64 << 10
	maxBodyBytes   = 8 << 20

	// The bodies of the requests in progress may have maxBytesAtOnce together. One of unknown length counts as
	// unknownBodyBytes.
	maxBytesAtOnce, unknownBodyBytes = 128 << 20, 1 << 20
)

// Limits bound a server's load. Zero stands for the default.
type Limits struct {
	Rate int // requests a second, for each token

	// Connections is how many may be open. Requests in progress may take three quarters of them, and those of
	// one token half. The rest are left for stops, probes and refusals.
	Connections int
}

func (l Limits) orDefaults() Limits {
	return Limits{Rate: cmp.Or(l.Rate, defaultRate), Connections: cmp.Or(l.Connections, defaultConnections)}
}

// limiter counts requests against the limits.
type limiter struct {
	limits Limits

	mu      sync.Mutex
	callers map[*access.Grant]*usage
	atOnce  int
	bytes   int64
}

// usage is what one token has used.
type usage struct {
	requests, stops *rate.Limiter
	atOnce          int
}

func newLimiter(limits Limits) *limiter {
	return &limiter{limits: limits, callers: map[*access.Grant]*usage{}}
}

// usageOf returns a grant's usage, which is kept while the grant is valid. The mutex must be held.
func (l *limiter) usageOf(grant *access.Grant) *usage {
	u := l.callers[grant]
	if u == nil {
		u = &usage{
			requests: rate.NewLimiter(rate.Limit(l.limits.Rate), burstSeconds*l.limits.Rate),
			stops:    rate.NewLimiter(stopRate, burstSeconds*stopRate),
		}
		l.callers[grant] = u
		context.AfterFunc(grant.Valid, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.callers, grant)
		})
	}
	return u
}

func weight(contentLength int64) int64 {
	if contentLength < 0 {
		return unknownBodyBytes
	}
	return contentLength
}

// enter counts a request as in progress until leave, or returns why it cannot be.
func (l *limiter) enter(grant *access.Grant, contentLength int64) *refusal {
	l.mu.Lock()
	defer l.mu.Unlock()

	u := l.usageOf(grant)
	switch {
	case u.atOnce >= l.limits.Connections/2:
		return tooManyAtOnce
	case l.atOnce >= l.limits.Connections*3/4 || l.bytes+weight(contentLength) > maxBytesAtOnce:
		return busy
	case !u.requests.Allow():
		return tooFast
	}
	u.atOnce++
	l.atOnce++
	l.bytes += weight(contentLength)
	return nil
}

func (l *limiter) leave(grant *access.Grant, contentLength int64) {
	l.mu.Lock()
	defer l.mu.Unlock()

	if u := l.callers[grant]; u != nil {
		u.atOnce--
	}
	l.atOnce--
	l.bytes -= weight(contentLength)
}

// allowStop reports whether an emergency stop may pass although enter has refused it.
func (l *limiter) allowStop(grant *access.Grant) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.usageOf(grant).stops.Allow()
}
