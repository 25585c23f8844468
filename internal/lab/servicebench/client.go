package servicebench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	api = "/api/v1"

	// retryPause is how long a client waits before it tries again.
	retryPause = 5 * time.Millisecond
)

// errDown is the error of a request that was not sent.
var errDown = errors.New("the service is not listening")

// object is a JSON object.
type object = map[string]any

// client makes requests on a connection of its own.
type client struct {
	address func() string
	http    http.Client
}

func newClient(address func() string) *client {
	return &client{address: address, http: http.Client{Transport: &http.Transport{}}}
}

func (c *client) close() { c.http.CloseIdleConnections() }

// reply is a whole response.
type reply struct {
	status int
	body   []byte
}

func (r reply) ok() bool { return r.status == http.StatusOK || r.status == http.StatusCreated }

func (r reply) String() string { return fmt.Sprintf("%d %.300s", r.status, bytes.TrimSpace(r.body)) }

// decoded returns the body of a reply. What it lacks stays zero, and so fails the caller's checks.
func decoded[T any](body []byte) (value T) {
	_ = json.Unmarshal(body, &value)
	return value
}

func (c *client) send(
	ctx context.Context, method, path string, body io.Reader, header http.Header,
) (*http.Response, error) {
	address := c.address()
	if address == "" {
		return nil, errDown
	}
	request, err := http.NewRequestWithContext(ctx, method, address+path, body)
	if err != nil {
		return nil, err
	}
	request.Header = header
	return c.http.Do(request)
}

// do makes one request. A body that is not nil is sent as JSON.
func (c *client) do(ctx context.Context, method, path string, body any) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // it holds only texts and numbers
	}
	response, err := c.send(ctx, method, path, bytes.NewReader(encoded),
		http.Header{"Content-Type": {"application/json"}})
	if err != nil {
		return reply{}, err
	}
	text, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, text}, errors.Join(err, response.Body.Close())
}

// insist repeats a request until it has an answer other than 503, or the context ends. cut counts the
// attempts that were sent and had no answer.
func (c *client) insist(ctx context.Context, method, path string, body any) (_ reply, cut int, _ error) {
	for {
		r, err := c.do(ctx, method, path, body)
		if err == nil && r.status != http.StatusServiceUnavailable {
			return r, cut, nil
		}
		if err != nil && !errors.Is(err, errDown) {
			cut++
		}
		if !sleep(ctx, retryPause) {
			return reply{}, cut, ctx.Err()
		}
	}
}

// follow gives see the events that follow a number, until the context ends. It resumes a stream that breaks,
// as a browser does.
func (c *client) follow(
	ctx context.Context, after uint64, see func(number uint64, kind string, data []byte),
) {
	for again := true; again; again = sleep(ctx, retryPause) {
		response, err := c.send(ctx, "GET", api+"/events", nil,
			http.Header{"Last-Event-Id": {strconv.FormatUint(after, 10)}})
		if err != nil {
			continue
		}
		readEvents(response.Body, func(number uint64, kind string, data []byte) {
			after = number
			see(number, kind, data)
		})
		_ = response.Body.Close() // it has broken already
	}
}

// readEvents reads server-sent events until the stream ends. It drops an event that is cut off.
func readEvents(stream io.Reader, see func(number uint64, kind string, data []byte)) {
	const maxLine = 1 << 20

	var number uint64
	var kind string
	var data []byte
	lines := bufio.NewScanner(stream)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	for lines.Scan() {
		switch field, value, _ := bytes.Cut(lines.Bytes(), []byte(": ")); string(field) {
		case "id":
			number, _ = strconv.ParseUint(string(value), 10, 64) // 0 counts as a gap
		case "event":
			kind = string(value)
		case "data":
			data = append(data, value...)
		case "":
			if len(data) > 0 {
				see(number, kind, data)
			}
			data = data[:0]
		}
	}
}

// metrics returns the service's metrics by name, each summed over its labels.
func (c *client) metrics(ctx context.Context) (map[string]float64, error) {
	r, err := c.do(ctx, "GET", "/metrics", nil)
	if err == nil && !r.ok() {
		err = fmt.Errorf("the metrics cannot be read: %s", r)
	}
	sums := map[string]float64{}
	for line := range strings.Lines(string(r.body)) {
		line = strings.TrimSpace(line)
		if value, err := strconv.ParseFloat(line[strings.LastIndex(line, " ")+1:], 64); err == nil {
			sums[line[:max(0, strings.IndexAny(line, "{ "))]] += value
		}
	}
	return sums, err
}
