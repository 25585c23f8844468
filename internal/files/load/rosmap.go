package load

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // map_server reads these too
	_ "image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "golang.org/x/image/bmp" // map_saver writes these too

	_ "github.com/milou-robot/milou/internal/files/pgm" // map_saver's default
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/text"
)

var (
	mapKeys = []string{
		"image", "resolution", "origin", "occupied_thresh", "free_thresh", "negate", "mode",
	}
	mapModes = []string{"trinary", "scale", "raw"}
)

const (
	// maxPixels is 400 m by 400 m at 5 cm.
	maxPixels = 64_000_000

	// unknownGrey is the shade that map_saver gives to unexplored space.
	unknownGrey = 205
)

// pixelRules turn an image's pixels into occupancy values, as Nav2's map_server does from Jazzy on.
type pixelRules struct {
	mode           string
	negate         bool
	occupied, free float64 // occupied_thresh and free_thresh
}

// rosMap reads a map_server YAML file and its image. An unknown key is only a warning, unless a
// required key is missing and so may be misspelt.
func (r *reader) rosMap(top yamlfile.Value) *Map {
	top.EachUnknown(mapKeys, func(key yamlfile.Value, complaint string) {
		for _, needed := range mapKeys[:5] {
			if !top.Has(needed) {
				key.Failf("%s", complaint)
			}
		}
		key.Warnf("%s (ignored, as map_server does)", complaint)
	})

	origin := top.Key("origin").Tuple("x", "y", "yaw")
	mask := grid.Mask{Occupancy: &grid.Occupancy{
		Resolution: top.Key("resolution").Number(0.001, 10),
		Origin:     geom.Pose{Point: pointOf(origin[0], origin[1]), Yaw: coordinate(origin[2])},
	}}
	rules := readPixelRules(top)

	if picture := r.image(top.Key("image")); picture != nil {
		greyIsFree := rules.fill(&mask, picture)
		if greyIsFree && rules.mode == "trinary" {
			top.Key("free_thresh").Warnf(
				"free_thresh %g makes unexplored grey (%d) free, so the robot may plan through it;"+
					" 0.196 keeps it unknown", rules.free, unknownGrey)
		}
	}
	return &Map{mask, rules.mode}
}

func readPixelRules(top yamlfile.Value) pixelRules {
	rules := pixelRules{
		mode:     mapModes[0],
		negate:   top.Key("negate").BoolOr(false),
		occupied: top.Key("occupied_thresh").Number(0, 1),
		free:     top.Key("free_thresh").Number(0, 1),
	}

	if mode := top.Key("mode"); mode.Given() {
		rules.mode = strings.ToLower(mode.Name())
		if !slices.Contains(mapModes, rules.mode) {
			mode.Failf("%s", text.Unknown("mode", rules.mode, mapModes))
		}
	}
	if rules.free > rules.occupied && rules.mode != "raw" {
		top.Key("free_thresh").Failf("free_thresh is above occupied_thresh; swap them")
	}
	return rules
}

// fill sets the cells of a mask from an image, and reports whether unexplored grey came out free.
func (s pixelRules) fill(m *grid.Mask, picture image.Image) (greyIsFree bool) {
	frame := picture.Bounds()
	m.Width, m.Height = frame.Dx(), frame.Dy()
	m.Cells, m.Values = make([]grid.State, 0, m.Width*m.Height), make([]uint8, 0, m.Width*m.Height)

	var last color.Color // most pixels are like the one before
	var state grid.State
	var known uint8
	for y := frame.Max.Y - 1; y >= frame.Min.Y; y-- {
		for x := frame.Min.X; x < frame.Max.X; x++ {
			if pixel := picture.At(x, y); pixel != last {
				grey, opaque := greyOf(pixel)
				last, state, known = pixel, grid.Unknown, 0
				if value := s.value(grey); (opaque || s.mode == "raw") && value >= 0 && value <= grid.Full {
					state, known = stateOf(value), uint8(value)
				}
				greyIsFree = greyIsFree || grey == unknownGrey && state == grid.Free
			}
			m.Cells, m.Values = append(m.Cells, state), append(m.Values, known)
		}
	}
	return greyIsFree
}

func greyOf(pixel color.Color) (grey int, opaque bool) {
	plain := color.NRGBAModel.Convert(pixel).(color.NRGBA)
	opaque = plain.A == math.MaxUint8
	plain.A = math.MaxUint8
	return int(color.GrayModel.Convert(plain).(color.Gray).Y), opaque
}

// value returns the occupancy that map_server would publish for a grey: 0 to 100, or -1 for unknown.
func (s pixelRules) value(grey int) int {
	if s.mode == "raw" {
		return grey
	}

	p := float64(math.MaxUint8-grey) / math.MaxUint8
	if s.negate {
		p = float64(grey) / math.MaxUint8
	}

	switch {
	case p <= s.free:
		return 0
	case p >= s.occupied:
		return 100
	case s.mode == "scale":
		return int(math.Round(100 * (p - s.free) / (s.occupied - s.free)))
	default:
		return -1
	}
}

// stateOf returns the state of a cell from its occupancy. A partly occupied cell is unknown: the
// robot neither drives through it nor expects an echo from it.
func stateOf(value int) grid.State {
	switch value {
	case 0:
		return grid.Free
	case 100:
		return grid.Occupied
	default:
		return grid.Unknown
	}
}

func (r *reader) image(name yamlfile.Value) image.Image {
	path := name.ResolvePath("the path of an image")
	if name.Failed() {
		return nil
	}

	file, err := os.Open(path)
	if err != nil {
		name.Failf("cannot open the image %s: %v; %s", path, yamlfile.Cause(err), imageRemedy(name))
		return nil
	}
	defer file.Close()
	r.sources = append(r.sources, path)

	picture, err := decodeImage(file)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		name.Failf("the image %s is truncated or damaged; copy or save it again", path)
	case errors.Is(err, image.ErrFormat):
		name.Failf("the image %s is empty, or not a PGM, PNG, BMP or JPEG; save it as one", path)
	case err != nil:
		name.Failf("the image %s cannot be used: %v", path, err)
	default:
		return picture
	}
	return nil
}

func decodeImage(file io.ReadSeeker) (image.Image, error) {
	size, _, err := image.DecodeConfig(file)
	if err != nil {
		return nil, err
	}
	if float64(size.Width)*float64(size.Height) > maxPixels {
		return nil, fmt.Errorf("it is %d x %d, too large for the limit of %d million pixels; crop it",
			size.Width, size.Height, maxPixels/1_000_000)
	}

	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}

	// Each decoder has its own error for a truncated file, so look for the end of the input instead.
	in := bufio.NewReader(file)
	picture, _, err := image.Decode(in)
	if _, end := in.Peek(1); err != nil && end != nil {
		return nil, io.ErrUnexpectedEOF
	}
	return picture, err
}

// imageRemedy suggests what to do about a missing image. Often the map was copied from another computer.
func imageRemedy(name yamlfile.Value) string {
	written := strings.ReplaceAll(name.Text(""), `\`, "/")
	base := filepath.Base(written)

	remedy := "put the image beside this file"
	if _, err := os.Stat(filepath.Join(filepath.Dir(name.Path()), base)); err == nil {
		remedy = fmt.Sprintf("%s is beside this file, so write \"image: %s\"", base, base)
	}
	if filepath.IsAbs(written) || strings.Contains(written, ":/") {
		return "the path is absolute, perhaps from another computer; " + remedy
	}
	return remedy
}
