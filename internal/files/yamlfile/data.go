package yamlfile

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// decimal matches decimal numbers, including forms that JSON does not allow, such as +1 or .5.
var decimal = regexp.MustCompile(`^[-+]?((0|[1-9]\d*)\.?|(0|[1-9]\d*)?\.\d+)$`)

// Data returns the value in a form that encoding/json can write. An unquoted number, true or false
// keeps its type. Any other scalar is a string, 007 and yes included. No list or mapping may have
// more than limit items.
func (v Value) Data(limit int) any {
	switch v.shape() {
	case empty:
		return nil
	case scalar:
		return v.node.scalarData()
	case list:
		items := []any{}
		for _, item := range v.List(limit) {
			items = append(items, item.Data(limit))
		}
		return items
	default:
		fields := map[string]any{}
		for _, entry := range v.Entries(limit) {
			fields[entry.Key.Text("a key")] = entry.Value.Data(limit)
		}
		return fields
	}
}

func (n *node) scalarData() any {
	number, err := strconv.ParseFloat(n.text, 64)
	switch lower := strings.ToLower(n.text); {
	case !n.unquoted:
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
