package httpclient_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/api/httpclient"
)

func TestNoClientIsMadeThatCouldLeakItsToken(t *testing.T) {
	const token = "sesame"
	for o, want := range map[httpclient.Options]string{
		{URL: "http://127.0.0.1:7878", Token: token}:                   "",
		{URL: "http://[::1]:7878/", Token: token + "\r\n"}:             "",
		{URL: "http://LocalHost", Token: token}:                        "",
		{URL: "https://robot.example", Token: token}:                   "",
		{URL: "http://robot.example"}:                                  "",
		{URL: "http://robot.example", Token: token, PrivateLink: true}: "",
		{URL: "http://robot.example", Token: token}:                    "unencrypted",
		{URL: "http://localhost.example", Token: token}:                "unencrypted",
		{URL: "http://robot.example/?token=" + token}:                  "put the token in",
		{URL: "https://me:" + token + "@robot.example"}:                "put the token in",
		{URL: "robot.example:7878/?token=" + token}:                    "should start with",
		{URL: "https://robot.example", Token: "Added.\n" + token}:      "on one line",
		{URL: "https://robot.example", CA: "httpclient.go"}:            "holds no certificate",
	} {
		got := ""
		if _, err := httpclient.New(o); err != nil {
			got = err.Error()
		}
		if (got == "") != (want == "") || !strings.Contains(got, want) || strings.Contains(got, token) {
			t.Errorf("%+v: %s", o, got)
		}
	}
}

func TestTheTokenGoesToItsServiceAlone(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("another service was called")
	}))
	defer other.Close()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer sesame" {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		}
	}))
	defer service.Close()

	client, err := httpclient.New(httpclient.Options{URL: service.URL, Token: "sesame"})
	if err != nil {
		t.Fatal(err)
	}
	response, err := client.Get(service.URL)
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusTemporaryRedirect {
		t.Error(response, err)
	}
	if _, err := client.Get(other.URL); err == nil {
		t.Error("the client must refuse another address")
	}
}
