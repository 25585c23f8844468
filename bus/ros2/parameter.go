//go:build ros2

package ros2

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Parameter is a setting of a node.
type Parameter struct {
	Name, Description string

	// Value points to the variable, which holds the default. The variable is a bool, int64, float64,
	// string, []float64, []string or time.Duration. A duration is a number of seconds to ROS 2, and
	// may be given as in "90s".
	Value any

	// Check says what is wrong with the variable. It may be nil.
	Check func() error

	// Live lets the parameter be set while the node runs.
	Live bool
}

func (n *Node) parameter(name string) *Parameter {
	if i := slices.Index(n.parameterNames(), name); i >= 0 {
		return &n.parameters[i]
	}
	return nil
}

func (n *Node) parameterNames() []string {
	names := make([]string, len(n.parameters))
	for i, p := range n.parameters {
		names[i] = p.Name
	}
	return names
}

func (p *Parameter) variable() reflect.Value { return reflect.ValueOf(p.Value).Elem() }

// assign sets the parameter's variable, or leaves it as it was and says why.
func (p *Parameter) assign(given any) error {
	old := p.variable().Interface()
	value, want, ok := convert(given, old)
	if !ok {
		return fmt.Errorf("parameter %s takes %s, not %v", p.Name, want, given)
	}

	p.variable().Set(reflect.ValueOf(value))
	if p.Check == nil {
		return nil
	}
	if err := p.Check(); err != nil {
		p.variable().Set(reflect.ValueOf(old))
		return fmt.Errorf("parameter %s cannot be %v: %w", p.Name, given, err)
	}
	return nil
}

// convert returns given as a value of the same type as like, wherever its meaning is plain; want
// describes that type. The type that YAML finds depends on how a number is written, and launch
// files pass lists as text.
func convert(given, like any) (value any, want string, ok bool) {
	text := fmt.Sprint(given)
	items := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(`[], '"`, r) })

	switch like.(type) {
	case bool:
		flag, ok := given.(bool)
		return flag, "true or false", ok
	case int64:
		whole, err := strconv.ParseInt(text, 10, 64)
		return whole, "a whole number", err == nil
	case float64:
		number, ok := finite(text)
		return number, "a number", ok
	case time.Duration:
		if seconds, ok := finite(text); ok {
			text = strconv.FormatFloat(seconds, 'f', 9, 64) + "s"
		}
		span, err := time.ParseDuration(text)
		return span, "a time, as in 90s or 10m", err == nil
	case []float64:
		numbers := make([]float64, len(items))
		for i, item := range items {
			numbers[i], ok = finite(item)
			if !ok {
				return nil, "a list of numbers", false
			}
		}
		return numbers, "", true
	case []string:
		return items, "", true
	default:
		return text, "text", given != nil && reflect.TypeOf(given).Kind() != reflect.Slice
	}
}

func finite(text string) (float64, bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}
