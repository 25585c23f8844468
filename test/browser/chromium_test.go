//go:build browser

package browser_test

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// chromium drives Chromium by its DevTools protocol.
type chromium struct{ ctx context.Context }

func startChromium(t *testing.T) driver {
	ctx, closeAll := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()),
		append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.DisableGPU)...)
	ctx, closeTab := chromedp.NewContext(ctx)

	var watching sync.WaitGroup
	t.Cleanup(func() { closeTab(); closeAll(); watching.Wait() })
	if err := chromedp.Do(ctx, chromedp.ResetViewport()); err != nil { // the first step starts the browser
		t.Fatal(err)
	}
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || strings.Contains(message.String(), "Security Policy")) {
				t.Error(message)
			}
		}
	})
	return chromium{ctx}
}

func (c chromium) navigate(url string) error { return chromedp.Do(c.ctx, chromedp.Navigate(url)) }

func (c chromium) evaluate(script string) ([]byte, error) {
	return chromedp.Run(c.ctx, chromedp.Evaluate[json.RawMessage](script, chromedp.EvalAwaitPromise))
}

func (c chromium) resize(s screen) error {
	var options []chromedp.EmulateViewportOption
	if s.touch {
		options = append(options, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	return chromedp.Do(c.ctx, chromedp.EmulateViewport(s.width, s.height, options...))
}

func (c chromium) setScheme(name string) error {
	_, err := chromedp.Call(c.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}},
	})
	return err
}

func (c chromium) hover(at pixel) error {
	return chromedp.Do(c.ctx, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, at.X, at.Y))
}

func (c chromium) click(at pixel) error { return chromedp.Do(c.ctx, chromedp.MouseClickXY(at.X, at.Y)) }

func (c chromium) doubleClick(at pixel, between func()) error {
	if err := c.click(at); err != nil {
		return err
	}
	between()
	return chromedp.Do(c.ctx, chromedp.MouseClickXY(at.X, at.Y, chromedp.ClickCount(2)))
}

func (c chromium) touch(path ...pixel) error {
	var steps []input.DispatchTouchEventParams
	for _, at := range path {
		steps = append(steps, input.DispatchTouchEventParams{
			Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: at.X, Y: at.Y}},
		})
	}
	steps[0].Type = "touchStart"
	steps = append(steps, input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}})

	for _, step := range steps {
		if _, err := chromedp.Call(c.ctx, input.DispatchTouchEvent, step); err != nil {
			return err
		}
	}
	return nil
}

var chromiumKeys = strings.NewReplacer(
	keyBackspace, kb.Backspace, keyEscape, kb.Escape, keyEnd, kb.End, keyDelete, kb.Delete,
	keyArrowLeft, kb.ArrowLeft, keyArrowUp, kb.ArrowUp,
	keyArrowRight, kb.ArrowRight, keyArrowDown, kb.ArrowDown,
)

// press sends a key's character with the key, as a keyboard does, so that a page can prevent it.
func (c chromium) press(key rune, control bool) error {
	const ctrl = 2 // its bit among the modifiers

	events := kb.Encode([]rune(chromiumKeys.Replace(string(key)))[0])
	down, up := events[0], events[len(events)-1]
	if control {
		down.Modifiers, up.Modifiers = ctrl, ctrl
	} else if len(events) == 3 {
		down.Text = events[1].Text
	}
	if _, err := chromedp.Call(c.ctx, input.DispatchKeyEvent, *down); err != nil {
		return err
	}
	_, err := chromedp.Call(c.ctx, input.DispatchKeyEvent, *up)
	return err
}

func (c chromium) screenshot() ([]byte, error) {
	return chromedp.Run(c.ctx, chromedp.FullScreenshot(100))
}
