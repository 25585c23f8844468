package schedule

import "sort"

// Span is a stretch of time, in seconds. It includes From, and does not include To.
type Span struct{ From, To float64 }

// lastBefore returns the latest time that is still before the span after rounding.
func (s Span) lastBefore() float64 { return s.From - 2*rounding }

// shutAfter returns the first of the visit's shut spans that is not over at some time.
func (v *Visit) shutAfter(at float64) (_ Span, ok bool) {
	if len(v.Shut) == 0 {
		return Span{}, false
	}
	return firstUnfinished(v.Shut, at)
}

func firstUnfinished(spans []Span, at float64) (_ Span, ok bool) {
	if i := sort.Search(len(spans), func(i int) bool { return spans[i].To > at }); i < len(spans) {
		return spans[i], true
	}
	return Span{}, false
}

// shutAt returns the shut span that some time is within, if there is one.
func (v *Visit) shutAt(at float64) (_ Span, shut bool) {
	span, ok := v.shutAfter(at)
	return span, ok && span.From <= at
}

// nextOpen returns the first time, at or after some time, that is in no shut span.
func (v *Visit) nextOpen(at float64) float64 {
	if len(v.Shut) == 0 {
		return at
	}
	return v.waitOut(at)
}

func (v *Visit) waitOut(at float64) float64 {
	for span, shut := v.shutAt(at); shut; span, shut = v.shutAt(at) {
		at = span.To
	}
	return at
}

// lastOpen returns the last time, at or before some time, that is in no shut span. A span that lasts until
// Never has no end.
func (v *Visit) lastOpen(at float64) float64 {
	for i := len(v.Shut) - 1; i >= 0 && (v.Shut[i].To > at || v.Shut[i].To >= Never); i-- {
		if span := v.Shut[i]; span.lastBefore() < at {
			at = span.lastBefore()
		}
	}
	return at
}

// opensFor returns the time that a robot which arrives at some time must wait for. That may be in the past.
func (s *Stop) opensFor(arrival float64) float64 {
	if start := s.startAfter(arrival); start > arrival {
		return start
	}
	return s.earliest()
}

// latestOpen moves the stop's latest start back out of any shut span, and if asked keeps the stop's margin
// from that span.
func (s *Stop) latestOpen(keepMargins bool) float64 {
	latest, start := s.lastOpen(s.latest), s.free-s.Service
	if span, ok := s.shutAfter(latest); ok && keepMargins {
		latest = s.lastOpen(min(latest, span.From-s.Margin()))
	}
	if start <= s.latest+rounding {
		return max(latest, min(start, s.latest))
	}
	return latest
}
