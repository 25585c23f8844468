// Package config reads the service's configuration file: where it listens, who may use it, its webhooks, and
// how long it keeps things. It starts nothing.
package config

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/api/server"
	"github.com/milou-robot/milou/internal/api/webhook"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/store/eventlog"
	"github.com/milou-robot/milou/internal/text"
)

var keys = []string{
	"listen", "tls", "hosts", "private_link", "tokens", "limits", "webhooks", "history", "recording",
}

// Config is what the file says. Zero values stand for the defaults.
type Config struct {
	Server    server.Options // all but Token, State and Log, which no file gives
	Webhooks  []webhook.Hook
	History   eventlog.Retention
	Recording Recording
}

// Recording says how much the rolling recording keeps.
type Recording struct {
	Off   bool
	Span  time.Duration
	Bytes int64
}

// Read reads a file, with the certificates and secrets that it names. An empty path gives the defaults. An
// error is a *yamlfile.Problem, and repeats no secret.
func Read(path string) (Config, error) {
	if path == "" {
		return Config{}, nil
	}
	top := open(path).Only(keys...)
	c := Config{
		Server:    readServer(top),
		Webhooks:  readHooks(top.Key("webhooks")),
		History:   readHistory(top.Key("history")),
		Recording: readRecording(top.Key("recording")),
	}
	if top.Failed() {
		return Config{}, censor(top.Err())
	}
	return c, nil
}

// Tokens returns the file of tokens that a configuration names, if any. It needs none of the secrets.
func Tokens(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	top := open(path).Only(keys...)
	file := readTokens(top.Key("tokens"))
	return file, censor(top.Err())
}

// Recognise reports whether a file is meant as a configuration: most of its keys are a configuration's.
func Recognise(path string) bool {
	const maxKeys = 100

	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // a pipe can be read only once
	}
	entries := open(path).Entries(maxKeys)
	known := 0
	for _, entry := range entries {
		if slices.Contains(keys, entry.Key.Text("a key")) {
			known++
		}
	}
	return known > 0 && 2*known >= len(entries)
}

func open(path string) yamlfile.Value {
	var report yamlfile.Report
	file, err := os.Open(path)
	if err != nil {
		report.Err = &yamlfile.Problem{File: path, Message: "cannot open it: " + yamlfile.Cause(err).Error()}
		return report.Read(path, strings.NewReader(""))
	}
	defer file.Close()
	return report.Read(path, file)
}

var (
	quoted      = regexp.MustCompile(`"(\\.|[^"\\])*"`)
	maybeSecret = regexp.MustCompile(`whsec_[^$]|://|[?@]|[\w+/=]{24,}`)
)

// censor hides each value that a problem quotes, if it may be a misplaced secret, token or URL.
func censor(err error) error {
	if problem, ok := errors.AsType[*yamlfile.Problem](err); ok {
		problem.Message = quoted.ReplaceAllStringFunc(problem.Message, func(value string) string {
			if maybeSecret.MatchString(value) {
				return `"…"`
			}
			return value
		})
	}
	return err
}

func readServer(top yamlfile.Value) server.Options {
	const maxHosts = 100

	limits := top.Key("limits").Only("rate", "connections")
	o := server.Options{
		Address:     readAddress(top.Key("listen")),
		PrivateLink: top.Key("private_link").BoolOr(false),
		Tokens:      readTokens(top.Key("tokens")),
		Limits: server.Limits{
			Rate:        count(limits.Key("rate"), 1, 1_000_000),
			Connections: count(limits.Key("connections"), 16, 100_000),
		},
	}
	for _, host := range oneOrMore(top.Key("hosts"), maxHosts) {
		o.Hosts = append(o.Hosts, readHost(host))
	}

	if tls := top.Key("tls").Only("certificate", "key"); top.Has("tls") {
		o.TLS = server.KeyPair{
			Certificate: tls.Key("certificate").ResolvePath("the path of a PEM file"),
			Key:         tls.Key("key").ResolvePath("the path of a PEM file"),
		}
		if strings.Contains(o.TLS.Certificate+o.TLS.Key, "-----BEGIN") {
			tls.Failf("give the paths of the certificate and the key, and not their contents")
		}
		if err := o.TLS.Check(); err != nil {
			tls.Failf("%v", err)
		}
	}
	return o
}

func readTokens(v yamlfile.Value) string {
	path := optionalPath(v)
	if access.TokenPattern.MatchString(path) {
		v.Failf(`"tokens" should be the path of the file that "milou token add" writes, and not a token`)
	}
	return path
}

func readAddress(v yamlfile.Value) string {
	const want = `a port, or a host and a port, as in 0.0.0.0:7878 or "[::]:7878"`

	if !v.Given() {
		return ""
	}
	address := strings.TrimSpace(v.Text(want))
	_, port, _ := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(cmp.Or(port, address), 10, 16); err != nil {
		v.Failf(`"listen" should be %s`, want)
	}
	return address
}

var hostName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

func readHost(v yamlfile.Value) string {
	host := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(v.Text("a host's name"))), ".")
	if ip, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return ip.String()
	}
	if !hostName.MatchString(host) {
		v.Failf("a host is a name in ASCII or an IP address, with no scheme, port or wildcard, as in" +
			" robot.example.org; put several in [brackets]")
	}
	return host
}

func readHistory(v yamlfile.Value) eventlog.Retention {
	const maxDays = 36_500

	v.Only("days", "size")
	return eventlog.Retention{Days: count(v.Key("days"), 1, maxDays), Bytes: size(v.Key("size"))}
}

func readRecording(v yamlfile.Value) Recording {
	const minHours, maxHours = 0.1, 366 * 24

	if v.IsScalar() {
		on, ok := text.ParseFlag(v.Text("false"))
		if !ok {
			v.Failf(`"recording" should be false, or keys as in {hours: 12, size: 2GB}`)
		}
		return Recording{Off: !on}
	}
	hours := v.Only("hours", "size").Key("hours").NumberOr(0, minHours, maxHours)
	return Recording{Span: time.Duration(hours * float64(time.Hour)), Bytes: size(v.Key("size"))}
}
