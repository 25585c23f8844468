package cli

// maxLines is how many lines a spool holds while the terminal is paused.
const maxLines = 4096

// spool is a queue of writes that run on a goroutine of their own, so that no terminal, pipe or
// disk can hold up a robot. It drops a write when it is full.
type spool struct {
	writes  chan func()
	drained chan struct{}
}

func newSpool(backlog int) spool {
	c := spool{make(chan func(), backlog), make(chan struct{})}
	go func() {
		defer close(c.drained)
		for write := range c.writes {
			write()
		}
	}()
	return c
}

// do queues a write, and reports whether there was room for it.
func (c spool) do(write func()) (taken bool) {
	select {
	case c.writes <- write:
		return true
	default:
		return false
	}
}

// drain closes the spool, and waits until every queued write has run.
func (c spool) drain() {
	close(c.writes)
	<-c.drained
}
