// Package remote is the client of the HTTP API, for the command line. It gives the orders that the mission
// client gives on a bus, and repeats any that has had no answer.
package remote

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/api/httpclient"
	v1 "github.com/milou-robot/milou/internal/api/v1"
	"github.com/milou-robot/milou/internal/text"
)

const (
	// DefaultURL is where a service listens unless it is told otherwise.
	DefaultURL = "http://127.0.0.1:7878"

	// One try of a request may take tryTimeout, and the next follows after retryPause.
	tryTimeout, retryPause = 20 * time.Second, 250 * time.Millisecond

	maxResponseBytes = 64 << 20
)

// Client calls one service.
type Client struct {
	// By names the person who gives the orders, for the record. It may be empty.
	By string

	// Patience is how long a request is repeated while it has no answer.
	Patience time.Duration

	root string
	http *http.Client
}

// New returns the client of a service.
func New(o httpclient.Options) (*Client, error) {
	client, err := httpclient.New(o)
	root := strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(o.URL), "/"), "/api/v1")
	return &Client{root: root, http: client}, err
}

// Problem is a service's refusal.
type Problem struct {
	Status int
	Detail string
	Errors []struct{ Message, Location string }
}

func (p *Problem) Error() string {
	if len(p.Errors) > 0 && !strings.Contains(p.Detail, p.Errors[0].Message) {
		return fmt.Sprintf("%s: %s", p.Errors[0].Location, p.Errors[0].Message)
	}
	return p.Detail
}

// passing reports whether an error may be gone when the request is made again.
func passing(err error) bool {
	var problem *Problem
	if errors.As(err, &problem) {
		return problem.Status == http.StatusTooManyRequests || problem.Status > http.StatusNotImplemented
	}
	var network *net.OpError
	return errors.As(err, &network) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, context.DeadlineExceeded)
}

// ErrNoAnswer is in the error of a request that the service may or may not have carried out.
var ErrNoAnswer = errors.New("no answer")

// request is a call of the API.
type request struct {
	method string
	path   []string // after the prefix; each part is escaped
	query  url.Values
	body   any // bytes of JSON, or a value to encode; nil for none
}

// call makes a request until it is answered, and decodes the answer. It returns the status.
func (c *Client) call(ctx context.Context, r request, answer any) (status int, _ error) {
	for began := time.Now(); ; {
		status, err := c.try(ctx, r, answer)
		switch {
		case err == nil || !passing(err):
			return status, err
		case time.Since(began) >= c.Patience || !pause(ctx):
			return 0, c.unanswered(err)
		}
	}
}

func (c *Client) unanswered(cause error) error {
	var problem *Problem
	if errors.As(cause, &problem) {
		return fmt.Errorf("%w from the robot at %s: %s", ErrNoAnswer, c.root, problem.Detail)
	}
	var wrapped *url.Error
	if errors.As(cause, &wrapped) {
		cause = wrapped.Err
	}
	return fmt.Errorf("%w from %s within %s: %w; start Milou with --console, or give its address with --url",
		ErrNoAnswer, c.root, text.Span(c.Patience), cause)
}

// pause waits before another try, and reports whether the context has lasted.
func pause(ctx context.Context) bool {
	select {
	case <-time.After(retryPause):
		return true
	case <-ctx.Done():
		return false
	}
}

func (c *Client) try(ctx context.Context, r request, answer any) (status int, _ error) {
	ctx, cancel := context.WithTimeout(ctx, max(tryTimeout, c.Patience))
	defer cancel()
	response, err := c.open(ctx, r)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }() // it is only read

	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if err == nil && json.Unmarshal(body, answer) != nil {
		err = fmt.Errorf("%s does not answer as Milou does; check --url", c.root)
	}
	return response.StatusCode, err
}

// open sends a request once. It returns a response only for a success.
func (c *Client) open(ctx context.Context, r request) (*http.Response, error) {
	address, query := c.root+"/api/v1", url.Values{}
	for _, part := range r.path {
		address += "/" + strings.ReplaceAll(url.PathEscape(part), ".", "%2E") // or ".." would climb the path
	}
	maps.Copy(query, r.query)
	if c.By != "" && r.method != http.MethodGet {
		query.Set("by", fmt.Sprintf("%.60s", c.By))
	}

	body, encoded := r.body.([]byte)
	if !encoded && r.body != nil {
		body, _ = json.Marshal(r.body) // it has only texts, flags and finite numbers
	}
	out, err := http.NewRequestWithContext(ctx, r.method, address+"?"+query.Encode(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	out.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(out)
	if err != nil {
		return nil, c.withRemedy(err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }() // it is only read

	problem := &Problem{}
	if json.NewDecoder(io.LimitReader(response.Body, maxResponseBytes)).Decode(problem) != nil ||
		problem.Detail == "" {
		problem.Detail = fmt.Sprintf("%s answers %s, and not as Milou does; check --url, and whether it should"+
			" start with https://", c.root, response.Status)
	}
	problem.Status = response.StatusCode
	if problem.Status == http.StatusUnauthorized {
		problem.Detail = c.root + " needs a valid token; put one in MILOU_TOKEN"
	}
	return nil, problem
}

// withRemedy adds what to do to an error of TLS.
func (c *Client) withRemedy(err error) error {
	if untrusted, is := errors.AsType[*tls.CertificateVerificationError](err); is {
		return fmt.Errorf("the certificate of %s is not trusted: %w; give its authority with --ca, and a name"+
			" that it has with --url", c.root, untrusted.Err)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("%s has no TLS; give the service a certificate, or start --url with http://", c.root)
	}
	return err
}

// list returns every item of a list.
func list[Item any](ctx context.Context, c *Client, name string, query url.Values) (items []Item, _ error) {
	query.Set("limit", "1000")
	for {
		var page v1.Page[Item]
		if _, err := c.call(ctx, request{http.MethodGet, []string{name}, query, nil}, &page); err != nil {
			return nil, err
		}
		items = append(items, page.Items...)
		if page.Next == "" {
			return items, nil
		}
		query.Set("cursor", page.Next)
	}
}
