package service

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/msgs"
)

// A cycle is late if it comes over lateBy after it was due. The navigator's commands then come within 0.1 s
// of the time after which the wheels stop for want of one.
const lateBy = msgs.Cycle / 2

// metrics counts for Prometheus.
type metrics struct {
	registry *prometheus.Registry

	events, ended, requests *prometheus.CounterVec
	waited                  *prometheus.CounterVec
	latency                 *prometheus.HistogramVec
	cycles, lateCycles      prometheus.Counter

	realTime bool
	cycleAt  time.Time // belongs to the bus's goroutine
}

func newMetrics(s *Service) *metrics {
	m := &metrics{registry: prometheus.NewRegistry(), realTime: s.options.RealTime}
	own := prometheus.WrapRegistererWithPrefix("milou_", m.registry)
	own.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		gauges{s})

	add := promauto.With(own)
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m.events = counters("events_total", "Events that have been written.", "type")
	m.ended = counters("missions_ended_total", "Missions that have ended.", "status")
	m.waited = counters("waited_seconds_total", "Time that robots have stood for people, lifts and doors.",
		"kind")
	m.requests = counters("http_requests_total", "Requests to the API.", "method", "code")
	m.cycles = counters("cycles_total", "Control cycles of the first robot's navigator.").WithLabelValues()
	m.lateCycles = counters("cycles_late_total", "Those cycles that came over 50 ms late.").WithLabelValues()
	m.latency = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "http_request_duration_seconds", Help: "Time until the API began to answer.",
	}, []string{"method"})

	for _, status := range []string{
		msgs.MissionAchieved, msgs.MissionFailed, msgs.MissionExpired, msgs.MissionCancelled, v1.Lost,
	} {
		m.ended.WithLabelValues(status) // so that the first to end is an increase
	}
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// count returns a handler that counts and times another's requests.
func (m *metrics) count(next http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(m.requests,
		promhttp.InstrumentHandlerTimeToWriteHeader(m.latency, next))
}

func (m *metrics) event(e *v1.Event) {
	m.events.WithLabelValues(e.Type).Inc()
	switch e.Type {
	case v1.MissionEnded:
		m.ended.WithLabelValues(e.Mission.Status).Inc()
	case v1.RobotWaited:
		m.waited.WithLabelValues(e.Kind).Add(e.Seconds)
	}
}

func (m *metrics) cycle() {
	m.cycles.Inc()
	if !m.realTime {
		return
	}
	if !m.cycleAt.IsZero() && time.Since(m.cycleAt) > msgs.Cycle+lateBy {
		m.lateCycles.Inc()
	}
	m.cycleAt = time.Now()
}

// gauges reads the present state at each scrape.
type gauges struct{ *Service }

// Describe implements prometheus.Collector. It describes nothing, since the robots and hooks vary.
func (gauges) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (g gauges) Collect(out chan<- prometheus.Metric) {
	put := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		metric, err := prometheus.NewConstMetric(prometheus.NewDesc(name, help, nil, labels), kind, value)
		if err == nil {
			out <- metric
		}
	}
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		put(prometheus.GaugeValue, name, help, value, labels)
	}

	g.collectMissions(gauge)
	for _, r := range g.desk.Robots() {
		robot := prometheus.Labels{"robot": r.Name}
		gauge("robot_up", "1 while the robot's navigator is heard.", one(r.State != v1.Silent), robot)
		gauge("robot_stopped", "1 while its emergency stop is latched.", one(r.Stopped), robot)
		gauge("robot_paused", "1 while it is paused.", one(r.PausedBy != ""), robot)
		gauge("robot_lost", "1 while it does not know where it is.", one(r.Where == nil), robot)
		gauge("robot_adequacy", "How well its driving goes, from 0 to 1.", r.Adequacy, robot)
		if r.Battery != nil {
			gauge("robot_battery_ratio", "Its charge, from 0 to 1.", *r.Battery, robot)
		}
	}
	for _, h := range g.hooks.Status() {
		hook := prometheus.Labels{"hook": h.Name}
		gauge("webhook_pending", "Events that have yet to be delivered, up to 10,000.", float64(h.Pending), hook)
		put(prometheus.CounterValue, "webhook_failures_total", "Failed attempts.", float64(h.Failures), hook)
		put(prometheus.CounterValue, "webhook_skipped_total", "Events given up.", float64(h.Skipped), hook)
	}
	gauge("healthy", "1 while /healthz answers 200.", one(g.fault() == ""), nil)
	gauge("history_bytes", "The size of the history.", float64(g.log.Bytes()), nil)
}

func (g gauges) collectMissions(gauge func(name, help string, value float64, labels prometheus.Labels)) {
	pending := map[string]float64{v1.Waiting: 0, v1.Active: 0, v1.Paused: 0}
	var misfits, prompts, stranded float64
	for _, m := range g.desk.Tracker.Pending() {
		pending[m.Status]++
		misfits, prompts = misfits+one(m.Misfit != ""), prompts+one(m.Prompt != nil)
	}
	for status, count := range pending {
		gauge("missions_pending", "Missions that have not ended.", count, prometheus.Labels{"status": status})
	}
	gauge("missions_misfit", "Pending missions with no place in the timetable.", misfits, nil)
	gauge("prompts", "Prompts that wait for an answer.", prompts, nil)

	standing := g.desk.Tracker.Standing()
	for _, load := range standing.Loads {
		stranded += one(load.Stranded != "")
	}
	gauge("loads", "Loads that are aboard.", float64(len(standing.Loads)), nil)
	gauge("loads_stranded", "Those whose missions have ended.", stranded, nil)
	gauge("closures", "Zones, doors and lifts that are closed.", float64(len(standing.Closures)), nil)
	for _, mode := range msgs.Modes() {
		gauge("mode", "1 for the team's mode.", one(standing.Mode.Mode == mode), prometheus.Labels{"mode": mode})
	}
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
