//go:build browser

package browser_test

import (
	"testing"
)

const clinic = `
site:
  walls: [[0, 0, 10, 0], [10, 0, 10, 6], [10, 6, 0, 6], [0, 6, 0, 0]]
  places: {ward: {at: [2, 2]}, lab: {at: [8, 4]}}
starts: 2027-03-26 08:00
robots: [{model: jackal, start: [4, 1, 0], capacity: 2}]
`

func TestADeliveryIsOrderedLoadedPausedAndCleared(t *testing.T) {
	folder := folderWith(t, "clinic.yaml", clinic)
	url, end := serve(t, folder, "sim", "clinic.yaml", "--console", "--listen", "0", "--record", "run.milou")
	b := open(t, url)

	b.click("#jobs summary", "")
	b.enter("#order [name=from]", "ward")
	b.enter("#order [name=to]", "lab")
	b.enter("#order [name=item]", htmlName)
	b.picture("order")
	b.click("#order button", "Order")
	b.sees("#prompts b", "Load "+htmlName+" for lab")
	b.click("#prompts button", "Loaded")
	b.sees("#loads b", "carries "+htmlName)

	b.click("#desires button", "Pause")
	b.sees("#desires", "paused")
	b.click("#desires button", "Resume")
	b.sees("#prompts b", "Unload")
	b.picture("prompt")

	b.click("#loads button", "Taken off")
	b.press("the fridge\r")
	b.sees("#notice", "is off the books")
	b.sees("#desires", "No mission is pending")
	if value[bool](b, `Boolean(window.hacked || document.querySelector("img, #prompts p"))`) {
		t.Error("a name has been taken for markup, or the prompt is still shown")
	}
	end()

	url, _ = serve(t, folder, "replay", "run.milou", "--listen", "0")
	b.visit(url)
	b.click("#log button", "Unload")
	b.sees("#prompts b", "Unload")
	b.sees("#loads b", "carries")
}
