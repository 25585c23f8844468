package console

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strconv"
)

// maxRequest limits a request's body, in bytes. It is enough for the largest site.
const maxRequest = 8 << 20

// jsonRoute returns a handler that replies with JSON. The text of an error is shown to the user.
func jsonRoute(reply func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		document, err := reply(r)
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			document = map[string]string{"error": err.Error()}
		}

		if encoded, ready := document.([]byte); ready {
			_, _ = w.Write(encoded) // it fails only if the browser has gone
		} else {
			_ = json.NewEncoder(w).Encode(document)
		}
	}
}

// jsonPost is like jsonRoute, for a request whose body is JSON.
func jsonPost[Request any](reply func(context.Context, *Request) (any, error)) http.HandlerFunc {
	return jsonRoute(func(r *http.Request) (any, error) {
		if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
			return nil, errors.New("send application/json")
		}

		var request Request
		decoder := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxRequest))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			return nil, fmt.Errorf("the request cannot be read: %w", err)
		}
		return reply(r.Context(), &request)
	})
}

// queryNumber returns a positive number from a request's query, or else 0.
func queryNumber(r *http.Request, name string) float64 {
	const maxValue = 1e9
	if value, err := strconv.ParseFloat(r.URL.Query().Get(name), 64); err == nil && value > 0 {
		return min(value, maxValue)
	}
	return 0
}
