package console

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// guard sets the security headers, and refuses a request with the wrong host, origin or token.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy":      contentSecurityPolicy,
			"X-Content-Type-Options":       "nosniff",
			"Cache-Control":                "no-store",
			"Referrer-Policy":              "same-origin",
			"Cross-Origin-Resource-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}

		switch {
		case !s.isOwnHost(r):
			http.Error(w, "This is not the console's host. Use the address that Milou printed.",
				http.StatusForbidden)
		case isForeign(r):
			http.Error(w, "The console answers only its own page.", http.StatusForbidden)
		case !s.checkToken(w, r):
			http.Error(w, "The console needs its token. Open the whole address that Milou printed.",
				http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost checks the Host header, against DNS rebinding. It accepts any port, so that tunnels work.
func (s *Server) isOwnHost(r *http.Request) bool {
	host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return slices.Contains(s.hosts, host)
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ip.IsLoopback() || local != nil && local.AddrPort().Addr().Unmap() == ip
}

// isForeign reports whether a request comes from another origin, as in cross-site request forgery. A
// link from another origin may still open the page.
func isForeign(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host {
		return true
	}
	opens := r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document"
	return !opens && !slices.Contains([]string{"", "same-origin", "none"}, r.Header.Get("Sec-Fetch-Site"))
}

// checkToken reports whether a request has the token. A token in the page's URL is returned as a
// cookie, for the browser to keep.
func (s *Server) checkToken(w http.ResponseWriter, r *http.Request) bool {
	valid := func(given string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(s.token)) == 1 }
	if s.token == "" || valid(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")) {
		return true
	}

	_, port, _ := net.SplitHostPort(r.Host) // browsers share a host's cookies between its ports
	if valid(r.URL.Query().Get("token")) {
		http.SetCookie(w, &http.Cookie{
			Name: cookieName + port, Value: url.QueryEscape(s.token), Path: "/",
			HttpOnly: true, SameSite: http.SameSiteStrictMode,
		})
		return true
	}
	cookie, err := r.Cookie(cookieName + port)
	if err != nil {
		return false
	}
	given, _ := url.QueryUnescape(cookie.Value)
	return valid(given)
}
