package server_test

import (
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/api/server"
)

func (s service) dial() net.Conn {
	conn := must(net.Dial("tcp", must(url.Parse(s.URL)).Host))
	s.Cleanup(func() { _ = conn.Close() })
	return conn
}

// announce sends the head of a request with a body of some length, and returns the first status.
func (s service) announce(length int) string {
	conn := s.dial()
	fmt.Fprintf(conn, "PUT /api/v1/x HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n"+
		"Expect: 100-continue\r\n\r\n", length)
	head := make([]byte, len("HTTP/1.1 200"))
	must(io.ReadFull(conn, head))
	return strings.TrimPrefix(string(head), "HTTP/1.1 ")
}

func (s service) expectStops(token string) {
	s.Helper()
	s.client.CloseIdleConnections()
	s.expect("200", "api/v1/stop", "{}", bearer(token)...)
	got := s.ask("api/order", `{"do":"stop"}`, bearer(token)...)
	if !strings.HasSuffix(got, `watch {"do":"stop"}`) {
		s.Error(got)
	}
}

func TestATokenPastItsRateCanStillStopAndHindersNoOther(t *testing.T) {
	o, tokens := withTokens(t, "greedy", "modest")
	o.Limits.Rate = 1
	s := start(t, o)
	eventually(t, func() bool {
		refused := s.open("api/v1/robots", "", bearer(tokens[0])...)
		return refused.StatusCode == 429 && refused.Header.Get("Retry-After") == "1"
	})
	s.expectStops(tokens[0])
	s.expect("200 modest", "api/v1/robots", "", bearer(tokens[1])...)
}

func TestAStopGetsThroughWhenEveryConnectionIsTaken(t *testing.T) {
	o, tokens := withTokens(t, "a", "b", "c")
	o.Limits.Connections = 16
	s := start(t, o)
	var first io.Closer
	for i := range 12 {
		stream := s.open("api/v1/events", "", bearer(tokens[i/8])...)
		if stream.StatusCode != 200 {
			t.Fatal(i, stream.Status)
		}
		if i == 0 {
			first = stream.Body
		}
	}
	var silent []net.Conn
	for range 30 {
		silent = append(silent, s.dial())
	}
	for _, conn := range silent[:26] {
		if _, err := conn.Read(make([]byte, 1)); err == nil {
			t.Error("the oldest silent connections must be closed")
		}
	}

	s.expect("429", "api/v1/robots", "", bearer(tokens[0])...)
	s.expect("503", "api/v1/robots", "", bearer(tokens[2])...)
	s.expect("429", "api/order", `{"do":"release"}`, bearer(tokens[0])...)
	s.expect("401", "api/v1/stop", "{}")
	s.expect("200", "healthz", "")
	s.expectStops(tokens[0])
	s.expectStops(tokens[2])

	_ = first.Close()
	eventually(t, func() bool { return strings.HasPrefix(s.ask("api/x", "", bearer(tokens[0])...), "200") })
}

func TestLargeBodiesAreRefusedBeforeTheyAreSent(t *testing.T) {
	const largest = 8 << 20
	s := start(t, server.Options{})
	got := s.announce(largest + 1)
	for range 17 {
		got += " " + s.announce(largest)
	}
	if want := "413" + strings.Repeat(" 100", 16) + " 503"; got != want {
		t.Error(got)
	}
	s.expect("200", "api/v1/stop", "{}")
}

func TestFiftyFollowersAndTheirOrdersAreWithinTheDefaults(t *testing.T) {
	s := start(t, server.Options{})
	for range 50 {
		if stream := s.open("api/v1/events", ""); stream.StatusCode != 200 || s.announce(500) != "100" {
			t.Fatal("refused")
		}
	}
	for range 2000 + 10*25*3 { // a second of orders, and of ten browsers
		s.expect("200", "api/v1/robots", "")
	}
}
