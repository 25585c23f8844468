package cli

// maxLines may wait for a terminal that has been paused.
const maxLines = 4096

// spool writes on a goroutine of its own, so that no terminal, pipe or disk can hold
// up a robot. It drops what it has no room for.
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

func (c spool) do(write func()) (taken bool) {
	select {
	case c.writes <- write:
		return true
	default:
		return false
	}
}

// drain ends the spool, once all has been written.
func (c spool) drain() {
	close(c.writes)
	<-c.drained
}
