package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// refusal is the answer to a request that is not passed on. It repeats nothing of the request.
type refusal struct {
	status int
	detail string
}

var (
	wrongHost = &refusal{http.StatusForbidden, `This is not Milou's host. Use the address that Milou printed,` +
		` or add this name to "hosts" in its configuration.`}
	foreignOrigin = &refusal{http.StatusForbidden, "Milou answers no page but its own. Call it from a server," +
		" or use its console."}
	noToken = &refusal{http.StatusUnauthorized, `Give a valid token: send "Authorization: Bearer TOKEN",` +
		` or in a browser add ?token=TOKEN to the address. "milou token add" makes one.`}
	tokensUnreadable = &refusal{http.StatusServiceUnavailable, "Milou cannot read its file of tokens." +
		" Ask its administrator to look at the log."}
	tooLarge = &refusal{http.StatusRequestEntityTooLarge,
		fmt.Sprintf("The body is larger than %d MiB. Send it in parts.", maxBodyBytes>>20)}
	tooFast = &refusal{http.StatusTooManyRequests, `This token sends too many requests a second. Slow down,` +
		` or raise "rate" under "limits" in the configuration.`}
	tooManyAtOnce = &refusal{http.StatusTooManyRequests, `This token has too many requests and streams open.` +
		` End some, or raise "connections" under "limits" in the configuration.`}
	busy = &refusal{http.StatusServiceUnavailable, "Too many requests are in progress. Try again shortly."}
)

// write answers with a problem as in RFC 9457 under /api/v1, and elsewhere with text for a person.
func (f *refusal) write(w http.ResponseWriter, r *http.Request) {
	switch f.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="milou"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	if !strings.HasPrefix(r.URL.Path+"/", "/api/v1/") {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(f.status)
		fmt.Fprint(w, strings.TrimSuffix(f.detail, ".")) // the console's page puts it into a sentence
		return
	}

	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(f.status)
	_ = json.NewEncoder(w).Encode(map[string]any{ // it fails only if the client has gone
		"title": http.StatusText(f.status), "status": f.status, "detail": f.detail,
	})
}
