package siteedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/text"
)

// ticked is the value of a flag that is set.
const ticked = "true"

// field is a key of a mark.
type field struct {
	key string
	format

	listed bool // it is not written in the mark, but says whether the list under this key names the mark
}

// format converts between a value of a file and the text of a form.
type format struct {
	show  func(yamlfile.Value) string
	write func(typed string) (yaml string, err error)
}

// fields lists the keys of each kind of mark, but for its points, in the order in which they are written.
var fields = map[string][]field{
	whole: {{key: "timezone", format: plain}},
	floors: {
		{key: "map", format: plain}, {key: "bounds", format: kept}, {key: "walls", format: kept},
		{key: "masks", format: kept},
	},
	places: {
		{key: "radius", format: number(0.02, 1000)}, {key: "yaw", format: degrees(-360)},
		{key: "yaw_tolerance", format: degrees(1.72)}, {key: "hours", format: periods},
		{"dock", flag, true}, {"parking", flag, true}, {"evacuate_to", flag, true},
	},
	doors: {{key: "automatic", format: flag}, {key: "closed", format: flag}, {key: "hours", format: periods}},
	zones: {
		{key: "traversability", format: number(0, 1)}, {key: "one_way", format: degrees(-360)},
		{key: "speed", format: number(0.03, 10)}, {key: "no_stopping", format: flag}, {"keep_out", flag, true},
	},
	lifts: {{key: "takes", format: duration}, {key: "skills", format: kept}},
	stops: {{key: "front", format: degrees(-360)}},
	battery: {
		{key: "driving", format: duration}, {key: "charging", format: duration},
		{key: "standing", format: duration}, {key: "reserve", format: plain},
		{key: "do", format: plain}, {key: "undo", format: plain},
	},
}

// tidy returns typed text as a form would show it once it is saved.
func (f format) tidy(typed string) (string, error) {
	if typed = strings.TrimSpace(typed); typed == "" {
		return "", nil
	}
	yaml, err := f.write(typed)
	if err != nil {
		return "", err
	}
	return f.show(new(yamlfile.Report).Read("", strings.NewReader("key: "+yaml)).Key("key")), nil
}

var plain = format{written, func(typed string) (string, error) { return yamlfile.Quote(typed), nil }}

// kept is the format of what the page does not show. The page holds it as JSON, so that it can put a deleted
// mark back whole.
var kept = format{showJSON, writeJSON}

func showJSON(v yamlfile.Value) string {
	encoded, _ := json.MarshalIndent(v.Data(maxItems), "", "") // Data returns only what can be encoded
	return strings.NewReplacer(",\n", ", ", "\n", "").Replace(string(encoded))
}

func writeJSON(typed string) (string, error) {
	if !json.Valid([]byte(typed)) || strings.ContainsAny(typed, "\r\n") {
		return "", errors.New("it is not one line of JSON")
	}
	return typed, nil
}

// flag is ticked or empty. A door's "automatic" may instead be a mapping, which is kept.
var flag = format{
	func(v yamlfile.Value) string {
		if !v.IsScalar() {
			return showJSON(v)
		}
		if set, _ := text.ParseFlag(written(v)); set {
			return ticked
		}
		return ""
	},
	writeJSON,
}

const maxCoordinate = 1e7 // m

var coordinate = number(-maxCoordinate, maxCoordinate)

func spell(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

func showNumber(v yamlfile.Value) string {
	value, _ := strconv.ParseFloat(written(v), 64) // the site's reader has checked it
	return spell(value)
}

func number(low, high float64) format {
	return format{showNumber, func(typed string) (string, error) {
		value, err := text.ParseNumber(strings.Replace(typed, "−", "-", 1))
		switch {
		case err != nil:
			return "", err
		case value < low || value > high:
			return "", fmt.Errorf("%.40s is not from %s to %s", typed, spell(low), spell(high))
		}
		return spell(value), nil
	}}
}

// degrees is the format of an angle of up to a turn, which a file may also have in radians.
func degrees(low float64) format {
	show := func(v yamlfile.Value) string {
		digits, inDegrees := strings.CutSuffix(written(v), "deg")
		value, _ := strconv.ParseFloat(strings.TrimSpace(digits), 64) // the site's reader has checked it
		if !inDegrees {
			value = math.Round(100*value*180/math.Pi) / 100
		}
		return spell(value)
	}
	return format{show, func(typed string) (string, error) {
		digits := strings.TrimSuffix(strings.TrimSuffix(typed, "deg"), "°")
		yaml, err := number(low, 360).write(strings.TrimSpace(digits))
		return yaml + "deg", err
	}}
}

var duration = format{written, func(typed string) (string, error) {
	if _, err := coordinate.write(typed); err == nil {
		return "", fmt.Errorf("%.40s has no unit; write it as in 8s, 90m or 2h", typed)
	}
	if span, err := text.ParseSpan(typed); err != nil || span <= 0 {
		return "", fmt.Errorf("%.40q is not a time such as 8s, 90m or 2h", typed)
	}
	return yamlfile.Quote(typed), nil
}}

// periods is the format of opening hours, with a semicolon between two periods.
var periods = format{
	func(v yamlfile.Value) string {
		var all []string
		for _, item := range oneOrMore(v) {
			all = append(all, written(item))
		}
		return strings.Join(all, "; ")
	},
	func(typed string) (string, error) {
		var all []string
		for period := range strings.SplitSeq(strings.TrimSuffix(typed, ";"), ";") {
			if _, err := calendar.ParsePeriod(strings.TrimSpace(period)); err != nil {
				return "", err
			}
			all = append(all, yamlfile.Quote(strings.TrimSpace(period)))
		}
		return oneOrList(all), nil
	},
}

func flowList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func oneOrList(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	return flowList(items)
}
