package pgm_test

import (
	"bytes"
	"errors"
	"image"
	"io"
	"strings"
	"testing"

	_ "github.com/milou-robot/milou/internal/files/pgm"
)

var samples = map[string]string{
	"binary":                  "P5\n# CREATOR: map_saver.cpp 0.050 m/pix\n2 2\n255\n\x00\x0a\xcd\xff",
	"plain":                   "P2\n2\n2\n255\n0 10\n205 255",
	"plain, saved on Windows": "P2\r\n# note\r\n2 2\r\n255\r\n0 10\r\n205 255\r\n",
	"sixteen bits":            "P5 2 2 65535\n\x00\x00\x0a\x0a\xcd\xcd\xff\xff",
	"a low maximum":           "P2 2 2 51 0 2 41 51\n",
}

func TestEveryFormGivesTheSamePixels(t *testing.T) {
	for name, text := range samples {
		picture, _, err := image.Decode(strings.NewReader(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := picture.(*image.Gray).Pix; !bytes.Equal(got, []byte{0, 10, 205, 255}) {
			t.Errorf("%s: pixels are %v", name, got)
		}
	}
}

func TestACutOffFileIsAnUnexpectedEnd(t *testing.T) {
	whole := samples["binary"]
	for length := 2; length < len(whole); length++ {
		if _, _, err := image.Decode(strings.NewReader(whole[:length])); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut at %d: %v", length, err)
		}
	}
}

func TestNonsenseIsRefused(t *testing.T) {
	for _, text := range []string{
		"P2 0 1 255 ", "P2 1 1 0 0", "P2 1 1 9 10", "P2 -1 1 9 1", "P5 99999999999 1 9 ",
	} {
		if _, _, err := image.Decode(strings.NewReader(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
