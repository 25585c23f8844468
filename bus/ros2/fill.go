//go:build ros2

package ros2

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/milou-robot/milou/bus/ros2/internal/rcl"
	"github.com/milou-robot/milou/internal/text"
)

// messageFromJSON returns a message with the fields of a JSON object, and defaults for the rest.
func messageFromJSON(shape rcl.Shape, arguments string) (any, error) {
	raw := json.RawMessage(cmp.Or(strings.TrimSpace(arguments), "{}"))
	if !json.Valid(raw) || raw[0] != '{' {
		return nil, fmt.Errorf("the arguments must be a JSON object, not %.40s", raw)
	}

	message := reflect.New(shape.Default.Type()).Elem()
	message.Set(shape.Default)
	err := fill(message, shape, raw, "")
	return message.Interface(), err
}

// fill sets the part of a message that is at a path, such as "poses[2].position".
func fill(part reflect.Value, shape rcl.Shape, raw json.RawMessage, path string) error {
	var fields map[string]json.RawMessage
	var items []json.RawMessage

	into := part.Addr().Interface()
	if shape.Element != nil {
		into = &items
	} else if part.Kind() == reflect.Struct {
		into = &fields
	}

	switch err := json.Unmarshal(raw, into); {
	case err != nil, string(raw) == "null":
	case part.Kind() == reflect.Struct:
		return fillFields(part, shape, fields, path)
	case part.Kind() == reflect.Array && len(items) != part.Len():
	case shape.MaxLength > 0 && len(items) > shape.MaxLength:
	case shape.Element != nil:
		return fillItems(part, *shape.Element, items, path)
	case shape.MaxLength == 0 || part.Len() <= shape.MaxLength:
		return nil
	}
	return fmt.Errorf("field %s takes %s, not %.40s", path, describeShape(shape), raw)
}

func fillFields(part reflect.Value, shape rcl.Shape, fields map[string]json.RawMessage, path string) error {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		i := slices.Index(shape.Names, name)
		switch {
		case i < 0 && path == "":
			return errors.New(text.Unknown("field", name, shape.Names))
		case i < 0:
			return fmt.Errorf("in %s: %s", path, text.Unknown("field", name, shape.Names))
		}

		inner := strings.TrimPrefix(path+"."+name, ".")
		if err := fill(part.Field(i), shape.Fields[i], fields[name], inner); err != nil {
			return err
		}
	}
	return nil
}

func fillItems(list reflect.Value, element rcl.Shape, items []json.RawMessage, path string) error {
	if list.Kind() == reflect.Slice {
		list.Set(reflect.MakeSlice(list.Type(), len(items), len(items)))
	}
	for i, item := range items {
		list.Index(i).Set(element.Default)
		if err := fill(list.Index(i), element, item, fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return err
		}
	}
	return nil
}

// describeShape says in words what JSON a part of a message takes.
func describeShape(shape rcl.Shape) string {
	switch part := shape.Default; {
	case part.Kind() == reflect.Struct:
		return "an object with " + cmp.Or(text.List(shape.Names, "or"), "no field")
	case part.Kind() == reflect.Array:
		return fmt.Sprint("a list of ", part.Len())
	case part.Kind() == reflect.Slice && shape.MaxLength > 0:
		return fmt.Sprint("a list of at most ", shape.MaxLength)
	case part.Kind() == reflect.Slice:
		return "a list"
	case part.Kind() == reflect.String && shape.MaxLength > 0:
		return fmt.Sprintf("a string of at most %d bytes", shape.MaxLength)
	case part.Kind() == reflect.String:
		return "a string"
	case part.Kind() == reflect.Bool:
		return "true or false"
	case part.CanInt():
		largest := int64(math.MaxInt64) >> (64 - part.Type().Bits())
		return fmt.Sprintf("a whole number from %d to %d", -largest-1, largest)
	case part.CanUint():
		return fmt.Sprint("a whole number from 0 to ", uint64(math.MaxUint64)>>(64-part.Type().Bits()))
	default:
		return "a number"
	}
}
