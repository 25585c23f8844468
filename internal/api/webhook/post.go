package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/store/eventlog"
)

const (
	postTimeout = 15 * time.Second

	// maxAnswer is how many bytes of an answer are read, so that its connection can be used again.
	maxAnswer = 64 << 10

	maxRetryAfter = time.Hour
)

// refusal is an answer that is no success. It keeps none of the receiver's words, which may repeat the URL.
type refusal struct {
	status     int
	retryAfter time.Duration
}

func (r refusal) Error() string {
	answer := strings.TrimSpace(fmt.Sprint("the receiver answered ", r.status, " ", http.StatusText(r.status)))
	if r.status/100 == 3 {
		answer += "; no redirect is followed, so configure the address that it leads to"
	}
	return answer
}

// blamesEvent reports whether the receiver finds fault with what was sent, and not with itself.
func blamesEvent(err error) bool {
	r, _ := errors.AsType[refusal](err)
	return slices.Contains(
		[]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, r.status)
}

// post makes one attempt to deliver an event. The error holds no more of the URL than its host.
func (h Hook) post(ctx context.Context, event eventlog.Entry) error {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	body := bytes.NewReader(event.JSON)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.URL.String(), body)
	if err != nil {
		return h.describe(err)
	}

	// Two robots may use the same number, and a receiver drops an id that it has seen.
	sum := sha256.Sum256(event.JSON)
	id, now := fmt.Sprintf("evt_%d_%x", event.Number, sum[:6]), strconv.FormatInt(time.Now().Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "milou")
	request.Header.Set("Webhook-Id", id)
	request.Header.Set("Webhook-Timestamp", now)
	request.Header.Set("Webhook-Signature", h.Secret.sign(id, now, event.JSON))

	response, err := h.Client.Do(request)
	if err != nil {
		return h.describe(err)
	}
	defer func() { _ = response.Body.Close() }()          // it was only read
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // only the status counts
	if response.StatusCode/100 == 2 {
		return nil
	}
	return refusal{response.StatusCode, retryAfter(response.Header.Get("Retry-After"))}
}

func (h Hook) describe(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%s gave no answer in %v", h.URL.Host, postTimeout)
	case strings.Contains(err.Error(), `"`): // net/http quotes an answer that it cannot read
		cause, _, _ := strings.Cut(err.Error(), `"`)
		err = errors.New(strings.TrimSpace(cause))
	}
	return fmt.Errorf("cannot post to %s: %w", h.URL.Host, err)
}

func (s Secret) sign(id, timestamp string, body []byte) string {
	mac := hmac.New(sha256.New, s)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// retryAfter reads the header of that name, which holds seconds or a date.
func retryAfter(header string) time.Duration {
	if date, err := http.ParseTime(header); err == nil {
		return min(time.Until(date), maxRetryAfter)
	}
	seconds, _ := strconv.ParseUint(header, 10, 32)
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
}
