package service

import (
	"net/http"
	"slices"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// stalledAfter is how long the bus may leave the service unattended, before the nodes count as hung.
const stalledAfter = 5 * time.Second

// health answers 200 while the nodes run. Its words name no file, place or robot, since it needs no token.
func (s *Service) health(w http.ResponseWriter, _ *http.Request) {
	if fault := s.fault(); fault != "" {
		w.Header().Set("Retry-After", "1")
		http.Error(w, fault, http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = w.Write([]byte("ok\n")) // it fails only if the client has gone
}

func (s *Service) fault() string {
	d := s.desk
	switch {
	case !s.ready():
		return "the service is starting, or no deliberator has been heard"
	case d.Client.Stalled() > stalledAfter:
		return "the nodes have hung"
	case !d.Client.Answering():
		return "no deliberator is running"
	case !slices.ContainsFunc(d.Watch.Robots(), func(r v1.Robot) bool { return r.State != v1.Silent }):
		return "no navigator is running"
	case d.Tracker.Fault() != nil:
		return "the history cannot be written"
	default:
		return ""
	}
}
