// Package server serves a handler over HTTP or TLS. It refuses other hosts, other origins, unknown tokens and
// requests past its limits, and names the caller in the context of the rest. It knows nothing of robots.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"go.uber.org/zap"
	"golang.org/x/term"

	"github.com/milou-robot/milou/internal/api/access"
)

const (
	// If no address is given, the server takes the first free port of portCount, from firstPort up.
	firstPort, portCount = 7878, 10

	// refreshPeriod is how often the tokens and the certificate are read again.
	refreshPeriod = 500 * time.Millisecond

	// Once the server is closing, a GET has readGrace to finish, since it may be a stream with no end. Any
	// other request has closeGrace.
	readGrace, closeGrace = 200 * time.Millisecond, 2 * time.Second
)

// Options say where a server listens, and who may use it. The zero value serves anyone on loopback.
type Options struct {
	Address     string   // HOST:PORT, a port, or empty
	Hosts       []string // more names to answer to, in lower case, as a proxy passes them on
	TLS         KeyPair  // empty for plain HTTP
	PrivateLink bool     // a proxy or a tunnel encrypts the way to Address
	Limits      Limits

	Token  string // an administrator's token, or empty
	Tokens string // the file of named tokens; if empty, the one in State
	State  string // the state folder, or empty

	Log *zap.Logger // for trouble with the tokens or the certificate; may be nil
}

// TokensFile returns the file of named tokens. It is empty if there can be none.
func (o Options) TokensFile() access.Tokens {
	if o.Tokens == "" && o.State != "" {
		return access.Tokens(filepath.Join(o.State, access.TokensFile))
	}
	return access.Tokens(o.Tokens)
}

// Server is an HTTP server that is bound to its address.
type Server struct {
	// URL is the server's root, with a slash at its end and no token.
	URL string

	options     Options
	keys        *access.Keyring
	certificate *certificate // nil for plain HTTP
	hosts       hosts
	connections *connections
	listener    net.Listener
	http        *http.Server

	running context.Context // done once requests that only read must end
	stop    context.CancelFunc
}

// Listen binds the address. Any but loopback needs a token, and either TLS or a private link.
func Listen(o Options) (*Server, error) {
	o.Log, o.Limits = cmp.Or(o.Log, zap.NewNop()), o.Limits.orDefaults()
	if _, err := strconv.Atoi(o.Address); err == nil {
		o.Address = "127.0.0.1:" + o.Address
	}
	address, err := net.ResolveTCPAddr("tcp", cmp.Or(o.Address, fmt.Sprint("127.0.0.1:", firstPort)))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w; write it as in 0.0.0.0:7878", o.Address, err)
	}

	s := &Server{options: o, connections: newConnections(o.Limits.Connections)}
	s.keys, err = access.NewKeyring(o.Token, o.TokensFile())
	if err == nil && o.TLS != (KeyPair{}) {
		s.certificate, err = newCertificate(o.TLS)
	}
	if err := cmp.Or(err, s.checkExposure(address)); err != nil {
		return nil, err
	}

	s.listener, err = net.ListenTCP("tcp", address)
	for err != nil && o.Address == "" && address.Port < firstPort+portCount-1 {
		address.Port++
		s.listener, err = net.ListenTCP("tcp", address)
	}
	if err != nil {
		return nil, fmt.Errorf("the console cannot start: %w; give it another address", err)
	}

	s.hosts = newHosts(o, address, s.certificate)
	port := strconv.Itoa(s.listener.Addr().(*net.TCPAddr).Port)
	root := url.URL{Scheme: "http", Host: net.JoinHostPort(s.hosts.shown, port), Path: "/"}
	if s.certificate != nil {
		root.Scheme = "https"
		s.listener = tls.NewListener(s.listener, &tls.Config{GetCertificate: s.certificate.get})
	}
	s.URL = root.String()
	s.running, s.stop = context.WithCancel(context.Background())
	return s, nil
}

