//go:build ros2

package rcl

/*
#include <rosidl_runtime_c/string_functions.h>
#include <rosidl_typesupport_introspection_c/field_types.h>
#include <rosidl_typesupport_introspection_c/message_introspection.h>

typedef rosidl_typesupport_introspection_c__MessageMembers members_t;
typedef rosidl_typesupport_introspection_c__MessageMember member_t;

static bool milou_assign(rosidl_runtime_c__String *to, _GoString_ from) {
	size_t length = _GoStringLen(from);
	return rosidl_runtime_c__String__assignn(to, length ? _GoStringPtr(from) : "", length);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// codec converts between a Go value and its C form.
//
// A struct's fields are matched by a name tag, or else by name without case or underscores. The
// struct may leave out fields of the message. A field that only some ROS 2 distributions have is
// tagged `ros:"optional"`. A field of type any has the type that it has in the example. A
// time.Duration is a Time or a Duration.
type codec struct {
	size  uintptr // in bytes, of the C form
	read  func(from unsafe.Pointer, to reflect.Value)
	write func(from reflect.Value, to unsafe.Pointer) error
}

var numberKinds = map[C.uint8_t]reflect.Kind{
	C.rosidl_typesupport_introspection_c__ROS_TYPE_BOOLEAN: reflect.Bool,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_OCTET:   reflect.Uint8,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_UINT8:   reflect.Uint8,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_INT8:    reflect.Int8,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_UINT16:  reflect.Uint16,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_INT16:   reflect.Int16,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_UINT32:  reflect.Uint32,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_INT32:   reflect.Int32,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_UINT64:  reflect.Uint64,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_INT64:   reflect.Int64,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_FLOAT:   reflect.Float32,
	C.rosidl_typesupport_introspection_c__ROS_TYPE_DOUBLE:  reflect.Float64,
}

var errNoMemory = errors.New("out of memory")

func messageCodec(members *C.members_t, example reflect.Value) (codec, error) {
	switch name := C.GoString(members.message_name_); {
	case example.Kind() == reflect.Interface:
		inner, err := messageCodec(members, example.Elem())
		return boxed(inner, example.Elem().Type()), err
	case example.Type() == reflect.TypeFor[time.Duration]() && (name == "Time" || name == "Duration"):
		return timeCodec, nil
	case example.Kind() != reflect.Struct:
		return codec{}, fmt.Errorf("a %s cannot hold a %s", example.Type(), name)
	default:
		return structCodec(members, example)
	}
}

func structCodec(members *C.members_t, example reflect.Value) (codec, error) {
	type field struct {
		codec
		index  int
		offset C.uint32_t
	}

	var fields []field
	all := unsafe.Slice(members.members_, members.member_count_)
	for index := range example.NumField() {
		declared := example.Type().Field(index)
		i := slices.IndexFunc(all, func(m C.member_t) bool {
			if exact, tagged := declared.Tag.Lookup("name"); tagged {
				return C.GoString(m.name_) == exact
			}
			return strings.EqualFold(strings.ReplaceAll(C.GoString(m.name_), "_", ""), declared.Name)
		})
		if i < 0 && declared.Tag.Get("ros") == "optional" {
			continue
		}
		if i < 0 {
			return codec{}, fmt.Errorf("it has no field %s", declared.Name)
		}

		inner, err := memberCodec(&all[i], example.Field(index))
		if err != nil {
			return codec{}, fmt.Errorf("%s: %w", declared.Name, err)
		}
		fields = append(fields, field{inner, index, all[i].offset_})
	}

	return codec{
		size: uintptr(members.size_of_),
		read: func(from unsafe.Pointer, to reflect.Value) {
			for _, f := range fields {
				f.read(unsafe.Add(from, f.offset), to.Field(f.index))
			}
		},
		write: func(from reflect.Value, to unsafe.Pointer) error {
			for _, f := range fields {
				if err := f.write(from.Field(f.index), unsafe.Add(to, f.offset)); err != nil {
					return err
				}
			}
			return nil
		},
	}, nil
}

func memberCodec(member *C.member_t, example reflect.Value) (codec, error) {
	goType := example.Type()
	fixed := member.array_size_ > 0 && !member.is_upper_bound_
	switch {
	case !bool(member.is_array_):
		return elementCodec(member, example)
	case !bool(fixed) && goType.Kind() == reflect.Slice:
		element, err := elementCodec(member, reflect.Zero(goType.Elem()))
		return sequenceCodec(member, element, goType), err
	case !bool(fixed) || goType.Kind() != reflect.Array || goType.Len() != int(member.array_size_):
		return codec{}, fmt.Errorf("a %s cannot hold this array", goType)
	case goType.Elem().Kind() == numberKinds[member.type_id_]:
		return plainCodec(goType), nil
	default:
		element, err := elementCodec(member, reflect.Zero(goType.Elem()))
		return arrayCodec(element), err
	}
}

func elementCodec(member *C.member_t, example reflect.Value) (codec, error) {
	switch kind := example.Kind(); {
	case member.type_id_ == C.rosidl_typesupport_introspection_c__ROS_TYPE_MESSAGE:
		return messageCodec((*C.members_t)(member.members_.data), example)
	case member.type_id_ == C.rosidl_typesupport_introspection_c__ROS_TYPE_STRING && kind == reflect.String:
		return stringCodec, nil
	case numberKinds[member.type_id_] == kind:
		return plainCodec(example.Type()), nil
	default:
		return codec{}, fmt.Errorf("it is not a %s", example.Type())
	}
}

// plainCodec returns the codec for a type that has the same bytes in Go and C.
func plainCodec(goType reflect.Type) codec {
	return codec{
		size: goType.Size(),
		read: func(from unsafe.Pointer, to reflect.Value) { to.Set(reflect.NewAt(goType, from).Elem()) },
		write: func(from reflect.Value, to unsafe.Pointer) error {
			reflect.NewAt(goType, to).Elem().Set(from)
			return nil
		},
	}
}

// boxed returns the codec for a field of type any that holds the given type.
func boxed(inner codec, goType reflect.Type) codec {
	return codec{
		read: func(from unsafe.Pointer, to reflect.Value) {
			value := reflect.New(goType).Elem()
			inner.read(from, value)
			to.Set(value)
		},
		write: func(from reflect.Value, to unsafe.Pointer) error { return inner.write(from.Elem(), to) },
	}
}

// stringCodec sends only UTF-8, since rclpy cannot take anything else.
var stringCodec = codec{
	size: C.sizeof_rosidl_runtime_c__String,
	read: func(from unsafe.Pointer, to reflect.Value) {
		text := (*C.rosidl_runtime_c__String)(from)
		to.SetString(strings.ToValidUTF8(C.GoStringN(text.data, C.int(text.size)), "\uFFFD"))
	},
	write: func(from reflect.Value, to unsafe.Pointer) error {
		text := strings.ReplaceAll(strings.ToValidUTF8(from.String(), "\uFFFD"), "\x00", "\uFFFD")
		if !C.milou_assign((*C.rosidl_runtime_c__String)(to), text) {
			return errNoMemory
		}
		return nil
	},
}

// stamp is the layout of builtin_interfaces' Time and Duration.
type stamp struct {
	seconds     int32
	nanoseconds uint32
}

var timeCodec = codec{
	size: unsafe.Sizeof(stamp{}),
	read: func(from unsafe.Pointer, to reflect.Value) {
		s := (*stamp)(from)
		to.SetInt(int64(s.seconds)*1e9 + int64(s.nanoseconds))
	},
	write: func(from reflect.Value, to unsafe.Pointer) error {
		sinceMin := min(max(from.Int(), math.MinInt32*1e9), math.MaxInt32*1e9) - math.MinInt32*1e9
		*(*stamp)(to) = stamp{int32(sinceMin/1e9 + math.MinInt32), uint32(sinceMin % 1e9)}
		return nil
	},
}
