package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/milou-robot/milou/internal/api/access"
)

const cookieName = "milou_token"

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none';" +
		" form-action 'none'; frame-ancestors 'none'",
	"X-Content-Type-Options":       "nosniff",
	"Cache-Control":                "no-store",
	"Referrer-Policy":              "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
}

// guard passes on only the requests that have the right host, origin and token, and keep to the limits.
type guard struct {
	next        http.Handler
	hosts       hosts
	keys        *access.Keyring
	limiter     *limiter
	connections *connections
	running     context.Context
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range securityHeaders {
		w.Header().Set(name, value)
	}

	var refused *refusal
	switch {
	case r.URL.Path == "/healthz" && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		g.next.ServeHTTP(w, r) // a probe has no token, and may send any Host or none
	case !g.hosts.answers(r):
		refused = wrongHost
	case g.hosts.isForeign(r):
		refused = foreignOrigin
	default:
		refused = g.serveCaller(w, r)
	}
	if refused != nil {
		refused.write(w, r)
	}
}

// serveCaller serves a request in its caller's name, or returns why not.
func (g *guard) serveCaller(w http.ResponseWriter, r *http.Request) *refusal {
	grant, err := g.identify(w, r)
	switch {
	case grant == nil && errors.Is(err, access.ErrUnknown):
		return noToken
	case grant == nil:
		return tokensUnreadable
	case r.ContentLength > maxBodyBytes:
		return tooLarge
	}

	ctx, cancel := context.WithCancel(access.WithCaller(r.Context(), grant.Caller))
	defer cancel()
	r = r.WithContext(ctx)
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)

	refused := tokensUnreadable
	if err == nil {
		refused = g.limiter.enter(grant, r.ContentLength)
	}
	switch {
	case refused == nil:
		defer g.limiter.leave(grant, r.ContentLength)
		g.connections.hold(ctx)
		defer g.connections.release(ctx)
		defer context.AfterFunc(grant.Valid, cancel)()
		if r.Method == http.MethodGet {
			defer context.AfterFunc(g.running, cancel)()
		}
	case !isStop(r) || !g.limiter.allowStop(grant):
		return refused
	}
	g.next.ServeHTTP(w, r)
	return nil
}

// identify finds a request's token in its header, its query or its cookie. A token in the query is taken out
// of the request, and returned as a cookie for the browser to keep.
func (g *guard) identify(w http.ResponseWriter, r *http.Request) (*access.Grant, error) {
	query := r.URL.Query()
	linked := query.Get("token")
	if query.Has("token") {
		query.Del("token")
		r.URL.RawQuery = query.Encode()
		r.RequestURI = r.URL.RequestURI()
	}

	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		if grant, err := g.keys.Identify(token); grant != nil {
			return grant, err
		}
	}

	_, port, _ := net.SplitHostPort(r.Host) // browsers share a host's cookies between its ports
	if linked != "" {
		grant, err := g.keys.Identify(linked)
		if grant != nil && g.keys.Locked() {
			http.SetCookie(w, &http.Cookie{
				Name: cookieName + port, Value: url.QueryEscape(linked), Path: "/",
				HttpOnly: true, SameSite: http.SameSiteStrictMode,
				Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
			})
		}
		return grant, err // and not the cookie's, which may be another person's
	}

	kept := ""
	if cookie, err := r.Cookie(cookieName + port); err == nil {
		kept, _ = url.QueryUnescape(cookie.Value)
	}
	return g.keys.Identify(kept)
}

// isStop reports whether a request is an emergency stop, from the API or from the console's page. The body
// can still be read afterwards.
func isStop(r *http.Request) bool {
	const maxOrderBytes = 1 << 10

	switch {
	case r.Method != http.MethodPost:
		return false
	case r.URL.Path != "/api/order":
		return r.URL.Path == "/api/v1/stop"
	case r.ContentLength > maxOrderBytes:
		return false
	}
	body, err := io.ReadAll(io.LimitReader(r.Body, maxOrderBytes))
	r.Body = io.NopCloser(bytes.NewReader(body))
	var order struct{ Do string }
	return err == nil && json.Unmarshal(body, &order) == nil && order.Do == "stop"
}
