package cli

// backlog is how many writes may wait for a terminal that has been paused.
const backlog = 4096

// console writes on a goroutine of its own, so that no terminal or pipe can hold
// up a robot. It drops what it has no room for.
type console struct {
	writes  chan func()
	drained chan struct{}
}

func newConsole() console {
	c := console{make(chan func(), backlog), make(chan struct{})}
	go func() {
		defer close(c.drained)
		for write := range c.writes {
			write()
		}
	}()
	return c
}

func (c console) do(write func()) {
	select {
	case c.writes <- write:
	default:
	}
}

// drain ends the console, once all has been written.
func (c console) drain() {
	close(c.writes)
	<-c.drained
}
