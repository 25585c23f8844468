package remote

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

// quietLimit is how long a stream may be silent before it is taken for broken. A service says something every
// 15 s.
const quietLimit = 45 * time.Second

// Follow passes on each event after a number, until the context ends. With 0, it starts with one of the type
// ready. It resumes a stream that has broken, and calls broke when one has. It returns early only if the
// service refuses it.
func (c *Client) Follow(ctx context.Context, after uint64, see func(*v1.Event), broke func()) error {
	query := url.Values{}
	if after > 0 {
		query.Set("after", strconv.FormatUint(after, 10))
	}
	for going := true; going; going = pause(ctx) {
		switch connected, err := c.readEvents(ctx, query, see); {
		case ctx.Err() != nil:
		case connected:
			broke()
		case !passing(err):
			return err
		}
	}
	return nil
}

// readEvents reads one stream, and keeps the number to resume from in query.
func (c *Client) readEvents(
	ctx context.Context, query url.Values, see func(*v1.Event),
) (connected bool, _ error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(quietLimit, func() { cancel(io.EOF) })
	defer watchdog.Stop()

	response, err := c.open(ctx, request{method: http.MethodGet, path: []string{"events"}, query: query})
	if err != nil {
		return false, err
	}
	defer func() { _ = response.Body.Close() }() // it is only read

	for lines := bufio.NewReader(response.Body); ; watchdog.Reset(quietLimit) {
		line, err := lines.ReadString('\n')
		if err != nil {
			return true, err
		}
		var event v1.Event
		if data, is := strings.CutPrefix(line, "data: "); is && json.Unmarshal([]byte(data), &event) == nil {
			query.Set("after", strconv.FormatUint(event.Number, 10))
			see(&event)
		}
	}
}
