package yamlfile

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// decimal is a number that JSON would not take as it stands, such as +1 or .5.
var decimal = regexp.MustCompile(`^[-+]?((0|[1-9]\d*)\.?|(0|[1-9]\d*)?\.\d+)$`)

// Data returns the value in a form that encoding/json writes. A number, true or
// false is that unless it is in quotes. All else is text, 007 and yes included.
func (v Value) Data(most int) any {
	switch v.shape() {
	case empty:
		return nil
	case scalar:
		return v.node.datum()
	case list:
		items := []any{}
		for _, item := range v.List(most) {
			items = append(items, item.Data(most))
		}
		return items
	default:
		fields := map[string]any{}
		for _, entry := range v.Entries(most) {
			fields[entry.Key.Text("a key")] = entry.Value.Data(most)
		}
		return fields
	}
}

func (n *node) datum() any {
	number, err := strconv.ParseFloat(n.text, 64)
	switch lower := strings.ToLower(n.text); {
	case !n.bare:
		return n.text
	case lower == "true" || lower == "false":
		return lower == "true"
	case err == nil && json.Valid([]byte(n.text)):
		return json.Number(n.text)
	case decimal.MatchString(n.text):
		return number
	default:
		return n.text
	}
}

// ShareOr returns a share from 0 to 1, which may be written as 20%, or a default.
func (v Value) ShareOr(otherwise float64) float64 {
	const want = "from 0% to 100%, or from 0 to 1"

	if !v.Given() {
		return otherwise
	}
	text, percent := strings.CutSuffix(v.Text(want), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if percent {
		share /= 100
	}
	if err != nil || !(share >= 0 && share <= 1) {
		v.reject(want)
		return otherwise
	}
	return share
}
