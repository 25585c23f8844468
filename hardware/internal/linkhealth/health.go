package linkhealth

import "time"

// lingers is how long a fault that is over is still told of.
const lingers = 5 * time.Second

// Troubles holds what a link has lately ridden through.
type Troubles struct {
	Now func() time.Duration

	// Reassembled is set once a message has come split, or joined to another.
	Reassembled bool

	warning string
	at      time.Duration
}

// Warn notes a fault.
func (t *Troubles) Warn(text string) { t.warning, t.at = text, t.Now() }

// Health is that of a hardware.Link.
func (t *Troubles) Health() (warning, note string) {
	if (t.Now() - t.at).Abs() < lingers {
		warning = t.warning
	}
	if t.Reassembled {
		note = "packets come split or joined, and are put together"
	}
	return warning, note
}
