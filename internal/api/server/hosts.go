package server

import (
	"cmp"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

// hosts are the names that a server answers to, besides its IP addresses.
type hosts struct {
	own         []string
	proxies     []string     // from the configuration
	certificate *certificate // nil for plain HTTP
	shown       string       // the name in the printed address
}

func newHosts(o Options, address *net.TCPAddr, c *certificate) hosts {
	h := hosts{own: []string{"localhost"}, proxies: o.Hosts, certificate: c}
	h.shown, _, _ = net.SplitHostPort(cmp.Or(o.Address, address.String()))
	if computer, err := os.Hostname(); err == nil && !address.IP.IsLoopback() {
		h.own = append(h.own, strings.ToLower(computer), strings.ToLower(computer)+".local")
		if address.IP == nil || address.IP.IsUnspecified() {
			h.shown = computer
		}
	}
	h.own = append(h.own, strings.ToLower(h.shown))
	switch {
	case c == nil || c.covers(h.shown):
	case address.IP.IsLoopback() && c.covers("localhost"):
		h.shown = "localhost"
	default:
		h.shown = cmp.Or(c.name(), h.shown)
	}
	return h
}

// answers checks the Host header, against DNS rebinding. It accepts any port, so that tunnels work.
func (h hosts) answers(r *http.Request) bool {
	host := strings.TrimSuffix(strings.ToLower((&url.URL{Host: r.Host}).Hostname()), ".")
	if slices.Contains(h.own, host) || slices.Contains(h.proxies, host) ||
		h.certificate != nil && h.certificate.covers(host) {
		return true
	}
	ip, err := netip.ParseAddr(host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return err == nil && (ip.IsLoopback() || local != nil && local.AddrPort().Addr().Unmap() == ip)
}

// isForeign reports whether a request comes from another origin, as in cross-site request forgery. A
// link from another origin may still open the page.
func (h hosts) isForeign(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	if origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host {
		// A proxy may have rewritten Host. Then the browser must vouch for the page.
		page, err := url.Parse(origin)
		return err != nil || site != "same-origin" || !slices.Contains(h.proxies, page.Hostname())
	}
	opens := r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document"
	return !opens && !slices.Contains([]string{"", "same-origin", "none"}, site)
}
