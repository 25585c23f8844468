package linkhealth

import "time"

// warningLife is how long a fault that is over is still reported.
const warningLife = 5 * time.Second

// Monitor holds the faults that a link has lately recovered from.
type Monitor struct {
	Now func() time.Duration

	// Reassembled is set once a message has come split, or joined to another.
	Reassembled bool

	warning  string
	warnedAt time.Duration
}

// Warn records a fault.
func (m *Monitor) Warn(text string) { m.warning, m.warnedAt = text, m.Now() }

// Health implements hardware.Link.
func (m *Monitor) Health() (warning, note string) {
	if (m.Now() - m.warnedAt).Abs() < warningLife {
		warning = m.warning
	}
	if m.Reassembled {
		note = "packets come split or joined, and are put together"
	}
	return warning, note
}
