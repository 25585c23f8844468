package mapexport

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom/grid"
)

// shades are the greys that map_saver writes.
var shades = [...]byte{grid.Unknown: 205, grid.Free: 254, grid.Occupied: 0}

// description has a free_thresh just under the occupancy of grey 205, so that map_server keeps it unknown.
const description = `# A site's map with the changes that its robot has learned.
image: %s
mode: trinary
resolution: %.12g
origin: [%.12g, %.12g, %.12g]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
`

// YAML returns the map_server file of the revision, which names its image.
func (r Revision) YAML(image string) []byte {
	return fmt.Appendf(nil, description, yamlfile.Quote(image),
		r.Resolution, r.Origin.X, r.Origin.Y, r.Origin.Yaw)
}

// PGM returns the revision's image.
func (r Revision) PGM() []byte {
	picture := slices.Grow(fmt.Appendf(nil, "P5\n%d %d\n255\n", r.Width, r.Height), len(r.Cells))
	for y := r.Height - 1; y >= 0; y-- {
		for x := range r.Width {
			picture = append(picture, shades[r.At(x, y)])
		}
	}
	return picture
}

// Stem returns the usual name of a revision's files, with no extension, for a floor of a site's file. A
// floor's name may hold anything, so only its letters and digits are kept.
func Stem(sitePath, floor string) string {
	name := strings.TrimSuffix(filepath.Base(sitePath), filepath.Ext(sitePath))
	if floor != "" {
		isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' }
		name += "." + strings.Join(strings.FieldsFunc(floor, isGap), "_")
	}
	return name + ".learned"
}
