//go:build browser

package browser_test

import (
	"bytes"
	_ "embed"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

type screen struct {
	name          string
	width, height int64
	touch         bool
	scheme        string // the one in which picture checks it
}

var screens = []screen{
	{"phone", 375, 740, true, "dark"},
	{"tablet", 820, 1180, true, "light"},
	{"wide-tablet", 1180, 820, true, "dark"},
	{"desktop", 1440, 900, false, "light"},
}

func (b browser) phone()   { b.resize(screens[0]) }
func (b browser) tablet()  { b.resize(screens[1]) }
func (b browser) desktop() { b.resize(screens[3]) }

// onEachScreen runs a test at the size of a phone, of a tablet and of a desktop.
func onEachScreen(t *testing.T, test func(*testing.T, screen)) {
	for _, s := range []screen{screens[0], screens[1], screens[3]} {
		t.Run(s.name, func(t *testing.T) { test(t, s) })
	}
}

func (b browser) resize(s screen) {
	b.Helper()
	b.must(b.driver.resize(s))
	b.await(script(`matchMedia("(width: " + %s + "px)").matches &&
		matchMedia("(pointer: coarse)").matches === %s`, s.width, s.touch))
	b.settle()
}

// scheme makes the browser prefer "light" or "dark".
func (b browser) scheme(name string) {
	b.Helper()
	b.must(b.driver.setScheme(name))
	b.await(script(`matchMedia(%s).matches`, "(prefers-color-scheme: "+name+")"))
}

//go:embed inspect.js
var inspect string

// picture checks a view on each screen, as inspect.js says, and leaves it on a light desktop. With -pictures,
// it also saves the whole page as NAME-SCREEN-light.png and NAME-SCREEN-dark.png, and its first screenful
// as NAME-SCREEN.png.
func (b browser) picture(name string) {
	b.Helper()
	if value[bool](b, `!window.axe`) {
		axe, err := os.ReadFile("node_modules/axe-core/axe.min.js")
		if err != nil {
			b.Fatal(err, "; test/browser/environment installs it")
		}
		value[bool](b, "(() => {"+string(axe)+"\n"+inspect+"\nreturn true;})()")
	}

	for _, s := range screens {
		b.resize(s)
		if *pictures != "" {
			b.keepPictures(name, s)
		}
		b.scheme(s.scheme)
		if faults := b.lastingFaults(); len(faults) > 0 {
			b.Errorf("%s, on a %s %s:\n%s", name, s.scheme, s.name, strings.Join(faults, "\n"))
		}
	}
}

// lastingFaults inspects the page until it has no fault, since a live page may change as it is inspected.
func (b browser) lastingFaults() []string {
	b.Helper()
	for began := time.Now(); ; time.Sleep(300 * time.Millisecond) {
		b.readyToShow()
		if faults := value[[]string](b, "inspect()"); len(faults) == 0 || time.Since(began) > *timeout/3 {
			return faults
		}
	}
}

func (b browser) readyToShow() {
	b.Helper()
	value[bool](b, `(scrollTo(0, 0), document.getElementById("notice").hidden = true)`)
	b.settle()
}

func (b browser) keepPictures(name string, s screen) {
	b.Helper()
	stem := filepath.Join(*pictures, name+"-"+s.name)
	take := func(scheme string) []byte {
		b.scheme(scheme)
		b.readyToShow()
		taken, err := b.driver.screenshot()
		b.must(err)
		b.must(os.WriteFile(stem+"-"+scheme+".png", taken, 0o666))
		return taken
	}
	take("dark")
	whole, err := png.Decode(bytes.NewReader(take("light")))
	b.must(err)

	top := image.NewRGBA(image.Rect(0, 0, int(s.width), int(s.height)))
	draw.Draw(top, top.Rect, whole, image.Point{}, draw.Src)
	var encoded bytes.Buffer
	b.must(png.Encode(&encoded, top))
	b.must(os.WriteFile(stem+".png", encoded.Bytes(), 0o666))
}
