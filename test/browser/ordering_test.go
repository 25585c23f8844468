//go:build browser

package browser_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// orderPicture checks the Order view as picture does, and that no word of it is from the papers.
func (b browser) orderPicture(name string) {
	b.Helper()
	jargon := regexp.MustCompile(`(?i)adequa|satisf|intention|desire|deliber|objective|goto|behaviour|mission`)
	if word := jargon.FindString(value[string](b, "document.body.innerText")); word != "" {
		b.Errorf("%s has the word %q", name, word)
	}
	b.picture(name)
}

func TestAParcelIsOrderedAndFollowedFromItsPlace(t *testing.T) {
	folder := folderWith(t, "clinic.yaml", clinic)
	url, _ := serve(t, folder, "sim", "clinic.yaml", "--console", "--listen", "0")
	b := open(t, url+"order?place=attic")
	b.tablet()
	b.sees("#unknown", "no place called “attic”")
	b.visit(url)
	b.click("header a", "Order")
	b.click("#places a", "ward")
	b.sees("#pending", "Nothing is on order")
	value[bool](b, network)

	b.enter(`[data-path="with.to"]`, "lab")
	b.enter(`[data-path="with.item"]`, htmlName)
	b.click("#more summary", "")
	b.enter(`[data-path="with.size"]`, "plenty")
	b.click("#check", "")
	b.sees(`[data-path="with.size"][aria-invalid]`, "")
	b.enter(`[data-path="with.size"]`, "")
	b.enter(`[data-path="with.timeout"]`, "10 hours")
	b.doubleClick("#check", "", `!document.getElementById("offer").hidden`)
	b.sees("#quote", "Done at about 08:0") // by the robot's clock
	b.hasMissions("")

	// The answer to the order is lost, and the page sends it again.
	b.cut("back")
	b.click("#confirm", "")
	b.sees("#refusal", "not confirmed yet")
	b.cut("")
	b.sees("#notice", "is ordered")
	b.command("POST", "api/order", `{"do": "speed", "speed": 10}`)
	b.sees("#prompts b", "Load "+htmlName+" for lab")
	b.sees("#pending [aria-current]", "Here")
	b.sees("#count", "(1)")
	b.await(`document.title.includes("A robot waits")`)

	b.click("#prompts button:enabled", "Loaded")
	b.sees("#pending li", "is waiting for someone at lab")
	b.sees("#pending [aria-current]", "On its way")
	b.await(`!document.querySelector(".prompt")`)
	b.command("POST", "api/v1/stop", "")
	b.sees("#pending li", "Stopped")
	b.await(`!document.getElementById("pending").textContent.includes("Expected")`)
	b.command("DELETE", "api/v1/stop", "")

	b.visit(url + "order?place=lab")
	b.click("#prompts button.primary:enabled", "")
	b.sees("#ended li", "Done at 08:")
	b.sees("#ended h3", "Deliver "+htmlName+" from ward to lab")
	if value[bool](b, `Boolean(window.hacked || document.querySelector("img"))`) {
		t.Error("a name has been taken for markup")
	}
}

func TestTheOrderViewWith200OrdersAndEachRole(t *testing.T) {
	folder := t.TempDir()
	ward, _ := filepath.Abs("../../examples/hospital/ward.yaml")
	day := "site: " + ward + "\nstarts: 2027-03-26 09:00\n" +
		"robots: [{name: porter, model: turtlebot4, start: [13, 6, 0], capacity: 2}]\n"
	if err := os.WriteFile(filepath.Join(folder, "day.yaml"), []byte(day), 0o666); err != nil {
		t.Fatal(err)
	}
	token := func(role string) string {
		said := run(folder, "token", "add", role, "--role", role, "--state", "state")
		found := regexp.MustCompile(`(?m)^\S{20,}$`).FindString(said)
		if found == "" {
			t.Fatal(said)
		}
		return "&token=" + found
	}
	operator, orderer, watcher := token("operate"), token("order"), token("watch")
	url, _ := serve(t, folder, "sim", "day.yaml", "--console", "--listen", "0", "--state", "state")
	url, _, _ = strings.Cut(url, "?")
	page := url + "order?place=bay-2"

	b := open(t, page+operator)
	b.sees("#pending", "Nothing is on order")
	b.await(`location.search === "?place=bay-2"`)
	value[bool](b, network)

	b.command("POST", "api/v1/missions", value[string](b, `JSON.stringify({missions:
		Array.from({length: 198}, (_, i) => ({id: "n" + i, name: "parcel " + i, job: "deliver",
			with: {from: "bay-2", to: ["lab", "pharmacy", "store"][i % 3], timeout: "10h",
				item: ["the swabs", "the charts", "the linen", "the keys"][i % 4]},
			...(i >= 184 && {deadline: "1s"})}))})`))
	b.command("POST", "api/order", `{"do": "speed", "speed": 5}`)
	b.cut("out")
	b.sees("#stale", "may be out of date")
	b.cut("")
	b.sees("#count", "(184)")
	b.sees("#prompts b", "Load")

	b.visit(page + orderer)
	b.sees("#pending li", "parcel")
	b.command("POST", "api/v1/missions?by=bay-2", `{"missions": [
		{"id": "a", "name": "strip the bed", "job": "clean", "with": {"bay": "bay-1"}, "release": "5h"},
		{"id": "b", "name": "last round", "job": "round", "needs": "a"}]}`)
	b.click(`[aria-label="Cancel strip the bed"]`, "") // it is listed since it was ordered here
	b.sees(".confirm", "last round needs strip the bed, and would fail too")
	b.click(".confirm button", "Cancel anyway")
	b.sees("#ended li", "last round")
	b.click("#older", "")
	b.sees("#ended li", "parcel 184")
	b.enter("#search", "KEYS 187")
	b.await(`document.querySelectorAll("#ended li").length === 1`)
	b.sees("#ended li", "Not done")
	b.enter("#search", "")
	b.sees("#older", "")

	b.enter(`[data-path="with.to"]`, "lab")
	b.click("#check", "")
	b.sees("#quote b", "")
	b.orderPicture("ordering")

	b.visit(page + watcher)
	b.sees("#watching", "follow orders")
	b.sees("#pending li", "parcel")
	b.sees("#prompts button", "Loaded")
	value[bool](b, `new Promise((done) => setTimeout(done, 700, true))`) // by when another role could answer
	if value[bool](b, `[...document.querySelectorAll("#form, #pending button, #prompts button:enabled")]
		.some((e) => e.checkVisibility())`) {
		t.Error("a watcher is offered what it may not do")
	}
}
