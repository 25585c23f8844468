package server_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/server"
)

const shared = "a secret; of some length"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// service is a server whose handler repeats the caller, the query and the body. Its stream never ends.
type service struct {
	*testing.T
	*server.Server
	client *http.Client
}

func start(t *testing.T, o server.Options) service {
	t.Helper()
	o.Address = "0"
	s := service{t, must(server.Listen(o)), &http.Client{Transport: &http.Transport{}}}
	t.Cleanup(s.Close)
	t.Cleanup(s.client.CloseIdleConnections)
	s.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/events" {
			control := http.NewResponseController(w)
			must(0, control.SetWriteDeadline(time.Time{}))
			_ = control.Flush()
			<-r.Context().Done()
			return
		}
		body, _ := io.ReadAll(r.Body)
		caller := access.CallerOf(r.Context())
		fmt.Fprint(w, caller.Name, " ", caller.Role, " ", r.URL.RawQuery, string(body))
	}))
	return s
}

// open makes a request: a GET, or a POST if there is a body. Headers are alternating names and values.
func (s service) open(path, body string, headers ...string) *http.Response {
	s.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request := must(http.NewRequest(method, s.URL+path, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")

	response, err := s.client.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// ask is like open, and returns the status and the body.
func (s service) ask(path, body string, headers ...string) string {
	s.Helper()
	response := s.open(path, body, headers...)
	return strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", string(must(io.ReadAll(response.Body)))))
}

func (s service) expect(want, path, body string, headers ...string) {
	s.Helper()
	if got := s.ask(path, body, headers...); !strings.HasPrefix(got, want) {
		s.Errorf("%s %q: got %.200q, want %q", path, headers, got, want)
	}
}

func bearer(token string) []string { return []string{"Authorization", "Bearer " + token} }

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			t.Fatal("it never came")
		}
	}
}

// withTokens returns options with a watcher's token for each name.
func withTokens(t *testing.T, names ...string) (o server.Options, tokens []string) {
	o.State = t.TempDir()
	for _, name := range names {
		tokens = append(tokens, must(o.TokensFile().Add(name, access.Watch)))
	}
	return o, tokens
}

func TestOnlyItsOwnPageIsAnswered(t *testing.T) {
	s := start(t, server.Options{})
	for _, c := range []struct {
		path    string
		headers []string
		want    string
	}{
		{"api/x", nil, "200 local administer"},
		{"api/x", []string{"Origin", strings.TrimSuffix(s.URL, "/"), "Sec-Fetch-Site", "same-origin"}, "200"},
		{"api/x", []string{"Host", "localhost:9000"}, "200"},
		{"", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}, "200"},
		{"", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe"}, "403"},
		{"api/x", []string{"Sec-Fetch-Site", "same-site"}, "403"},
		{"api/x", []string{"Origin", "http://127.0.0.1:1"}, "403"},
		{"api/x", []string{"Origin", "null"}, "403"},
		{"", []string{"Host", "other.example"}, "403"},
		{"api/x", []string{"Host", "localhost.example", "Origin", "http://localhost.example"}, "403"},
		{"api/x", []string{"Host", "192.0.2.7"}, "403"},
		{"healthz", []string{"Host", "192.0.2.7"}, "200  none"},
		{"healthz/../metrics", []string{"Host", "192.0.2.7"}, "403"},
	} {
		s.expect(c.want, c.path, "", c.headers...)
	}
}

func TestAProxyMayPassItsHostOnOrRewriteIt(t *testing.T) {
	s := start(t, server.Options{Token: shared, Hosts: []string{"robot.example"}})
	from := func(want, host, origin, site string) {
		t.Helper()
		headers := append(bearer(shared), "Host", host, "Origin", origin, "Sec-Fetch-Site", site)
		s.expect(want, "api/x", "{}", headers...)
	}
	from("200", "Robot.example", "", "")
	from("200", "robot.example", "https://robot.example", "same-origin")
	from("200", "127.0.0.1", "https://robot.example", "same-origin")
	from("403", "127.0.0.1", "https://robot.example:8443", "same-site")
	from("403", "127.0.0.1", "https://other.example", "same-origin")
	from("403", "other.example", "", "")
}

