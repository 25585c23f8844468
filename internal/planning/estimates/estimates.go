// Package estimates serves the estimate service, for any navigator. It knows no sensor and no goal.
package estimates

import (
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/planning/planner"
	"github.com/milou-robot/milou/msgs"
)

// Beyond these limits a request gets an empty response.
const (
	maxLegs    = 10_000
	maxWaiting = 16
)

// Server answers requests in order, with the part of
// each cycle's budget that driving leaves over.
type Server struct {
	resolver  *Resolver
	estimator *planner.Estimator
	waiting   []pending
	begun     bool // the estimator is working on waiting[0]
}

// pending is a request that has yet to be answered.
type pending struct {
	legs    []msgs.Leg
	avoid   []string
	invalid map[int]string // why a leg is invalid, by its index
	reply   func(msgs.EstimateResponse)
}

// Use has the server estimate on a site, with a memory of what is shut there. Call it before any request.
func (e *Server) Use(s *site.Site, memory *planner.Memory) {
	e.resolver, e.estimator, e.begun = NewResolver(s), planner.NewEstimator(memory), false
}

// Accept queues a request.
func (e *Server) Accept(request msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
	if len(e.waiting) < maxWaiting {
		if legs, invalid, ok := e.resolver.Resolve(request); ok {
			e.waiting = append(e.waiting, pending{legs, request.Avoid, invalid, reply})
			return
		}
	}
	reply(msgs.EstimateResponse{})
}

// Work answers requests until a budget is spent.
func (e *Server) Work(now time.Duration, robot geom.Point, budget *planner.Budget) {
	for len(e.waiting) > 0 {
		if !e.begun {
			e.estimator.Begin(now, robot, e.waiting[0].legs, e.waiting[0].avoid...)
			e.begun = true
		}

		answers, done := e.estimator.Work(budget)
		if !done {
			return
		}
		for i, reason := range e.waiting[0].invalid {
			answers[i] = msgs.LegEstimate{RuledOut: reason}
		}
		e.waiting[0].reply(msgs.EstimateResponse{Estimates: answers})
		e.waiting, e.begun = e.waiting[1:], false
	}
}
