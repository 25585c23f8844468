package console

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"sync"

	"github.com/milou-robot/milou/internal/api/access"
	"github.com/milou-robot/milou/internal/console/siteedit"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

// editHandler serves the page's requests while a site is being edited.
type editHandler struct {
	mutex  sync.Mutex
	editor *siteedit.Editor
	models map[string]*robot.Model
	model  string // the robot model that is selected at first
	next   string // the command to suggest once the site is saved
}

// Edit returns the API routes of the site editor. Places are checked for a built-in robot model, or for
// own, which may be nil. Next is the command to suggest once the site is saved.
func Edit(editor *siteedit.Editor, own *robot.Model, next string) http.Handler {
	e := &editHandler{
		editor: editor, models: map[string]*robot.Model{}, model: siteedit.DefaultModel, next: next,
	}
	for _, name := range load.ModelNames {
		e.models[name], _ = load.Model(name) // a built-in model always loads
	}
	if own != nil {
		e.model = own.Name
		e.models[own.Name] = own
	}

	routes := http.NewServeMux()
	routes.Handle("GET /api/scene", jsonRoute(e.open))
	routes.Handle("GET /api/frame", jsonRoute(e.revision))
	routes.Handle("GET /api/marks", jsonRoute(e.marks))

	// A floor names files to read, so only an administrator may have one read or checked.
	routes.Handle("POST /api/floor", administer(jsonPost(e.floor)))
	routes.Handle("POST /api/check", administer(jsonPost(e.check)))
	routes.Handle("POST /api/save", administer(jsonPost(e.save)))
	return routes
}

// administer refuses any caller but an administrator.
func administer(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := access.CallerOf(r.Context()).Needs(access.Administer); err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	}
}

func (e *editHandler) open(*http.Request) (any, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()

	saved, err := e.editor.Load()
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"mode": "edit", "scene": telemetry.NewScene(filepath.Base(saved.SitePath()), saved.Site, nil),
		"marks": saved.Marks, "revision": saved.Revision, "rosMaps": saved.Maps(),
		"models": slices.Sorted(maps.Keys(e.models)), "model": e.model,
	}, nil
}

func (e *editHandler) revision(*http.Request) (any, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()

	return map[string]any{"revision": e.editor.Revision()}, nil
}

func (e *editHandler) marks(*http.Request) (any, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()

	saved, err := e.editor.Load()
	if err != nil {
		return nil, err
	}
	return map[string]any{"marks": saved.Marks, "revision": saved.Revision}, nil
}

func (e *editHandler) floor(_ context.Context, m *siteedit.Mark) (any, error) {
	e.mutex.Lock()
	floor, err := e.editor.Floor(m)
	e.mutex.Unlock()

	if err != nil {
		return nil, err
	}
	return map[string]any{
		"ground": telemetry.NewScene("", floor, nil).Ground, "doorways": siteedit.Doorways(floor),
	}, nil
}

type editRequest struct {
	Changes []siteedit.Change `json:"changes"`
	Model   string            `json:"model"` // the robot to check for
}

func (e *editHandler) check(_ context.Context, r *editRequest) (any, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()

	if e.models[r.Model] == nil {
		return nil, errors.New(text.Unknown("model", r.Model, slices.Sorted(maps.Keys(e.models))))
	}
	return e.editor.Check(r.Changes, e.models[r.Model])
}

func (e *editHandler) save(_ context.Context, r *editRequest) (any, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()

	written, err := e.editor.Save(r.Changes)
	if err != nil {
		return nil, err
	}
	saved, err := e.editor.Load()
	if err != nil {
		return nil, err
	}
	if written == nil {
		written = []string{saved.SitePath()}
	}
	return map[string]any{
		"marks": saved.Marks, "revision": saved.Revision, "files": written, "next": e.next,
	}, nil
}
