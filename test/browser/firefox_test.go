//go:build browser

package browser_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

type object = map[string]any

// firefox drives Firefox by WebDriver BiDi.
type firefox struct {
	t      *testing.T
	socket *websocket.Conn
	lastID int

	// The contexts of the page, and of Firefox's own window, whose scripts can set preferences.
	tab, window string
}

func startFirefox(t *testing.T) driver {
	t.Helper()
	home := t.TempDir()
	command := exec.Command("firefox-esr", "--headless", "--no-remote", "--profile", home,
		"--remote-debugging-port", "0", "--remote-allow-system-access", "about:blank")
	command.Env = append(os.Environ(), "HOME="+home)
	address, _ := launch(t, command, syscall.SIGTERM, regexp.MustCompile(`ws://\S+`))

	socket, _, err := websocket.Dial(t.Context(), address+"/session", nil) //nolint:bodyclose // it has none
	if err != nil {
		t.Fatal(err)
	}
	socket.SetReadLimit(-1)
	f := &firefox{t: t, socket: socket}
	t.Cleanup(func() { _ = f.call("browser.close", object{}, nil); _ = socket.CloseNow() })

	var tab struct{ Context string }
	var windows struct{ Contexts []struct{ Context string } }
	err = errors.Join(
		f.call("session.new", object{"capabilities": object{}}, nil),
		f.call("browsingContext.create", object{"type": "tab"}, &tab), // the first tab lacks the focus
		f.call("browsingContext.getTree", object{"moz:scope": "chrome"}, &windows),
	)
	if err != nil {
		t.Fatal(err)
	}
	f.tab, f.window = tab.Context, windows.Contexts[0].Context
	errorsOfTab := object{"events": []string{"log.entryAdded"}, "contexts": []string{f.tab}}
	if err := f.call("session.subscribe", errorsOfTab, nil); err != nil {
		t.Fatal(err)
	}
	return f
}

// call sends a command and waits for its result. Meanwhile it reports the page's errors.
func (f *firefox) call(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	defer cancel()
	f.lastID++
	err := wsjson.Write(ctx, f.socket, object{"id": f.lastID, "method": method, "params": params})

	for err == nil {
		var answer struct {
			ID             int
			Error, Message string
			Result         json.RawMessage
			Params         struct{ Type, Level, Text string }
		}
		err = wsjson.Read(ctx, f.socket, &answer)
		switch entry := answer.Params; {
		case entry.Type == "javascript" && entry.Level == "error":
			if !strings.Contains(entry.Text, "Cross-Origin") { // a refused request is no error of a script
				f.t.Error(entry.Text)
			}
		case answer.ID != f.lastID:
		case answer.Error != "":
			err = fmt.Errorf("%s: %s", answer.Error, answer.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(answer.Result, result)
		}
	}
	return fmt.Errorf("%s: %w", method, err)
}

func (f *firefox) navigate(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil)
}

func (f *firefox) evaluate(script string) ([]byte, error) { return f.evaluateIn(f.tab, script) }

func (f *firefox) evaluateIn(target, script string) ([]byte, error) {
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{
		"expression": "Promise.resolve((" + script + ")).then((value) => JSON.stringify(value))",
		"target":     object{"context": target}, "awaitPromise": true,
	}, &outcome)
	if outcome.ExceptionDetails != nil {
		err = errors.New(outcome.ExceptionDetails.Text)
	}
	return []byte(outcome.Result.Value), err
}

// prefer sets a preference. BiDi has no other way to set what media queries find.
func (f *firefox) prefer(name string, value int) error {
	_, err := f.evaluateIn(f.window, script(`Services.prefs.setIntPref(%s, %s)`, name, value))
	return err
}

func (f *firefox) resize(s screen) error {
	const coarse, fine, hover = 1, 2, 4 // the bits of a pointer's capabilities

	pointer, overlayScrollbars := fine|hover, 0
	if s.touch {
		pointer, overlayScrollbars = coarse, 1
	}
	return errors.Join(
		f.prefer("ui.primaryPointerCapabilities", pointer),
		f.prefer("ui.useOverlayScrollbars", overlayScrollbars),
		f.call("browsingContext.setViewport",
			object{"context": f.tab, "viewport": object{"width": s.width, "height": s.height}}, nil),
	)
}

func (f *firefox) setScheme(name string) error {
	codes := map[string]int{"dark": 0, "light": 1}
	return f.prefer("layout.css.prefers-color-scheme.content-override", codes[name])
}

var (
	pointerDown = object{"type": "pointerDown", "button": 0}
	pointerUp   = object{"type": "pointerUp", "button": 0}
)

func pointerMove(to pixel) object {
	return object{"type": "pointerMove", "x": to.X, "y": to.Y}
}

func (f *firefox) perform(source object) error {
	return f.call("input.performActions", object{"context": f.tab, "actions": []object{source}}, nil)
}

func (f *firefox) point(with string, actions ...object) error {
	return f.perform(object{
		"type": "pointer", "id": with, "parameters": object{"pointerType": with}, "actions": actions,
	})
}

func (f *firefox) hover(at pixel) error { return f.point("mouse", pointerMove(at)) }

func (f *firefox) click(at pixel) error {
	return f.point("mouse", pointerMove(at), pointerDown, pointerUp)
}

// doubleClick cannot wait between its clicks, since Firefox counts them by the time between them.
func (f *firefox) doubleClick(at pixel, between func()) error {
	defer between()
	return f.point("mouse", pointerMove(at), pointerDown, pointerUp, pointerDown, pointerUp)
}

func (f *firefox) touch(path ...pixel) error {
	actions := []object{pointerMove(path[0]), pointerDown}
	for _, at := range path[1:] {
		actions = append(actions, pointerMove(at))
	}
	return f.point("touch", append(actions, pointerUp)...)
}

func (f *firefox) press(key rune, control bool) error {
	const enter, tab, ctrl = "\ue006", "\ue004", "\ue009"

	code := strings.NewReplacer(keyEnter, enter, "\t", tab).Replace(string(key))
	actions := []object{{"type": "keyDown", "value": code}, {"type": "keyUp", "value": code}}
	if control {
		actions = []object{
			{"type": "keyDown", "value": ctrl}, actions[0], actions[1], {"type": "keyUp", "value": ctrl},
		}
	}
	return f.perform(object{"type": "key", "id": "keyboard", "actions": actions})
}

func (f *firefox) screenshot() ([]byte, error) {
	var picture struct{ Data []byte }
	err := f.call("browsingContext.captureScreenshot", object{"context": f.tab, "origin": "document"}, &picture)
	return picture.Data, err
}
