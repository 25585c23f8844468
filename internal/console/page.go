// Package console serves the web page on which people order work, watch and operate a robot, edit a site
// and replay a run. Browsers poll for what they show, so no browser can hold up a robot. The console
// decides nothing for the robot.
package console

import (
	"embed"
	"io/fs"
	"net/http"
)

//go:embed page/*.html page/*.css page/*.js
var embedded embed.FS

var page, _ = fs.Sub(embedded, "page")

// Page returns the handler of the page, with api under /api/. The caller may add routes to it.
func Page(api http.Handler) *http.ServeMux {
	routes := http.NewServeMux()
	routes.Handle("/api/", api)
	for _, view := range []string{"order", "operate"} {
		routes.HandleFunc("GET /"+view, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, page, view+".html")
		})
	}
	routes.Handle("/", http.FileServerFS(page))
	return routes
}
