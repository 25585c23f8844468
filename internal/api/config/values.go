package config

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
)

// count returns an integer from low to high, or 0 for a missing value.
func count(v yamlfile.Value, low, high int) int {
	if !v.Given() {
		return 0
	}
	return v.Int(low, high)
}

func optionalPath(v yamlfile.Value) string {
	if !v.Given() {
		return ""
	}
	return v.ResolvePath("the path of a file")
}

// oneOrMore returns the items of a list, or a single value as a list of one.
func oneOrMore(v yamlfile.Value, limit int) []yamlfile.Value {
	if v.IsScalar() {
		return []yamlfile.Value{v}
	}
	return v.List(limit)
}

var sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) *([KMGT])(I?)B?$`)

// size returns the bytes of a size such as 500MB or 2 GiB, or 0 for a missing value.
func size(v yamlfile.Value) int64 {
	const want, minBytes, maxBytes = "a size from 10MB to 100TB, as in 500MB or 1.5GB", 10e6, 100e12

	if !v.Given() {
		return 0
	}
	bytes := 0.0
	if parts := sizePattern.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(v.Text(want)))); parts != nil {
		number, _ := strconv.ParseFloat(parts[1], 64) // the pattern has checked it
		base := map[string]float64{"": 1000, "I": 1024}[parts[3]]
		bytes = number * math.Pow(base, float64(1+strings.Index("KMGT", parts[2])))
	}
	if bytes < minBytes || bytes > maxBytes {
		v.Failf(`"size" should be %s`, want)
	}
	return int64(math.Round(bytes))
}
