package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/milou-robot/milou/internal/api/config"
	"github.com/milou-robot/milou/internal/api/server"
	"github.com/milou-robot/milou/internal/store/eventlog"
)

const (
	key    = "a key of twenty-four b.."
	secret = "whsec_YSBrZXkgb2YgdHdlbnR5LWZvdXIgYi4u"
)

func write(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryKeyIsRead(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("WARD_SECRET", secret)
	write(t, folder, "secret.txt", "\ufeff"+secret+"\r\n")
	path := write(t, folder, "milou.yaml", `
listen: 0.0.0.0:8443
hosts: [Robot.Example., "[2001:DB8::1]"]
private_link: yes
tokens: tokens.json
limits: {rate: 100, connections: 64}
history: {days: 30, size: 1.5 GB}
recording: {hours: 0.5, size: 64MiB}
webhooks:
  - {name: a, url: "https://ward.example/in?k=1", secret_env: WARD_SECRET, events: [prompt.*, load.on]}
  - {name: Étage 2, url: "http://localhost:9000", secret_file: secret.txt, events: mission.ended}
  - {name: c, url: "http://ward.example", private_link: true, secret: `+secret+`}
`)
	got, err := config.Read(path)
	if err != nil || !config.Recognise(path) {
		t.Fatal(err)
	}

	var hooks []string
	for _, h := range got.Webhooks {
		hooks = append(hooks, fmt.Sprint(h.Name, " ", h.URL, " ", string(h.Secret) == key, " ", h.Events))
	}
	got.Webhooks = nil
	if diff := cmp.Diff([]string{
		"a https://ward.example/in?k=1 true [prompt.asked prompt.answered load.on]",
		"Étage 2 http://localhost:9000 true [mission.ended]", "c http://ward.example true []",
	}, hooks) + cmp.Diff(config.Config{
		Server: server.Options{
			Address: "0.0.0.0:8443", Hosts: []string{"robot.example", "2001:db8::1"}, PrivateLink: true,
			Tokens: filepath.Join(folder, "tokens.json"), Limits: server.Limits{Rate: 100, Connections: 64},
		},
		History:   eventlog.Retention{Days: 30, Bytes: 1.5e9},
		Recording: config.Recording{Span: 30 * time.Minute, Bytes: 64 << 20},
	}, got); diff != "" {
		t.Error(diff)
	}

	got, err = config.Read(write(t, folder, "off.yaml", "recording: false"))
	if err != nil || !got.Recording.Off {
		t.Error(got, err)
	}
}

func TestAMistakeHasALineAndARemedyAndShowsNoSecret(t *testing.T) {
	const hook = "webhooks:\n- name: a\n  url: https://ward.example\n  "
	const signed = hook + "secret: " + secret + "\n  "
	folder := t.TempDir()
	for text, want := range map[string]string{
		"listen: robot":                        `1:9: "listen" should be a port`,
		"lisen: 80":                            `did you mean "listen"`,
		"hosts: [https://robot.example]":       "no scheme",
		"hosts: a.example, b.example":          "[brackets]",
		"tls:":                                 `"certificate" is missing`,
		"tls: true":                            "should be keys with values",
		"tls: {certificate: c.pem, key: k}":    "c.pem: no such file",
		"limits: {rate: 0}":                    "from 1 to",
		"history: {size: 500}":                 "as in 500MB",
		"history:\n  size: 1,5 GB":             "2:9: ",
		"recording: 24":                        "hours",
		"webhooks: https://me:hunter2@w/?k=k2": "should be a list",
		"webhooks: [w.example/in?k=hunter2]":   "should be keys with values",
		hook:                                   "needs one of",
		hook + "secret: hunter2":               `4:11: a secret is 24 to 64`,
		hook + "secret: hunter2 x":             `"whsec_$(openssl`,
		hook + "secret:" + secret:              "milou.yaml:4:",
		hook + "secret_file: " + secret:        "cannot open the secret's file",
		hook + "secret_env: " + secret:         "is not set",
		hook + "secret_env: $X":                `no "$"`,
		signed + "events: [mission.end]":       `did you mean "mission.ended"`,
		signed + "events: []":                  "leave it out",
		signed + "ca: none.pem":                "cannot read the certificate",

		signed + "\n- {name: A, url: 'https://w.example', secret: " + secret + "}": "two webhooks",
		"webhooks: [{name: ../a}]":                                  "a webhook's name",
		"webhooks: [{name: a, url: 'http://me:hunter2@w.example'}]": "w.example unencrypted",
		"webhooks: [{name: a, url: 'w.example/?k=hunter2'}]":        "as in https://example.org",
	} {
		_, err := config.Read(write(t, folder, "milou.yaml", text))
		got := fmt.Sprint(err)
		leaks := strings.Contains(got, "hunter2") || strings.Contains(got, secret[6:20])
		if leaks || !strings.Contains(got, want) {
			t.Errorf("%s\ngot %s\nwant %s", text, got, want)
		}
	}
}
