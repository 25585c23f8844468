package p2os_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/milou-robot/milou/internal/device/p2os"
)

func TestCommandsAreThoseSeenInOtherDrivers(t *testing.T) {
	for want, packet := range map[string][]byte{
		"FA FB 06 01 3B 01 00 02 3B": p2os.Command(p2os.Open, 1),
		"FA FB 06 04 3B 01 00 05 3B": p2os.Command(p2os.Enable, 1),
		"FA FB 06 15 3B 1E 00 33 3B": p2os.Command(p2os.RVel, 30),
		"FA FB 06 05 1B 2C 01 31 1C": p2os.Command(p2os.SetA, -300),
		"FA FB 03 02 00 02":          p2os.Frame(p2os.Close),
	} {
		if got := fmt.Sprintf("% X", packet); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// status is laid out by offset, and has a tail.
var status = []byte{
	0: 0x33, 1: 0x10, 2: 0x27, 3: 0xFF, 4: 0x7F, 5: 0x00, 6: 0xFC, 7: 0x9C, 8: 0xFF, 9: 0xC8, 11: 126,
	12: 1, 13: 4, 16: 0x21, 19: 2, 20: 3, 21: 0xE8, 22: 0x03, 23: 11, 24: 0x88, 25: 0x13, 30: 9,
}

func TestAStatusIsReadByItsOffsets(t *testing.T) {
	got, ok := p2os.ParseStatus(status)
	const want = "{{51 10000 32767 -1024 -100 200 126 1 4 0 33 0 2} [{3 1000} {11 5000}]}"
	if !ok || fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
	if _, ok := p2os.ParseStatus(status[:25]); ok {
		t.Error("a status that is cut short was read")
	}
}

// FuzzDecoder checks that no noise, however it is split, hides the next packet.
func FuzzDecoder(f *testing.F) {
	f.Add([]byte{0xFA, 0xFB, 200, 1, 2}, 3)
	f.Add(p2os.Frame(status...)[:20], 1)
	f.Add(p2os.Frame(status[:22]...), 50)

	f.Fuzz(func(t *testing.T, noise []byte, size int) {
		var decoder p2os.Decoder
		var found [][]byte
		for piece := range slices.Chunk(slices.Concat(noise, p2os.Frame(status...), p2os.Frame(status...)),
			max(size, 1)) {
			payloads, _ := decoder.Feed(piece)
			found = append(found, payloads...)
		}

		for _, payload := range found {
			p2os.ParseStatus(payload)
			p2os.Argument(payload)
		}
		if len(found) == 0 || !bytes.Equal(found[len(found)-1], status) || decoder.Pending() {
			t.Errorf("found % X", found)
		}
	})
}
