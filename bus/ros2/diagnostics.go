//go:build ros2

package ros2

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/bus"
)

// Level is how bad a finding is, as in diagnostic_msgs.
type Level uint8

// The levels.
const (
	OK Level = iota
	Warning
	Error
)

// Finding is something about a node's health, in a sentence that names the cause.
type Finding struct {
	Level Level
	Text  string
}

const (
	// The graph is examined, and /diagnostics published, every reportPeriod. A
	// change in the node's own findings goes out within checkPeriod.
	reportPeriod = time.Second
	checkPeriod  = 100 * time.Millisecond

	// incidentReports is how many reports tell of an incident: a fault that happened once.
	incidentReports = 5
)

type (
	diagnostics struct {
		Header struct{ Stamp time.Duration }
		Status []diagnosticStatus
	}
	diagnosticStatus struct {
		Level                     Level
		Name, Message, HardwareID string
		Values                    []keyValue
	}
	keyValue struct{ Key, Value string }
)

var diagnosticsTopic = bus.Topic[diagnostics]{
	Name: "/diagnostics", Type: "diagnostic_msgs/msg/DiagnosticArray",
}

// health is what a node knows of its own state.
type health struct {
	checks []func() Finding
	links  []*link
	needed map[string]string // the advice given to NeedSubscriber, by topic

	graphFindings []Finding // made by examineGraph
	published     []Finding // the findings in the last report

	lastIncident string
	reportsLeft  int // how many more reports will tell of lastIncident
}

func (h *health) noteIncident(text string) { h.lastIncident, h.reportsLeft = text, incidentReports }

// Examine adds the finding that check returns to /diagnostics, unless its text is empty.
func (n *Node) Examine(check func() Finding) { n.health.checks = append(n.health.checks, check) }

// NeedSubscriber makes it an error in /diagnostics if a topic has no subscriber that fits it. The
// advice is shown when a subscriber has the wrong message type.
func (n *Node) NeedSubscriber(topic, advice string) { n.health.needed[topic] = advice }

func (n *Node) startDiagnostics() {
	h, publish := &n.health, diagnosticsTopic.Publisher(n)
	report := func(findings []Finding) {
		h.published = findings
		message := diagnostics{Status: []diagnosticStatus{summarise(n.Name(), findings)}}
		message.Header.Stamp = n.Now()
		publish(message)
	}

	n.bus.wall.every(reportPeriod, func() {
		n.examineGraph()
		report(n.findings())
	})
	n.bus.wall.every(checkPeriod, func() {
		if findings := n.findings(); !slices.Equal(findings, h.published) {
			report(findings)
		}
	})
}

// examineGraph renews the findings that only the bus can make, and logs new errors.
func (n *Node) examineGraph() {
	h := &n.health
	before := h.graphFindings
	h.graphFindings = n.examineLinks()
	for _, finding := range h.graphFindings {
		if finding.Level == Error && !slices.Contains(before, finding) {
			n.log.Warn(finding.Text)
		}
	}

	if late := n.clock.overrun; late > 0 {
		n.clock.overrun = 0
		h.noteIncident(fmt.Sprintf("a cycle ran %d ms late; the computer is overloaded, or the clock jumped",
			late.Milliseconds()))
	}
	if h.reportsLeft > 0 {
		h.reportsLeft--
		h.graphFindings = append(h.graphFindings, Finding{Warning, h.lastIncident})
	}
}

// findings returns all the node's findings: the worst first, and among equals causes before effects.
func (n *Node) findings() []Finding {
	findings := slices.Clone(n.health.graphFindings)
	for _, check := range n.health.checks {
		if finding := check(); finding.Text != "" {
			findings = append(findings, finding)
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Level, a.Level) })
	return findings
}

func summarise(node string, findings []Finding) diagnosticStatus {
	status := diagnosticStatus{Name: node, HardwareID: node, Message: "OK"}
	var worst []string
	for _, finding := range findings {
		status.Level = findings[0].Level
		if finding.Level == status.Level {
			worst = append(worst, finding.Text)
			status.Message = strings.Join(worst, ". ")
		}
		status.Values = append(status.Values,
			keyValue{[]string{"note", "warning", "error"}[finding.Level], finding.Text})
	}
	return status
}
