package navigator

import (
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/msgs"
	"github.com/milou-robot/milou/nodes/navigator/internal/planner"
)

// Beyond these limits a request gets an empty response.
const (
	maxLegs    = 10_000
	maxWaiting = 16
)

// estimates answers requests in turn, with the thought that driving leaves over.
type estimates struct {
	site      *site.Site
	estimator *planner.Estimator
	waiting   []question
	begun     bool // on the first that is waiting
}

type question struct {
	legs  []msgs.Leg
	flaws map[int]string // by leg
	reply func(msgs.EstimateResponse)
}

func (e *estimates) accept(request msgs.EstimateRequest, reply func(msgs.EstimateResponse)) {
	if len(request.Legs) > maxLegs || len(e.waiting) >= maxWaiting {
		reply(msgs.EstimateResponse{})
		return
	}

	q := question{slices.Clone(request.Legs), map[int]string{}, reply}
	for i := range q.legs {
		leg := &q.legs[i]
		err := task.Resolve(&leg.End, e.site)
		if err == nil && !leg.FromRobot {
			err = task.Resolve(&leg.Start, e.site)
		}
		if err != nil {
			*leg, q.flaws[i] = msgs.Leg{}, err.Error()
		}
	}
	e.waiting = append(e.waiting, q)
}

func (e *estimates) work(now time.Duration, robot geom.Point, budget *planner.Budget) {
	for len(e.waiting) > 0 {
		if !e.begun {
			e.estimator.Begin(now, robot, e.waiting[0].legs)
			e.begun = true
		}

		answers, done := e.estimator.Work(budget)
		if !done {
			return
		}
		for i, flaw := range e.waiting[0].flaws {
			answers[i] = msgs.LegEstimate{RuledOut: flaw}
		}
		e.waiting[0].reply(msgs.EstimateResponse{Estimates: answers})
		e.waiting, e.begun = e.waiting[1:], false
	}
}
