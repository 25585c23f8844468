// Package text phrases lists, amounts and suggestions for people to read, and parses the durations that
// they write. It knows no robot.
package text

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxListed is how many items a sentence can carry.
const maxListed = 20

// List joins items as in "A, B and C". The link is the word before the last item.
func List(items []string, link string) string {
	if len(items) > maxListed {
		more := fmt.Sprintf("%d more", len(items)-maxListed+1)
		items = append(items[:maxListed-1:maxListed-1], more)
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + link + " " + items[last]
}

// Bullets appends a heading and a bulleted list to a text. It appends nothing if the list is empty.
func Bullets(text *strings.Builder, heading string, items []string) {
	if len(items) > 0 {
		text.WriteString("\n" + heading + ":\n  - " + strings.Join(items, "\n  - ") + "\n")
	}
}

// Count gives a number with a regular noun, as in "1 door" or "3 doors".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Seconds gives a span of time to the nearest second, as in "2 min 5 s".
func Seconds(seconds float64) string {
	whole := int64(math.Round(seconds))
	switch {
	case seconds < 0.95:
		return fmt.Sprintf("%.1g s", seconds)
	case whole < 100:
		return fmt.Sprintf("%d s", whole)
	case whole%60 == 0 && whole < 2*3600:
		return fmt.Sprintf("%d min", whole/60)
	case whole >= 2*3600:
		return strings.TrimSuffix(fmt.Sprintf("%d h %d min", whole/3600, whole/60%60), " 0 min")
	default:
		return fmt.Sprintf("%d min %d s", whole/60, whole%60)
	}
}

// Clock gives a time from the start to the nearest second, as in "1:02:05".
func Clock(seconds float64) string {
	whole := int64(math.Round(seconds))
	return fmt.Sprintf("%d:%02d:%02d", whole/3600, whole/60%60, whole%60)
}

// Position gives a point to the millimetre, as in "(3, 4.25)".
func Position(x, y float64) string {
	plain := func(v float64) string { return strconv.FormatFloat(math.Round(1000*v)/1000+0, 'f', -1, 64) }
	return "(" + plain(x) + ", " + plain(y) + ")"
}

// Degree gives a truth value to two places at most, as in "0.2".
func Degree(truth float64) string { return fmt.Sprint(math.Round(100*truth) / 100) }

// Span gives a duration in the same words as Seconds.
func Span(d time.Duration) string { return Seconds(d.Seconds()) }

// ParseFlag reads true or false, in any of the ways that people write them.
func ParseFlag(text string) (flag, ok bool) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	default:
		return false, false
	}
}

// Unknown says that a word is not among the known words. It suggests the nearest by Levenshtein distance,
// or lists them all if none is near.
func Unknown(kind, word string, known []string) string {
	complaint := fmt.Sprintf("unknown %s %q", kind, word)
	if len(known) == 0 {
		return fmt.Sprintf("%s; no %s is defined", complaint, kind)
	}

	nearest, least := "", math.MaxInt
	for _, other := range known {
		edits := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(other))
		if word != "" && strings.HasPrefix(other, word) {
			edits = min(edits, 1) // it may have been cut short
		}
		if edits == 2 && letters(word) == letters(other) {
			edits = 1 // two letters have changed places
		}
		if edits < least {
			nearest, least = other, edits
		}
	}

	if least <= max(2, utf8.RuneCountInString(nearest)/2) {
		return fmt.Sprintf("%s; did you mean %q?", complaint, nearest)
	}
	return fmt.Sprintf("%s; use %s", complaint, List(known, "or"))
}

// letters returns a word's letters in lower case and in order.
func letters(word string) string {
	return string(slices.Sorted(slices.Values([]rune(strings.ToLower(word)))))
}

// Plain converts the values of a named string type to plain strings.
func Plain[Word ~string](words []Word) (plain []string) {
	for _, word := range words {
		plain = append(plain, string(word))
	}
	return plain
}
