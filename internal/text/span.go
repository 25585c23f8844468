package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// LongestSpan is the longest duration that a user may write.
const LongestSpan = 366 * 24 * time.Hour

// maxSpanBytes is the length of the longest text that is worth parsing as a duration.
const maxSpanBytes = 200

// spanUnit matches the unit of an amount, with the spaces round it and any link to the next amount.
var spanUnit = regexp.MustCompile(` ?(\pL+)(?:,? and |, | ?)`)

// decimalComma matches an amount such as 1,5 with its unit. A comma before three digits could also mark
// thousands.
var decimalComma = regexp.MustCompile(`(\d),(\d\d? ?\pL)`)

// dayAmount matches an amount of days, each of which is 24 hours.
var dayAmount = regexp.MustCompile(`(\d+(?:\.\d+)?) ?days?\b`)

// spanUnits gives the symbol of each unit that people spell out.
var spanUnits = map[string]string{
	"hr": "h", "hrs": "h", "hour": "h", "hours": "h",
	"min": "m", "mins": "m", "minute": "m", "minutes": "m",
	"sec": "s", "secs": "s", "second": "s", "seconds": "s",
}

// ParseSpan reads a duration such as 90s, 10 min or 1 hour 30 minutes. A bare number is seconds. It refuses
// 1:30, which is hours and minutes to some and minutes and seconds to others.
func ParseSpan(written string) (time.Duration, error) {
	if len(written) > maxSpanBytes {
		return 0, notASpan(written)
	}
	plain := strings.ToLower(strings.Join(strings.Fields(written), " "))
	if seconds, err := strconv.ParseFloat(plain, 64); err == nil {
		plain = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	plain = decimalComma.ReplaceAllString(plain, "$1.$2")
	plain = dayAmount.ReplaceAllStringFunc(plain, func(found string) string {
		days, _ := strconv.ParseFloat(dayAmount.FindStringSubmatch(found)[1], 64) // it has only digits
		return strconv.FormatFloat(24*days, 'f', -1, 64) + "h"
	})
	span, err := time.ParseDuration(spanUnit.ReplaceAllStringFunc(plain, func(found string) string {
		unit := spanUnit.FindStringSubmatch(found)[1]
		if symbol, isWord := spanUnits[unit]; isWord {
			return symbol
		}
		return unit
	}))

	switch {
	case err == nil:
		return span, nil
	case strings.Count(plain, ":") == 1:
		return 0, fmt.Errorf("%.60q could be hours and minutes, or minutes and seconds;"+
			" write the units, as in 1h30m or 1m30s", written)
	default:
		return 0, notASpan(written)
	}
}

func notASpan(written string) error {
	return fmt.Errorf("%.60q is not a duration; write it as in 90s, 10 min, 1h30m or 24h", written)
}
