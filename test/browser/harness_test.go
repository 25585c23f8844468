//go:build browser

// Package browser_test drives the console in headless Chromium, against the real program.
package browser_test

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

var (
	data     = flag.String("data", "../../../shared/data", "the folder that has the real maps")
	pictures = flag.String("pictures", "", "a folder for a picture of each view")

	milou string // the path of the built program
)

// timeout is how long anything is waited for. It is not a measure of speed.
const timeout = 90 * time.Second

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "milou")
	if err != nil {
		log.Fatal(err)
	}
	milou = filepath.Join(folder, "milou")
	if out, err := exec.Command("go", "build", "-o", milou, "../../cmd/milou").CombinedOutput(); err != nil {
		log.Fatal(string(out))
	}

	m.Run()
	if err := os.RemoveAll(folder); err != nil {
		log.Fatal(err)
	}
}

// run returns what a command has printed, whatever its exit status.
func run(folder string, args ...string) string {
	command := exec.Command(milou, args...)
	command.Dir = folder
	out, _ := command.CombinedOutput()
	return string(out)
}

// serve starts a command that has a console. It returns the address, and a function that interrupts the
// command as Ctrl-C does.
func serve(t *testing.T, folder string, args ...string) (url string, end func()) {
	t.Helper()
	command := exec.Command(milou, args...)
	command.Dir = folder
	messages, err := command.StderrPipe()
	if err != nil || command.Start() != nil {
		t.Fatal("cannot start", args, err)
	}
	end = sync.OnceFunc(func() {
		_ = command.Process.Signal(os.Interrupt)
		_, _ = io.Copy(io.Discard, messages)
		_ = command.Wait()
	})
	t.Cleanup(end)

	said := ""
	for lines := bufio.NewScanner(messages); lines.Scan(); said += lines.Text() {
		url = regexp.MustCompile(`http://\S+`).FindString(lines.Text())
		if url != "" {
			return url, end
		}
	}
	t.Fatal(args, said)
	return "", nil
}

type browser struct {
	*testing.T
	ctx context.Context
}

// open starts Chromium at the size of a desktop. Any error in a script fails the test.
func open(t *testing.T, url string) browser {
	t.Helper()
	ctx, closeAll := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()),
		append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox, chromedp.DisableGPU)...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := browser{t, ctx}
	b.desktop()

	var watching sync.WaitGroup
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err == nil && (message.IsException() || strings.Contains(message.String(), "Security Policy")) {
				t.Error(message)
			}
		}
	})
	t.Cleanup(func() { closeTab(); closeAll(); watching.Wait() })

	b.do(chromedp.Navigate(url))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) desktop() { b.do(chromedp.EmulateViewport(1440, 900)) }

func (b browser) tablet() {
	b.do(chromedp.EmulateViewport(820, 1180, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

func (b browser) wideTablet() {
	b.do(chromedp.EmulateViewport(1180, 820, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// script formats a script, with each value encoded as JSON.
func script(format string, values ...any) string {
	var encoded []any
	for _, value := range values {
		text, _ := json.Marshal(value)
		encoded = append(encoded, text)
	}
	return fmt.Sprintf(format, encoded...)
}

func value[T any](b browser, script string) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.Fatal(script, err)
	}
	return result
}

// await waits for a script to be true, through any reload of the page.
func (b browser) await(script string) {
	b.Helper()
	for began := time.Now(); time.Since(began) < timeout; time.Sleep(20 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+script+")")); holds {
			return
		}
	}
	b.Fatalf("never %s; the page says:\n%s", script, value[string](b, "document.body.innerText"))
}

// sees waits for a visible element that matches the selector and contains the text. It returns a script
// that finds the element.
func (b browser) sees(selector, text string) string {
	b.Helper()
	element := script(`[...document.querySelectorAll(%s)]
		.find((e) => e.checkVisibility() && e.textContent.includes(%s))`,
		selector, text)
	b.await(element)
	return element
}

// middle returns the middle of an element on the screen.
func (b browser) middle(selector, text string) (x, y float64) {
	b.Helper()
	at := value[[2]float64](b, `((e) => { e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2]; })(`+b.sees(selector, text)+`)`)
	return at[0], at[1]
}

// click waits for an element as sees does, and clicks its middle.
func (b browser) click(selector, text string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.middle(selector, text)))
}

// onMap returns where a point of the site is on the screen.
func (b browser) onMap(x, y float64) (_, _ float64) {
	b.Helper()
	b.await(`document.querySelector("#map > g[transform]")`)
	value[bool](b, `new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(() => go(true))))`)
	at := value[[2]float64](b, script(
		`((p) => [p.x, p.y])(new DOMPoint(%s, %s)
		.matrixTransform(document.querySelector("#map > g").getScreenCTM()))`, x, y))
	return at[0], at[1]
}

func (b browser) clickMap(x, y float64) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.onMap(x, y)))
}

func (b browser) press(keys string) { b.do(chromedp.KeyEvent(keys)) }

// pressEnter sends one event, as a keyboard does. The method press would send the key and its character
// separately.
func (b browser) pressEnter() {
	b.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: input.DispatchKeyEventTypeKeyDown, Key: "Enter", Code: "Enter", Text: "\r",
		WindowsVirtualKeyCode: 13,
	})
	if err != nil {
		b.Fatal(err)
	}
}

// enter replaces what a field holds, or picks from a list.
func (b browser) enter(selector, text string) {
	b.Helper()
	value[bool](b, script(`((e, text) => { e.value = text; return ["input", "change"].every((kind) =>
		e.dispatchEvent(new Event(kind))); })(`+b.sees(selector, "")+`, %s)`, text))
}

// picture checks that the page fits a desktop and a tablet. With -pictures, it also saves a screenshot
// of each.
func (b browser) picture(name string) {
	b.Helper()
	for _, size := range []struct {
		suffix string
		take   func()
	}{{"-tablet", b.tablet}, {"-wide", b.wideTablet}, {"", b.desktop}} {
		size.take()
		value[bool](b, `new Promise((done) => { document.getElementById("notice").hidden = true;
			setTimeout(done, 400, true); })`)
		if value[bool](b, `document.documentElement.scrollWidth > visualViewport.width + 1 ||
			document.getElementById("map").clientHeight < 350`) {
			b.Errorf("%s%s is wider than the screen, or leaves the map no room", name, size.suffix)
		}
		if *pictures != "" {
			b.keepPicture(name + size.suffix)
		}
	}
}

func (b browser) keepPicture(name string) {
	b.Helper()
	png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err != nil || os.WriteFile(filepath.Join(*pictures, name+".png"), png, 0o666) != nil {
		b.Fatal("cannot keep the picture", name, err)
	}
}
