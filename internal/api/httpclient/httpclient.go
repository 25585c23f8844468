// Package httpclient makes the clients with which Milou calls a service or a webhook's receiver. They follow
// no redirect, and send no token where it could be overheard.
package httpclient

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"unicode"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// Options say whom a client calls, and whom it trusts.
type Options struct {
	URL         string // the service's address
	Token       string // sent with each request to that scheme, host and port; may be empty
	CA          string // a PEM file of the authorities to trust in place of the system's; may be empty
	PrivateLink bool   // a tunnel encrypts the way to URL, so plain HTTP may carry the token
}

// New returns a client that adds the token by itself. It has no time limit, since a stream has no end: bound
// each request by its context. No error repeats a secret in the URL.
func New(o Options) (*http.Client, error) {
	service, err := ParseURL(o.URL)
	token := strings.TrimSpace(o.Token)
	switch {
	case err != nil:
		return nil, err
	case service.User != nil || service.RawQuery != "":
		return nil, fmt.Errorf(`give the address with no "?" and no "@", and put the token in %s`,
			access.TokenVariable)
	case strings.ContainsFunc(token, unicode.IsControl):
		return nil, fmt.Errorf("%s should hold the token alone, on one line", access.TokenVariable)
	case token != "" && InTheClear(service) && !o.PrivateLink:
		return nil, fmt.Errorf("the token would travel to %s unencrypted; use https://, or give --private-link"+
			" if a tunnel encrypts the way there", service.Host)
	}

	client, err := Anonymous(o.CA)
	if err == nil && token != "" {
		client.Transport = bearer{client.Transport, service, token}
	}
	return client, err
}

// Anonymous returns a client with no token. ca is as in Options.
func Anonymous(ca string) (*http.Client, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = func(r *http.Request) (*url.URL, error) {
		if r.URL.Scheme != "https" {
			return nil, nil // the way to a proxy is no part of a private link
		}
		return http.ProxyFromEnvironment(r)
	}

	if ca != "" {
		pem, err := os.ReadFile(ca)
		if err != nil {
			return nil, fmt.Errorf("cannot read the certificate %s: %w", ca, yamlfile.Cause(err))
		}
		trusted := x509.NewCertPool()
		transport.TLSClientConfig = &tls.Config{RootCAs: trusted}
		if !trusted.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(pem), "\ufeff"))) {
			return nil, fmt.Errorf("%s holds no certificate; give one in PEM, with a line BEGIN CERTIFICATE", ca)
		}
	}
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

// ParseURL reads an address of HTTP or HTTPS. The error does not repeat it.
func ParseURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errors.New("the address should start with https:// or http:// and a host, as in" +
			" https://example.org:7878")
	}
	return parsed, nil
}

// InTheClear reports whether requests to an address leave this computer unencrypted.
func InTheClear(address *url.URL) bool {
	host := address.Hostname()
	return address.Scheme != "https" && !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback()
}

// bearer adds a token to the requests for one service, and refuses any other.
type bearer struct {
	next    http.RoundTripper
	service *url.URL
	token   string
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != b.service.Scheme || r.URL.Host != b.service.Host {
		if r.Body != nil {
			_ = r.Body.Close() // a RoundTripper must, and nothing has been read
		}
		return nil, fmt.Errorf("the token is only for %s://%s", b.service.Scheme, b.service.Host)
	}
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}
