package yamlfile

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/text"
)

const maxNameLength = 100

// Text returns a scalar as it was written. For any other value it fails, saying that it should be want.
func (v Value) Text(want string) string {
	if !v.expect(scalar, want) {
		return ""
	}
	return v.node.text
}

// Name returns a name in Unicode's composed form (NFC), so that an accent matches however it was typed.
func (v Value) Name() string {
	name, err := ParseName(v.Text("a name"))
	if err != nil {
		v.Failf("%s %v", v.label, err)
	}
	return name
}

// ParseName is like Value.Name, for a text that is in no file. An error reads on from what the text is.
func ParseName(written string) (string, error) {
	if !utf8.ValidString(written) {
		return written, errors.New("should be in UTF-8")
	}
	name := strings.TrimSpace(norm.NFC.String(written))
	length := utf8.RuneCountInString(name)
	if length == 0 || length > maxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		return name, fmt.Errorf("should be a name of 1 to %d characters on one line", maxNameLength)
	}
	return name, nil
}

// Number returns a finite number from low to high.
func (v Value) Number(low, high float64) float64 {
	typed := v.Text("a number")
	number, err := strconv.ParseFloat(typed, 64)
	switch {
	case v.Failed():
	case err != nil || !geom.Finite(number):
		v.reject("a finite number")
	case number < low || number > high:
		v.reject(fmt.Sprintf("from %s to %s", formatLimit(low), formatLimit(high)))
	default:
		return number
	}
	return 0
}

func formatLimit(number float64) string {
	return strconv.FormatFloat(math.Round(number*1e4)/1e4, 'f', -1, 64)
}

// NumberOr is like Number, but returns a default for a missing value.
func (v Value) NumberOr(otherwise, low, high float64) float64 {
	if !v.Given() {
		return otherwise
	}
	return v.Number(low, high)
}

// Int returns an integer from low to high.
func (v Value) Int(low, high int) int {
	number := v.Number(float64(low), float64(high))
	if number != math.Trunc(number) {
		v.reject("a whole number")
	}
	return int(number)
}

// Tuple returns the items of a list that must have one item for each of the given names. It returns
// that many values even after an error.
func (v Value) Tuple(names ...string) []Value {
	want := "[" + strings.Join(names, ", ") + "]"
	if v.expect(list, want) && len(v.node.items) != len(names) {
		v.Failf("%s should be %s: %d numbers with commas between and points for decimals, not %d",
			v.label, want, len(names), len(v.node.items))
	}

	items := make([]Value, len(names))
	for i, name := range names {
		items[i] = v.child(nil, "")
		if !v.Failed() {
			items[i] = v.child(v.node.items[i], name+" of "+v.label)
		}
	}
	return items
}

// BoolOr returns a boolean, or a default for a missing value.
func (v Value) BoolOr(otherwise bool) bool {
	if !v.Given() {
		return otherwise
	}

	flag, ok := text.ParseFlag(v.Text("true or false"))
	if !ok && !v.Failed() {
		v.reject("true or false")
	}
	return flag
}

// Duration returns a duration such as 90s or 10m. A bare number is seconds.
func (v Value) Duration() time.Duration {
	const want = "a duration such as 90s, 10m, 1h30m or 24h"

	typed := v.Text(want)
	if clockTime.MatchString(typed) {
		v.reject(want)
	}
	span, err := text.ParseSpan(typed)

	switch {
	case v.Failed():
	case err != nil:
		v.Failf("%s should be %s, not %.60q", v.label, want, v.node.text)
	case span < 0 || span > text.LongestSpan:
		v.reject("from 0s to a year")
	default:
		return span
	}
	return 0
}

// clockTime matches a bare number that looks like a time of day, such as 0900.
var clockTime = regexp.MustCompile(`^0\d{3}$`)

// DurationOr is like Duration, but returns a default for a missing value.
func (v Value) DurationOr(otherwise time.Duration) time.Duration {
	if !v.Given() {
		return otherwise
	}
	return v.Duration()
}
