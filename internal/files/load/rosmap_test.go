package load_test

import (
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom/grid"
)

const mapYAML = `image: m.pgm
resolution: 1
origin: [0, 0, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
`

// cellsAsText draws a map's cells in the order in which they are stored.
func cellsAsText(m *load.Map) (drawn string) {
	for _, state := range m.Cells {
		drawn += map[grid.State]string{grid.Free: ".", grid.Occupied: "#", grid.Unknown: "?"}[state]
	}
	return drawn
}

func asPNG(t *testing.T, pixels ...color.NRGBA) string {
	t.Helper()
	picture := image.NewNRGBA(image.Rect(0, 0, len(pixels), 1))
	for x, pixel := range pixels {
		picture.SetNRGBA(x, 0, pixel)
	}

	var encoded strings.Builder
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	return encoded.String()
}

func TestPixelsBecomeCellsAsInMapServer(t *testing.T) {
	const greys = "P2 7 1 255  0 51 100 102 204 205 254"
	colours := asPNG(t, color.NRGBA{255, 255, 255, 255}, color.NRGBA{255, 255, 255, 254},
		color.NRGBA{0, 0, 0, 0}, color.NRGBA{0, 0, 255, 255})

	for name, c := range map[string]struct{ old, replacement, picture, want, warning string }{
		"trinary": {"", "", greys, "##????.", ""},
		"thresholds included": {
			"0.65\nfree_thresh: 0.196", "0.6\nfree_thresh: 0.2", greys, "####...", "unexplored grey"},
		"negated":                {"negate: 0", "negate: 1", greys, ".???###", ""},
		"negated by a boolean":   {"negate: 0", "negate: true", greys, ".???###", ""},
		"scale":                  {"negate: 0", "mode: Scale", greys, "##???..", ""},
		"raw":                    {"negate: 0", "mode: raw", greys, ".?#????", ""},
		"the bottom row first":   {"", "", "P2 2 2 255  0 0  254 205", ".?##", ""},
		"transparent is unknown": {"", "", colours, ".??#", ""},
		"raw ignores alpha":      {"negate: 0", "mode: raw", colours, "??.?", ""},
		"an extra key":           {"negate: 0", "height: 1", greys, "##????.", `unknown key "height"`},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := load.Read(
				write(t, "m.yaml", edited(t, mapYAML, c.old, c.replacement), "m.pgm", c.picture),
			)
			if err != nil {
				t.Fatal(err)
			}
			if got := cellsAsText(file.Map); got != c.want {
				t.Errorf("cells are %s, want %s", got, c.want)
			}

			warning := ""
			if len(file.Warnings) > 0 {
				warning = file.Warnings[0].Message
			}
			if (warning == "") != (c.warning == "") || !strings.Contains(warning, c.warning) {
				t.Errorf("the warning is %q, want %q", warning, c.warning)
			}
		})
	}
}

func TestABadMapNamesTheCause(t *testing.T) {
	const good = "P2 1 1 255 0"
	fromScratch := asPNG(t, make([]color.NRGBA, 500)...)

	for _, c := range []struct{ old, replacement, picture, line, cause string }{
		{"m.pgm", "lost.pgm", good, ":1:", "cannot open the image"},
		{"m.pgm", "/home/kim/maps/m.pgm", good, ":1:", `another computer; m.pgm is beside this file`},
		{"m.pgm", `C:\maps\m.pgm`, good, ":1:", `write "image: m.pgm"`},
		{"", "", "P5 4 4 255\nabc", ":1:", "is truncated"},
		{"", "", fromScratch[:len(fromScratch)-20], ":1:", "is truncated"},
		{"", "", "<html>", ":1:", "not a PGM, PNG"},
		{"", "", "P5 90000 90000 255\n", ":1:", "too large"},
		{"resolution: 1", "resolution: 0", good, ":2:", "from 0.001"},
		{"resolution", "resolutoin", good, ":2:", `did you mean "resolution"?`},
		{"[0, 0, 0]", "[0, 0, nan]", good, ":3:", "a finite number"},
		{"negate: 0", "mode: binary", good, ":4:", `did you mean "trinary"?`},
		{"0.196", "0.9", good, ":6:", "swap them"},
	} {
		_, err := load.Read(write(t, "m.yaml", edited(t, mapYAML, c.old, c.replacement), "m.pgm", c.picture))
		expectError(t, err, "m.yaml"+c.line, c.cause)
	}
}

func TestAStartOnAMapMustBeOnFreeFloor(t *testing.T) {
	for start, cause := range map[string]string{
		"0.9": "in a wall", "2.5": "unknown space", "4.5": "out of bounds",
	} {
		_, err := load.Read(write(t,
			"s.yaml", "site: {map: m.yaml}\nrobots: [{model: turtlebot4, start: ["+start+", 0.5, 0]}]",
			"m.yaml", mapYAML, "m.pgm", "P2 4 1 255  254 0 205 254"))
		expectError(t, err, "s.yaml:2:", cause)
	}
}
