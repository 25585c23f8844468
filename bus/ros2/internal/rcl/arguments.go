//go:build ros2

package rcl

/*
#include <stdlib.h>
#include <rcl/arguments.h>
#include <rcl_yaml_param_parser/parser.h>
*/
import "C"

import (
	"fmt"
	"unsafe"
)

// Setting is a parameter's value for the nodes that match a pattern. The value
// is a bool, int64, float64 or string, or a slice of one of them.
type Setting struct {
	Nodes string
	Name  string
	Value any
}

// Parse checks a command line from "--ros-args" on, and returns the parameters that it sets.
// Parameters set by "-p" come in the section "/**", unless they name a node.
func Parse(args []string) ([]Setting, error) {
	argv := cStrings(append([]string{"milou"}, args...))
	defer freeCStrings(argv)

	var parsed C.rcl_arguments_t
	allocator := C.rcutils_get_default_allocator()
	if err := call(func() C.rcl_ret_t {
		return C.rcl_parse_arguments(C.int(len(argv)), &argv[0], allocator, &parsed)
	}); err != nil {
		return nil, err
	}
	defer C.rcl_arguments_fini(&parsed)

	if C.rcl_arguments_get_count_unparsed_ros(&parsed) > 0 {
		var indices *C.int
		C.rcl_arguments_get_unparsed_ros(&parsed, allocator, &indices)
		defer C.free(unsafe.Pointer(indices))
		return nil, fmt.Errorf("unknown ROS argument %q; set a parameter with -p NAME:=VALUE,"+
			" and remap with -r FROM:=TO", C.GoString(argv[*indices]))
	}

	var sections *C.rcl_params_t
	err := call(func() C.rcl_ret_t { return C.rcl_arguments_get_param_overrides(&parsed, &sections) })
	if sections == nil {
		return nil, err
	}
	defer C.rcl_yaml_node_struct_fini(sections)

	var settings []Setting
	for i, section := range unsafe.Slice(sections.params, sections.num_nodes) {
		nodes := C.GoString(unsafe.Slice(sections.node_names, sections.num_nodes)[i])
		values := unsafe.Slice(section.parameter_values, section.num_params)
		for j, name := range unsafe.Slice(section.parameter_names, section.num_params) {
			settings = append(settings, Setting{nodes, C.GoString(name), variant(values[j])})
		}
	}
	return settings, nil
}

func variant(v C.rcl_variant_t) any {
	switch {
	case v.bool_value != nil:
		return bool(*v.bool_value)
	case v.integer_value != nil:
		return int64(*v.integer_value)
	case v.double_value != nil:
		return float64(*v.double_value)
	case v.string_value != nil:
		return C.GoString(v.string_value)
	case v.bool_array_value != nil:
		return each(v.bool_array_value.values, v.bool_array_value.size, func(b C.bool) bool { return bool(b) })
	case v.integer_array_value != nil:
		array := v.integer_array_value
		return each(array.values, array.size, func(i C.int64_t) int64 { return int64(i) })
	case v.double_array_value != nil:
		array := v.double_array_value
		return each(array.values, array.size, func(f C.double) float64 { return float64(f) })
	case v.string_array_value != nil:
		array := v.string_array_value
		return each(array.data, array.size, func(s *C.char) string { return C.GoString(s) })
	default:
		return nil
	}
}

func each[From, To any](first *From, count C.size_t, convert func(From) To) []To {
	all := make([]To, count)
	for i, item := range unsafe.Slice(first, count) {
		all[i] = convert(item)
	}
	return all
}