func TestItWillNotStartOpenOrInTheClear(t *testing.T) {
	named, _ := withTokens(t, "wall")
	named.Address = ":0"
	for _, c := range []struct {
		options server.Options
		want    string
	}{
		{server.Options{Address: "0.0.0.0:0"}, "set MILOU_TOKEN"},
		{server.Options{Address: "[::]:0", State: t.TempDir()}, "set MILOU_TOKEN"},
		{server.Options{Address: ":0", PrivateLink: true}, "set MILOU_TOKEN"},
		{server.Options{Address: "0", PrivateLink: true}, "through a proxy"},
		{server.Options{Address: "0", Hosts: []string{"robot.example"}}, "through a proxy"},
		{server.Options{Address: "0", Tokens: filepath.Join(t.TempDir(), "t.json")}, "no such file"},
		{server.Options{Address: ":0", Token: shared}, "unencrypted"},
		{named, "unencrypted"},
		{server.Options{Address: "0", Token: "short"}, "too easy"},
		{server.Options{Address: "0", Token: strings.Repeat(" ", 20)}, "too easy"},
		{server.Options{Address: "robot"}, "write it as in"},
	} {
		if _, err := server.Listen(c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c.options, err)
		}
	}
	named.PrivateLink = true
	must(server.Listen(named)).Close()
}

func TestATokenComesInAHeaderALinkOrACookie(t *testing.T) {
	o, tokens := withTokens(t, "wall")
	o.Token = shared
	s := start(t, o)
	callers := map[string]string{shared: "200 administrator administer", tokens[0]: "200 wall watch"}
	for token, want := range callers {
		link := "?token=" + url.QueryEscape(token)
		cookie, _, _ := strings.Cut(s.open(link, "").Header.Get("Set-Cookie"), ";")
		s.expect(want, "api/x", "", "Cookie", cookie)
		s.expect(want, "metrics", "", "Authorization", "bearer "+token)
		s.expect("401", "api/x", "", "Cookie", cookie+"x")
		s.expect("401", "?token=wrong", "", "Cookie", cookie)
		if got := s.ask(link+"&t=1", ""); got != want+" t=1" {
			t.Error("the handler must not see the token:", got)
		}
	}
	s.expect("401", "metrics", "")
	s.expect("401", "healthz", "a POST")
	s.expect("200", "healthz", "")

	refused := s.open("api/v1/robots", "", bearer("")...)
	var problem struct {
		Title, Detail string
		Status        int
	}
	must(0, json.NewDecoder(refused.Body).Decode(&problem))
	if refused.Header.Get("Content-Type") != "application/problem+json" || problem.Status != 401 ||
		problem.Title != "Unauthorized" || problem.Detail == "" || refused.Header.Get("WWW-Authenticate") == "" {
		t.Error(refused.Header, problem)
	}
}

func TestOnlyATerminalIsToldTheToken(t *testing.T) {
	s := start(t, server.Options{Token: shared})
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer log.Close()
	if want := s.URL + "?token=TOKEN"; s.Link(log) != want || s.Link(nil) != want {
		t.Error(s.Link(log), s.Link(nil))
	}

	screen, terminal, err := pty.Open()
	if err != nil {
		t.Skip("there is no pseudo-terminal:", err)
	}
	defer screen.Close()
	defer terminal.Close()
	s.expect("200", strings.TrimPrefix(s.Link(terminal), s.URL), "")
}

func TestRevokingATokenEndsItsStream(t *testing.T) {
	t.Parallel()
	o, tokens := withTokens(t, "wall")
	s := start(t, o)
	stream := s.open("api/v1/events", "", bearer(tokens[0])...)
	must(0, o.TokensFile().Revoke("wall"))
	must(io.ReadAll(stream.Body))
	s.expect("401", "api/v1/robots", "", bearer(tokens[0])...)
	s.expect("401", "api/v1/robots", "")
}

func TestWithDamagedTokensOnlyAStopGetsThrough(t *testing.T) {
	t.Parallel()
	o, tokens := withTokens(t, "wall")
	s := start(t, o)
	must(0, os.WriteFile(string(o.TokensFile()), nil, 0o600))
	eventually(t, func() bool { return strings.HasPrefix(s.ask("api/x", "", bearer(tokens[0])...), "503") })
	s.expect("200 wall", "api/v1/stop", "{}", bearer(tokens[0])...)
	s.expect("503", "api/v1/stop", "{}")
}

func TestClosingEndsStreamsAndLetsAnOrderFinish(t *testing.T) {
	t.Parallel()
	s := start(t, server.Options{})
	stream := s.open("api/v1/events", "")

	// The order's handler has begun once it asks for the body. The body follows the end of the stream.
	order := s.dial()
	fmt.Fprint(order, "PUT /api/v1/x HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n"+
		"Expect: 100-continue\r\n\r\n")
	must(order.Read(make([]byte, 100)))
	go s.Close()
	must(io.ReadAll(stream.Body))
	fmt.Fprint(order, "{}")
	if answer := string(must(io.ReadAll(order))); !strings.HasSuffix(answer, "local administer {}") {
		t.Error(answer)
	}
}