// checkExposure returns an error if strangers could use the server, or could overhear a token.
func (s *Server) checkExposure(address *net.TCPAddr) error {
	o, public := s.options, !address.IP.IsLoopback()
	remedy := fmt.Sprintf(`add a token with "milou token add" and this service's --state or --config, or set`+
		" %s to a secret of at least 12 characters", access.TokenVariable)

	switch open := s.keys != nil && !s.keys.Locked(); {
	case open && public:
		return fmt.Errorf("others can reach %s, and the console moves a robot; %s, or listen on 127.0.0.1",
			o.Address, remedy)
	case open && (o.PrivateLink || len(o.Hosts) > 0):
		return errors.New("others can reach the console through a proxy or a tunnel, and it moves a robot; " +
			remedy)
	case open && o.Tokens != "":
		return fmt.Errorf("the configuration names the tokens in %s, and there is no such file; %s",
			o.Tokens, remedy)
	case public && s.certificate == nil && !o.PrivateLink:
		return fmt.Errorf(`others can reach %s, and tokens would travel to it unencrypted; put`+
			` "tls: {certificate: FILE, key: FILE}" in the configuration file (--config), or listen on 127.0.0.1.`+
			` If a proxy or a tunnel encrypts the way there, say so with --private-link, or with`+
			` "private_link: true" in that file`, o.Address)
	}
	return nil
}

// Link returns the address for a person to open, to be written to a file. It holds the administrator's token
// only if that file is a terminal, since any other may be a log. For a log, pass nil.
func (s *Server) Link(to *os.File) string {
	switch {
	case !s.keys.Locked():
		return s.URL
	case s.options.Token != "" && to != nil && term.IsTerminal(int(to.Fd())):
		return s.URL + "?" + url.Values{"token": {s.options.Token}}.Encode()
	}
	return s.URL + "?token=TOKEN"
}

// Serve starts to serve a handler. It does not block. The handler gets net/http's own ResponseWriter, so a
// stream can move its write deadline with an http.ResponseController. It speaks only HTTP/1.1, so that the
// limit on connections bounds the requests too.
func (s *Server) Serve(handler http.Handler) {
	const timeout = 30 * time.Second

	s.http = &http.Server{
		Handler: &guard{
			next: handler, hosts: s.hosts, keys: s.keys, limiter: newLimiter(s.options.Limits),
			connections: s.connections, running: s.running,
		},
		ConnContext: s.connections.accept, ConnState: s.connections.changed,
		ErrorLog: log.New(io.Discard, "", 0), MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: timeout / 3, ReadTimeout: timeout, WriteTimeout: 4 * timeout, IdleTimeout: 4 * timeout,
	}
	go func() { _ = s.http.Serve(s.listener) }() // it ends only when it is closed
	go s.keepFresh(s.keys.Refresh, "named tokens are refused until their file is mended")
	if s.certificate != nil {
		go s.keepFresh(s.certificate.refresh, "the TLS certificate needs attention")
	}
}

// keepFresh calls refresh until the server closes. It logs an error once, when it has come twice in a row: a
// file may be caught while it is being replaced.
func (s *Server) keepFresh(refresh func() error, warning string) {
	ticker := time.NewTicker(refreshPeriod)
	defer ticker.Stop()

	var previous, logged string
	for {
		select {
		case <-s.running.Done():
			return
		case <-ticker.C:
		}
		err := refresh()
		trouble := fmt.Sprint(err)
		if trouble == previous && trouble != logged {
			logged = trouble
			if err != nil {
				s.options.Log.Warn(warning + ": " + trouble)
			}
		}
		previous = trouble
	}
}

// Close stops listening, gives the requests in progress a moment to finish, and closes every connection.
func (s *Server) Close() {
	defer s.stop()
	_ = s.listener.Close() // nothing is lost if closing fails
	if s.http == nil {
		return
	}

	ctx, cancel := context.WithTimeout(context.Background(), closeGrace)
	defer cancel()
	defer time.AfterFunc(readGrace, func() {
		s.stop()
		s.connections.closeUnused()
	}).Stop()
	_ = s.http.Shutdown(ctx)
	_ = s.http.Close()
}
