// Package background writes the latest of a series of values on a goroutine of its own, so that no disk
// holds up a control cycle. It knows no file format.
package background

// Writer passes values to a function that writes them. Its methods must be called on one goroutine.
type Writer[Value any] struct {
	pending chan Value    // the latest value that has not been written; nil after Stop
	done    chan struct{} // closed when the writing goroutine has ended
}

// Start starts the goroutine that calls write.
func Start[Value any](write func(Value)) *Writer[Value] {
	pending, done := make(chan Value, 1), make(chan struct{})
	go func() {
		defer close(done)
		for latest := range pending {
			write(latest)
		}
	}()
	return &Writer[Value]{pending, done}
}

// Put has a value written, in place of any that is still waiting. It never blocks. After Stop it does
// nothing.
func (w *Writer[Value]) Put(latest Value) {
	if w.pending == nil {
		return
	}
	select {
	case <-w.pending:
	default:
	}
	w.pending <- latest
}

// Stop waits until the last value has been written, and ends the goroutine.
func (w *Writer[Value]) Stop() {
	close(w.pending)
	<-w.done
	w.pending = nil
}
