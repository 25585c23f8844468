package load

import (
	"slices"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/text"
)

// The spellings of a speed mask's "type": Milou's word, and the number in Nav2's
// costmap_filter_info_server.
var (
	percentTypes  = []string{"percent", "1"}
	absoluteTypes = []string{"absolute", "2"}
)

// masks reads a site's keep-out and speed masks, which are those of Nav2's costmap filters.
func (r *reader) masks(v yamlfile.Value, s *site.Site) {
	v.Only("keepout", "speed")
	if v.Has("keepout") {
		s.KeepOut = r.mask(v.Key("keepout"), s)
	}
	if v.Has("speed") {
		s.Speed = r.speedMask(v.Key("speed"), s)
	}
}

func (r *reader) mask(name yamlfile.Value, s *site.Site) *grid.Mask {
	mask := r.rosMask(r.openNamedMap(name, "mask"))
	if name.Failed() {
		return nil
	}

	if !s.AwaitsMap && !mask.Extent().Meets(s.Bounds) {
		name.Failf("the mask lies outside the site; give it the origin and resolution of the map")
	}
	if slices.Max(mask.Values) == 0 {
		name.Warnf("the mask marks nothing; check its mode, negate and thresholds")
	}
	return &mask
}

func (r *reader) speedMask(v yamlfile.Value, s *site.Site) *site.SpeedMask {
	const maxMagnitude = 1000

	m, name := &site.SpeedMask{Base: 100, Multiplier: -1, Percent: true}, v
	if v.Given() && !v.IsScalar() {
		name = v.Only("mask", "type", "base", "multiplier").Key("mask")
		if kind := v.Key("type"); kind.Given() && !slices.Contains(percentTypes, kind.Name()) {
			m.Percent = false
			if !slices.Contains(absoluteTypes, kind.Name()) {
				kind.Failf("%s", text.Unknown("type", kind.Name(), []string{percentTypes[0], absoluteTypes[0]}))
			}
			if !v.Has("base") || !v.Has("multiplier") {
				kind.Failf("an absolute mask needs a base and a multiplier, in m/s")
			}
		}
		m.Base = v.Key("base").NumberOr(m.Base, -maxMagnitude, maxMagnitude)
		m.Multiplier = v.Key("multiplier").NumberOr(m.Multiplier, -maxMagnitude, maxMagnitude)
	}

	if m.Mask = r.mask(name, s); m.Mask != nil {
		checkSpeedLimits(v, m)
	}
	return m
}

// checkSpeedLimits refuses a mask that gives a speed limit out of range. Nav2 would take that for
// no limit, and warn only once the robot is there.
func checkSpeedLimits(v yamlfile.Value, m *site.SpeedMask) {
	const rounding = 1e-9

	var used [grid.Full + 1]bool
	for _, value := range m.Values {
		used[value] = true
	}

	for value := 1; value <= grid.Full; value++ {
		switch limit := m.Of(value); {
		case !used[value]:
		case limit < -rounding || m.Percent && limit > 100+rounding:
			v.Failf("the mask's value %d gives a limit of %.4g, which is out of range; change base or multiplier",
				value, limit)
		case limit < rounding:
			v.Warnf("the mask's value %d gives a limit of 0, which means no limit, as in Nav2", value)
		}
	}
}
