package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strconv"
)

// maxRequest bytes hold the largest site.
const maxRequest = 8 << 20

// answer returns a route that replies with JSON. An error is for people to read.
func answer(reply func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		document, err := reply(r)
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			document = map[string]string{"error": err.Error()}
		}

		if encoded, ready := document.([]byte); ready {
			_, _ = w.Write(encoded) // the browser has gone
		} else {
			_ = json.NewEncoder(w).Encode(document)
		}
	}
}

// take is answer for a route that is sent JSON.
func take[Request any](reply func(*Request) (any, error)) http.HandlerFunc {
	return answer(func(r *http.Request) (any, error) {
		if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
			return nil, errors.New("send application/json")
		}

		var request Request
		decoder := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxRequest))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			return nil, fmt.Errorf("the request cannot be read: %w", err)
		}
		return reply(&request)
	})
}

// number returns one from a request's query, or 0.
func number(r *http.Request, name string) float64 {
	const most = 1e9
	if value, err := strconv.ParseFloat(r.URL.Query().Get(name), 64); err == nil && value > 0 {
		return min(value, most)
	}
	return 0
}
