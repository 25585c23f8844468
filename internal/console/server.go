// Package console serves the web page on which people watch and operate a robot, edit a site and replay
// a run. Browsers poll for what they show, so no browser can hold up a robot. The console decides
// nothing for the robot.
package console

import (
	"cmp"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

//go:embed page/index.html page/*.css page/*.js
var embedded embed.FS

var page, _ = fs.Sub(embedded, "page")

// TokenVariable is the environment variable that holds the token.
const TokenVariable = "MILOU_TOKEN"

const (
	// If no address is given, the console takes the first free port of portCount, from firstPort up.
	firstPort, portCount = 7878, 10

	minToken   = 12 // characters
	cookieName = "milou_token"

	contentSecurityPolicy = "default-src 'self'; img-src 'self' data:; base-uri 'none';" +
		" form-action 'none'; frame-ancestors 'none'"
)

// Access says who may use a console.
type Access struct {
	Address string // HOST:PORT, a port, or empty
	Token   string
}

// Server is the console's HTTP server.
type Server struct {
	// URL is the address for people to open. It includes the token, if there is one.
	URL string

	token    string
	hosts    []string // the host names that the server answers to, besides its IP addresses
	listener net.Listener
	http     *http.Server
}

// Listen binds the console's address. Any address but loopback needs a token.
func Listen(a Access) (*Server, error) {
	if _, err := strconv.Atoi(a.Address); err == nil {
		a.Address = "127.0.0.1:" + a.Address
	}
	address, err := net.ResolveTCPAddr("tcp", cmp.Or(a.Address, fmt.Sprint("127.0.0.1:", firstPort)))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the console cannot listen on %s: %w; write it as in 0.0.0.0:7878", a.Address, err)
	case !address.IP.IsLoopback() && a.Token == "":
		return nil, fmt.Errorf("others can reach %s, and the console moves a robot; set %s to a secret of"+
			" at least %d characters, or listen on 127.0.0.1",
			a.Address, TokenVariable, minToken)
	case a.Token != "" && len(a.Token) < minToken:
		return nil, fmt.Errorf("the token is too easy to guess; give at least %d characters", minToken)
	}

	s := &Server{token: a.Token, hosts: []string{"localhost"}}
	s.listener, err = net.ListenTCP("tcp", address)
	for err != nil && a.Address == "" && address.Port < firstPort+portCount-1 {
		address.Port++
		s.listener, err = net.ListenTCP("tcp", address)
	}
	if err != nil {
		return nil, fmt.Errorf("the console cannot start: %w; give it another address", err)
	}

	host, _, _ := net.SplitHostPort(cmp.Or(a.Address, address.String()))
	if own, err := os.Hostname(); err == nil && !address.IP.IsLoopback() {
		s.hosts = append(s.hosts, strings.ToLower(own), strings.ToLower(own)+".local")
		if address.IP == nil || address.IP.IsUnspecified() {
			host = own
		}
	}
	s.hosts = append(s.hosts, strings.ToLower(host))

	port := strconv.Itoa(s.listener.Addr().(*net.TCPAddr).Port)
	link := url.URL{Scheme: "http", Host: net.JoinHostPort(host, port), Path: "/"}
	if s.token != "" {
		link.RawQuery = url.Values{"token": {s.token}}.Encode()
	}
	s.URL = link.String()
	return s, nil
}

// Serve starts to serve the page, and api under /api/. It does not block.
func (s *Server) Serve(api http.Handler) {
	const timeout = 30 * time.Second

	routes := http.NewServeMux()
	routes.Handle("/api/", api)
	routes.Handle("/", http.FileServerFS(page))
	s.http = &http.Server{
		Handler: s.guard(routes), ErrorLog: log.New(io.Discard, "", 0), MaxHeaderBytes: 64 << 10,
		ReadTimeout: timeout, WriteTimeout: 4 * timeout, IdleTimeout: timeout,
	}
	go func() { _ = s.http.Serve(s.listener) }() // it ends only when it is closed
}

// Close closes the listener and every connection.
func (s *Server) Close() {
	_ = s.listener.Close() // nothing is lost if closing fails
	if s.http != nil {
		_ = s.http.Close()
	}
}
