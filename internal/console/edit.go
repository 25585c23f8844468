package console

import (
	"errors"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"sync"

	"github.com/milou-robot/milou/internal/console/siteedit"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

// editing is what the page asks of a site that is being marked up.
type editing struct {
	turn   sync.Mutex
	editor *siteedit.Editor
	models map[string]*robot.Model
	model  string // the one that is chosen at first
	next   string
}

// Edit returns the routes of an editor. Places are checked for a built-in robot, or for any own one.
// Next is the command to suggest once the site is saved.
func Edit(editor *siteedit.Editor, own *robot.Model, next string) http.Handler {
	e := &editing{editor: editor, models: map[string]*robot.Model{}, model: siteedit.DefaultModel, next: next}
	for _, name := range load.ModelNames {
		e.models[name], _ = load.Model(name) // it is built in
	}
	if own != nil {
		e.model, e.models[own.Name] = own.Name, own
	}

	routes := http.NewServeMux()
	routes.Handle("GET /api/scene", answer(e.open))
	routes.Handle("GET /api/frame", answer(func(*http.Request) (any, error) { return struct{}{}, nil }))
	routes.Handle("POST /api/check", take(e.check))
	routes.Handle("POST /api/save", take(e.save))
	return routes
}

func (e *editing) open(*http.Request) (any, error) {
	e.turn.Lock()
	defer e.turn.Unlock()

	saved, err := e.editor.Load()
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"mode": "edit", "scene": telemetry.NewScene(filepath.Base(saved.SitePath()), saved.Site, nil),
		"draft": saved.Draft(), "doorways": siteedit.Doorways(saved.Site),
		"models": slices.Sorted(maps.Keys(e.models)), "model": e.model,
	}, nil
}

type trial struct {
	Draft siteedit.Draft `json:"draft"`
	Model string         `json:"model"`
}

func (e *editing) check(t *trial) (any, error) {
	e.turn.Lock()
	defer e.turn.Unlock()

	if e.models[t.Model] == nil {
		return nil, errors.New(text.Unknown("model", t.Model, slices.Sorted(maps.Keys(e.models))))
	}
	return e.editor.Check(&t.Draft, e.models[t.Model])
}

func (e *editing) save(d *siteedit.Draft) (any, error) {
	e.turn.Lock()
	defer e.turn.Unlock()

	if err := e.editor.Save(d); err != nil {
		return nil, err
	}
	saved, err := e.editor.Load()
	if err != nil {
		return nil, err
	}
	return map[string]any{"draft": saved.Draft(), "file": saved.SitePath(), "next": e.next}, nil
}
