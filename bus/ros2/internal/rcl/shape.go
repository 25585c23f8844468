//go:build ros2

package rcl

/*
#include <stdlib.h>
#include <rosidl_typesupport_introspection_c/field_types.h>
#include <rosidl_typesupport_introspection_c/message_introspection.h>

typedef rosidl_typesupport_introspection_c__MessageMembers members_t;
typedef rosidl_typesupport_introspection_c__MessageMember member_t;

static void milou_init(const members_t *members, void *message) {
	members->init_function(message, ROSIDL_RUNTIME_C_MSG_INIT_ALL);
}

static void milou_fini(const members_t *members, void *message) { members->fini_function(message); }
*/
import "C"

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Shape is the Go form of a message whose type is known only at run time, or of a part of one.
type Shape struct {
	Default reflect.Value // the value with ROS 2's defaults; never to be changed

	Names     []string // the ROS 2 names of a struct's fields
	Fields    []Shape  // the shapes of a struct's fields
	Element   *Shape   // the shape of an array's or slice's elements
	MaxLength int      // the bound on the length of a slice or string, or 0
}

// filler is the field that ROS 2 gives to a message with none.
const filler = "structure_needs_at_least_one_member"

var numberTypes = map[reflect.Kind]any{
	reflect.Bool: false, reflect.Float32: float32(0), reflect.Float64: float64(0),
	reflect.Int8: int8(0), reflect.Int16: int16(0), reflect.Int32: int32(0), reflect.Int64: int64(0),
	reflect.Uint8: uint8(0), reflect.Uint16: uint16(0), reflect.Uint32: uint32(0), reflect.Uint64: uint64(0),
}

// Describe returns the shape of a message type. It leaves out the fields that Go has no form for,
// such as wide strings, and they keep their defaults.
func Describe(typeName string) (Shape, error) {
	handle, err := support(introspectionSupport, "message", typeName)
	if err != nil {
		return Shape{}, err
	}
	return messageShape((*C.members_t)((*C.rosidl_message_type_support_t)(handle).data))
}

func messageShape(members *C.members_t) (shape Shape, err error) {
	var fields []reflect.StructField
	all := unsafe.Slice(members.members_, members.member_count_)
	for i := range all {
		name := C.GoString(all[i].name_)
		field, err := memberShape(&all[i])
		if err != nil {
			return Shape{}, err
		}
		if !field.Default.IsValid() || name == filler {
			continue
		}

		shape.Names = append(shape.Names, name)
		shape.Fields = append(shape.Fields, field)
		fields = append(fields, reflect.StructField{
			Name: "F" + name, Type: field.Default.Type(), Tag: reflect.StructTag(fmt.Sprintf("name:%q", name)),
		})
	}

	shape.Default = reflect.New(reflect.StructOf(fields)).Elem()
	codec, err := structCodec(members, shape.Default)
	if err != nil {
		return Shape{}, err
	}

	fresh := C.calloc(1, members.size_of_)
	defer C.free(fresh)
	C.milou_init(members, fresh)
	defer C.milou_fini(members, fresh)
	codec.read(fresh, shape.Default)
	return shape, nil
}

func memberShape(member *C.member_t) (Shape, error) {
	element, err := elementShape(member)
	if err != nil || !element.Default.IsValid() || !bool(member.is_array_) {
		return element, err
	}

	goType, size := element.Default.Type(), int(member.array_size_)
	if size > 0 && !bool(member.is_upper_bound_) {
		return Shape{Default: reflect.Zero(reflect.ArrayOf(size, goType)), Element: &element}, nil
	}
	return Shape{Default: reflect.Zero(reflect.SliceOf(goType)), Element: &element, MaxLength: size}, nil
}

func elementShape(member *C.member_t) (Shape, error) {
	switch member.type_id_ {
	case C.rosidl_typesupport_introspection_c__ROS_TYPE_MESSAGE:
		return messageShape((*C.members_t)(member.members_.data))
	case C.rosidl_typesupport_introspection_c__ROS_TYPE_STRING:
		return Shape{Default: reflect.ValueOf(""), MaxLength: int(member.string_upper_bound_)}, nil
	default:
		return Shape{Default: reflect.ValueOf(numberTypes[numberKinds[member.type_id_]])}, nil
	}
}
