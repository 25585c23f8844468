package server

import (
	"container/list"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
)

// connections bounds the open connections. A new one is never turned away, since it may bring an emergency
// stop. It takes the place of the one that has gone longest with no admitted request.
type connections struct {
	limit int

	mu    sync.Mutex
	open  map[net.Conn]*connection
	spare list.List // of the net.Conn that serve no admitted request, oldest first
}

type connection struct {
	place *list.Element // in spare, or nil
	used  bool          // a request has come on it
}

type connectionKey struct{}

func newConnections(limit int) *connections {
	return &connections{limit: limit, open: map[net.Conn]*connection{}}
}

// accept is the http.Server's ConnContext.
func (c *connections) accept(ctx context.Context, conn net.Conn) context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()

	if oldest := c.spare.Front(); oldest != nil && len(c.open) >= c.limit {
		c.drop(oldest.Value.(net.Conn))
	}
	c.open[conn] = &connection{place: c.spare.PushBack(conn)}
	return context.WithValue(ctx, connectionKey{}, conn)
}

// changed is the http.Server's ConnState.
func (c *connections) changed(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()

	switch known := c.open[conn]; {
	case known == nil:
	case state == http.StateClosed:
		c.drop(conn)
	case state == http.StateActive:
		known.used = true
		c.spare.MoveToBack(known.place)
	}
}

// hold keeps a request's connection open until release.
func (c *connections) hold(request context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()

	if known := c.open[request.Value(connectionKey{}).(net.Conn)]; known != nil {
		c.spare.Remove(known.place)
		known.place = nil
	}
}

func (c *connections) release(request context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()

	conn := request.Value(connectionKey{}).(net.Conn)
	if known := c.open[conn]; known != nil {
		known.place = c.spare.PushBack(conn)
	}
}

// closeUnused closes the connections on which no request has come. Browsers open some in advance, and
// http.Server.Shutdown would wait for them.
func (c *connections) closeUnused() {
	c.mu.Lock()
	defer c.mu.Unlock()

	for conn, known := range c.open {
		if !known.used {
			c.drop(conn)
		}
	}
}

// drop closes and forgets a connection. The mutex must be held.
func (c *connections) drop(conn net.Conn) {
	if place := c.open[conn].place; place != nil {
		c.spare.Remove(place)
	}
	delete(c.open, conn)
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn() // closing TLS writes to the peer, and so can block
	}
	_ = conn.Close() // it may be closed already
}
