//go:build browser

package browser_test

import (
	"path/filepath"
	"slices"
	"testing"
)

// network stands between the page and the server. While window.cut is "out", requests are lost. While it is
// "back", the answers to commands are. With "hang", one command gets no answer at all. window.sent lists the
// bodies that have gone out.
const network = `(window.sent = [], window.fetch = ((real) => async (url, options) => {
	if (window.cut === "out") throw new TypeError("cut");
	if (window.cut === "hang" && options.body) await new Promise(() => (window.cut = ""));
	if (options.body) sent.push(options.body);
	const answer = await real(url, options);
	if (window.cut === "back" && options.body) throw new TypeError("cut");
	return answer;
})(window.fetch), true)`

func (b browser) cut(way string) { value[bool](b, script(`(window.cut = %s, true)`, way)) }

// hasMissions checks the names of the missions that a query of the API finds.
func (b browser) hasMissions(query string, want ...string) {
	b.Helper()
	got := value[[]string](b, script(`fetch("api/v1/missions?" + %s, {}).then((answer) => answer.json())
		.then((page) => page.items.map((m) => m.name).sort())`, query))
	if !slices.Equal(got, want) {
		b.Errorf("%s: got %q, want %q", query, got, want)
	}
}

func TestOperatingTheHospital(t *testing.T) { onEachScreen(t, operateTheHospital) }

func operateTheHospital(t *testing.T, s screen) {
	day, _ := filepath.Abs("../../examples/hospital/day.yaml")
	url, _ := serve(t, t.TempDir(), "sim", day, "--console", "--listen", "0")
	b := open(t, url)
	b.resize(s)
	b.sees("#desires", "done in")
	value[bool](b, network)

	keysBelongToFields(b)
	stopOutlastsACut(b)
	changeFormIsTrue(b)
	sendIsOneAct(b)
	cancelWarnsAndIsOneAct(b)
	importanceIsWhatWasTyped(b)
}

func keysBelongToFields(b browser) {
	for _, field := range []string{"#goal", "#importance", "#deadline", "#speed"} {
		b.focus(field)
		b.press("sp" + keyEscape)
	}
	b.click(`[aria-label="Change linen"]`, "")
	b.press(keyEscape)
	b.await(`!document.querySelector("#desires form:not([hidden])")`)
	if sent := value[[]string](b, "sent"); len(sent) > 0 {
		b.Error("keys in fields gave the orders", sent)
	}
	b.enter("#importance", "0")
	b.enter("#deadline", "")
}

func stopOutlastsACut(b browser) {
	b.cut("out")
	b.click("#stop", "")
	b.sees("#unlatched", "NOT STOPPED")
	b.cut("hang")
	b.sees("#latched", "is latched")
	b.await(`document.getElementById("unlatched").hidden`)

	b.sees("#timeline", "Stopped")
	b.await(`[...document.querySelectorAll("#desires small")].every((e) => e.textContent.endsWith("stopped"))`)
}

func changeFormIsTrue(b browser) {
	const form = "#desires form:not([hidden]) "
	change := func(deadline string) {
		b.enter(form+"[placeholder]", deadline)
		b.click(form+"button", "Apply")
		b.await(`!document.querySelector("` + form + `")`)
	}
	row := `document.querySelector('[aria-label="Change linen"]').parentElement.textContent`

	b.click(`[aria-label="Change linen"]`, "")
	b.enter(form+"[inputmode]", "77")
	b.press(keyEscape)
	b.click(`[aria-label="Change linen"]`, "")
	b.await(`document.querySelector("` + form + `[inputmode]").value === "1"`)
	b.await(`/^4\d min/.test(document.querySelector("` + form + `[placeholder]").value)`)
	change("30 minutes")
	b.await(`/due in 29\smin/.test(` + row + `)`)

	b.click(`[aria-label="Change linen"]`, "")
	b.await(`/^2\d min/.test(document.querySelector("` + form + `[placeholder]").value)`)
	change("")
	b.await(`!` + row + `.includes("due in")`)

	// A deadline counts from now, even for a mission that may not begin yet.
	b.command("PUT", "api/v1/missions/later", `{"name": "later", "task": {"goto": "desk"}, "release": "3h"}`)
	b.click(`[aria-label="Change later"]`, "")
	change("in 4 hours 30 minutes")
	b.await(`/due in 4\sh\s(29|30)\smin/.test(document.getElementById("desires").textContent)`)
}

func sendIsOneAct(b browser) {
	b.enter("#goal", "lab")
	b.doubleClick("#go", "", `document.getElementById("desires").textContent.includes("lab trip")`)

	b.enter("#goal", "kitchen")
	b.cut("back")
	b.click("#go", "")
	b.sees("#notice", "cannot be reached")
	b.cut("")
	value[bool](b, `new Promise((done) => setTimeout(done, 450, true))`) // or it would count as a slip
	b.click("#go", "")
	b.sees("#notice", "mission kitchen trip is sent")
	b.hasMissions("search=trip", "kitchen trip", "lab trip")
}

func cancelWarnsAndIsOneAct(b browser) {
	const tops = `[...document.querySelectorAll("#desires li")].map((row) => row.offsetTop)`
	b.sees("#desires", "kitchen trip")
	before := value[[]int](b, tops)
	b.doubleClick(`[aria-label="Cancel drugs"]`, "", `document.querySelector("#desires [inert]")`)
	if after := value[[]int](b, tops); !slices.Equal(before, after) {
		b.Error("the rows have slid from", before, "to", after)
	}

	// The page shifts by a row, as for a banner, and another mission's button comes under the pointer.
	const rowHeight = `((buttons) => buttons.at(-1).offsetTop - buttons.at(-2).offsetTop)(
		[...document.querySelectorAll('#desires [aria-label^="Cancel"]')])`
	at := b.middle(`#desires li:last-child [aria-label^="Cancel"]`, "")
	b.must(b.driver.hover(at))
	value[bool](b, script(`(Object.assign(document.getElementById("desires").style,
		{overflowAnchor: "none", translate: "0 " + %s + "px"}), true)`,
		value[float64](b, rowHeight)))
	b.must(b.driver.click(at))
	b.sees("#notice", "nothing was done")

	b.click(`[aria-label="Cancel linen"]`, "")
	b.sees(".confirm", "clean bay-3 needs linen, and would fail too")
	b.click(".confirm button", "Keep it")
	b.hasMissions("status=cancelled,failed", "drugs")

	b.click(`[aria-label="Cancel linen"]`, "")
	b.click(".confirm button", "Cancel anyway")
	b.sees("#notice", "linen is cancelled")
	b.hasMissions("status=cancelled", "drugs", "linen")
}

func importanceIsWhatWasTyped(b browser) {
	b.enter("#goal", "store")
	for _, bad := range []string{"-1", "high", "1,000"} {
		b.enter("#importance", bad)
		b.sees("#importance:invalid", "")
	}
	b.enter("#importance", "")
	b.focus("#importance")
	b.press("0,5" + keyEnter)
	b.hasOneRow("store trip", "Importance 0.5")
}
