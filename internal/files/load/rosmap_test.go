package load_test

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"golang.org/x/image/bmp"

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
func cellsAsText(m *grid.Occupancy) (drawn string) {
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
			"0.65\nfree_thresh: 0.196", "0.6\nfree_thresh: 0.2", greys, "####...", ""},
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
			if got := cellsAsText(file.Map.Served); got != c.want {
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

// mapSaverYAML has the thresholds that the map saver of ROS 2 writes.
var mapSaverYAML = strings.Replace(mapYAML, "0.196", "0.25", 1)

func TestUnexploredGreyIsNeverFreeUnlessTheMapSaysSo(t *testing.T) {
	const greys = "P2 5 1 255  0 50 205 206 254"
	colours := asPNG(t, color.NRGBA{205, 205, 205, 255}, color.NRGBA{170, 215, 245, 255})

	for setting, c := range map[string]struct{ picture, served, used string }{
		"negate: 0":              {greys, "##...", "##?.."},
		"grey_is_unknown: false": {greys, "##...", "##..."},
		"negate: 1":              {greys, "..###", ".?###"},
		"mode: scale":            {greys, "##...", "##?.."},
		"mode: raw":              {greys, ".????", ".????"},
		"mode: trinary":          {colours, "..", "?."},
	} {
		description := edited(t, mapSaverYAML, "negate: 0", setting)
		file, err := load.Read(write(t, "m.yaml", description, "m.pgm", c.picture))
		if err != nil || len(file.Warnings) > 0 {
			t.Fatal(setting, err, file.Warnings)
		}
		served, used := cellsAsText(file.Map.Served), cellsAsText(file.Map.Occupancy)
		if served != c.served || used != c.used {
			t.Errorf("with %s, map_server has %s and Milou %s; want %s and %s",
				setting, served, used, c.served, c.used)
		}
	}
}

func TestTheUnexploredGreyOfAJPEGIsUnknownDespiteItsNoise(t *testing.T) {
	const side, edge = 40, 19

	picture := image.NewGray(image.Rect(0, 0, side, side))
	for i := range picture.Pix {
		picture.Pix[i] = 254
		if i%side+i/side < edge {
			picture.Pix[i] = 205
		}
	}
	var encoded strings.Builder
	if err := jpeg.Encode(&encoded, picture, &jpeg.Options{Quality: 85}); err != nil {
		t.Fatal(err)
	}

	file, err := load.Read(write(t, "m.yaml", mapSaverYAML, "m.pgm", encoded.String()))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := file.Map.Count(grid.Unknown), edge*(edge+1)/2; got < want*95/100 || got > want {
		t.Errorf("%d cells are unknown, want about %d", got, want)
	}
}

func TestAMaskKeepsMapServersReadingOfGrey(t *testing.T) {
	file, err := load.Read(write(t, "s.yaml", "{map: m.yaml, masks: {keepout: m.yaml}}",
		"m.yaml", mapSaverYAML, "m.pgm", "P2 3 1 255  0 205 254"))
	if err != nil {
		t.Fatal(err)
	}
	floor, mask := cellsAsText(file.Site.Map), cellsAsText(file.Site.KeepOut.Occupancy)
	if floor != "#?." || mask != "#.." {
		t.Errorf("the map is %s, and the mask %s", floor, mask)
	}
}

func TestAFloorThatIsAllGreyIsRefusedWithTheKeyThatMakesItFree(t *testing.T) {
	_, err := load.Read(write(t, "s.yaml", "map: m.yaml", "m.yaml", mapSaverYAML, "m.pgm", "P2 2 1 255  0 205"))
	expectError(t, err, "s.yaml:1:", "grey_is_unknown: false")
}

// compressedBMP returns the start of a BMP whose header says that its pixels are run-length encoded.
func compressedBMP(t *testing.T) string {
	t.Helper()
	const compressionAt, runLength = 30, 1

	var encoded bytes.Buffer
	if err := bmp.Encode(&encoded, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	encoded.Bytes()[compressionAt] = runLength
	return encoded.String()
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
		{"", "", compressedBMP(t), ":1:", "such as a compressed one; save it as a PGM or PNG"},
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
