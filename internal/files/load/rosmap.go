package load

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

var (
	mapKeys = []string{
		"image", "resolution", "origin", "occupied_thresh", "free_thresh", "negate", "mode",
		"grey_is_unknown",
	}
	mapModes = []string{"trinary", "scale", "raw"}
)

const (
	// unexploredGrey is the shade that map_saver gives to unexplored space.
	unexploredGrey = 205

	// jpegNoise is how many shades lighter a JPEG's compression may leave the unexplored grey.
	jpegNoise = 10
)

// NoFreeCell is the complaint about a floor map on which a robot can be nowhere.
const NoFreeCell = "the map has no free cell; check its negate and free_thresh," +
	` and if its floor is grey 205, add "grey_is_unknown: false" to it`

// Map is an occupancy grid in the format of ROS's map_server.
type Map struct {
	grid.Mask
	Mode string // trinary, scale or raw

	// Served is the grid as map_server reads it. It differs from Occupancy if the file's thresholds make
	// unexplored grey free.
	Served *grid.Occupancy
}

// Site returns a site that has this map and nothing else.
func (m *Map) Site() *site.Site {
	s := new(site.Site).WithMap(m.Occupancy)
	s.ServedBounds = m.Served.Explored()
	return s
}

// pixelRules turn an image's pixels into occupancy values, as Nav2's map_server does from Jazzy on.
type pixelRules struct {
	mode           string
	negate         bool
	occupied, free float64 // occupied_thresh and free_thresh
	lossy          bool    // the image's format does not keep shades exactly
}

// rosMap reads the map of a floor. Its unexplored grey is unknown, unless the file says otherwise.
func (r *reader) rosMap(top yamlfile.Value) *Map {
	return r.mapServerFile(top, top.Key("grey_is_unknown").BoolOr(true))
}

// rosMask reads a mask, in which every grey has the meaning that map_server gives it.
func (r *reader) rosMask(top yamlfile.Value) grid.Mask { return r.mapServerFile(top, false).Mask }

// mapServerFile reads a map_server YAML file and its image. An unknown key is only a warning, unless a
// required key is missing and so may be misspelt.
func (r *reader) mapServerFile(top yamlfile.Value, greyIsUnknown bool) *Map {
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

	m := &Map{Mask: mask, Mode: rules.mode, Served: mask.Occupancy}
	picture, format := r.image(top.Key("image"))
	if picture == nil {
		return m
	}

	rules.lossy = format == "jpeg"
	withoutGrey := rules.fill(&m.Mask, picture)
	if greyIsUnknown && !slices.Equal(withoutGrey, m.Cells) {
		m.Served = new(*m.Occupancy)
		m.Cells = withoutGrey
	}
	return m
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

// fill sets the cells of a mask from an image, as map_server does. It returns a copy of the cells in which
// unexplored grey is never free.
func (s pixelRules) fill(m *grid.Mask, picture image.Image) (withoutGrey []grid.State) {
	frame := picture.Bounds()
	m.Width, m.Height = frame.Dx(), frame.Dy()
	m.Cells, m.Values = make([]grid.State, 0, m.Width*m.Height), make([]uint8, 0, m.Width*m.Height)
	withoutGrey = make([]grid.State, 0, m.Width*m.Height)

	var last color.Color // most pixels are like the one before
	var state, stateWithoutGrey grid.State
	var known uint8
	for y := frame.Max.Y - 1; y >= frame.Min.Y; y-- {
		for x := frame.Min.X; x < frame.Max.X; x++ {
			if pixel := picture.At(x, y); pixel != last {
				grey, opaque := greyOf(pixel)
				last, state, known = pixel, grid.Unknown, 0
				if value := s.value(grey); (opaque || s.mode == "raw") && value >= 0 && value <= grid.Full {
					state, known = stateOf(value), uint8(value)
				}
				stateWithoutGrey = state
				if state == grid.Free && s.isUnexplored(pixel) {
					stateWithoutGrey = grid.Unknown
				}
			}
			m.Cells, m.Values = append(m.Cells, state), append(m.Values, known)
			withoutGrey = append(withoutGrey, stateWithoutGrey)
		}
	}
	return withoutGrey
}

// isUnexplored reports whether a pixel has the grey of unexplored space. A negated image has the inverse of
// that grey. A colour of the same luminance is not unexplored.
func (s pixelRules) isUnexplored(pixel color.Color) bool {
	plain := color.NRGBAModel.Convert(pixel).(color.NRGBA)
	darkest, lightest := int(min(plain.R, plain.G, plain.B)), int(max(plain.R, plain.G, plain.B))
	if s.negate {
		darkest, lightest = math.MaxUint8-lightest, math.MaxUint8-darkest
	}

	switch {
	case s.mode == "raw":
		return false
	case s.lossy:
		return lightest <= unexploredGrey+jpegNoise && lightest-darkest <= jpegNoise
	default:
		return darkest == unexploredGrey && lightest == unexploredGrey
	}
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
