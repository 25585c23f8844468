//go:build browser

package browser_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"
)

// driver is all that the tests need of a browser. It reports any error in a page's script to the test.
type driver interface {
	// navigate waits for the page to load.
	navigate(url string) error

	// evaluate returns a script's value as JSON, after waiting for any promise.
	evaluate(script string) ([]byte, error)

	// resize and setScheme may take effect after they return.
	resize(screen) error
	setScheme(name string) error

	hover(at pixel) error
	click(at pixel) error

	// doubleClick calls between after the first click: before the second, if the browser lets it wait.
	doubleClick(at pixel, between func()) error

	// touch puts a finger down, moves it along the path, and lifts it.
	touch(path ...pixel) error

	press(key rune, control bool) error

	// screenshot returns a PNG of the whole page.
	screenshot() ([]byte, error)
}

// pixel is a point of the window.
type pixel struct{ X, Y float64 }

// The keys that type nothing have WebDriver's codes.
const (
	keyEnter, keyBackspace, keyEscape = "\r", "\ue003", "\ue00c"
	keyEnd, keyDelete                 = "\ue010", "\ue017"
	keyArrowLeft, keyArrowUp          = "\ue012", "\ue013"
	keyArrowRight, keyArrowDown       = "\ue014", "\ue015"
)

// browser is a test's browser. Its methods end the test on any error.
type browser struct {
	*testing.T
	driver driver
}

// open starts the browser that -browser names, at the size of a desktop.
func open(t *testing.T, url string) browser {
	t.Helper()
	start := map[string]func(*testing.T) driver{"chromium": startChromium, "firefox": startFirefox}[*engine]
	if start == nil {
		t.Fatal("there is no driver for the browser", *engine)
	}
	b := browser{t, start(t)}
	b.desktop()
	b.visit(url)
	return b
}

func (b browser) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b browser) visit(url string) {
	b.Helper()
	b.must(b.driver.navigate(url))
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

func value[T any](b browser, script string) (result T) {
	b.Helper()
	encoded, err := b.driver.evaluate(script)
	if err == nil {
		err = json.Unmarshal(encoded, &result)
	}
	if err != nil {
		b.Fatalf("%.1000s: %v", script, err)
	}
	return result
}

// await waits for a script to be true, through any reload of the page.
func (b browser) await(script string) {
	b.Helper()
	for began := time.Now(); time.Since(began) < *timeout; time.Sleep(20 * time.Millisecond) {
		if holds, _ := b.driver.evaluate("Boolean(" + script + ")"); string(holds) == "true" {
			return
		}
	}
	b.Fatalf("never %s; the page says:\n%s", script, value[string](b, "document.body.innerText"))
}

// settle waits until the page has been laid out and painted.
func (b browser) settle() {
	b.Helper()
	value[bool](b, `new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(() => go(true))))`)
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

// middle scrolls an element into sight, and from under anything that sticks, and returns its middle.
func (b browser) middle(selector, text string) pixel {
	b.Helper()
	return value[pixel](b, `((e) => {
		const middle = (block) => {
			e.scrollIntoView({block, inline: "nearest"});
			const box = e.getBoundingClientRect();
			return {x: box.x + box.width / 2, y: box.y + box.height / 2};
		};
		const at = middle("nearest");
		return e.contains(document.elementFromPoint(at.x, at.y)) ? at : middle("center");
	})(`+b.sees(selector, text)+`)`)
}

// aim keeps the next click from the page, if an element has moved away from it by then.
const aim = `((e) => {
	const guard = (window.guard = {end: new AbortController(), missed: false});
	for (const kind of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
		addEventListener(kind, (event) => {
			const box = e.getBoundingClientRect();
			guard.missed ||= kind === "pointerdown" && !(box.left <= event.clientX && event.clientX <= box.right &&
				box.top <= event.clientY && event.clientY <= box.bottom);
			if (guard.missed) event.stopImmediatePropagation(), event.preventDefault();
		}, {capture: true, signal: guard.end.signal});
	}
	return true;
})`

// click waits for an element as sees does, and clicks its middle. Like a person, it aims again if the page
// shifts meanwhile.
func (b browser) click(selector, text string) {
	b.Helper()
	for range 5 {
		at := b.middle(selector, text)
		value[bool](b, aim+"("+b.sees(selector, text)+")")
		b.must(b.driver.click(at))
		// The click may have led to another page, which has no guard.
		if missed, _ := b.driver.evaluate("(guard.end.abort(), guard.missed)"); string(missed) != "true" {
			return
		}
	}
	b.Fatalf("%s does not keep still", selector)
}

// tap is click with a finger.
func (b browser) tap(selector, text string) {
	b.Helper()
	b.must(b.driver.touch(b.middle(selector, text)))
}

// doubleClick clicks an element, waits for a script to be true, and gives the second click at the same point.
func (b browser) doubleClick(selector, text, between string) {
	b.Helper()
	b.must(b.driver.doubleClick(b.middle(selector, text), func() { b.await(between) }))
}

// onMap returns where a point of the site is on the screen.
func (b browser) onMap(x, y float64) pixel {
	b.Helper()
	b.await(`document.querySelector("#map > g[transform]")`)
	b.settle()
	return value[pixel](b, script(`(({x, y}) => ({x, y}))(new DOMPoint(%s, %s)
		.matrixTransform(document.querySelector("#map > g").getScreenCTM()))`, x, y))
}

func (b browser) clickMap(x, y float64) {
	b.Helper()
	b.must(b.driver.click(b.onMap(x, y)))
}

// swipe moves a finger from one point of the site to another.
func (b browser) swipe(fromX, fromY, toX, toY float64) {
	b.Helper()
	b.must(b.driver.touch(b.onMap(fromX, fromY), b.onMap((fromX+toX)/2, (fromY+toY)/2), b.onMap(toX, toY)))
}

func (b browser) focus(selector string) {
	b.Helper()
	value[bool](b, "("+b.sees(selector, "")+".focus(), true)")
}

func (b browser) press(keys string) {
	b.Helper()
	for _, key := range keys {
		b.must(b.driver.press(key, false))
	}
}

// control presses a letter with Ctrl.
func (b browser) control(letter rune) {
	b.Helper()
	b.must(b.driver.press(letter, true))
}

// enter replaces what a field holds, or picks from a list.
func (b browser) enter(selector, text string) {
	b.Helper()
	value[bool](b, script(`((e, text) => { e.value = text; return ["input", "change"].every((kind) =>
		e.dispatchEvent(new Event(kind))); })(`+b.sees(selector, "")+`, %s)`, text))
}

// command calls the server from the page, as another program would.
func (b browser) command(method, path, body string) {
	b.Helper()
	said := value[string](b, script(`fetch(%s, {method: %s, body: %s || undefined,
		headers: {"Content-Type": "application/json"}}).then((answer) => answer.ok ? "" : answer.text())`,
		path, method, body))
	if said != "" {
		b.Fatal(method, path, said)
	}
}
