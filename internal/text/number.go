package text

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// thousandsOrDecimals matches a number whose comma could stand before its decimals, or after its thousands.
var thousandsOrDecimals = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)

// ParseNumber reads a finite number with a decimal point or a decimal comma. It refuses 1,500.
func ParseNumber(written string) (float64, error) {
	if thousandsOrDecimals.MatchString(written) {
		return 0, Thousands(written)
	}
	number, err := strconv.ParseFloat(strings.Replace(written, ",", ".", 1), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, fmt.Errorf("%.60q is not a number", written)
	}
	return number, nil
}

// Thousands returns the error for a number such as 1,500, which could have thousands or decimals.
func Thousands(written string) error {
	return fmt.Errorf("%q could have thousands or decimals; write it as in 1500, or as in 1.5", written)
}
